// A list of runs.
import type { ListedRun, RunPage } from '../../contract/run-views.js';
import { counted, decimal, moment, NO_FIGURE, shortened, whole } from './format.js';
import { type Table, tableOf } from './table.js';

export function verdictText(run: {
  correct: boolean | null;
  undecided?: boolean;
  byJudge?: boolean;
}): string {
  if (run.correct === null) return run.undecided ? 'could not tell' : 'no label';
  return `${run.byJudge ? 'judged ' : ''}${run.correct ? 'correct' : 'wrong'}`;
}

/** The columns that fit a terminal too. Without calls there is no evidence, which is not the same as weak evidence. */
export const RUN_COLUMNS: Record<string, (run: ListedRun) => string> = {
  run: ({ id }) => id,
  task: ({ task }) => task ?? NO_FIGURE,
  verdict: verdictText,
  reported: ({ scores }) => decimal(scores.reported),
  evidence: ({ scores, calls }) => decimal(calls > 0 ? scores.evidence : null),
  probability: ({ scores }) => decimal(scores.probability),
};

export function runsTable(runs: readonly ListedRun[]): Table {
  return tableOf(runs, {
    ...RUN_COLUMNS,
    calls: ({ calls }) => whole(calls),
    intent: ({ intent }) => shortened(intent, 20),
    began: ({ at }) => moment(at),
  });
}

export function matchesText({ runs, exact }: NonNullable<RunPage['total']>): string {
  return `${exact ? '' : 'Over '}${counted(runs, 'run')} ${runs === 1 ? 'matches' : 'match'}.`;
}
