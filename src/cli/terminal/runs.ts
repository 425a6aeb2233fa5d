import type { RunPage } from '../../contract/run-views.js';
import { NO_FIGURE } from '../../report/present/format.js';
import { matchesText, RUN_COLUMNS } from '../../report/present/runs.js';
import { tableOf } from '../../report/present/table.js';
import { tableLines } from './text.js';

export function renderRuns({ runs, nextCursor, total }: RunPage): string {
  if (runs.length === 0) return 'No runs match.';
  const table = tableOf(runs, {
    ...RUN_COLUMNS,
    goal: ({ goal }) => goal?.replace(/\s+/g, ' ') ?? NO_FIGURE,
  });
  const more = nextCursor ? [`For more, add --cursor ${nextCursor}`] : [];
  return [...tableLines(table, 0), ...(total ? [matchesText(total)] : []), ...more].join('\n');
}
