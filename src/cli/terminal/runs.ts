import type { RunPage } from '../../contract/run-views.js';
import { doubtText, matchesText, scoreCells, verdictText } from '../../report/present/runs.js';
import { paragraph, tableLines } from './text.js';

export function renderRuns({ runs, nextCursor, total }: RunPage): string {
  if (runs.length === 0) return 'No runs match.';
  const rows = runs.map((run) => {
    const goal = run.goal?.replace(/\s+/g, ' ');
    return { run: run.id, task: run.task, verdict: verdictText(run), ...scoreCells(run), goal };
  });
  const more = nextCursor ? [`For more, add --cursor ${nextCursor}`] : [];
  const reasons = runs.flatMap(({ id, correct, judgement }) =>
    correct === false && judgement?.reason ? paragraph(doubtText({ run: id, reason: judgement.reason })) : [],
  );
  return [...tableLines(rows, 0), ...reasons, ...(total ? [matchesText(total)] : []), ...more].join('\n');
}
