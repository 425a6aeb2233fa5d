// What a gate did to the runs that it stepped in on. Their labels say how they ended, so all that is
// missing is how many of their first answers were right. Prices and savings both take that from here.

import { wilsonInterval } from '../statistics/bounds/intervals.js';

/** `expected` is how many of their first answers should have been right, before any is looked at. */
type Group = { runs: number; expected: number };

/** Runs that a gate stepped in on, with the verdicts on first answers that it did not censor. */
export type Treated = Group & { seenRight: number; seenWrong: number };

/** Runs like those, which answered at once and were labelled. */
export type Untreated = Group & { right: number };

export function noTreated(): Treated {
  return { runs: 0, expected: 0, seenRight: 0, seenWrong: 0 };
}

export function addTreated(group: Treated, expected: number, firstCorrect: boolean | null, weight = 1): void {
  group.runs += weight;
  group.expected += weight * expected;
  if (firstCorrect !== null) group[firstCorrect ? 'seenRight' : 'seenWrong'] += weight;
}

/**
 * How many of the treated runs' first answers were right: as many as expected, corrected by how far the
 * untreated runs were from that, and within what was seen. The expectation counts for `worth` runs.
 *
 * With standard normal `errors`, it is one draw of what may have been: the first number errs
 * in the share, and the second in the luck of these runs.
 *
 * @example
 * // Half should have been right, and 8 of 10 like them were.
 * rightAtFirst({ ...noTreated(), runs: 100, expected: 50 }, { runs: 10, expected: 5, right: 8 }, 10); // 65
 */
export function rightAtFirst(
  { runs, expected, seenRight, seenWrong }: Treated,
  untreated: Untreated,
  worth: number,
  errors: [share: number, luck: number] = [0, 0],
): number {
  if (runs === 0) return 0;
  const evidence = worth + untreated.runs;
  const share = expected / runs + (untreated.right - untreated.expected) / evidence;
  return clamp(drawCount(runs, share, evidence, errors), seenRight, runs - seenWrong);
}

/** How many of `runs` have a trait whose `share` was measured on `evidence` others. */
export function drawCount(
  runs: number,
  share: number,
  evidence: number,
  [error, luck]: [number, number],
): number {
  const measured = { count: evidence * clamp(share, 0, 1), n: evidence };
  const drawn = wilsonInterval(measured, Math.abs(error))[error < 0 ? 'low' : 'high'];
  return clamp(runs * drawn + luck * Math.sqrt(Math.max(0, runs * drawn * (1 - drawn))), 0, runs);
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}
