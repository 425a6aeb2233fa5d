import { type Interval, wilsonInterval } from '../bounds/intervals.js';
import { type Levels, roundScore, type Verdicts } from './levels.js';

/**
 * The chance that a correct case scores above a wrong one, a tie counting half: the area under
 * the ROC curve, as scikit-learn's `roc_auc_score`. Null unless both verdicts occur.
 * The scores may be any finite numbers, such as run lengths.
 */
export function auroc(scores: ArrayLike<number>, verdicts: Verdicts): number | null {
  const among = (verdict: boolean): number[] =>
    Array.from(scores, roundScore).filter((_, i) => Boolean(verdicts[i]) === verdict);
  return aurocOfSamples(among(true), among(false));
}

export function aurocOfLevels({ counts, corrects, n, correct }: Levels): number | null {
  if (correct === 0 || correct === n) return null;
  let wrongBelow = 0;
  let wins = 0;
  for (let level = 0; level < counts.length; level++) {
    const right = corrects[level] ?? 0;
    const wrong = (counts[level] ?? 0) - right;
    wins += right * (wrongBelow + wrong / 2);
    wrongBelow += wrong;
  }
  return wins / (correct * (n - correct));
}

/** The same from each verdict's values, by the Mann-Whitney count. Nothing is rounded, so they may be on any scale. */
export function aurocOfSamples(ofCorrect: ArrayLike<number>, ofWrong: ArrayLike<number>): number | null {
  if (ofCorrect.length === 0 || ofWrong.length === 0) return null;
  const wrong = Float64Array.from(ofWrong).sort();
  let [below, upTo, wins] = [0, 0, 0];
  for (const value of Float64Array.from(ofCorrect).sort()) {
    while ((wrong[below] ?? value) < value) below++;
    while (upTo < wrong.length && (wrong[upTo] ?? value) <= value) upTo++;
    wins += (below + upTo) / 2;
  }
  return wins / (ofCorrect.length * wrong.length);
}

/** Fewer cases of one verdict than this say too little of their own spread. */
const FEWEST_OF_A_VERDICT = 10;

/**
 * The 95% interval for an AUROC, with the variance of DeLong, DeLong and Clarke-Pearson (1988). That
 * variance is 0 for a perfect ranking of a few cases, so there the Mann–Whitney statistic's under chance is used.
 */
export function aurocInterval(auroc: number, { counts, corrects, n, correct }: Levels): Interval {
  const wrong = n - correct;
  let [correctBelow, wrongBelow, ofCorrect, ofWrong] = [0, 0, 0, 0];
  for (let level = 0; level < counts.length; level++) {
    const correctHere = corrects[level] ?? 0;
    const wrongHere = (counts[level] ?? 0) - correctHere;
    // A case's placement is the share of the other verdict's cases that it is rightly ranked against.
    ofCorrect += correctHere * ((wrongBelow + wrongHere / 2) / wrong - auroc) ** 2;
    ofWrong += wrongHere * (1 - (correctBelow + correctHere / 2) / correct - auroc) ** 2;
    correctBelow += correctHere;
    wrongBelow += wrongHere;
  }
  const variance = ofCorrect / (correct * (correct - 1)) + ofWrong / (wrong * (wrong - 1));
  const isKnown = Math.min(correct, wrong) >= FEWEST_OF_A_VERDICT && variance > 0;
  // As many cases as give a proportion that variance. Unlike the normal interval, Wilson's stays within 0 and 1.
  const cases = isKnown ? (auroc * (1 - auroc)) / variance : (3 * correct * wrong) / (n + 1);
  return wilsonInterval({ count: auroc * cases, n: cases });
}
