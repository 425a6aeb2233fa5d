// Which runs a certificate may rest on.

import type { GateName } from '../decision/gates.js';
import { unitHash } from '../statistics/random.js';
import type { Example } from './example.js';

/**
 * One run of each task, in the order given. Runs of one task are alike, and a guarantee needs
 * independent ones. It is picked by a hash of its id, since a task's first run may differ from its later ones.
 */
export function onePerTask<Item extends { id: string; task: string }>(items: readonly Item[]): Item[] {
  const picked = new Map<string, Item>();
  const rankOf = ({ id }: Item): number => unitHash(`sample\n${id}`);
  for (const item of items) {
    const other = picked.get(item.task);
    if (!other || rankOf(item) < rankOf(other)) picked.set(item.task, item);
  }
  return items.filter((item) => picked.get(item.task) === item);
}

/**
 * The verdict that a gate is judged by: for a stop gate the run's, and for a recovery gate the first
 * answer's. Without drafts, a run that recovered and ended correct counts as right all along.
 */
export function isRightFor(action: GateName['action'], { id, correct, firstWrong }: Example): boolean {
  if (action === 'stop' || firstWrong === null) return correct;
  return firstWrong === 0 || (firstWrong < 1 && unitHash(`spoiled\n${id}`) >= firstWrong);
}

/** Whether accepting the first answer is not known to have been right. */
export function answeredWrongly({ firstWrong }: Example): boolean {
  return firstWrong !== 0;
}

/** The runs that may certify each sort of gate, oldest first. */
export type Eligible = Record<GateName['action'], readonly Example[]> & {
  /** When each run began that was stopped without naming a policy, and what share of runs get a label. */
  unmarkedStops: UnmarkedStops;
};

export type UnmarkedStops = { times: readonly string[]; labelledShare: number };
