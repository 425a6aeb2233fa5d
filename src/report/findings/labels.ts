// What the labels say, and what they cannot.
import { wilsonInterval } from '../../statistics/bounds/intervals.js';
import { correlationOf } from '../../statistics/metrics/correlation.js';
import { BEYOND_NOISE, ENOUGH_OF_A_VERDICT, ENOUGH_RUNS } from '../aggregate/counting.js';
import { counted, named, percent, whole } from '../present/format.js';
import type { Facts, Rules, Seen } from './rule.js';

export const LABEL_RULES = {
  few_failures({ figures: { labelled, correct } }) {
    const wrong = labelled - correct;
    if (labelled === 0 || wrong >= ENOUGH_OF_A_VERDICT) return null;
    const message = `With ${counted(wrong, 'wrong run')} among ${whole(labelled)} labelled, there is no telling what a gate would catch.`;
    const advice = `Label more runs, hard tasks included, until at least ${ENOUGH_OF_A_VERDICT} are wrong.`;
    return { message, advice, data: { wrong, labelled } };
  },

  /** Silent once most claims are checked, or a fair sample of them. */
  self_reported({ tally: { claims } }) {
    const checked = claims.correct + claims.wrong;
    const count = claims.runs - checked;
    if (checked >= Math.min(count, ENOUGH_RUNS)) return null;
    const message = `The agent claims success in ${counted(count, 'run')} that no independent label backs.`;
    const advice = 'Its own word is never fitted on. Have a test, a judge or a person label a random sample.';
    return { message, advice, data: { count, checked } };
  },

  false_success({ tally: { claims }, figures: { intents } }) {
    if (claims.wrong === 0) return null;
    const byIntent = intents
      .flatMap(({ intent, falseSuccess: count }) => (count > 0 ? { intent, count } : []))
      .sort((a, b) => b.count - a.count);
    const checked = claims.correct + claims.wrong;
    const worst = byIntent.slice(0, 3).map(({ intent, count }) => `${whole(count)} for ${named(intent)}`);
    const message = `${counted(claims.wrong, 'run')} claimed success and proved wrong, of ${whole(checked)} checked${intents.length > 1 && worst.length > 0 ? ` (${worst.join(', ')})` : ''}.`;
    const advice =
      'Read a few to see what they missed, and have the agent ask the gate before it claims success.';
    return { message, advice, data: { count: claims.wrong, checked, byIntent } };
  },

  lopsided_labels: (facts) => [lopsidedBands(facts), lopsidedAudit(facts)].filter((seen) => seen !== null),

  unaudited_judge({ figures: { judge }, policy }) {
    const needed = policy.outlook?.audit.labels ?? 0;
    if (!judge || policy.judgeRefuted || judge.judged - judge.audited < ENOUGH_RUNS || needed === 0)
      return null;
    const { judged, audited } = judge;
    const message = `A model judge labelled ${counted(judged, 'run')}. With ${whole(audited)} of them audited, most figures take it at its word.`;
    const advice = `Have a person or a test label about ${whole(needed)} more of them, picked at random.`;
    return { message, advice, data: { judged, audited, needed } };
  },

  biased_judge({ figures: { judge, labels, scores }, policy }) {
    if (!judge || !policy.judgeRefuted) return null;
    const { passed, accuracy, sensitivity, specificity, audited } = judge;
    const seen =
      sensitivity === null || specificity === null
        ? "The audit shows that the judge's labels mislead."
        : `In an audit of ${counted(audited, 'run')}, the judge passed ${percent(1 - specificity)} of wrong ones, and failed ${percent(1 - sensitivity)} of correct ones.`;
    const message = `${seen} So no gate or figure rests on the ${counted(labels.refuted, 'run')} that it alone labelled.`;
    // Without scores, its verdicts alone rank runs this well.
    const auroc = scores.judge?.auroc ?? ((sensitivity ?? 0) + (specificity ?? 0)) / 2;
    const ranks =
      auroc >= USEFUL_AUROC
        ? ' It still tells wrong runs from right ones, so have the agent ask it, or post its score as a judgement: a gate then learns how far to trust it.'
        : '';
    const advice = `Read the runs that it got wrong, and mend its prompt. Until then, only audited runs count.${ranks}`;
    return { message, advice, data: { passed, sensitivity, specificity, audited, ...accuracy } };
  },
} satisfies Rules;

const USEFUL_AUROC = 0.7;

const AT_RANDOM = 'Figures and guarantees hold for runs like the labelled ones. Pick the runs at random.';

/** One band labelled this many times as often as another skews the figures. */
const LOPSIDED = 1.5;
/** Wider than 95%, since every pair of bands is compared. */
const BAND_Z = 2.5;

function lopsidedBands({ figures }: Facts): Seen | null {
  const { score, bands } = figures.labels.coverage;
  const shares = bands.map((band) => ({
    band,
    ...wilsonInterval({ count: band.labelled, n: band.runs }, BAND_Z),
  }));
  const [most] = shares.toSorted((a, b) => b.low - a.low);
  const [least] = shares.toSorted((a, b) => a.high - b.high);
  if (!most || !least || most.low <= least.high) return null;
  if ((most.band.share ?? 0) < LOPSIDED * (least.band.share ?? 0)) return null;
  const [often, seldom] = [most, least].map(
    ({ band }) => `${percent(band.share)} of the runs that score ${band.lo} to ${band.hi}`,
  );
  const data = { score, most: most.band, least: least.band };
  return { message: `Labels cover ${often}, but ${seldom}.`, advice: AT_RANDOM, data };
}

/** A weaker tie than this between being audited and a run's score skews the figures little. */
const SLIGHT_CORRELATION = 0.1;

function lopsidedAudit({ tally }: Facts): Seen | null {
  for (const [follows, pairs] of Object.entries(tally.judge.auditFollows)) {
    const { value, standardErrors } = correlationOf(pairs);
    if (!(Math.abs(value) > SLIGHT_CORRELATION && Math.abs(standardErrors) > BEYOND_NOISE)) continue;
    const [more, less] = follows === 'score' ? ['score high', 'score low'] : ['it passed', 'it failed'];
    const message = `The judge's audit does not look random: it favours runs that ${value > 0 ? more : less}.`;
    return { message, advice: AT_RANDOM, data: { audit: true, follows, correlation: value } };
  }
  return null;
}
