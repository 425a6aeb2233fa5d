import { BUCKETS, bagSize, bucketAt, wordValue } from './bag.js';
import { baseLogOdds, constant, dot, type Predictor, type Row, sigmoid } from './predictor.js';

const SWEEPS = 12;

/** A word, with the rows that hold it. */
type Word = { bucket: number; rows: Int32Array };

/** For each row: what its words count for, how hard it pulls on them, and what is left to explain. */
type State = { values: Float64Array; pulls: Float64Array; residuals: Float64Array };

/**
 * Ridge regression on the rows' words: one Newton step of a logistic regression from the base rate,
 * solved by coordinate descent. A row has a hundred words of thousands, so no matrix is formed.
 */
export function fitBag(rows: readonly Row[], penalty: number): Predictor {
  const base = baseLogOdds(rows);
  const words = tellingWords(rows);
  if (words.length === 0) return constant(base);
  const rate = sigmoid(base);
  const variance = rate * (1 - rate);
  const rowWeights = new Float64Array(rows.map(({ weight }) => weight));
  const values = new Float64Array(rows.map(({ x }) => wordValue(x.words)));
  const state: State = {
    values,
    pulls: rowWeights.map((weight, i) => weight * variance * (values[i] ?? 0)),
    residuals: new Float64Array(rows.map(({ y }) => (Number(y) - rate) / variance)),
  };
  const total = rowWeights.reduce((a, b) => a + b, 1);
  const weights = new Float64Array(BUCKETS);
  let intercept = base;
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const word of words) weights[word.bucket] = improve(weights[word.bucket] ?? 0, word, state, penalty);
    const shift = dot(rowWeights, state.residuals) / total;
    state.residuals = state.residuals.map((residual) => residual - shift);
    intercept += shift;
  }
  return { ...constant(intercept), words: Array.from(weights) };
}

/** The best weight for one word while the others stay. Brings the residuals up to date. */
function improve(
  weight: number,
  { rows }: Word,
  { values, pulls, residuals }: State,
  penalty: number,
): number {
  let slope = -penalty * weight;
  let curvature = penalty;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i] ?? 0;
    slope += (pulls[row] ?? 0) * (residuals[row] ?? 0);
    curvature += (pulls[row] ?? 0) * (values[row] ?? 0);
  }
  const step = slope / curvature;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i] ?? 0;
    residuals[row] = (residuals[row] ?? 0) - step * (values[row] ?? 0);
  }
  return weight + step;
}

/** A word that is in nearly no row, or in every one, tells nothing. */
function tellingWords(rows: readonly Row[]): Word[] {
  const holders = Array.from({ length: BUCKETS }, (): number[] => []);
  for (const [row, { x }] of rows.entries())
    for (let i = 0; i < bagSize(x.words); i++) holders[bucketAt(x.words, i)]?.push(row);
  return holders.flatMap((own, bucket) =>
    own.length > 2 && own.length < rows.length ? { bucket, rows: new Int32Array(own) } : [],
  );
}
