// Thresholds that keep a rate under a bound, with a stated confidence, whatever the scores' distribution.
import { aurocOfSamples } from '../metrics/auroc.js';
import { binomialCdf, fewestTrials } from './binomial.js';

/** The rate may be above `maxRate` with a chance of at most 1 - `guaranteeLevel`. */
export type RateBound = { maxRate: number; guaranteeLevel: number };

/** For Learn then Test, one answer in this many proposes thresholds and the others test them. */
export const PROPOSER_EVERY = 5;

/** With no violation among this many cases, the bound is shown. */
export function fewestToTest({ maxRate, guaranteeLevel }: RateBound): number {
  return fewestTrials(maxRate, 1 - guaranteeLevel);
}

/** Just under a score, so that rounding in an agent's own arithmetic cannot trip the gate. */
export function justUnder(score: number): number {
  return Math.max(0, Math.round((score - 1e-6) * 1e9) / 1e9);
}

/** One labelled run. A verdict of null is censored. Among `ordered` ones, a higher score is no likelier to be wrong. */
export type Case = { score: number; verdict: boolean | null; ordered?: boolean };

/**
 * The highest threshold that fires on at most `maxRate` of correct runs, at the guarantee's level, given
 * independent cases: the Neyman-Pearson order-statistic rule (Tong, Feng and Li, 2018).
 *
 * Each score is tested by the binomial chance of so few correct runs below it, were the true rate `maxRate`. A
 * censored run counts as correct if it lies below, and as wrong if not. That can only raise the p-value, so the
 * threshold is never above the one that the hidden verdicts would have given. The worst for `ordered` runs is
 * that all are correct or that none is.
 *
 * @example
 * // With 29 correct runs, only the lowest of them shows a rate under 10% at 95%, since 0.9 ** 29 < 0.05.
 * neymanPearsonThreshold(twentyNineFrom(0.6), { maxRate: 0.1, guaranteeLevel: 0.95 }); // 0.599999
 */
export function neymanPearsonThreshold(cases: readonly Case[], bound: RateBound): number | null {
  const maybeCorrect = cases.filter(({ verdict }) => verdict !== false).sort((a, b) => a.score - b.score);
  let correctAbove = maybeCorrect.filter(({ verdict }) => verdict).length;
  const ordered = { below: 0, above: maybeCorrect.filter((each) => each.ordered).length };
  const pValueOf = (below: number, above: number): number => binomialCdf(below, below + above, bound.maxRate);
  let highest: number | null = null;
  for (const [below, each] of maybeCorrect.entries()) {
    const [ifAll, ifNone] = [
      pValueOf(below, correctAbove + ordered.above),
      pValueOf(below - ordered.below, correctAbove),
    ];
    if (Math.max(ifAll, ifNone) > 1 - bound.guaranteeLevel) break;
    highest = justUnder(each.score);
    correctAbove -= Number(each.verdict === true);
    ordered.below += Number(each.ordered === true);
    ordered.above -= Number(each.ordered === true);
  }
  return highest;
}

/**
 * A guard against labels that favour high scores, which would raise a threshold. Where they rank above the
 * `unlabelled` scores (Mann-Whitney, one-sided at 2.5%), it may fire on no greater share of those than of
 * the labelled. It only ever lowers the threshold, so it cannot break a bound that held.
 */
export function cappedByUnlabelled(
  threshold: number,
  cases: readonly Case[],
  unlabelled: readonly number[],
): number {
  const scores = cases.map(({ score }) => score);
  const [n, m] = [scores.length, unlabelled.length];
  const standardError = Math.sqrt((n + m + 1) / (12 * n * m));
  if ((aurocOfSamples(scores, unlabelled) ?? 0.5) <= 0.5 + 1.96 * standardError) return threshold;
  const fires = scores.filter((score) => score < threshold).length / n;
  return Math.min(threshold, justUnder(Float64Array.from(unlabelled).sort()[Math.floor(fires * m)] ?? 1));
}

/**
 * The lowest threshold at which at most `maxRate` of accepted answers are wrong, at the guarantee's
 * level (Learn then Test). Thresholds are tested from strict to lenient. A pass hands its allowance
 * of risk on and a failure loses it, so the whole sequence takes no more risk than one test. The
 * strictest accept too few answers to be sure of, so the allowance is dealt out over several.
 */
export function learnThenTestThreshold(answers: readonly Case[], bound: RateBound): number | null {
  const proposes = (i: number): boolean => i % PROPOSER_EVERY === 0;
  const tested = answers.filter((_, i) => !proposes(i)).sort((a, b) => b.score - a.score);
  const proposals = answers.filter((_, i) => proposes(i)).map(({ score }) => justUnder(score));
  const thresholds = [...proposals.sort((a, b) => b - a), 0];
  const starts = startsOf(proposals.length, fewestToTest(bound));

  let [accepted, wrong, allowance] = [0, 0, 0];
  let lowest: number | null = null;
  for (const [i, threshold] of thresholds.entries()) {
    for (; (tested[accepted]?.score ?? -1) >= threshold; accepted++)
      wrong += Number(!tested[accepted]?.verdict);
    if (starts.includes(i)) allowance += (1 - bound.guaranteeLevel) / starts.length;
    if (threshold === thresholds[i + 1] || allowance === 0) continue;
    if (binomialCdf(wrong, accepted, bound.maxRate) <= allowance) lowest = threshold;
    else allowance = 0;
  }
  return lowest;
}

/**
 * Where testing may begin: at the proposals that should accept 3, 6, 12, ... times the fewest
 * answers, up to half of them. Index `proposals` is the threshold that accepts all.
 */
function startsOf(proposals: number, fewest: number): number[] {
  const first = Math.min(proposals, Math.ceil((3 * fewest) / (PROPOSER_EVERY - 1)));
  const starts = [first];
  for (let at = 2 * first; at < proposals / 2; at *= 2) starts.push(at);
  return starts;
}
