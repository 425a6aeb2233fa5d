import { BUCKETS, bagSize, bucketAt, wordValue } from './bag.js';
import { baseLogOdds, constant, type Predictor, type Row, sigmoid } from './predictor.js';

const SWEEPS = 12;

/**
 * Ridge regression on the rows' words: one Newton step of a logistic regression from the base rate,
 * solved by coordinate descent. A row has a hundred words of thousands, so no matrix is formed.
 */
export function fitBag(rows: readonly Row[], penalty: number): Predictor {
  const base = baseLogOdds(rows);
  const rate = sigmoid(base);
  const variance = rate * (1 - rate);
  const values = Float64Array.from(rows, ({ x }) => wordValue(x.words));
  const pulls = Float64Array.from(rows, ({ weight }, i) => weight * variance * (values[i] ?? 0));
  const residuals = Float64Array.from(rows, ({ y }) => (Number(y) - rate) / variance);
  const total = rows.reduce((sum, { weight }) => sum + weight, 1);
  const holders = holdersOf(rows);
  const words: number[] = new Array(BUCKETS).fill(0);
  // The intercept's part is kept apart from the residuals, to save a pass over them.
  let shift = 0;
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const [bucket, held] of holders) {
      let slope = -penalty * (words[bucket] ?? 0);
      let curvature = penalty;
      for (const i of held) {
        slope += (pulls[i] ?? 0) * ((residuals[i] ?? 0) - shift);
        curvature += (pulls[i] ?? 0) * (values[i] ?? 0);
      }
      const step = slope / curvature;
      words[bucket] = (words[bucket] ?? 0) + step;
      for (const i of held) residuals[i] = (residuals[i] ?? 0) - step * (values[i] ?? 0);
    }
    shift = rows.reduce((sum, { weight }, i) => sum + weight * (residuals[i] ?? 0), 0) / total;
  }
  return { ...constant(base + shift), words: holders.size > 0 ? words : [] };
}

/** For each word, the rows that hold it. One that is in nearly none, or in all, tells nothing. */
function holdersOf(rows: readonly Row[]): Map<number, number[]> {
  const holders = Array.from({ length: BUCKETS }, (): number[] => []);
  rows.forEach(({ x: { words } }, row) => {
    for (let i = 0; i < bagSize(words); i++) holders[bucketAt(words, i)]?.push(row);
  });
  return new Map([...holders.entries()].filter(([, held]) => held.length > 2 && held.length < rows.length));
}
