// How the agent has changed, and which labels the figures rest on.
import type { Report } from '../../contract/report.js';
import { isJudgeRefuted } from '../overview/accuracy.js';
import { bandText, counted, decimal, percent, whole } from '../present/format.js';
import { versionsTable } from '../present/releases.js';
import { ACCURACY_COLUMNS, type Section, tableOf, thatApply } from '../present/table.js';

export function historySections(report: Report): Section[] {
  return [releases, overTime, judge, coverage].map((section) => section(report));
}

function releases({ versions, served }: Report): Section {
  return {
    title: 'Releases',
    key: 'Releases meet different tasks, so their accuracies are not listed side by side. A comparison goes by the tasks that both ran.',
    table: versionsTable(versions.length > 1 ? versions : [], served.costUnit),
  };
}

function overTime({ timeline: { period, periods }, trust: { score } }: Report): Section {
  const shown = { hour: 16, day: 10, week: 10, month: 7, year: 4 }[period];
  const table = tableOf(
    periods.filter(({ labelled }) => labelled > 0).length > 1 ? periods.toReversed() : [],
    {
      [`${period} (UTC)`]: ({ from }) => from.slice(0, shown).replace('T', ' '),
      ...ACCURACY_COLUMNS,
      [score]: ({ scores }) => decimal(scores[score]?.meanScore ?? null),
    },
  );
  return {
    title: 'Over time',
    key: 'A score that means what it says follows the accuracy.',
    table,
    chart: 'timeline',
  };
}

/** The accuracy that comes of it stands in the overview, and what refutes it among the fixes. */
function judge(report: Report): Section {
  if (!report.judge || isJudgeRefuted(report)) return { title: 'The judge' };
  const { judged, audited, passed, sensitivity, specificity } = report.judge;
  const notes = thatApply(
    `A model judge labelled ${counted(judged, 'run')}, and called ${percent(passed)} of them correct.`,
    audited === 0
      ? 'None was audited, so its errors are unknown.'
      : `A more trusted source audited ${whole(audited)}.`,
    sensitivity !== null && `It passes ${percent(sensitivity)} of those that are correct.`,
    specificity !== null && `It fails ${percent(specificity)} of those that are wrong.`,
  );
  return { title: 'The judge', notes: [notes.join(' ')] };
}

function coverage({ labels: { coverage, self, waiting } }: Report): Section {
  const bands = coverage.bands.filter(({ runs }) => runs > 0);
  const isPartial = bands.some(({ share }) => share !== 1) && bands.some(({ share }) => share !== 0);
  const table = tableOf(isPartial ? bands : [], {
    [coverage.score]: bandText,
    runs: ({ runs }) => whole(runs),
    labelled: ({ labelled }) => whole(labelled),
    share: ({ share }) => percent(share),
  });
  const notes = thatApply(
    self > 0 && `Not counted: ${counted(self, 'run')} with only the agent's own verdict.`,
    waiting > 0 && `Waiting for their runs to arrive: ${counted(waiting, 'label')}.`,
  );
  return { title: 'Which runs have labels', table, notes };
}
