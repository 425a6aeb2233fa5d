// Whether each score, and each of the agent's own signals, can be trusted.
import type { Report } from '../../contract/report.js';
import { SCORE_NAMES, type ScoreName } from '../../contract/vocabulary.js';
import { bandText, decimal, percent, range, SCORE_MEANINGS, signed, whole } from '../present/format.js';
import { type Section, tableOf, thatApply } from '../present/table.js';

export function scoreSections(report: Report): Section[] {
  return [figures(report), ...SCORE_NAMES.map((name) => reliability(report, name)), signals(report)];
}

function figures({ scores, trust, evidenceRise: rise, labelled }: Report): Section {
  const rows = SCORE_NAMES.flatMap((name) => (scores[name] ? [{ name, ...scores[name] }] : []));
  const table = tableOf(rows, {
    score: ({ name }) => name,
    runs: ({ n }) => whole(n),
    mean: ({ meanScore }) => decimal(meanScore),
    ECE: ({ ece }) => decimal(ece, 3),
    noise: ({ eceFloor }) => decimal(eceFloor, 3),
    Brier: ({ brier }) => decimal(brier, 3),
    AUROC: ({ auroc }) => decimal(auroc, 3),
    skill: ({ skill }) => signed(skill),
  });
  const notes = thatApply(
    labelled > 0 && trust.detail,
    rise &&
      `Evidence averages ${decimal(rise.first)} after a run's first call, and ${decimal(rise.last)} after its last.`,
    rows.length > 0 &&
      'ECE is the mean gap between score and accuracy, and noise is what chance alone would give. AUROC 0.5 is a coin, and skill 0 is always guessing the base rate. Evidence is no chance, so only its AUROC judges it.',
  );
  return { title: 'The scores in figures', table, notes };
}

/** Without labels, it can only say how the score is spread. */
function reliability({ scores, histograms }: Report, name: ScoreName): Section {
  const bins = scores[name]?.bins.filter(({ n }) => n > 0);
  const table = bins
    ? tableOf(bins, {
        score: bandText,
        runs: ({ n }) => whole(n),
        correct: ({ accuracy }) => percent(accuracy),
        '95% interval': range,
      })
    : tableOf(
        histograms[name].filter(({ runs }) => runs > 0),
        { score: bandText, runs: ({ runs }) => whole(runs) },
      );
  return {
    title: `${bins ? 'Reliability' : 'Spread'} of ${name}`,
    key: `It is ${SCORE_MEANINGS[name]}.`,
    table,
    chart: name,
  };
}

function signals(report: Report): Section {
  const table = tableOf(report.signals, {
    signal: ({ signal }) => signal,
    on: ({ on }) => on,
    runs: ({ runs }) => whole(runs),
    coverage: ({ coverage }) => percent(coverage),
    AUROC: ({ auroc }) => decimal(auroc, 3),
  });
  const key =
    'An AUROC of 0.5 is a coin. Below it, lower values go with correct runs, which serves the model as well.';
  return { title: 'Signals', table, key };
}
