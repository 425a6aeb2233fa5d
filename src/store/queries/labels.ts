// A reviewer's verdict, which is replaced or erased in place. Every other label is only ever added, by ingest.
import { sql } from 'drizzle-orm';
import type { Provenance } from '../../contract/rules/verdict.js';
import type { Label } from '../../contract/run.js';
import type { Queries } from '../database.js';
import { labels, runs } from '../schema.js';
import type { RunKey } from './runs.js';

/** Locks the run until the transaction ends, and erases the verdicts that this person gave it. */
export async function erasePersonsLabels(queries: Queries, { agent, id }: RunKey, by: string): Promise<void> {
  await queries.execute(sql`select id from ${runs} where agent = ${agent} and id = ${id} for update`);
  await queries.execute(sql`
    delete from ${labels} where agent = ${agent} and run = ${id}
      and body->>'source' = 'human' and body->>'event' is null and body->>'by' = ${by}`);
}

/** To a locked run. */
export async function appendLabel(queries: Queries, { agent, id }: RunKey, label: Label): Promise<void> {
  await queries.execute(sql`
    insert into ${labels} (agent, run, ordinal, body)
    select ${agent}, ${id}, coalesce(max(ordinal) + 1, 0), ${JSON.stringify(label)}::text::json
    from ${labels} where agent = ${agent} and run = ${id}`);
}

/** Gives a locked run the verdict that its labels now come to, and marks what was derived from it as stale. */
export async function rewriteVerdict(
  queries: Queries,
  { agent, id }: RunKey,
  verdict: Provenance & { correct: boolean | null },
): Promise<void> {
  await queries.execute(sql`
    update ${runs} set correct = given.correct, trusted = given.trusted, judged = given.judged,
      revision = revision + 1, summary = null, summary_stamp = null,
      labelled_at = case when runs.correct is not distinct from given.correct and (runs.trusted <> given.trusted) is not true
        then labelled_at else ${new Date().toISOString()} end
    from json_to_record(${JSON.stringify(verdict)}::text::json) as given (correct boolean, trusted boolean, judged boolean)
    where agent = ${agent} and id = ${id}`);
}
