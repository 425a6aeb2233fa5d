import { and, eq, sql } from 'drizzle-orm';
import type { Queries } from '../database.js';
import { runs, searchIndex } from '../schema.js';
import type { RunKey } from './runs.js';

export type StoredSummary = NonNullable<typeof runs.$inferSelect.summary>;
export type NewSummary = { id: string; generation: number; summary: StoredSummary; grams: number[] };

export async function readSummary(
  queries: Queries,
  run: RunKey,
  stamp: string,
): Promise<StoredSummary | undefined> {
  const [row] = await queries
    .select({ summary: runs.summary })
    .from(runs)
    .where(and(eq(runs.agent, run.agent), eq(runs.id, run.id), eq(runs.summaryStamp, stamp)));
  return row?.summary ?? undefined;
}

/** Enters them in the search index too. Passes over a run that has changed since it was read, or is changing: ingest never waits for this. */
export async function saveSummaries(
  queries: Queries,
  agent: string,
  stamp: string,
  summaries: NewSummary[],
): Promise<void> {
  // As the text of an array, which Postgres reads several times as fast as a list in JSON.
  const rows = summaries.map((made) => ({ ...made, grams: `{${made.grams}}` }));
  await queries.execute(sql`
    with saved as (
      update ${runs} set summary = made.summary, summary_stamp = ${stamp}
      from json_to_recordset(${JSON.stringify(rows)}) as made(id text, generation bigint, summary json, grams smallint[]),
      lateral (
        select ctid as place from ${runs}
        where agent = ${agent} and id = made.id and revision = made.generation
        for update skip locked
      ) as unchanged
      where ${runs}.ctid = unchanged.place
      returning agent, made.id, grams)
    insert into ${searchIndex} (agent, run, grams) select * from saved
    on conflict (agent, run) do update set grams = excluded.grams where search_index.grams <> excluded.grams`);
}
