// A backup is NDJSON: a header, every row of every table, and a count that shows nothing is missing.
// It moves between the embedded database and a server, and into any later release.

import { sql } from 'drizzle-orm';
import { Problem } from '../../contract/problem.js';
import { jsonIn } from '../../contract/text.js';
import type { Database, Queries } from '../database.js';
import { migrate, readSchema, requireKnownSchema } from './migrate.js';

type Line = { backup?: string; schema?: number; table?: string; row?: object; rows?: number };

const FETCH_ROWS = 200;
/** A longer row is read on its own, so that a page is small whatever its rows hold. */
const PAGED_ROW_BYTES = 50_000;

const INSERT_CHARACTERS = 1_000_000;

const tableNamed = (table: string) => sql`calibrant.${sql.identifier(table)}`;

async function listTables(queries: Queries): Promise<string[]> {
  const rows = await queries.execute<{ name: string }>(sql`
    select tablename::text as name from pg_tables
    where schemaname = 'calibrant' and tablename <> 'migrations' order by 1`);
  return rows.map(({ name }) => name);
}

/** The database as it stood at one moment. Returns how many rows it had. */
export function backUp(database: Database, write: (text: string) => Promise<void>): Promise<number> {
  return database.transaction(async (queries) => {
    await queries.execute(sql`set transaction isolation level repeatable read, read only`);
    const tables = await listTables(queries);
    if (tables.length === 0)
      throw new Problem(404, 'Calibrant has never run on this database: check its address');
    await write(`${JSON.stringify({ backup: 'calibrant', schema: await readSchema(queries) })}\n`);
    let rows = 0;
    for (const table of tables) {
      for await (const page of readTable(queries, table)) {
        await write(page.map((row) => `{"table":"${table}","row":${row}}\n`).join(''));
        rows += page.length;
      }
    }
    await write(`${JSON.stringify({ rows })}\n`);
    return rows;
  });
}

/** Every row as JSON text, in pages. */
async function* readTable(queries: Queries, table: string): AsyncGenerator<string[]> {
  // "offset 0" keeps the planner from making each row's JSON twice.
  await queries.execute(sql`
    declare backup no scroll cursor for
    select row.ctid::text as place, case when octet_length(text) <= ${sql.raw(`${PAGED_ROW_BYTES}`)} then text end as text
    from ${tableNamed(table)} as row, lateral (select to_json(row)::text as text offset 0) as made`);
  const fetch = () =>
    queries.execute<{ place: string; text: string | null }>(sql.raw(`fetch ${FETCH_ROWS} from backup`));
  for (let page = await fetch(); page.length > 0; page = await fetch()) {
    yield page.flatMap(({ text }) => text ?? []);
    for (const { place } of page.filter(({ text }) => text === null)) {
      const long = await queries.execute<{ text: string }>(
        sql`select to_json(row)::text as text from ${tableNamed(table)} as row where ctid = ${place}::text::tid`,
      );
      yield long.map(({ text }) => text);
    }
  }
  await queries.execute(sql`close backup`);
}

/** Fills an empty database, wholly or not at all. Returns how many rows it took. */
export function restore(database: Database, lines: AsyncIterable<string>): Promise<number> {
  return database.transaction(async (queries) => {
    let batch = { table: '', rows: [] as unknown[], characters: 0 };
    let restored: number | null = null;
    for await (const text of lines) {
      const line: Line = jsonIn(text) ?? {};
      if (restored === null) {
        await prepareFor(queries, line);
        restored = 0;
        continue;
      }
      if (line.table !== batch.table || batch.characters + text.length > INSERT_CHARACTERS) {
        await insertRows(queries, batch.table, batch.rows);
        batch = { table: line.table ?? '', rows: [], characters: 0 };
      }
      if (line.rows === restored) {
        await migrate(queries);
        return restored;
      }
      if (line.table === undefined) break;
      batch.rows.push(line.row);
      batch.characters += text.length;
      restored++;
    }
    throw new Problem(400, 'the backup is cut short or damaged, so nothing was restored');
  });
}

/** Rebuilds the schema as the backup knew it. The later migrations then run over its rows. */
async function prepareFor(queries: Queries, { backup, schema }: Line): Promise<void> {
  if (backup !== 'calibrant' || typeof schema !== 'number') {
    throw new Problem(400, 'this is not a file from "calibrant backup"; for runs, use "calibrant import"');
  }
  requireKnownSchema('backup', schema);
  for (const table of await listTables(queries)) {
    await queries.execute(sql`lock table ${tableNamed(table)}`);
    const found = await queries.execute(sql`select 1 from ${tableNamed(table)} limit 1`);
    if (found.length > 0)
      throw new Problem(409, 'the database already holds data: restore into an empty one');
    await queries.execute(sql`drop table ${tableNamed(table)}`);
  }
  await queries.execute(sql`delete from calibrant.migrations`);
  await migrate(queries, schema);
}

async function insertRows(queries: Queries, table: string, rows: unknown[]): Promise<void> {
  if (rows.length === 0) return;
  await queries.execute(sql`
    insert into ${tableNamed(table)}
    select * from json_populate_recordset(null::${tableNamed(table)}, ${JSON.stringify(rows)})`);
}
