// Finds the runs that a person should label. Runs that no fit would read are left out.
import { type SQL, sql } from 'drizzle-orm';
import { MOST_COUNTED, type Queue } from '../../contract/queues.js';
import type { Queries } from '../database.js';
import { labels, runs } from '../schema.js';
import { matching } from './run-pages.js';
import { IS_OVERSIZED } from './runs.js';

const FOR_FITS = { withoutTests: true, withoutCutShort: true };

const ON_THE_RUN = sql`body->>'event' is null`;
const IS_TRUSTED = sql`body->>'source' not in ('judge', 'self') and body->>'correct' is not null`;

/** Spares parsing the labels. A note cannot pass for it, since its quotes are escaped. */
const BY_JUDGE = sql`strpos(body::text, '"source":"judge"') > 0`;

/** A person's "could not tell" is no verdict, but nobody should be asked again. */
function queued(agent: string, queue: Queue, order: SQL): SQL {
  // `offset 0` keeps the planner from looking up labels for more runs than the caller takes.
  return sql`
    select id from (
      select id from ${runs}
      where ${matching(agent, { ...FOR_FITS, labelled: queue === 'audit' })}
        and not ${IS_OVERSIZED}
      ${order} offset 0
    ) as candidates
    where not exists (
      select from ${labels} where agent = ${agent} and run = candidates.id and ${ON_THE_RUN}
        and (body->>'source' = 'human' or ${queue === 'audit' ? IS_TRUSTED : sql`false`})
      offset 0)`;
}

/** At random, because labelling the doubtful runs first would bias every guarantee. */
export async function drawQueued(queries: Queries, agent: string, queue: Queue): Promise<string | undefined> {
  const [row] = await queries.execute<{ id: string }>(
    sql`${queued(agent, queue, sql`order by random()`)} limit 1`,
  );
  return row?.id;
}

/** It stops at one more than `MOST_COUNTED`. */
export async function countQueued(queries: Queries, agent: string, queue: Queue): Promise<number> {
  const [row] = await queries.execute<{ count: number }>(sql`
    select count(*)::integer from (${queued(agent, queue, sql``)} limit ${MOST_COUNTED + 1}) as counted`);
  return row?.count ?? 0;
}

export async function hasJudge(queries: Queries, agent: string): Promise<boolean> {
  const rows = await queries.execute(sql`
    select run from ${labels} where agent = ${agent} and ${BY_JUDGE} and ${ON_THE_RUN} limit 1`);
  return rows.length > 0;
}

/** The runs with a verdict from a source that is more trusted than a judge, and how many of them are correct. */
export async function countTrusted(
  queries: Queries,
  agent: string,
): Promise<{ labelled: number; correct: number }> {
  const [row] = await queries.execute<{ labelled: number; correct: number }>(sql`
    select count(*)::integer as labelled, count(*) filter (where correct)::integer as correct from ${runs}
    where ${matching(agent, { ...FOR_FITS, labelled: true })} and id = any(array(
      select run from ${labels} where agent = ${agent} and not ${BY_JUDGE} and ${ON_THE_RUN} and ${IS_TRUSTED}))`);
  return row ?? { labelled: 0, correct: 0 };
}
