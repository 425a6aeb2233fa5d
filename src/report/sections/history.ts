// How the agent has changed, and which labels the figures rest on.
import { isJudgeRefuted } from '../overview/accuracy.js';
import { bandText, counted, decimal, percent, thatApply, whole } from '../present/format.js';
import { versionRows } from '../present/releases.js';
import { accuracyCells, type Sections } from '../present/table.js';

export const HISTORY: Sections = {
  Releases: ({ versions, served }) => ({
    key: 'Releases meet different tasks, so their accuracies are not listed side by side. A comparison goes by the tasks that both ran.',
    rows: versions.length > 1 ? versionRows(versions, served.costUnit) : [],
  }),

  'Over time'({ timeline: { period, periods }, trust: { score } }) {
    if (periods.filter(({ labelled }) => labelled > 0).length < 2) return {};
    const shown = { hour: 16, day: 10, week: 10, month: 7, year: 4 }[period];
    const rows = periods.toReversed().map(({ from, scores, ...part }) => ({
      [`${period} (UTC)`]: from.slice(0, shown).replace('T', ' '),
      ...accuracyCells(part),
      [score]: decimal(scores[score]?.meanScore ?? null),
    }));
    return { key: 'A score that means what it says follows the accuracy.', rows, chart: 'timeline' };
  },

  /** The accuracy that comes of it stands in the overview, and what refutes it among the fixes. */
  'The judge'(report) {
    if (!report.judge || isJudgeRefuted(report)) return {};
    const { judged, audited, passed, sensitivity, specificity } = report.judge;
    const notes = thatApply(
      `A model judge labelled ${counted(judged, 'run')}, and called ${percent(passed)} of them correct. A more trusted source audited ${audited > 0 ? whole(audited) : 'none'}.`,
      sensitivity !== null &&
        `The judge passes ${percent(sensitivity)} of the audited runs that are correct.`,
      specificity !== null && `It fails ${percent(specificity)} of those that are wrong.`,
    );
    return { notes };
  },

  'Which runs have labels'({ labels: { coverage, self, waiting } }) {
    const bands = coverage.bands.filter(({ runs }) => runs > 0);
    const isPartial = bands.some(({ share }) => share !== 1) && bands.some(({ share }) => share !== 0);
    const rows = bands.map((band) => ({
      [coverage.score]: bandText(band),
      runs: band.runs,
      labelled: percent(band.share),
    }));
    const notes = thatApply(
      self > 0 && `Not counted: ${counted(self, 'run')} with only the agent's own verdict.`,
      waiting > 0 && `Waiting for their runs to arrive: ${counted(waiting, 'label')}.`,
    );
    return { rows: isPartial ? rows : [], notes };
  },
};
