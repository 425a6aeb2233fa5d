import { logOddsOf, mix, type Predictor, type Row, sigmoid } from './predictor.js';

export type Candidate = {
  train: (rows: readonly Row[]) => Predictor;
  /** Its share of the blend before any data, relative to the others. */
  prior: number;
};

export type FoldedRow = Row & { fold: number };

export type Blend = {
  /** Fitted on every row. */
  predictor: Predictor;
  /** For each fold, the same procedure fitted without that fold's rows. */
  withoutFold: Predictor[];
};

/** A row, with what each candidate said of it without having seen its fold. */
type Trial = { row: FoldedRow; logOdds: number[] };

const ROUNDS = 60;

/** How many rows' worth of pull the priors have. */
const PRIOR_STRENGTH = 1;

/** A share below this is not worth its bytes in the model. */
const LEAST_SHARE = 0.01;

/** Lets the candidates compete on out-of-fold Brier score, and averages them by how they did. */
export function fitBlend(rows: readonly FoldedRow[], folds: number, candidates: readonly Candidate[]): Blend {
  const fitAll = (some: readonly Row[]): Predictor[] => candidates.map(({ train }) => train(some));
  const members = Array.from({ length: folds }, (_, fold) => fitAll(rows.filter((row) => row.fold !== fold)));
  const trials = rows.map((row) => ({
    row,
    logOdds: (members[row.fold] ?? []).map((member) => logOddsOf(member, row.x)),
  }));
  const priors = normalised(candidates.map(({ prior }) => prior));
  const sharesWithout = (fold: number): number[] =>
    sharesOf(
      trials.filter(({ row }) => row.fold !== fold),
      priors,
    );
  return {
    predictor: mix(fitAll(rows), sharesOf(trials, priors)),
    withoutFold: members.map((foldMembers, fold) => mix(foldMembers, sharesWithout(fold))),
  };
}

/**
 * Minimises the blend's total Brier score plus its divergence from the priors, by exponentiated
 * gradient steps. With few rows the priors hold; with many, the best mixture takes over.
 */
function sharesOf(trials: readonly Trial[], priors: readonly number[]): number[] {
  const total = trials.reduce((sum, { row }) => sum + row.weight, PRIOR_STRENGTH);
  let shares = [...priors];
  for (let round = 0; round < ROUNDS; round++) {
    const slopes = brierSlopes(trials, shares);
    shares = normalised(
      shares.map((share, i) => {
        const pull = PRIOR_STRENGTH * Math.log(share / (priors[i] ?? 1));
        const slope = ((slopes[i] ?? 0) + pull) / total;
        return share * Math.exp(-Math.tanh(Math.min(20, total / PRIOR_STRENGTH) * slope));
      }),
    );
  }
  return normalised(shares.map((share) => (share < LEAST_SHARE ? 0 : share)));
}

function brierSlopes(trials: readonly Trial[], shares: readonly number[]): number[] {
  const slopes = shares.map(() => 0);
  for (const { row, logOdds } of trials) {
    let blended = 0;
    for (let i = 0; i < shares.length; i++) blended += (shares[i] ?? 0) * (logOdds[i] ?? 0);
    const chance = sigmoid(blended);
    const slope = 2 * row.weight * (chance - Number(row.y)) * chance * (1 - chance);
    for (let i = 0; i < shares.length; i++)
      slopes[i] = (slopes[i] ?? 0) + slope * ((logOdds[i] ?? 0) - blended);
  }
  return slopes;
}

function normalised(values: readonly number[]): number[] {
  const total = values.reduce((a, b) => a + b, 0);
  return values.map((value) => value / total);
}
