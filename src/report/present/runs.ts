// A list of runs.
import type { ListedRun, RunPage } from '../../contract/run-views.js';
import { counted, decimal, shortened } from './format.js';

export function verdictText(
  run: Pick<ListedRun, 'correct'> & { undecided?: boolean; byJudge?: boolean },
): string {
  if (run.correct === null) return run.undecided ? 'could not tell' : 'no label';
  return `${run.byJudge ? 'judged ' : ''}${run.correct ? 'correct' : 'wrong'}`;
}

/** Without calls there is no evidence, which is not the same as weak evidence. */
export function scoreCells({ scores, calls }: Pick<ListedRun, 'scores' | 'calls'>): Record<string, string> {
  const shown = Object.entries({ ...scores, evidence: calls > 0 ? scores.evidence : null });
  return Object.fromEntries(shown.map(([name, score]) => [name, decimal(score)]));
}

export function matchesText({ runs, exact }: NonNullable<RunPage['total']>): string {
  return `${exact ? '' : 'Over '}${counted(runs, 'run')} ${runs === 1 ? 'matches' : 'match'}.`;
}

export function doubtText({ run, reason }: { run: string; reason: string }): string {
  return `The judge on ${shortened(run, 60)}: “${reason}”`;
}
