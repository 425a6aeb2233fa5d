// The parts of a report that read better as sentences than as tables.
import type { Report } from '../../contract/report.js';
import type { RunPage } from '../../contract/run-views.js';
import { counted, decimal, named, percent, points, range, whole } from './format.js';

/** The best figure for how often the agent is right. Where a judge gave most verdicts, its audit corrects them. */
export function bestAccuracy(report: Report): {
  accuracy: number | null;
  low: number | null;
  high: number | null;
  basis: string;
} {
  const { judge, labelled, labels, runs } = report;
  const mostlyJudged = judge && judge.audited < judge.judged && 2 * judge.judged >= labelled + labels.refuted;
  const cutShort =
    labels.stopped > 0
      ? ` That leaves out ${counted(labels.stopped, 'run')} that a gate handed over or stopped.`
      : '';
  if (mostlyJudged && judge.audited > 0) {
    const { estimate, ...interval } = judge.accuracy;
    const basis = `From a model judge's labels on ${counted(judge.judged, 'run')}, corrected by an audit of ${whole(judge.audited)}.${cutShort}`;
    return { accuracy: estimate, ...interval, basis };
  }
  const judged = mostlyJudged ? ", mostly on a model judge's word" : '';
  return {
    ...report,
    basis: `From ${whole(labelled)} labelled of ${counted(runs, 'run')}${judged}.${cutShort}`,
  };
}

export function countsNote(report: Report): string {
  const { accuracy, basis, ...interval } = bestAccuracy(report);
  if (report.runs === 0) return noRunsNote(report) + unscoredNote(report);
  const counts =
    accuracy === null
      ? `${counted(report.runs, 'run')}, none labelled.`
      : `${percent(accuracy)} correct (${range(interval)}). ${basis}`;
  return counts + unscoredNote(report);
}

function noRunsNote({ environments: { shown, others } }: Report): string {
  if (others.length === 0) return 'No runs match.';
  return `No runs match in the environment ${shown.map(named).join(' or ')}. The agent has runs in ${others.slice(0, 5).map(named).join(', ')}: filter by one, or name it in the setting environment.`;
}

export function unscoredNote({ unscored }: Report): string {
  if (!unscored) return '';
  const ids = [...unscored.ids, ...(unscored.runs > unscored.ids.length ? ['…'] : [])].join(', ');
  return ` Left out: ${counted(unscored.runs, 'run')} that could not be scored (${ids}).`;
}

/** What is not counted as labelled, and why. */
export function labelNotes({ labels: { self, refuted, waiting, stopped } }: Report): string[] {
  return [
    self > 0 && `Not counted: ${counted(self, 'run')} with only the agent's own verdict.`,
    refuted > 0 &&
      `Not counted: ${counted(refuted, 'run')} labelled only by the judge that the audit refutes.`,
    stopped > 0 && `Not counted as right or wrong: ${counted(stopped, 'run')} cut short by a gate.`,
    waiting > 0 && `Waiting for their runs to arrive: ${counted(waiting, 'label')}.`,
  ].filter((note) => note !== false);
}

export function evidenceNotes({ evidenceRise: rise }: Report): string[] {
  if (!rise) return [];
  return [
    `Evidence averages ${decimal(rise.first)} after a run's first call, and ${decimal(rise.last)} after its last.`,
  ];
}

export function recoveryNotes({ gates: { recovery } }: Report): string[] {
  const { runs, foundNew, meanCost, drafts, effect } = recovery;
  const notes = [
    runs > 0 &&
      `Recovery ran in ${counted(runs, 'run')}, cost ${decimal(meanCost, 1)} on average, and found something new in ${percent(foundNew)} of them.`,
    drafts !== null &&
      `In the labelled runs whose drafts show what it did, it rescued ${counted(drafts.rescued, 'wrong answer')}, left ${whole(drafts.unmended)} wrong, spoiled ${whole(drafts.spoiled)}, and was needless in ${whole(drafts.needless)}.`,
  ].filter((note) => note !== false);
  // Control runs are few, so they seldom settle it. The savings go by drafts too.
  if (!effect || effect.helps === null) return notes;
  const { gated, control, difference, low, high, helps } = effect;
  const conclusion = `Control runs, which ignore the gates, show that recovery ${helps ? 'helps' : 'hurts'}`;
  return [
    ...notes,
    `${conclusion}: ${percent(gated.accuracy)} of ${counted(gated.labelled, 'gated run')} are correct, against ${percent(control.accuracy)} of ${counted(control.labelled, 'control run')}. That is ${points(difference)} points (95% interval: ${points(low)} to ${points(high)}).`,
  ];
}

export function judgeNotes({ judge }: Report): string[] {
  if (!judge) return [];
  const { judged, audited, passed, sensitivity, specificity, accuracy } = judge;
  const said = `A model judge labelled ${counted(judged, 'run')}, and called ${percent(passed)} of them correct.`;
  if (audited === 0) return [said, 'None was audited, so its errors are unknown.'];
  return [
    said,
    `Corrected by the audit of ${counted(audited, 'run')}, ${percent(accuracy.estimate)} are correct (${range(accuracy)}).`,
    sensitivity !== null && `It passes ${percent(sensitivity)} of the audited runs that are correct.`,
    specificity !== null && `It fails ${percent(specificity)} of those that are wrong.`,
  ].filter((note) => note !== false);
}

export function matchesText({ runs, exact }: NonNullable<RunPage['total']>): string {
  return `${exact ? '' : 'Over '}${counted(runs, 'run')} ${runs === 1 ? 'matches' : 'match'}.`;
}
