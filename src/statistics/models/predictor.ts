import { type Bag, weighBag } from './bag.js';
import type { Scale } from './scales.js';

/** What is known of one case. Trees take the values to be whole numbers. */
export type Input = { values: readonly number[]; words: Bag };

/** One case to learn from. */
export type Row = { x: Input; y: boolean; weight: number };

/**
 * A tree that asks the same question all across a level: is `values[features[level]]` above
 * `cuts[level]`? The answers, read as a binary number, pick the leaf.
 */
export type Tree = { features: number[]; cuts: number[]; leaves: number[] };

/**
 * Log-odds as a sum: a weight for each value, one for each word, and trees. Any list may be empty.
 * Every learner gives one, and so does any blend of them.
 */
export type Predictor = {
  intercept: number;
  weights: number[];
  words: number[];
  trees: Tree[];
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

export function constant(logOdds: number): Predictor {
  return { intercept: logOdds, weights: [], words: [], trees: [] };
}

/** A predictor's trees end to end, which is several times quicker to walk than their JSON. */
type Forest = { depths: Uint8Array; features: Uint16Array; cuts: Int32Array; leaves: Float64Array };

const forests = new WeakMap<Tree[], Forest>();

function forestOf(trees: Tree[]): Forest {
  let forest = forests.get(trees);
  if (!forest) {
    forest = {
      depths: new Uint8Array(trees.map((tree) => tree.features.length)),
      features: new Uint16Array(trees.flatMap((tree) => tree.features)),
      cuts: new Int32Array(trees.flatMap((tree) => tree.cuts)),
      leaves: new Float64Array(trees.flatMap((tree) => tree.leaves)),
    };
    forests.set(trees, forest);
  }
  return forest;
}

function sumOfLeaves({ depths, features, cuts, leaves }: Forest, values: readonly number[]): number {
  let sum = 0;
  for (let tree = 0, level = 0, firstLeaf = 0; tree < depths.length; tree++) {
    const depth = depths[tree] ?? 0;
    let leaf = 0;
    for (const end = level + depth; level < end; level++) {
      // The sign bit of cut - value, since a branch here would be mispredicted half the time.
      leaf = (leaf << 1) | (((cuts[level] ?? 0) - (values[features[level] ?? 0] ?? 0)) >>> 31);
    }
    sum += leaves[firstLeaf + leaf] ?? 0;
    firstLeaf += 1 << depth;
  }
  return sum;
}

export function logOddsOf({ intercept, weights, words, trees }: Predictor, x: Input): number {
  const { values } = x;
  let sum = intercept + (words.length > 0 ? weighBag(x.words, words) : 0);
  for (let i = 0; i < weights.length; i++) sum += (weights[i] ?? 0) * (values[i] ?? 0);
  return trees.length > 0 ? sum + sumOfLeaves(forestOf(trees), values) : sum;
}

/** The weighted share of positive rows, with half a row of each kind added to keep it finite. */
export function baseLogOdds(rows: readonly Row[]): number {
  let [positive, negative] = [0.5, 0.5];
  for (const { y, weight } of rows) {
    if (y) positive += weight;
    else negative += weight;
  }
  return Math.log(positive / negative);
}

/** The weighted sum of the members' log-odds, rounded so that its JSON is short. */
export function mix(members: readonly Predictor[], shares: readonly number[]): Predictor {
  const mixed = constant(0);
  members.forEach(({ intercept, weights, words, trees }, member) => {
    const share = shares[member] ?? 0;
    if (share === 0) return;
    mixed.intercept += share * intercept;
    for (const [i, weight] of weights.entries()) mixed.weights[i] = (mixed.weights[i] ?? 0) + share * weight;
    for (const [i, weight] of words.entries()) mixed.words[i] = (mixed.words[i] ?? 0) + share * weight;
    for (const tree of trees) {
      mixed.trees.push({ ...tree, leaves: tree.leaves.map((leaf) => rounded(share * leaf, 1e4)) });
    }
  });
  return {
    intercept: rounded(mixed.intercept, 1e6),
    weights: mixed.weights.map((weight) => rounded(weight, 1e10)),
    words: mixed.words.map((weight) => rounded(weight, 1e2)),
    trees: mixed.trees,
  };
}

/** Adding 0 turns -0 into 0, as a trip through JSON would. */
function rounded(value: number, units: number): number {
  return Math.round(value * units) / units + 0;
}

export type FeatureColumn = { feature: number; values: Float64Array };

/** The rows turned into one array for each of `features`, leaving out any that never varies. */
export function varyingColumns(rows: readonly Row[], features: readonly number[]): FeatureColumn[] {
  const columns = features.map((feature) => ({ feature, values: new Float64Array(rows.length) }));
  // Row by row, since the rows lie all over the heap and each visit to one is slow.
  rows.forEach(({ x }, i) => {
    for (const { feature, values } of columns) values[i] = x.values[feature] ?? 0;
  });
  return columns.filter(({ values }) => values.some((value) => value !== values[0]));
}

export function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] ?? 0) * (b[i] ?? 0);
  return sum;
}

/** Adds `factor` times `source` to `target`. */
export function addScaled(target: Float64Array, source: Float64Array, factor: number): void {
  for (let i = 0; i < target.length; i++) target[i] = (target[i] ?? 0) + factor * (source[i] ?? 0);
}
