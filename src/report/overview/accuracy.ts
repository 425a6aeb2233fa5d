// How often the agent is right, and whose word that rests on.
import type { Report } from '../../contract/report.js';
import { counted, named, percent, range, thatApply, whole } from '../present/format.js';
import type { Answer } from '../present/table.js';

/**
 * `judge`: most labels are a model judge's, and none is audited. `audited`: an audit corrects them.
 * `labels`: people, tests or other sources gave most, or all that count once an audit refutes the judge.
 */
export type Basis = 'none' | 'judge' | 'audited' | 'labels';

export function isJudgeRefuted({ findings }: Report): boolean {
  return findings.some(({ code }) => code === 'biased_judge');
}

export function basisOf(report: Report): Basis {
  const { judge, labelled } = report;
  if (labelled === 0) return 'none';
  if (!judge || isJudgeRefuted(report) || 2 * (judge.judged - judge.audited) < labelled) return 'labels';
  return judge.audited > 0 ? 'audited' : 'judge';
}

export function accuracyAnswer(report: Report, basis: Basis): Answer {
  const { runs, labels, unscored, trust, waste } = report;
  const [headline, source] = runs === 0 ? ['No runs match', elsewhere(report)] : sentencesOf(report, basis);
  const leftOut = thatApply(
    labels.refuted > 0 && `${counted(labels.refuted, 'run')} labelled only by a judge that an audit refutes`,
    labels.stopped > 0 &&
      basis !== 'none' &&
      `${counted(labels.stopped, 'run')} that a gate handed over or stopped`,
    unscored &&
      `${counted(unscored.runs, 'run')} that could not be scored (such as ${unscored.ids.join(', ')})`,
  );
  const lines = thatApply(
    source,
    leftOut.length > 0 && `Left out: ${leftOut.join('; ')}.`,
    basis === 'none'
      ? waste.failed > 0 &&
          `${percent(waste.failed / waste.calls)} of its ${counted(waste.calls, 'call')} failed.`
      : trust.headline,
  );
  return { question: 'How is it doing?', headline, lines };
}

function sentencesOf(report: Report, basis: Basis): [headline: string, source: string] {
  const { runs, labelled, accuracy, judge } = report;
  const counts = `${whole(labelled)} labelled of ${counted(runs, 'run')}`;
  if (basis === 'none')
    return [`${counted(runs, 'run')}, and no label that counts`, 'A label says whether a run was right.'];
  if (basis === 'judge')
    return [
      `Right ${percent(accuracy)} of the time, says a model judge`,
      `From ${counts}. Nobody has checked the judge, and all that follows takes its word.`,
    ];
  if (basis === 'audited' && judge)
    return [
      `Right ${percent(judge.accuracy.estimate)} of the time`,
      `Probably ${range(judge.accuracy)}. From a model judge's labels on ${counted(judge.judged, 'run')}, corrected by an audit of ${whole(judge.audited)}.`,
    ];
  return [`Right ${percent(accuracy)} of the time`, `Probably ${range(report)}. From ${counts}.`];
}

function elsewhere({ environments: { shown, others } }: Report): string {
  if (others.length === 0) return 'Post some, or widen the filters.';
  return `This is the environment ${shown.map(named).join(' or ')}. The agent has runs in ${others.slice(0, 5).map(named).join(', ')}: filter by one, or name it in the setting environment.`;
}
