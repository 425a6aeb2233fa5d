import type { Report, ReportFinding } from '../../contract/report.js';
import { ENOUGH_RUNS } from '../aggregate/counting.js';
import { counted, decimal, named } from '../present/format.js';
import type { Facts } from './rule.js';

/** Hardly anything that is known before the verdict predicts it this well. */
const TOO_GOOD = 0.98;

function isTooGood(auroc: number | null, correct: number, labelled: number): auroc is number {
  return (
    auroc !== null &&
    Math.min(correct, labelled - correct) >= ENOUGH_RUNS &&
    Math.max(auroc, 1 - auroc) >= TOO_GOOD
  );
}

/** The AUROC of merely having the signal, as with an error code that only wrong runs get. */
function aurocOfPresence(signal: Report['signals'][number], all: Facts['figures']): number {
  const [ofCorrect, ofWrong] = [
    signal.correct / all.correct,
    (signal.labelled - signal.correct) / (all.labelled - all.correct),
  ];
  return (1 + ofCorrect - ofWrong) / 2;
}

/** A signal that was filled in after the verdict gives a model that looks perfect and fails in use. */
export function leakySignal({ figures }: Facts): ReportFinding[] {
  return figures.signals.flatMap((row): ReportFinding[] => {
    const byValue = isTooGood(row.auroc, row.correct, row.labelled);
    const auroc = byValue ? row.auroc : aurocOfPresence(row, figures);
    if (!isTooGood(auroc, figures.correct, figures.labelled)) return [];
    const subject = byValue ? `Signal ${named(row.signal)}` : `Whether a run has signal ${named(row.signal)}`;
    return [
      {
        code: 'leaky_signal',
        message: `${subject} looks like the label itself: its AUROC is ${decimal(auroc)} over ${counted(byValue ? row.labelled : figures.labelled, 'labelled run')}.`,
        advice:
          'Check that it is known when the agent decides. If it comes later, post it as a label and not as a signal: the model leans on it, and its gates will not hold.',
        data: { signal: row.signal, on: row.on, auroc, by: byValue ? 'value' : 'presence' },
      },
    ];
  });
}
