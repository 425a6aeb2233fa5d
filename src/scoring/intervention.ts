// What a gate did to a run. A label judges what was finally delivered, so where a gate stepped in,
// the verdict on the first answer is either seen in some other way, or censored.

import { wasCutShort } from '../contract/rules/eligibility.js';
import { independentVerdict } from '../contract/rules/verdict.js';
import type { LabelledRun, Reading, RunFields } from '../contract/run.js';
import { answerChanged } from './answer/same.js';
import type { Trajectory } from './trajectory.js';

export type Intervention = {
  /** A `stopped` run never reached an answer. */
  kind: 'recovered' | 'handedOver' | 'stopped';
  /** Whether it ended on another answer than its first. Null where the two cannot be compared. */
  changed: boolean | null;
  /** Null where it is censored. */
  firstCorrect: boolean | null;
  /** The conversation went on, or would have. Its later scores may have been lower without the gate. */
  hidesScores?: true;
  /** What it did after it was sent back. */
  cost: number;
  calls: number;
  foundNew: boolean;
};

type Judged = RunFields & Pick<LabelledRun, 'labels'> & { correct: boolean | null };

/** Call it after `answersOf`. Undefined for a run that answered when it meant to. */
export function interventionOf(run: Judged, { state, held }: Trajectory): Intervention | undefined {
  if (!held && !wasCutShort(run)) return undefined;
  const reachedAnswer = held !== undefined || endsOnAnswer(run, state);
  const kind = !reachedAnswer ? 'stopped' : held?.handedOver || wasCutShort(run) ? 'handedOver' : 'recovered';
  const {
    draft: first,
    edits = 0,
    cost = state.counts.cost,
    calls = state.calls.length,
  } = held ?? { draft: state.draft };

  const hidesScores =
    held && (state.turn > Math.max(1, held.turn) || (kind === 'handedOver' && held.turn > 1));

  // A later turn's answer is to another request.
  const last = hidesScores
    ? undefined
    : (run.result ?? (state.draft === first ? undefined : state.draft?.draft));
  const differs =
    kind === 'recovered' && first && last !== undefined ? answerChanged(first.draft, last) : null;
  // An agent that acts may say "Done" before and after it mends its work.
  const changed = differs === false && state.edits.count > edits ? null : differs;
  // Of two different numbers or choices, at most one is right. Both may be wrong.
  const inferred = changed === false ? run.correct : changed && run.correct ? false : null;
  const labelled = first && reachedAnswer ? independentVerdict(run.labels ?? [], first.id) : null;
  return {
    kind,
    changed,
    firstCorrect: labelled ?? inferred,
    ...(hidesScores && { hidesScores }),
    cost: state.counts.cost - cost,
    calls: state.calls.length - calls,
    foundNew: state.calls.some(({ recovery, novel }) => recovery && novel),
  };
}

/** An agent with its own `if` records no decision. It was at its answer if it gave one, or had no steps to be stopped in. */
function endsOnAnswer(
  { decisions, confidence, result }: RunFields,
  { calls, draft }: Trajectory['state'],
): boolean {
  if (decisions?.some(({ question }) => question === 'next')) return false;
  return calls.length === 0 || (confidence ?? result ?? draft) !== undefined;
}

/** Of the scores that a recovery gate was recorded to read, the one that came nearest to firing it. */
export function lowestReadingOf({ decisions = [] }: RunFields): Reading | undefined {
  const marginOf = ({ value, threshold }: Reading): number => (value ?? Number.POSITIVE_INFINITY) - threshold;
  const untilHeld = decisions.findIndex(({ action }) => action !== 'accept') + 1 || decisions.length;
  return decisions
    .slice(0, untilHeld)
    .flatMap(({ gate }) => gate ?? [])
    .sort((a, b) => marginOf(a) - marginOf(b))[0];
}
