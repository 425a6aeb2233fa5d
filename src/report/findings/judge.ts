// What an audit says of a model judge, and what the lack of one leaves open.
import type { ReportFinding } from '../../contract/report.js';
import { BEYOND_NOISE, ENOUGH_RUNS } from '../aggregate/counting.js';
import { counted, percent, whole } from '../present/format.js';
import type { Facts } from './rule.js';

export function unauditedJudge({ figures: { judge }, policy }: Facts): ReportFinding[] {
  if (!judge || policy.judgeRefuted || judge.judged - judge.audited < ENOUGH_RUNS) return [];
  const { judged, audited } = judge;
  const needed = policy.outlook?.audit.labels ?? 0;
  if (needed === 0) return [];
  return [
    {
      code: 'unaudited_judge',
      message: `A model judge labelled ${counted(judged, 'run')}, and ${audited > 0 ? `only ${whole(audited)}` : 'none'} of them ${audited === 1 ? 'was' : 'were'} audited, so most figures take it at its word.`,
      advice: `Have a person or a test label about ${whole(needed)} more of them, picked at random.`,
      data: { judged, audited, needed },
    },
  ];
}

export function biasedJudge({ figures: { judge, labels }, policy }: Facts): ReportFinding[] {
  if (!judge || !policy.judgeRefuted) return [];
  const { passed, accuracy, sensitivity, specificity, audited } = judge;
  const seen =
    sensitivity === null || specificity === null
      ? "The audit shows that the judge's labels mislead."
      : `In an audit of ${counted(audited, 'run')}, the judge passed ${percent(1 - specificity)} of wrong ones, and failed ${percent(1 - sensitivity)} of correct ones.`;
  return [
    {
      code: 'biased_judge',
      message: `${seen} So no gate or figure rests on the ${counted(labels.refuted, 'run')} that it alone labelled.`,
      advice: 'Read the runs that it got wrong, and mend its prompt. Until then, only audited runs count.',
      data: { passed, sensitivity, specificity, audited, ...accuracy },
    },
  ];
}

/** A weaker tie than this between being audited and a run's score skews the figures little. */
const SLIGHT_CORRELATION = 0.1;

export function lopsidedAudit({ tally }: Facts): ReportFinding[] {
  const [found] = Object.entries(tally.judge.auditFollows).filter(
    ([, { value, standardErrors }]) =>
      Math.abs(value) > SLIGHT_CORRELATION && Math.abs(standardErrors) > BEYOND_NOISE,
  );
  if (!found) return [];
  const [follows, { value }] = found;
  const favoured =
    follows === 'score'
      ? `score ${value > 0 ? 'high' : 'low'}`
      : `the judge ${value > 0 ? 'passed' : 'failed'}`;
  return [
    {
      code: 'lopsided_labels',
      message: `The judge's audit does not look random: it favours runs that ${favoured}.`,
      advice: 'Figures and guarantees hold for runs like the audited ones. Pick the runs to audit at random.',
      data: { audit: true, follows, correlation: value },
    },
  ];
}
