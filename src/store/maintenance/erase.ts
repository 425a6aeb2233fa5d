import { eq, sql } from 'drizzle-orm';
import type { Database } from '../database.js';
import { walkRuns } from '../queries/run-pages.js';
import {
  agents,
  alertNotices,
  alerts,
  eventChunks,
  judgements,
  labels,
  policies,
  runs,
  searchIndex,
} from '../schema.js';

/** Erases the runs that began before a time, or all of them, a page to a transaction. Returns how many. */
export async function eraseRuns(database: Database, agent: string, before?: string): Promise<number> {
  let erased = 0;
  const order = before === undefined ? 'id' : 'newest';
  const pages = walkRuns(database, agent, { to: before, withWaiting: true }, { order, pageSize: 500 });
  for await (const page of pages) {
    const ids = page.map(({ id }) => id);
    erased += await eraseRunsById(database, agent, ids);
  }
  return erased;
}

/** Erases these runs with their events, labels, judgements and places in the search index. Returns how many of them there were. */
export function eraseRunsById(database: Database, agent: string, runIds: string[]): Promise<number> {
  const ids = sql`any(array(select json_array_elements_text(${JSON.stringify(runIds)})))`;
  return database.transaction(async (queries) => {
    // In ingest's order. Once they are locked, no event can slip in behind the delete.
    const locked = await queries.execute(
      sql`select id from ${runs} where agent = ${agent} and id = ${ids} order by id for update`,
    );
    await queries.execute(sql`
      with erased_events as (delete from ${eventChunks} where agent = ${agent} and run = ${ids}),
        erased_judgements as (delete from ${judgements} where agent = ${agent} and run = ${ids}),
        erased_grams as (delete from ${searchIndex} where agent = ${agent} and run = ${ids}),
        erased_labels as (delete from ${labels} where agent = ${agent} and run = ${ids})
      delete from ${runs} where agent = ${agent} and id = ${ids}`);
    return locked.length;
  });
}

/** Returns how many runs went with it. */
export async function eraseAgent(database: Database, agent: string): Promise<number> {
  const erased = await eraseRuns(database, agent);
  await database.transaction(async (queries) => {
    // The row goes first and takes the lease with it, so a fit under way cannot save its policy.
    await queries.delete(agents).where(eq(agents.name, agent));
    for (const table of [policies, judgements, alerts, alertNotices])
      await queries.delete(table).where(eq(table.agent, agent));
  });
  return erased;
}
