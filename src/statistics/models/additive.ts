import { type DesignColumn, designOf, PARTS, type Priors } from './design.js';
import { addColumn, fitLogistic, weightedMean } from './logistic.js';
import type { Input, Predictor } from './predictor.js';

/** One case to learn from. */
export type Row = { x: Input; y: boolean; weight: number; fold: number };

/** `trust` is the penalty on moving a part's share from 1. */
export type Hyperparameters = Priors & { trust: number };

export type Additive = {
  /** Fitted on every row. */
  predictor: Predictor;
  /** For each fold, the same procedure without that fold's rows, and brought to the scale of `predictor`. */
  withoutFold: Predictor[];
};

const SWEEPS = { model: 6, shares: 30 };

/** Log-odds that vary by less are a constant, but for rounding. */
const LEAST_SPREAD = 1e-6;

/**
 * Fits an additive logistic model, and then calibrates it: a second regression, on scores out of fold,
 * gives each of its parts a share. So a part that only learns its tasks by heart drops out.
 */
export function fitAdditive(rows: readonly Row[], folds: number, priors: Hyperparameters): Additive {
  const columns = designOf(
    rows.map(({ x }) => x),
    priors,
  );
  const verdicts = Uint8Array.from(rows, ({ y }) => Number(y));
  const fitWithout = (leftOut: number | null): Uncalibrated =>
    fitParts(
      columns,
      verdicts,
      Float32Array.from(rows, ({ weight, fold }) => (fold === leftOut ? 0 : weight)),
    );
  const byFold = Array.from({ length: folds }, (_, fold) => fitWithout(fold));
  const heldOut = PARTS.map((_, part) => ({
    rows: Int32Array.from(rows.keys()),
    values: Float32Array.from(rows, ({ fold }, row) => byFold[fold]?.parts[part]?.scores[row] ?? 0),
    prior: 1,
    penalty: priors.trust,
    heavyTailed: false,
  }));

  function calibrate({ weights, coefficients, parts }: Uncalibrated): Calibrated {
    const { intercept, coefficients: fitted } = fitLogistic(heldOut, { verdicts, weights }, SWEEPS.shares);
    const shares = fitted.map((share) => Math.max(0, share));
    const sumOver = (amount: (part: Part) => number): number =>
      parts.reduce((sum, part, i) => sum + (shares[i] ?? 0) * amount(part), 0);
    return {
      weights,
      intercept: intercept - sumOver(({ mean }) => mean),
      coefficients: columns.map(({ part }, j) => (shares[PARTS.indexOf(part)] ?? 0) * (coefficients[j] ?? 0)),
      logOdds: Float64Array.from(rows, (_, row) => intercept + sumOver(({ scores }) => scores[row] ?? 0)),
    };
  }

  const model = calibrate(fitWithout(null));
  return {
    predictor: predictorOf(columns, model),
    withoutFold: byFold.map((fit) => predictorOf(columns, scaledLike(model, calibrate(fit)))),
  };
}

/** What a part adds to each row's log-odds, less its `mean` on the rows that it learned from. */
type Part = { scores: Float64Array; mean: number };

type Uncalibrated = { weights: Float32Array; coefficients: number[]; parts: Part[] };

type Calibrated = { weights: Float32Array; intercept: number; coefficients: number[]; logOdds: Float64Array };

function fitParts(columns: DesignColumn[], verdicts: Uint8Array, weights: Float32Array): Uncalibrated {
  const { coefficients } = fitLogistic(columns, { verdicts, weights }, SWEEPS.model);
  const parts = PARTS.map((part) => {
    const sums = new Float64Array(weights.length);
    for (const [j, column] of columns.entries())
      if (column.part === part) addColumn(sums, column.rows, column.values, coefficients[j] ?? 0);
    const mean = weightedMean(sums, weights);
    return { scores: sums.map((sum) => sum - mean), mean };
  });
  return { weights, coefficients, parts };
}

/**
 * `other`, shifted and stretched until its log-odds on the rows that both have seen have the mean and spread of `model`'s.
 * Having learned from fewer rows it is more timid, so a threshold that it set would fire more often under `model`.
 */
function scaledLike(model: Calibrated, other: Calibrated): Calibrated {
  const momentsOf = ({ logOdds }: Calibrated): { mean: number; spread: number } => {
    const mean = weightedMean(logOdds, other.weights);
    const squares = logOdds.map((value) => (value - mean) ** 2);
    return { mean, spread: Math.sqrt(weightedMean(squares, other.weights)) };
  };
  const [wanted, given] = [momentsOf(model), momentsOf(other)];
  const stretch = given.spread > LEAST_SPREAD ? wanted.spread / given.spread : 1;
  return {
    ...other,
    intercept: wanted.mean + stretch * (other.intercept - given.mean),
    coefficients: other.coefficients.map((coefficient) => stretch * coefficient),
  };
}

function predictorOf(columns: DesignColumn[], { intercept, coefficients }: Calibrated): Predictor {
  const predictor: Predictor = { intercept, terms: [], words: [] };
  for (const [j, { write }] of columns.entries()) write(predictor, coefficients[j] ?? 0);
  return predictor;
}
