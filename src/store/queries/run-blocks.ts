// An agent's runs in order of time, cut into blocks, each with a digest that changes whenever one of
// its runs does, on whichever replica. Ingest keeps no counter for this, since all its commits would queue on one.

import { and, sql } from 'drizzle-orm';
import type { Database } from '../database.js';
import { runs } from '../schema.js';
import { alongIndex, beyond, matching, type Position, type RunFilter } from './run-pages.js';

/** The runs after the block before, up to `last`. */
export type Block = { last: Position; runs: number; generations: number };

/** A run ends a block by the hash of its id, so one that is added or erased changes no block but its own. */
const RUNS_IN_A_BLOCK = 2048;
/** A statement reads no more runs than this, so that none keeps the embedded database from ingest for long. */
const PAGE_SIZE = 10_000;

/** A run's generation starts at random and only goes up, so a sum of their low bits is digest enough. */
export const DIGEST_MODULUS = 2 ** 31;

/** Counts and sums run on from the start of the page. */
type Mark = Position & { runs: number; generations: number; endsBlock: boolean };

export async function readBlocks(database: Database, agent: string, filter: RunFilter): Promise<Block[]> {
  const blocks: Block[] = [];
  let open: Block | undefined;
  for (let after: Position | undefined, full = true; full; after = blocks.at(-1)?.last) {
    const marks = await readMarks(database, agent, filter, after);
    marks.forEach(({ at, id, runs, generations, endsBlock }, index) => {
      const block = open ?? { last: { at, id }, runs: 0, generations: 0 };
      if (!open) blocks.push(block);
      block.last = { at, id };
      block.runs += runs - (marks[index - 1]?.runs ?? 0);
      block.generations += generations - (marks[index - 1]?.generations ?? 0);
      open = endsBlock ? undefined : block;
    });
    full = marks.at(-1)?.runs === PAGE_SIZE;
  }
  return blocks;
}

/** The runs of one page that end a block, and its last. */
async function readMarks(
  database: Database,
  agent: string,
  filter: RunFilter,
  after: Position | undefined,
): Promise<Mark[]> {
  const [row] = await alongIndex(database, false, (queries) =>
    queries.execute<{ marks: string | null }>(sql`
      select json_agg(marks) as marks from (
        select at, id, row_number() over so_far as runs, sum(generation) over so_far as generations,
          hashtext(id) % ${sql.raw(`${RUNS_IN_A_BLOCK}`)} = 0 as "endsBlock", lead(id) over so_far is null as ends_page
        from (
          select at, id, (revision % ${sql.raw(`${DIGEST_MODULUS}`)})::integer as generation from ${runs}
          where ${and(matching(agent, filter), beyond({ order: 'oldest', after }))} order by at, id limit ${PAGE_SIZE}
        ) as page window so_far as (order by at, id rows unbounded preceding)
      ) as marks where "endsBlock" or ends_page`),
  );
  return JSON.parse(row?.marks ?? '[]');
}
