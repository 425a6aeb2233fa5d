// Whether each score, and each of the agent's own signals, can be trusted.
import { SCORE_NAMES, type ScoreName } from '../../contract/vocabulary.js';
import { bandText, decimal, percent, range, SCORE_MEANINGS, signed, thatApply } from '../present/format.js';
import type { Sections } from '../present/table.js';

export const SCORES: Sections = {
  'The scores in figures'({ scores, trust }) {
    const rows = Object.entries(scores).flatMap(([score, block]) => {
      if (!block) return [];
      const { n, meanScore, ece, eceFloor, brier, auroc, skill } = block;
      const [ECE, noise, Brier, AUROC] = [ece, eceFloor, brier, auroc].map((figure) => decimal(figure, 3));
      return { score, runs: n, mean: decimal(meanScore), ECE, noise, Brier, AUROC, skill: signed(skill) };
    });
    const key =
      'ECE is the mean gap between score and accuracy, and noise is what chance alone would give. AUROC 0.5 is a coin, and skill 0 is always guessing the base rate. Evidence is no chance, so only its AUROC judges it.';
    return { key, rows, notes: thatApply(rows.length > 0 && trust.detail) };
  },

  ...Object.fromEntries(SCORE_NAMES.map((name) => [`Reliability of ${name}`, reliability(name)])),

  Signals: ({ signals }) => ({
    key: 'An AUROC of 0.5 is a coin. Below it, lower values go with correct runs, which serves the model as well.',
    rows: signals.map(({ signal, on, runs, auroc }) => ({ signal, on, runs, AUROC: decimal(auroc, 3) })),
  }),
};

function reliability(name: ScoreName): Sections[string] {
  return ({ scores }) => ({
    key: `It is ${SCORE_MEANINGS[name]}. ${name === 'evidence' ? 'Higher ones should be correct more often' : 'It should be correct as often as it claims'}.`,
    chart: name,
    rows: scores[name]?.bins
      .filter(({ n }) => n > 0)
      .map((bin) => ({
        score: bandText(bin),
        runs: bin.n,
        correct: percent(bin.accuracy),
        '95% interval': range(bin),
      })),
  });
}
