// Takes one label back. Everything else that changes labels goes through ingest.
import { sql } from 'drizzle-orm';
import type { Queries } from '../database.js';
import { labels, runs } from '../schema.js';
import type { RunKey } from './runs.js';

/** Locks the run until the transaction ends, and erases the verdict that a person gave it at this time. */
export async function eraseHumanLabel(
  queries: Queries,
  { agent, id }: RunKey,
  at: string,
  by: string | undefined,
): Promise<void> {
  await queries.execute(sql`select id from ${runs} where agent = ${agent} and id = ${id} for update`);
  await queries.execute(sql`
    delete from ${labels} where agent = ${agent} and run = ${id}
      and body->>'source' = 'human' and body->>'event' is null and body->>'at' = ${at}
      and coalesce(body->>'by', '') = ${by ?? ''}`);
}

/** Gives a locked run the verdict that its labels now come to, and marks what was derived from it as stale. */
export async function rewriteVerdict(
  queries: Queries,
  { agent, id }: RunKey,
  correct: boolean | null,
): Promise<void> {
  const verdict = sql`${correct === null ? null : `${correct}`}::text::boolean`;
  await queries.execute(sql`
    update ${runs} set correct = ${verdict}, revision = revision + 1, summary = null, summary_stamp = null,
      labelled_at = case when correct is not distinct from ${verdict} then labelled_at else ${new Date().toISOString()} end
    where agent = ${agent} and id = ${id}`);
}
