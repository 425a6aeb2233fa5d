import {
  addScaled,
  baseLogOdds,
  constant,
  dot,
  type Predictor,
  type Row,
  sigmoid,
  varyingColumns,
} from './predictor.js';

const MOST_STEPS = 30;
const TOLERANCE = 1e-3;

/** Keeps the intercept finite when every row has one verdict. */
const INTERCEPT_PENALTY = 0.01;

/**
 * Ridge logistic regression on some of the features, by Newton's method. Each is scaled to unit
 * variance first: on raw input the penalty would flatten a score that spans only 0.56 to 0.62.
 */
export function fitLogistic(rows: readonly Row[], features: readonly number[], penalty: number): Predictor {
  const rowWeights = Float64Array.from(rows, (row) => row.weight);
  const columns = varyingColumns(rows, features).map(({ feature, values }) => ({
    feature,
    values,
    ...standardise(values, rowWeights),
  }));
  const design = [new Float64Array(rows.length).fill(1), ...columns.map((column) => column.values)];
  const offset = baseLogOdds(rows);
  const coefficients = minimise(rows, design, offset, penalty);

  const predictor: Predictor = {
    ...constant(offset + (coefficients[0] ?? 0)),
    weights: (rows[0]?.x.values ?? []).map(() => 0),
  };
  columns.forEach(({ feature, mean, spread }, column) => {
    const weight = (coefficients[column + 1] ?? 0) / spread;
    predictor.weights[feature] = weight;
    predictor.intercept -= weight * mean;
  });
  return predictor;
}

/** In place. */
function standardise(values: Float64Array, weights: Float64Array): { mean: number; spread: number } {
  const total = weights.reduce((a, b) => a + b, 0);
  const mean = dot(values, weights) / total;
  let squares = 0;
  for (let i = 0; i < values.length; i++) squares += (weights[i] ?? 0) * ((values[i] ?? 0) - mean) ** 2;
  const spread = Math.sqrt(squares / total);
  for (let i = 0; i < values.length; i++) values[i] = ((values[i] ?? 0) - mean) / spread;
  return { mean, spread };
}

function minimise(
  rows: readonly Row[],
  design: Float64Array[],
  offset: number,
  penalty: number,
): Float64Array {
  const coefficients = new Float64Array(design.length);
  const penalties = design.map((_, column) => (column === 0 ? INTERCEPT_PENALTY : penalty));
  const logOdds = new Float64Array(rows.length).fill(offset);
  const residuals = new Float64Array(rows.length);
  const curvatures = new Float64Array(rows.length);
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    rows.forEach(({ y, weight }, i) => {
      const chance = sigmoid(logOdds[i] ?? 0);
      residuals[i] = weight * (Number(y) - chance);
      curvatures[i] = weight * chance * (1 - chance);
    });
    const gradient = coefficients.map(
      (value, j) => dot(design[j] ?? residuals, residuals) - (penalties[j] ?? 0) * value,
    );
    const step = solve(hessianOf(design, curvatures, penalties), gradient);
    const longest = step.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    // A full step can overshoot when one verdict is rare.
    const damping = Math.min(1, 1.5 / longest);
    addScaled(coefficients, step, damping);
    for (const [j, column] of design.entries()) addScaled(logOdds, column, damping * (step[j] ?? 0));
    if (longest < TOLERANCE) break;
  }
  return coefficients;
}

/** The lower triangle, by rows. */
function hessianOf(design: Float64Array[], curvatures: Float64Array, penalties: number[]): Float64Array[] {
  const scaled = new Float64Array(curvatures.length);
  return design.map((column, j) => {
    for (let i = 0; i < scaled.length; i++) scaled[i] = (column[i] ?? 0) * (curvatures[i] ?? 0);
    const row = Float64Array.from(design.slice(0, j + 1), (other) => dot(scaled, other));
    row[j] = (row[j] ?? 0) + (penalties[j] ?? 0);
    return row;
  });
}

/** Solves a positive definite system by Cholesky's method, overwriting its lower triangle. */
function solve(lower: Float64Array[], right: Float64Array): Float64Array {
  const solution = right.slice();
  lower.forEach((row, i) => {
    lower.slice(0, i + 1).forEach((above, j) => {
      const rest = (row[j] ?? 0) - dot(above.subarray(0, j), row);
      row[j] = j === i ? Math.sqrt(rest) : rest / (above[j] ?? 1);
    });
    solution[i] = ((solution[i] ?? 0) - dot(row.subarray(0, i), solution)) / (row[i] ?? 1);
  });
  for (const [i, row] of [...lower.entries()].reverse()) {
    solution[i] = (solution[i] ?? 0) / (row[i] ?? 1);
    addScaled(solution.subarray(0, i), row, -(solution[i] ?? 0));
  }
  return solution;
}
