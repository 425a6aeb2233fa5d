import type { ListedRun, RunPage } from '../../contract/run-views.js';
import { decimal, NO_FIGURE } from '../../report/present/format.js';
import { matchesText } from '../../report/present/notes.js';
import { tableOf } from '../../report/present/tables.js';
import { tableLines } from './text.js';

export function renderRuns({ runs, nextCursor, total }: RunPage): string {
  if (runs.length === 0) return 'No runs match.';
  const table = tableOf<ListedRun>(runs, {
    run: ({ id }) => id,
    task: ({ task }) => task ?? NO_FIGURE,
    verdict: ({ correct, undecided }) =>
      undecided ? 'could not tell' : correct === null ? NO_FIGURE : correct ? 'correct' : 'wrong',
    reported: ({ scores }) => decimal(scores.reported),
    evidence: ({ scores, calls }) => decimal(calls > 0 ? scores.evidence : null),
    probability: ({ scores }) => decimal(scores.probability),
    goal: ({ goal }) => goal?.replace(/\s+/g, ' ') ?? NO_FIGURE,
  });
  const more = nextCursor ? [`For more, add --cursor ${nextCursor}`] : [];
  return [...tableLines(table, 0), ...(total ? [matchesText(total)] : []), ...more].join('\n');
}
