// Thresholds that keep a rate under a bound, with a stated confidence, whatever the scores' distribution.
import { aurocOfSamples } from '../metrics/auroc.js';
import { betaCdf, binomialCdf, fewestTrials } from './binomial.js';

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

/** One labelled run. A verdict of null is in doubt. */
export type Case = { score: number; verdict: boolean | null };

/**
 * The highest threshold that fires on at most `maxRate` of correct runs, at the guarantee's level, given
 * independent cases. From labels alone, this is the Neyman-Pearson order-statistic rule (Tong, Feng and Li, 2018).
 * The scores of `unlabelled` runs may raise it, or lower it if they show that the labelled ones are no random sample.
 */
export function neymanPearsonThreshold(
  cases: readonly Case[],
  bound: RateBound,
  unlabelled: readonly number[] = [],
): number | null {
  // Runs in doubt are taken as right or as wrong, whichever gives the lower threshold.
  if (cases.some(({ verdict }) => verdict === null)) {
    const [asRight = null, asWrong = null] = [true, false].map((taken) =>
      neymanPearsonThreshold(
        cases.map(({ score, verdict }) => ({ score, verdict: verdict ?? taken })),
        bound,
        unlabelled,
      ),
    );
    return asRight === null || asWrong === null ? null : Math.min(asRight, asWrong);
  }
  const fromLabels = highestThreshold(cases, [], bound);
  if (fromLabels === null || unlabelled.length === 0) return fromLabels;
  const fromAll = highestThreshold(cases, unlabelled, bound) ?? fromLabels;
  const scores = cases.map(({ score }) => score);
  return (rankAlike(scores, unlabelled) ? Math.max : Math.min)(fromAll, fromLabels);
}

/** The runs on one side of a threshold. */
type Side = { runs: number; labelled: number; correct: number };

/** Once a p-value is this high, no higher threshold will pass. */
const HOPELESS = 0.9;

/** The rate only rises with the threshold, so one that passes vouches for all below it. */
function highestThreshold(
  cases: readonly Case[],
  unlabelled: readonly number[],
  bound: RateBound,
): number | null {
  const runs: { score: number; verdict?: Case['verdict'] }[] = [
    ...cases,
    ...unlabelled.map((score) => ({ score })),
  ];
  // As in Clopper and Pearson's bound, each side has one run more, with the verdict that would be worst there.
  const below = { runs: 1, labelled: 1, correct: 1 };
  const above = {
    runs: runs.length + 1,
    labelled: cases.length + 1,
    correct: cases.filter(({ verdict }) => verdict).length,
  };
  let highest: number | null = null;
  let last = -1;
  for (const { score, verdict } of runs.sort((a, b) => a.score - b.score)) {
    if (score > last) {
      const chance = above.correct > 0 ? chanceOfExcess(below, above, bound.maxRate) : 1;
      if (chance > HOPELESS) break;
      if (chance <= 1 - bound.guaranteeLevel) highest = justUnder(score);
    }
    last = score;
    below.runs++;
    above.runs--;
    if (verdict === undefined) continue;
    below.labelled++;
    above.labelled--;
    below.correct += Number(verdict);
    above.correct -= Number(verdict);
  }
  return highest;
}

/** People tend to label failures. A leaning up to this factor is allowed for, since scores show only a greater one. */
const MOST_BIAS = 1.5;

/**
 * The p-value for more than `maxRate` of correct runs lying below. A side's correct runs are its runs times its
 * accuracy: a Gamma variable times a Beta one, which is taken for the Gamma of the same mean and variance.
 * Where every run is labelled it is that Gamma exactly, and this is the exact binomial test.
 */
function chanceOfExcess(below: Side, above: Side, maxRate: number): number {
  const shapeOf = ({ runs, labelled, correct }: Side): number =>
    1 / (((1 + 1 / runs) * (1 + 1 / correct)) / (1 + 1 / labelled) - 1);
  const chances = [1, MOST_BIAS].map((bias) => {
    const scaleOf = (side: Side): number => {
      const { runs, labelled, correct } = side;
      const accuracy = correct / (correct + (labelled - correct) / bias);
      return (correct + (runs - labelled) * accuracy) / shapeOf(side);
    };
    const odds = ((1 - maxRate) * scaleOf(below)) / (maxRate * scaleOf(above));
    return betaCdf(odds / (1 + odds), shapeOf(above), shapeOf(below));
  });
  return Math.max(...chances);
}

/** Whether neither sample ranks above the other beyond chance, by the Mann-Whitney test at 5%. */
function rankAlike(a: readonly number[], b: readonly number[]): boolean {
  const spread = Math.sqrt((a.length + b.length + 1) / (12 * a.length * b.length));
  return Math.abs((aurocOfSamples(a, b) ?? 0.5) - 0.5) <= 1.96 * spread;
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
