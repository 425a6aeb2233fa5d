// Tallies stored runs. The tally of each block of runs is kept under its digest, so a report on a live
// agent reads only the blocks that have changed, and is still never stale.

import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { chunk } from 'simple-statistics';
import type { Policy } from '../../contract/policy.js';
import {
  addTally,
  heldOutProbability,
  startTally,
  type Tally,
  tallyRun,
} from '../../report/aggregate/tally.js';
import { forgetRareNames } from '../../report/patterns/trait-table.js';
import type { Database } from '../../store/database.js';
import { readOutOfFold } from '../../store/queries/policies.js';
import { type Block, DIGEST_MODULUS, readBlocks } from '../../store/queries/run-blocks.js';
import type { RunFilter } from '../../store/queries/run-pages.js';
import { readSettings } from '../policies/current-policy.js';
import { type SummarisedRun, walkSummaries } from './summaries.js';

export type Selection = RunFilter & { intent?: string | undefined };

/** In runs. A block costs as much again as this many of them. */
const KEPT = { most: 1_400_000, forABlock: 500 };

const kept = new LRUCache<string, Tally>({
  maxSize: KEPT.most,
  sizeCalculation: ({ all }) => all.runs + KEPT.forABlock,
});

/** `state` is another whenever the tally would be. */
export type Tallying = { state: string; tally(): Promise<Tally> };

export async function startTallying(
  database: Database,
  policy: Policy,
  selection: Selection,
): Promise<Tallying> {
  const [{ toolKinds }, blocks] = await Promise.all([
    readSettings(database.queries, policy.agent),
    readBlocks(database, policy.agent, selection),
  ]);
  const basis = hash(
    'sha256',
    JSON.stringify([{ ...policy, model: null, otherStates: null }, toolKinds, selection]),
  );

  async function tally(): Promise<Tally> {
    const keyOf = ({ last, runs, generations }: Block): string =>
      `${basis} ${runs} ${generations} ${last.id}`;
    const probabilityOf = await readProbabilities(database, policy);

    async function tallyOf([index, block]: [number, Block]): Promise<Tally> {
      const known = kept.get(keyOf(block));
      if (known) return known;
      const walk = { order: 'oldest', after: blocks[index - 1]?.last } as const;
      const runs = walkSummaries(database, policy.agent, { ...selection, upTo: block.last }, walk);
      const { tally: fresh, ...digest } = await tallyAll(runs, policy, probabilityOf, selection.intent);
      forgetRareNames(fresh.traits);
      // Copied, which leaves no spare room. Its key is of the runs as they were read, should they have changed since.
      const part = addTally(startTally(policy), fresh);
      kept.set(keyOf({ ...block, ...digest }), part);
      return part;
    }

    const total = startTally(policy);
    // Two at a time, so that the database reads one while the other is counted.
    for (const pair of chunk([...blocks.entries()], 2)) {
      for (const part of await Promise.all(pair.map(tallyOf))) addTally(total, part);
    }
    return total;
  }
  return { state: hash('sha256', basis + JSON.stringify(blocks)), tally };
}

export async function readProbabilities({ queries }: Database, policy: Policy): Promise<ProbabilityOf> {
  return heldOutProbability(policy, await readOutOfFold(queries, policy.agent, policy.policy));
}

export type ProbabilityOf = ReturnType<typeof heldOutProbability>;

/** `runs` come oldest first. */
export async function tallyAll(
  runs: AsyncIterable<SummarisedRun> | Iterable<SummarisedRun>,
  policy: Policy,
  probabilityOf: ProbabilityOf,
  intent?: string,
): Promise<{ tally: Tally } & Omit<Block, 'last'>> {
  const read = { tally: startTally(policy), runs: 0, generations: 0 };
  for await (const { id, generation, summary } of runs) {
    read.runs++;
    read.generations += generation % DIGEST_MODULUS;
    if ('unscored' in summary) read.tally.unscored.add(id);
    else if ((intent ?? summary.intent) === summary.intent)
      tallyRun(read.tally, summary, probabilityOf(id, summary));
  }
  return read;
}
