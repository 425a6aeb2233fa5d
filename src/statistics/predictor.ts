import { type Bag, weighBag } from './bag.js';

/** What is known of one case. */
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
export type Predictor = { intercept: number; weights: number[]; words: number[]; trees: Tree[] };

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

export function constant(logOdds: number): Predictor {
  return { intercept: logOdds, weights: [], words: [], trees: [] };
}

function leafOf({ features, cuts, leaves }: Tree, values: readonly number[]): number {
  let leaf = 0;
  for (let level = 0; level < features.length; level++) {
    leaf = 2 * leaf + +((values[features[level] ?? 0] ?? 0) > (cuts[level] ?? 0));
  }
  return leaves[leaf] ?? 0;
}

export function logOddsOf({ intercept, weights, words, trees }: Predictor, x: Input): number {
  const { values } = x;
  let sum = intercept + (words.length > 0 ? weighBag(x.words, words) : 0);
  for (let i = 0; i < weights.length; i++) sum += (weights[i] ?? 0) * (values[i] ?? 0);
  for (const tree of trees) sum += leafOf(tree, values);
  return sum;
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
