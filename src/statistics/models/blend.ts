import { mean, standardDeviation, sum } from 'simple-statistics';
import {
  addScaled,
  baseLogOdds,
  constant,
  logOddsOf,
  mix,
  type Predictor,
  type Row,
  sigmoid,
} from './predictor.js';

export type Candidate = {
  train: (rows: readonly Row[]) => Predictor;
  /** Its share of the blend before any data. */
  prior: number;
};

export type Contest = {
  candidates: readonly Candidate[];
  /** The Brier score that a share must gain to move a whole 1, in units of the base rate's on one row. */
  priorStrength: number;
  folds: number;
};

export type FoldedRow = Row & { fold: number };

export type Blend = {
  /** Fitted on every row. */
  predictor: Predictor;
  /** For each fold, the same procedure fitted without that fold's rows, and brought to the scale of `predictor`. */
  withoutFold: Predictor[];
};

type Members = { base: number; predictors: Predictor[] };

/** A row, with how far each candidate moved its log-odds from the base rate, not having seen its fold. */
type Trial = { row: FoldedRow; base: number; moves: number[] };

const SWEEPS = 8;
const MOST_ROWS_TO_SCALE = 2_000;

/** Log-odds that vary by less are a constant, but for rounding. */
const LEAST_SPREAD = 1e-6;

/** A share below this is not worth its bytes in the model. */
const LEAST_SHARE = 0.02;

/**
 * Lets the candidates compete on out-of-fold Brier score. The blend starts at the base rate, and
 * each candidate moves it by its share, so one that is no better than the base rate drops out.
 */
export function fitBlend(rows: readonly FoldedRow[], { candidates, priorStrength, folds }: Contest): Blend {
  const trainAll = (some: readonly Row[]): Members => ({
    base: baseLogOdds(some),
    predictors: candidates.map(({ train }) => train(some)),
  });
  const byFold = Array.from({ length: folds }, (_, fold) =>
    trainAll(rows.filter((row) => row.fold !== fold)),
  );
  const trials = byFold.map(({ base, predictors }, fold) =>
    rows
      .filter((row) => row.fold === fold)
      .map((row) => ({ row, base, moves: predictors.map((each) => logOddsOf(each, row.x) - base) })),
  );
  const priors = candidates.map(({ prior }) => prior);
  const blend = ({ base, predictors }: Members, seen: Trial[][]): Predictor => {
    const shares = sharesOf(seen.flat(), priors, priorStrength * sigmoid(base) * sigmoid(-base));
    return mix([...predictors, constant(base)], [...shares, 1 - sum(shares)]);
  };
  const predictor = blend(trainAll(rows), trials);
  const stride = Math.ceil(rows.length / MOST_ROWS_TO_SCALE);
  const withoutFold = byFold.map((members, fold) => {
    const seenByBoth = rows.filter((row) => row.fold !== fold).filter((_, i) => i % stride === 0);
    return scaledLike(predictor, blend(members, trials.toSpliced(fold, 1)), seenByBoth);
  });
  return { predictor, withoutFold };
}

/**
 * `other`, shifted and stretched until its log-odds on these rows have the mean and spread of `model`'s. Having learned
 * from fewer rows it is more timid, so a threshold that it set would fire more often under `model`.
 */
function scaledLike(model: Predictor, other: Predictor, rows: readonly Row[]): Predictor {
  if (rows.length === 0) return other;
  const logOddsBy = (predictor: Predictor): number[] => rows.map(({ x }) => logOddsOf(predictor, x));
  const [wanted, given] = [logOddsBy(model), logOddsBy(other)];
  const spread = standardDeviation(given);
  const stretch = spread > LEAST_SPREAD ? standardDeviation(wanted) / spread : 1;
  return mix([other, constant(mean(wanted) - stretch * mean(given))], [stretch, 1]);
}

/**
 * The shares, none below 0, with the least Brier score plus squared distance from the priors, by
 * Gauss-Newton steps on one share at a time. With few rows the priors hold; with many, the data.
 */
function sharesOf(trials: readonly Trial[], priors: readonly number[], strength: number): number[] {
  const shares = [...priors];
  const blended = Float64Array.from(
    trials,
    ({ base, moves }) => base + sum(moves.map((move, member) => move * (priors[member] ?? 0))),
  );
  const columns = priors.map((_, member) => Float64Array.from(trials, ({ moves }) => moves[member] ?? 0));
  const [verdicts, weights] = [
    Uint8Array.from(trials, ({ row }) => Number(row.y)),
    Float64Array.from(trials, ({ row }) => row.weight),
  ];
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const [member, moves] of columns.entries()) {
      const share = shares[member] ?? 0;
      let slope = strength * (share - (priors[member] ?? 0));
      let curvature = strength;
      for (let i = 0; i < moves.length; i++) {
        const chance = sigmoid(blended[i] ?? 0);
        const effect = chance * (1 - chance) * (moves[i] ?? 0);
        slope += (weights[i] ?? 0) * (chance - (verdicts[i] ?? 0)) * effect;
        curvature += (weights[i] ?? 0) * effect * effect;
      }
      const step = Math.max(-share, Math.min(0.5, -slope / curvature));
      shares[member] = share + step;
      addScaled(blended, moves, step);
    }
  }
  return shares.map((share) => (share < LEAST_SHARE ? 0 : share));
}
