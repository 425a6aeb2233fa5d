// The search index. It only rules runs out, by the hashed pieces of their words, and it holds
// for a run just as long as the run's summary does, since one statement writes both.
import { and, or, type SQL, sql } from 'drizzle-orm';
import type { Queries } from '../database.js';
import { runs, searchIndex } from '../schema.js';

/** For each word, the grams of each of its spellings. */
export type WantedGrams = number[][][];

function holds(words: WantedGrams): SQL | undefined {
  const holdsAll = (grams: number[]): SQL => sql`grams @> ${`{${grams}}`}::text::smallint[]`;
  return and(...words.map((spellings) => or(...spellings.map(holdsAll))));
}

/** A condition on `runs`. */
export function mayHold(words: WantedGrams): SQL {
  return sql`(summary_stamp is null or
    (select ${holds(words)} from ${searchIndex} where agent = ${runs.agent} and run = ${runs.id}))`;
}

const MOST_CANDIDATES = 5_000;

/** The runs that may hold the words. Undefined where they are so many that a walk soon meets some. */
export async function findCandidates(
  queries: Queries,
  agent: string,
  words: WantedGrams,
): Promise<string[] | undefined> {
  // The planner cannot tell a rare word from a common one, so it is left no way but the index.
  await queries.execute(sql`set local enable_seqscan = off`);
  const rows = await queries.execute<{ id: string }>(sql`
    select id from ${runs} where agent = ${agent} and summary_stamp is null and fields is not null
    union all select run from (select agent, run from ${searchIndex} where ${holds(words)} offset 0) as found
    where agent = ${agent} limit ${MOST_CANDIDATES}`);
  return rows.length < MOST_CANDIDATES ? rows.map(({ id }) => id) : undefined;
}
