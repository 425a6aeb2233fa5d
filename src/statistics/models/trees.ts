import { type Random, seededRandom } from '../random.js';
import {
  baseLogOdds,
  constant,
  type FeatureColumn,
  type Predictor,
  type Row,
  sigmoid,
  type Tree,
  varyingColumns,
} from './predictor.js';

export type TreeOptions = {
  trees: number;
  depth: number;
  /** How many random cuts compete for each level. Few make a smoother model. */
  tries: number;
  /** The part of its fitted value that each tree contributes. */
  rate: number;
  /** Added to each leaf's weight, which pulls small leaves toward 0. */
  penalty: number;
};

/** For each row: the slope and curvature of its loss, and the leaf that it has reached so far. */
type State = { residuals: Float64Array; curvatures: Float64Array; leaves: Uint8Array };

type Split = { column: FeatureColumn; cut: number; values: number[]; gain: number };

/**
 * Gradient boosting on the logistic loss, with cuts drawn at random as in extremely randomised
 * trees. On a few hundred noisy rows that generalises better than searching for the best cut.
 */
export function fitTrees(rows: readonly Row[], features: readonly number[], options: TreeOptions): Predictor {
  const predictor = constant(baseLogOdds(rows));
  const columns = varyingColumns(rows, features);
  const random = seededRandom(rows.length);
  const logOdds = new Float64Array(rows.length).fill(predictor.intercept);
  const [verdicts, weights] = [
    Uint8Array.from(rows, ({ y }) => Number(y)),
    Float64Array.from(rows, ({ weight }) => weight),
  ];
  const state: State = {
    residuals: new Float64Array(rows.length),
    curvatures: new Float64Array(rows.length),
    leaves: new Uint8Array(rows.length),
  };
  while (columns.length > 0 && predictor.trees.length < options.trees) {
    for (let i = 0; i < rows.length; i++) {
      const chance = sigmoid(logOdds[i] ?? 0);
      state.residuals[i] = (weights[i] ?? 0) * ((verdicts[i] ?? 0) - chance);
      state.curvatures[i] = (weights[i] ?? 0) * chance * (1 - chance);
    }
    const tree = growTree(columns, state, options, random);
    for (let i = 0; i < rows.length; i++) {
      logOdds[i] = (logOdds[i] ?? 0) + (tree.leaves[state.leaves[i] ?? 0] ?? 0);
    }
    predictor.trees.push(tree);
  }
  return predictor;
}

function growTree(columns: FeatureColumn[], state: State, options: TreeOptions, random: Random): Tree {
  const tree: Tree = { features: [], cuts: [], leaves: [0] };
  const { leaves } = state;
  leaves.fill(0);
  for (let level = 0; level < options.depth; level++) {
    let best: Split | undefined;
    for (let tries = 0; tries < options.tries; tries++) {
      const column = columns[Math.floor(random() * columns.length)];
      const split = column && trySplit(column, drawCut(column, random), 2 << level, state, options.penalty);
      if (split && (!best || split.gain > best.gain)) best = split;
    }
    if (!best) break;
    const { column, cut } = best;
    for (let i = 0; i < leaves.length; i++) {
      leaves[i] = 2 * (leaves[i] ?? 0) + Number((column.values[i] ?? 0) > cut);
    }
    tree.features.push(column.feature);
    tree.cuts.push(cut);
    tree.leaves = best.values.map((value) => options.rate * value);
  }
  return tree;
}

/** Between two different values of the column where it can be, so that both sides get rows. */
function drawCut({ values }: FeatureColumn, random: Random): number {
  const draw = (): number => values[Math.floor(random() * values.length)] ?? 0;
  const first = draw();
  let second = draw();
  for (let tries = 0; tries < 30 && second === first; tries++) second = draw();
  return Math.floor(first + random() * (second - first));
}

function trySplit(
  column: FeatureColumn,
  cut: number,
  leafCount: number,
  state: State,
  penalty: number,
): Split {
  const { residuals, curvatures, leaves } = state;
  const slopes = new Float64Array(leafCount);
  const weights = new Float64Array(leafCount).fill(penalty);
  for (let i = 0; i < leaves.length; i++) {
    const leaf = 2 * (leaves[i] ?? 0) + Number((column.values[i] ?? 0) > cut);
    slopes[leaf] = (slopes[leaf] ?? 0) + (residuals[i] ?? 0);
    weights[leaf] = (weights[leaf] ?? 0) + (curvatures[i] ?? 0);
  }
  const split: Split = { column, cut, values: [], gain: 0 };
  slopes.forEach((slope, leaf) => {
    const value = slope / (weights[leaf] ?? 1);
    split.values.push(value);
    split.gain += slope * value;
  });
  return split;
}
