// What an agent's owner can do next to get a better recovery gate, each with its number.

import type { Outlook, Thresholds } from '../../contract/thresholds.js';
import { MORE_LABELS, ON_AVERAGE } from '../../fitting/outlook.js';
import { counted, percent, thatApply, whole } from './format.js';

/** A gain of less than this is within what a different sample of labels would show. */
const LEAST_GAIN = 0.02;

/** `thresholds` are those on the recommended score. */
export function nextSteps(thresholds: Thresholds): string[] {
  const { outlook, gates } = thresholds;
  if (!outlook) return [];
  const { caught, guaranteeLevel } = gates.recovery;
  const onAverage = outlook.caughtOnAverage ?? 0;
  const lower = guaranteeLevel ? `, and not with ${percent(guaranteeLevel)} confidence` : '';
  return thatApply(
    labellingStep(thresholds),
    onAverage >= (caught ?? 0) + LEAST_GAIN &&
      `With guaranteeLevel=${ON_AVERAGE} it would catch about ${percent(onAverage)}. The bound would then hold on average${lower}.`,
    !outlook.byCost &&
      'If you can say what a wrong answer costs, set wrongAnswerCost to get the gates that cost you least.',
  );
}

/** What the next labels bring: the first certificate, and then a gate that catches more. Undefined for little. */
export function labellingStep({ outlook, gates }: Thresholds): string | undefined {
  if (!outlook || outlook.byCost) return undefined;
  const { certificate, caughtWithMoreLabels } = outlook;
  if (certificate.tasks > 0)
    return `About ${counted(certificate.labels, 'more label')}, picked at random, should bring the first certificate. ${needText(certificate)}`;
  const gain = (caughtWithMoreLabels ?? 0) - (gates.recovery.caught ?? 1);
  if (gain < LEAST_GAIN) return undefined;
  return `${MORE_LABELS} more labels, picked at random, should raise the gate's catch by about ${whole(100 * gain)} points.`;
}

export function auditStep({ audit }: Outlook): string {
  if (audit.tasks === 0) return "Enough tasks are audited for the gates to do without the judge's word.";
  return `The gates can do without the judge's word after about ${counted(audit.labels, 'more audit')}. ${needText(audit)}`;
}

function needText({ tasks, newTasks }: Outlook['certificate']): string {
  const unmet = newTasks > 0 ? `, and the agent has yet to meet ${whole(newTasks)} of them` : '';
  return `It takes a correct run of ${counted(tasks, 'more task')}${unmet}.`;
}
