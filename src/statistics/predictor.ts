/**
 * A tree that asks the same question all across a level: is `x[features[level]]` above
 * `cuts[level]`? The answers, read as a binary number, pick the leaf.
 */
export type Tree = { features: number[]; cuts: number[]; leaves: number[] };

/** Log-odds as a linear term plus trees. Every learner gives one, and so does any blend of them. */
export type Predictor = { intercept: number; weights: number[]; trees: Tree[] };

/** One case to learn from. */
export type Row = { x: readonly number[]; y: boolean; weight: number };

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

export function logit(chance: number): number {
  return Math.log(chance / (1 - chance));
}

export function leafOf({ features, cuts, leaves }: Tree, x: readonly number[]): number {
  let leaf = 0;
  for (let level = 0; level < features.length; level++) {
    leaf = 2 * leaf + Number((x[features[level] ?? 0] ?? 0) > (cuts[level] ?? 0));
  }
  return leaves[leaf] ?? 0;
}

export function logOddsOf({ intercept, weights, trees }: Predictor, x: readonly number[]): number {
  let sum = intercept;
  for (let i = 0; i < weights.length; i++) sum += (weights[i] ?? 0) * (x[i] ?? 0);
  for (const tree of trees) sum += leafOf(tree, x);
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
  const mixed: Predictor = { intercept: 0, weights: [], trees: [] };
  members.forEach(({ intercept, weights, trees }, member) => {
    const share = shares[member] ?? 0;
    if (share === 0) return;
    mixed.intercept += share * intercept;
    weights.forEach((weight, i) => {
      mixed.weights[i] = (mixed.weights[i] ?? 0) + share * weight;
    });
    for (const tree of trees) {
      mixed.trees.push({ ...tree, leaves: tree.leaves.map((leaf) => rounded(share * leaf, 1e5)) });
    }
  });
  const weights = mixed.weights.map((weight) => rounded(weight, 1e10));
  return { ...mixed, intercept: rounded(mixed.intercept, 1e6), weights };
}

/** Adding 0 turns -0 into 0, as a trip through JSON would. */
function rounded(value: number, units: number): number {
  return Math.round(value * units) / units + 0;
}
