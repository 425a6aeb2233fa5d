// Reads a large run's events and labels a few megabytes at a time. Neither is ever moved,
// so the run's generation and its count of labels say which to read, without a long transaction.
import { type SQL, sql } from 'drizzle-orm';
import { compareEvents } from '../../contract/rules/order.js';
import type { Label, RunEvent } from '../../contract/run.js';
import type { Queries } from '../database.js';
import { eventChunks, labels } from '../schema.js';
import { batchesBySize } from './batches.js';

type RunAtMoment = { agent: string; id: string; generation: number; labelCount: number };

/** Where an event stands in the run, and where it is stored. */
type Place = Pick<RunEvent, 'seq' | 'at' | 'id'> & { chunk: number; bytes: number };

const PIECE_BYTES = 8_000_000;
const LABELS_A_PAGE = 10_000;

/** Comparing two long lists of ids costs more than reading the run. */
export const MOST_IDS_COMPARED = 100;

const listOf = (values: Iterable<string | number>): SQL =>
  sql`array(select json_array_elements_text(${JSON.stringify([...values])}))`;

/** In the run's order. With `ids`, only those events. It ends early if the run is erased meanwhile. */
export async function* eventsInPieces(
  queries: Queries,
  run: RunAtMoment,
  ids?: string[],
): AsyncGenerator<RunEvent> {
  for (const piece of batchesBySize(await readPlaces(queries, run, ids), PIECE_BYTES)) {
    const rows = await queries.execute<{ id: string; event: string }>(sql`
      select id, event from ${eventChunks}, rows from (unnest(ids), json_array_elements(events)) as found(id, event)
      where agent = ${run.agent} and run = ${run.id}
        and revision = any(${listOf(new Set(piece.map(({ chunk }) => chunk)))}::bigint[])
        and (id in (select unnest(${listOf(piece.map(({ id }) => id))}))) is true`);
    const texts = new Map(rows.map(({ id, event }) => [id, event]));
    for (const { id } of piece) {
      const text = texts.get(id);
      if (text === undefined) return;
      yield JSON.parse(text);
    }
  }
}

/** Chunks are stored in order of arrival, so the run's order is known only once all have been seen. */
async function readPlaces(queries: Queries, run: RunAtMoment, ids: string[] | undefined): Promise<Place[]> {
  const ofRun = sql`agent = ${run.agent} and run = ${run.id}`;
  const chunks = await queries.execute<{ chunk: string; bytes: number }>(sql`
    select revision::text as chunk, octet_length(events::text) as bytes from ${eventChunks}
    where ${ofRun} and revision <= ${run.generation}
      and ${ids && ids.length <= MOST_IDS_COMPARED ? sql`ids && ${listOf(ids)}` : sql`true`}`);
  const wanted = ids && new Set(ids);
  const places: Place[] = [];
  for (const batch of batchesBySize(chunks, PIECE_BYTES)) {
    const [row] = await queries.execute<{ found: string | null }>(sql`
      select json_strip_nulls(json_agg(found)) as found from (
        select revision as chunk, id, seq, at, octet_length(event::text) as bytes from ${eventChunks},
        rows from (json_array_elements(events), json_to_recordset(events) as (id text, seq bigint, at text))
          as listed(event, id, seq, at)
        where ${ofRun} and revision = any(${listOf(batch.map(({ chunk }) => chunk))}::bigint[])
      ) as found`);
    for (const place of JSON.parse(row?.found ?? '[]') as Place[]) {
      if (wanted?.has(place.id) ?? true) places.push(place);
    }
  }
  return places.sort(compareEvents);
}

/** In order of arrival. */
export async function* labelsInPieces(queries: Queries, run: RunAtMoment): AsyncGenerator<Label> {
  const between = (first: number, end: number): SQL =>
    sql`from ${labels} where agent = ${run.agent} and run = ${run.id}
      and ordinal >= ${first} and ordinal < ${end} order by ordinal`;
  for (let first = 0; first < run.labelCount; first += LABELS_A_PAGE) {
    const sizes = await queries.execute<{ ordinal: number; bytes: number }>(
      sql`select ordinal, octet_length(body::text) as bytes ${between(first, Math.min(first + LABELS_A_PAGE, run.labelCount))}`,
    );
    // A label that was undone leaves a gap in the ordinals.
    let next = first;
    for (const piece of batchesBySize(sizes, PIECE_BYTES)) {
      const end = (piece.at(-1)?.ordinal ?? next) + 1;
      for (const { body } of await queries.execute<{ body: string }>(sql`select body ${between(next, end)}`))
        yield JSON.parse(body);
      next = end;
    }
  }
}
