import { sizeOf } from '../calls/arguments.js';
import { type Observation, type ScoredCall, showsNothing } from '../calls/call.js';
import { isBookkeeping, isCheck, isFinder } from '../calls/kinds.js';
import { isFailing, isVerified, lastOpenFailure } from '../failures/checks.js';
import { NEUTRAL, PENALTY, RELEVANT } from '../parameters.js';
import type { RunState } from '../run-state.js';
import { opinionOf, supportOf } from './support.js';

/** The penalties of the run's calls, and of what it still lacks. */
function penaltyOf(state: RunState, support: number): number {
  const toolsShort = Math.max(0, PENALTY.fullAgreement - Math.max(1, state.support.mostTools));
  const hasOpenFailure = lastOpenFailure(state.checks) !== undefined;
  return (
    state.detourPenalty +
    PENALTY.weakSupport * (1 - support) +
    PENALTY.heaviestCall * toolsShort +
    (hasOpenFailure || !isVerified(state.checks, state.edits.count) ? PENALTY.unverified : 0) +
    (hasOpenFailure || state.ending.misses > 0 ? PENALTY.badEnding : 0)
  );
}

/** How well the calls so far support an answer, from 0 to 1. It needs no labels. */
export function evidenceOf(state: RunState): number {
  const support = supportOf(state.support);
  const ofCalls =
    support > NEUTRAL
      ? NEUTRAL + (1 - NEUTRAL) / (1 + (penaltyOf(state, support) / PENALTY.halving) ** 2)
      : support;
  const evidence = Math.max(ofCalls, opinionOf(state.support));
  return isFailing(state.checks) || isDeadEnd(state.ending) ? evidence / 2 : evidence;
}

// Runs that end well tend to get there directly. The detour penalty measures how far from that a run has been:
// many calls, long requests, long lists to choose from, and repeats.

function isFree({ kind, status, baseline, relevance }: ScoredCall): boolean {
  if (baseline || status === 'rejected') return true;
  if (kind === 'read') return status === 'ok' && (relevance ?? 0) >= RELEVANT;
  // A failed check weighs on the run for as long as it stands, and no longer.
  return isCheck(kind) && status === 'failed';
}

export function detourPenaltyOf({ event, kind, matches = 1 }: Observation, scored: ScoredCall): number {
  if (isFree(scored)) return 0;
  const steps = Math.floor(sizeOf(event.args) / PENALTY.lengthStep);
  const length = (PENALTY.lengthStep * steps) / PENALTY.charactersAPoint;
  // The bits that it takes to pick one match from those that came back.
  const breadth = isFinder(kind) ? Math.log2(Math.max(1, matches)) : 0;
  return Math.min(PENALTY.heaviestCall, 1 + length + breadth + (scored.repeated ? PENALTY.repeat : 0));
}

// An answer rests most on the last thing that the run tried.

/** The calls that have found nothing or gone wrong since the last one that worked. */
export interface Ending {
  misses: number;
  /** One of them went wrong. */
  hasError: boolean;
}

export function startEnding(): Ending {
  return { misses: 0, hasError: false };
}

export function noteEnding(
  ending: Ending,
  call: Observation,
  { status, baseline, repeated }: ScoredCall,
): void {
  // A failed check has rules of its own, and handing in an answer mends nothing.
  const isFailedCheck = isCheck(call.kind) && status === 'failed';
  if (baseline || status === 'rejected' || isFailedCheck) return;
  if (call.kind === 'other' && (isBookkeeping(call.tool) || (status === 'ok' && showsNothing(call)))) return;
  if (status !== 'ok') {
    ending.misses++;
    ending.hasError ||= status !== 'empty';
  } else if (!repeated) {
    ending.misses = 0;
    ending.hasError = false;
  }
}

/** Empty searches alone are no dead end: they may show that something is gone. */
function isDeadEnd({ misses, hasError }: Ending): boolean {
  return misses > 1 && hasError;
}
