import { sigmoid } from './predictor.js';

/** One input of a regression, with the prior on its coefficient. */
export type Column = {
  /** The rows in which it is not 0. */
  rows: Int32Array;
  /** By row, so that many sparse columns can share one array. */
  values: Float32Array;
  /** The coefficient before any data. */
  prior: number;
  /** One over the square of the prior's scale. */
  penalty: number;
  /** The prior is Cauchy's and not normal: it flattens noise, yet lets one clear effect through whole. */
  heavyTailed: boolean;
};

/** For each row: 1 if it is positive, and what it counts for. */
export type Outcomes = { verdicts: Uint8Array; weights: Float32Array };

export type Regression = { intercept: number; coefficients: number[] };

/**
 * Penalised logistic regression by coordinate descent, so no matrix is formed. Each sweep lowers Jaakkola and
 * Jordan's quadratic bound on the loss. Unlike a Newton step, that cannot overshoot when one verdict is rare.
 */
export function fitLogistic(columns: readonly Column[], outcomes: Outcomes, sweeps: number): Regression {
  const { verdicts, weights } = outcomes;
  const coefficients = columns.map(({ prior }) => prior);
  let intercept = baseLogOdds(outcomes);
  const logOdds = new Float64Array(weights.length).fill(intercept);
  for (const { rows, values, prior } of columns) if (prior !== 0) addColumn(logOdds, rows, values, prior);
  const curvatures = new Float64Array(weights.length);

  for (let sweep = 0; sweep < sweeps; sweep++) {
    // The bound is a weighted sum of squares, which is least at these log-odds.
    const targets = logOdds.map((value, row) => {
      const curvature = Math.abs(value) > 1e-6 ? (sigmoid(value) - 0.5) / value : 0.25;
      curvatures[row] = (weights[row] ?? 0) * curvature;
      return ((verdicts[row] ?? 0) - 0.5) / curvature;
    });
    const errors = logOdds.map((value, row) => value - (targets[row] ?? 0));
    for (const [j, { rows, values, prior, penalty, heavyTailed }] of columns.entries()) {
      const distance = (coefficients[j] ?? 0) - prior;
      const pullOfPrior = heavyTailed ? penalty / (1 + penalty * distance ** 2) : penalty;
      const step = bestStep(rows, values, errors, curvatures, distance, pullOfPrior);
      addColumn(errors, rows, values, step);
      coefficients[j] = prior + distance + step;
    }
    const shift = -weightedMean(errors, curvatures);
    intercept += shift;
    for (let row = 0; row < errors.length; row++)
      logOdds[row] = (targets[row] ?? 0) + (errors[row] ?? 0) + shift;
  }
  return { intercept, coefficients };
}

// The two inner loops take arrays and not a column, whose many shapes would keep V8 from optimising them.

/** How far to move one coefficient, which is `distance` from its prior, while the others stay. */
function bestStep(
  rows: Int32Array,
  values: Float32Array,
  errors: Float64Array,
  curvatures: Float64Array,
  distance: number,
  penalty: number,
): number {
  let curvature = penalty;
  let slope = penalty * distance;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i] ?? 0;
    const pull = (curvatures[row] ?? 0) * (values[row] ?? 0);
    slope += pull * (errors[row] ?? 0);
    curvature += pull * (values[row] ?? 0);
  }
  return -slope / curvature;
}

/** Adds `factor` times the column to `sums`. */
export function addColumn(sums: Float64Array, rows: Int32Array, values: Float32Array, factor: number): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i] ?? 0;
    sums[row] = (sums[row] ?? 0) + factor * (values[row] ?? 0);
  }
}

/** 0 where nothing has any weight. */
export function weightedMean(values: Float64Array, weights: ArrayLike<number>): number {
  let [sum, total] = [0, 0];
  for (let row = 0; row < values.length; row++) {
    sum += (weights[row] ?? 0) * (values[row] ?? 0);
    total += weights[row] ?? 0;
  }
  return total > 0 ? sum / total : 0;
}

/** Half a row of each kind is added, to keep it finite. */
function baseLogOdds({ verdicts, weights }: Outcomes): number {
  const total = (verdict: number): number =>
    weights.reduce((sum, weight, row) => (verdicts[row] === verdict ? sum + weight : sum), 0.5);
  return Math.log(total(1) / total(0));
}
