// Finds the runs that a person should label. Runs that no fit would read are left out.
import { type SQL, sql } from 'drizzle-orm';
import { MOST_COUNTED, type Queue } from '../../contract/run-views.js';
import type { Queries } from '../database.js';
import { labels, runs } from '../schema.js';
import { matching } from './run-pages.js';
import { IS_OVERSIZED } from './runs.js';

const ON_THE_RUN = sql`body->>'event' is null`;
/** A person's "could not tell" is no verdict, but nobody should be asked again. */
function queued(agent: string, environments: string[], queue: Queue, order: SQL): SQL {
  // `offset 0` keeps the planner from looking up labels for more runs than the caller takes.
  return sql`
    select id from (
      select id from ${runs}
      where ${matching(agent, { environments, withoutCutShort: true, ...(queue === 'audit' ? { labelled: true, trusted: false } : { labelled: false }) })}
        and not ${IS_OVERSIZED}
      ${order} offset 0
    ) as candidates
    where not exists (
      select from ${labels} where agent = ${agent} and run = candidates.id and ${ON_THE_RUN} and body->>'source' = 'human'
      offset 0)`;
}

/** At random, because labelling the doubtful runs first would bias every guarantee. */
export async function drawQueued(
  queries: Queries,
  agent: string,
  environments: string[],
  queue: Queue,
): Promise<string | undefined> {
  const [row] = await queries.execute<{ id: string }>(
    sql`${queued(agent, environments, queue, sql`order by random()`)} limit 1`,
  );
  return row?.id;
}

/** It stops at one more than `MOST_COUNTED`. */
export async function countQueued(
  queries: Queries,
  agent: string,
  environments: string[],
  queue: Queue,
): Promise<number> {
  const [row] = await queries.execute<{ count: number }>(sql`
    select count(*)::integer from (${queued(agent, environments, queue, sql``)} limit ${MOST_COUNTED + 1}) as counted`);
  return row?.count ?? 0;
}
