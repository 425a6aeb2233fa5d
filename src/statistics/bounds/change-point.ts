// Whether a series of events has lately become more frequent, for a question that is asked again and again.

import { chanceOfExcess } from './association.js';
import type { Proportion } from './intervals.js';

export type Rise = { from: number; before: Proportion; since: Proportion };

/** Fewer cases than these are no baseline, and no stretch. */
const FEWEST = { before: 20, since: 5 };

/**
 * A rise that stands needs less evidence to stay, and more to end, or it would come and go with each case. It has
 * ended when the newest cases keep less than `share` of it, with a chance of at most `chance`.
 */
const DEMANDS = {
  new: { ease: 1, end: { share: 0.5, chance: 0.01 } },
  standing: { ease: 300, end: { share: 0.25, chance: 0.0001 } },
};

/**
 * The surest rise that lasts to the end of the series, if its chance is at most `chance`. This is the generalised
 * likelihood-ratio test for a change point (Lorden, 1971), with the earlier rate unknown too. While nothing
 * changes, a false alarm takes about 1 / `chance` cases, however often it is read.
 */
export function latestRise(events: readonly boolean[], chance: number, stands: boolean): Rise | null {
  const { ease, end: ending } = stands ? DEMANDS.standing : DEMANDS.new;
  const sums = [0];
  for (const event of events) sums.push((sums.at(-1) ?? 0) + Number(event));
  const between = (start: number, end: number): Proportion => ({
    count: (sums[end] ?? 0) - (sums[start] ?? 0),
    n: end - start,
  });
  const end = events.length;
  const starts: number[] = [];
  for (let length = FEWEST.since; length <= end - FEWEST.before; length = Math.ceil(1.1 * length))
    starts.push(end - length);

  let [surest, rise] = [ease * chance, null as Rise | null];
  for (const from of starts) {
    const [before, since] = [between(0, from), between(from, end)];
    const own = chanceOfExcess(since, before);
    if (own <= surest) [surest, rise] = [own, { from, before, since }];
  }
  if (rise === null) return null;

  const { from, before } = rise;
  const isBack = (start: number): boolean => {
    const [raised, latest] = [between(from, start), between(start, end)];
    return (
      rateOf(latest) - rateOf(before) < ending.share * (rateOf(raised) - rateOf(before)) &&
      latest.n >= FEWEST.before &&
      chanceOfExcess(raised, latest) <= ending.chance
    );
  };
  return starts.some((start) => start > from && isBack(start)) ? null : rise;
}

export function rateOf({ count, n }: Proportion): number {
  return count / n;
}
