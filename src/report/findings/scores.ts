// Scores and signals that mislead, or carry little information.
import { sum } from 'simple-statistics';
import type { Group } from '../../contract/figures.js';
import { binomialCdf } from '../../statistics/bounds/binomial.js';
import { addPair, correlationOf, noPairs } from '../../statistics/metrics/correlation.js';
import { levelsOf } from '../../statistics/metrics/levels.js';
import { BEYOND_NOISE, ENOUGH_RUNS, largest } from '../aggregate/counting.js';
import { counted, decimal, named, percent } from '../present/format.js';
import { type Facts, followServed, type Rules, type Seen } from './rule.js';

export const SCORE_TITLES = { reported: "The agent's confidence", evidence: 'The evidence score' } as const;

/** A score has collapsed where nearly all runs take one of a few values. */
const FEW_VALUES = 3;
const NEARLY_ALL = 0.9;
/** A score whose AUROC is surely below this is little better than a coin. */
const USEFUL_AUROC = 0.6;
/** Hardly anything that is known before the verdict predicts it this well. */
const TOO_GOOD = 0.98;

export const SCORE_RULES = {
  overconfident: (facts) => calibrationGaps(facts, 'high'),
  underconfident: (facts) => calibrationGaps(facts, 'low'),
  tracks_length: tracksLength,

  collapsed_scores({ figures, tally, score }) {
    // A few values lie in as few bands, which spares a varied score the sort.
    const bands = figures.histograms[score].map(({ runs }) => runs).sort((a, b) => b - a);
    if (sum(bands.slice(0, FEW_VALUES)) < NEARLY_ALL * sum(bands)) return null;
    const present = Float64Array.from(tally.table[score].values).filter((value) => !Number.isNaN(value));
    const { scores, counts, n } = levelsOf(present, new Uint8Array(present.length));
    const values = Array.from(counts, (runs, level) => ({ value: scores[level] ?? 0, runs }))
      .filter(({ runs }) => runs >= n / 100)
      .sort((a, b) => b.runs - a.runs)
      .slice(0, FEW_VALUES);
    const share = sum(values.map(({ runs }) => runs)) / n;
    if (n < ENOUGH_RUNS || share < NEARLY_ALL) return null;
    const listed = values.map(({ value }) => +value.toFixed(3)).join(', ');
    const message = `${SCORE_TITLES[score]} takes just ${counted(values.length, 'value')} (${listed}) in ${percent(share)} of runs, so a threshold can hardly separate them.`;
    const advice =
      score === 'reported'
        ? 'Let it depend on what the run found, or post the numbers behind it as signals.'
        : 'Post the arguments and the output of each call, so that calls can be told apart.';
    return { message, advice, data: { score, values, share } };
  },

  constant_tool_score: ({ tally }) =>
    largest(tally.calls.tools, ({ confidence }) => confidence.count)
      .filter(
        ([, { confidence }]) => confidence.count >= ENOUGH_RUNS && confidence.lowest === confidence.highest,
      )
      .map(([tool, { confidence }]) => ({
        message: `Tool ${named(tool)} reports confidence ${confidence.lowest} on all its ${counted(confidence.count, 'call')}.`,
        advice: 'Score each call by what it found, or leave its confidence out.',
        data: { tool, confidence: confidence.lowest, calls: confidence.count },
      })),

  weak_score(facts) {
    const { score } = facts;
    const { auroc = null, aurocInterval: ranking } = facts.figures.scores[score] ?? {};
    if (!ranking || ranking.high >= USEFUL_AUROC || isSuperseded(facts)) return null;
    const message = `${SCORE_TITLES[score]} does not tell correct runs from wrong ones: its AUROC is ${decimal(auroc)}, where a coin gets 0.50.`;
    const advice =
      'No threshold on it will catch much. Labels train a better score, and a test or a review helps too.';
    return { message, advice, data: { score, auroc, ...ranking } };
  },

  /** A signal that was filled in after the verdict gives a model that looks perfect and fails in use. */
  leaky_signal: ({ figures: all }) =>
    all.signals.flatMap(({ signal, on, correct, labelled, auroc: ofValue }) => {
      const byValue = isTooGood(ofValue, { correct, labelled });
      // Merely having it may tell, as with an error code that only wrong runs get.
      const ofPresence =
        (1 + correct / all.correct - (labelled - correct) / (all.labelled - all.correct)) / 2;
      const auroc = byValue ? ofValue : ofPresence;
      if (!isTooGood(auroc, all)) return [];
      const message = `${byValue ? 'Signal' : 'Whether a run has signal'} ${named(signal)} looks like the label itself: its AUROC is ${decimal(auroc)} over ${counted(byValue ? labelled : all.labelled, 'labelled run')}.`;
      const advice =
        'If it is not known when the agent decides, post it as a label instead, or the gates will not hold.';
      return { message, advice, data: { signal, on, auroc, by: byValue ? 'value' : 'presence' } };
    }),
} satisfies Rules;

function isTooGood(
  auroc: number | null,
  { correct, labelled }: { correct: number; labelled: number },
): boolean {
  const isKnown = auroc !== null && Math.min(correct, labelled - correct) >= ENOUGH_RUNS;
  return isKnown && Math.max(auroc, 1 - auroc) >= TOO_GOOD;
}

/** Evidence is our score and not the agent's, so its faults no longer matter once `probability` clearly ranks better. */
export function isSuperseded({ figures: { scores }, score }: Facts): boolean {
  const surely = scores.probability?.aurocInterval?.low ?? 0;
  return score === 'evidence' && surely > (scores.evidence?.auroc ?? 1);
}

/** The chance of a false alarm on each side: overall, and again across all intents together. */
const FALSE_ALARM = 0.0025;
/** With enough runs any gap is beyond noise, but a smaller one than this is not worth mending. */
const SMALLEST_GAP = 0.02;

/** For all runs, or else for each intent. Only the agent's own confidence claims to be a chance. */
function calibrationGaps(facts: Facts, side: 'high' | 'low'): Seen[] {
  const { figures, score } = facts;
  if (score !== 'reported') return [];
  function gapIn({ scores }: Pick<Group, 'scores'>, falseAlarm: number, intent: string | null): Seen[] {
    if (!scores.reported) return [];
    const { n, meanScore, accuracy } = scores.reported;
    const [gap, correct] = [meanScore - accuracy, Math.round(accuracy * n)];
    // Unequal scores vary less than a binomial at their mean (Hoeffding, 1956), so this errs toward silence.
    const chance =
      side === 'high' ? binomialCdf(correct, n, meanScore) : binomialCdf(n - correct, n, 1 - meanScore);
    if (Math.abs(gap) < SMALLEST_GAP || chance > falseAlarm) return [];
    const message = `${SCORE_TITLES.reported} runs ${side}${intent === null ? '' : ` for intent ${named(intent)}`}: it averages ${decimal(meanScore)}, while ${percent(accuracy)} of ${counted(n, 'labelled run')} are correct.`;
    const advice = `Read as a chance, it ${side === 'high' ? 'lets wrong answers through' : 'sends correct answers to recovery'}. ${followServed(facts)}`;
    return [{ message, advice, data: { score, intent, n, meanScore, accuracy, gap } }];
  }
  const overall = gapIn(figures, FALSE_ALARM, null);
  const intents = overall.length > 0 ? [] : figures.intents.filter(({ scores }) => scores.reported);
  return [...overall, ...intents.flatMap((each) => gapIn(each, FALSE_ALARM / intents.length, each.intent))];
}

/** Correctness that surely correlates with length by less than `slight` hardly depends on it. */
const CORRELATION = { close: 0.4, slight: 0.15 };
/** Standard errors by which the score must overdo the effect of length. */
const OVERDONE = 2.5;
/** The normal quantile of a one-sided 95% bound. */
const SURELY = 1.645;

function tracksLength(facts: Facts): Seen | null {
  if (isSuperseded(facts)) return null;
  const { score, tally } = facts;
  const [withLength, withVerdict] = [noPairs(), noPairs()];
  const [verdictWithLength, errorWithLength] = [noPairs(), noPairs()];
  const { table } = tally;
  const [scores, lengths, verdicts] = [table[score].values, table.calls.values, table.verdict.values];
  for (let row = 0; row < scores.length; row++) {
    const [value = Number.NaN, calls = 0, verdict = -1] = [scores[row], lengths[row], verdicts[row]];
    if (Number.isNaN(value) || calls === 0 || verdict < 0) continue;
    addPair(withLength, value, calls);
    addPair(withVerdict, value, verdict);
    addPair(verdictWithLength, verdict, calls);
    addPair(errorWithLength, value - verdict, calls);
  }
  const { value: length, standardErrors } = correlationOf(withLength);
  const [{ n }, correctness] = [withLength, correlationOf(withVerdict).value];
  const isReal = n >= ENOUGH_RUNS && Math.abs(standardErrors) > BEYOND_NOISE;
  const follows = isReal && Math.abs(length) > Math.max(CORRELATION.close, correctness);
  // Where long runs do go wrong more often, a good score follows length too. So the labels must
  // show that it goes too far, or that length hardly matters.
  const overdone = Math.sign(length) * correlationOf(errorWithLength).standardErrors > OVERDONE;
  const mostEarned = Math.sign(length) * correlationOf(verdictWithLength).value + SURELY / Math.sqrt(n);
  if (!follows || !(overdone || mostEarned < CORRELATION.slight)) return null;
  const message = `${SCORE_TITLES[score]} follows the number of calls (correlation ${decimal(length)}) more than it follows correctness (${decimal(correctness)}).`;
  const advice = `A run scores ${length > 0 ? 'higher' : 'lower'} just for being longer. ${followServed(facts)}`;
  return { message, advice, data: { score, withLength: length, withCorrectness: correctness } };
}
