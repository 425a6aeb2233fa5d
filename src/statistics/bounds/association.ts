// Whether a group of cases fails more often than the rest, beyond chance, among many such questions.
import type { Proportion } from './intervals.js';

/**
 * The chance of so large an excess in `inside` if both sides had one rate: a one-sided likelihood-ratio
 * test, with Yates's correction for small groups. The counts may be weighted.
 */
export function chanceOfExcess(inside: Proportion, outside: Proportion): number {
  const rate = (inside.count + outside.count) / (inside.n + outside.n);
  const excess = inside.count - rate * inside.n - 0.5;
  if (!(excess > 0)) return 1;
  const cell = (expected: number, shift: number): number =>
    expected + shift > 0 ? (expected + shift) * Math.log1p(shift / expected) : 0;
  const deviance =
    cell(rate * inside.n, excess) +
    cell((1 - rate) * inside.n, -excess) +
    cell(rate * outside.n, -excess) +
    cell((1 - rate) * outside.n, excess);
  // The root of the deviance is normal. Mills's ratio bounds its tail closely, and does not round to 0 as a table would.
  const z = Math.sqrt(2 * Math.max(0, deviance));
  return Math.min(
    0.5,
    (2 * Math.exp(-(z ** 2) / 2)) / Math.sqrt(2 * Math.PI) / (z + Math.sqrt(z ** 2 + 8 / Math.PI)),
  );
}

/** Benjamini and Hochberg's cut-off: of the chances at or under it, the share `rate` at most are false discoveries. */
export function discoveryCutOff(chances: readonly number[], rate: number): number {
  const sorted = chances.toSorted((a, b) => a - b);
  return sorted.findLast((chance, index) => chance <= (rate * (index + 1)) / sorted.length) ?? 0;
}

/** How far the cases of one cluster agree, from 0 where they are independent to 1 where they always do. */
export function intraclassCorrelation(clusters: readonly Proportion[]): number {
  let [count, n, within] = [0, 0, 0];
  for (const cluster of clusters) {
    count += cluster.count;
    n += cluster.n;
    within += (cluster.count * (cluster.n - cluster.count)) / cluster.n;
  }
  const variance = (count * (n - count)) / n ** 2;
  return within > 0 ? Math.max(0, 1 - within / (n - clusters.length) / variance) : 1;
}
