// A label belongs to a run's final answer. Where the run recovered, its drafts tell what the first one was worth.
import { independentVerdict } from '../contract/rules/verdict.js';
import type { LabelledRun } from '../contract/run.js';
import { isSameAnswer } from './answer/same.js';
import type { Trajectory } from './trajectory.js';

/**
 * What recovery did to the answer, and whether the first was right. `changed` is null where drafts
 * cannot tell. `correct` is null too when a changed answer is wrong: it may have been spoiled.
 */
export type FirstAnswer = { changed: boolean | null; correct: boolean | null };

type Judged = Pick<LabelledRun, 'goal' | 'result' | 'correct' | 'labels'>;

/** Null for a run that did not recover. */
export function firstAnswerOf(run: Judged, { state, beforeRecovery }: Trajectory): FirstAnswer | null {
  if (!beforeRecovery) return null;
  const { draft: first } = beforeRecovery;
  const last = run.result ?? (state.draft === first ? undefined : state.draft?.draft);
  const differs = first && last !== undefined ? !isSameAnswer(first.draft, last, run.goal) : null;
  // An agent that acts may say "Done" before and after it mends its work.
  const changed = differs === false && state.edits.count > beforeRecovery.edits ? null : differs;
  const inferred = changed === false ? run.correct : changed && run.correct ? false : null;
  return { changed, correct: (first ? independentVerdict(run.labels ?? [], first.id) : null) ?? inferred };
}
