import { type Bag, weighBag } from './bag.js';
import type { Scale } from './scales.js';

/** What is known of one case. */
export type Input = { values: readonly number[]; words: Bag };

/**
 * What the value at `position` adds to the log-odds: a line that levels off outside `low` and `high`,
 * and a step for each bin. A value above n of the `cuts` is in bin n.
 */
export type Term = {
  position: number;
  slope: number;
  low: number;
  high: number;
  cuts: number[];
  steps: number[];
};

/** Log-odds as a sum, of a term for each value that varied and a weight for each word. */
export type Predictor = {
  intercept: number;
  terms: Term[];
  words: number[];
  /** The named inputs that it reads. Their scaled values follow the others. */
  scales?: Scale[];
};

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

/** The inverse of `sigmoid`, kept finite at 0 and 1. */
export function logit(chance: number): number {
  const bounded = Math.min(0.9999, Math.max(0.0001, chance));
  return Math.log(bounded / (1 - bounded));
}

export function binOf(cuts: readonly number[], value: number): number {
  let bin = 0;
  for (let i = 0; i < cuts.length; i++) bin += Number(value > (cuts[i] ?? 0));
  return bin;
}

export function logOddsOf({ intercept, terms, words }: Predictor, x: Input): number {
  let sum = intercept + (words.length > 0 ? weighBag(x.words, words) : 0);
  for (const { position, slope, low, high, cuts, steps } of terms) {
    const value = x.values[position] ?? 0;
    sum += slope * Math.max(low, Math.min(high, value)) + (steps[binOf(cuts, value)] ?? 0);
  }
  return sum;
}
