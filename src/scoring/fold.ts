import type { RunEvent } from '../contract/event.js';
import type { Run, RunFields } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import type { EventKind } from '../contract/vocabulary.js';
import { type Observation, observe, type ScoredCall, wentWrong } from './call.js';
import { rateCall } from './call-score.js';
import { type Checks, lastOpenFailure, noteFailure, notePass } from './checks.js';
import { describeFailure, type Failure } from './failure.js';
import { type Goal, startGoal } from './goal.js';
import { inferIntent } from './intent.js';
import { isCheck } from './kinds.js';
import { type Lead, noteFinds, RELEVANT, tieOf } from './relevance.js';
import { noteRepeat, type Repeats } from './repeats.js';
import { deepenRut, leaveRuts, type Ruts, startRuts } from './ruts.js';
import { addSupport, type Support } from './support.js';
import { countCall, meanOf, startCounts, type Tally } from './tally.js';
import { startTargets, type Targets } from './targets.js';

export type { ScoredCall };

/** All that is known of a run after some of its events. It takes one more without rereading the others. */
export interface Fold {
  intent: string;
  goal: Goal;
  requires: EventKind[];
  toolKinds: Settings['toolKinds'];
  calls: ScoredCall[];
  tally: Tally;
  /** Successful edits. */
  edits: number;
  /** The latest `runConfidence`. */
  runConfidence: number | null;
  /** Scope items that no successful call has covered. */
  uncovered: Set<string>;
  /** Calls that led nowhere or opened yet another line of inquiry. */
  detours: number;
  support: Support;
  targets: Targets;
  leads: Lead[];
  checks: Checks;
  repeats: Repeats;
  ruts: Ruts;
}

export function startFold(
  run: Pick<RunFields, 'goal' | 'intent' | 'scope' | 'requires'>,
  toolKinds: Settings['toolKinds'],
): Fold {
  return {
    intent: run.intent || inferIntent(run.goal),
    goal: startGoal(run.goal),
    requires: [...new Set(run.requires)],
    toolKinds,
    calls: [],
    tally: startCounts(),
    edits: 0,
    runConfidence: null,
    uncovered: new Set(run.scope),
    detours: 0,
    support: { strongest: 0, mostTools: 0 },
    targets: startTargets(),
    leads: [],
    checks: new Map(),
    repeats: new Map(),
    ruts: startRuts(),
  };
}

function noteOutcome(fold: Fold, call: Observation, failure: Failure | undefined): void {
  const judges = isCheck(call.kind) || fold.requires.includes(call.kind);
  if (failure) deepenRut(fold.ruts, call, failure);
  else leaveRuts(fold.ruts, call);
  if (judges && call.status === 'ok') notePass(fold.checks, call, fold.edits);
  if (judges && failure && call.status === 'failed') {
    const place = { target: call.target, position: fold.calls.length, edits: fold.edits, superseded: false };
    noteFailure(fold.checks, call, { ...failure, ...place });
  }
}

/** Takes the run's next event, and returns its score. */
export function foldEvent(fold: Fold, event: RunEvent): ScoredCall {
  const call = observe(event, fold.targets, fold.toolKinds);
  const ok = call.status === 'ok';
  const failure = wentWrong(call.status) ? describeFailure(call) : undefined;
  const tie = ok && call.kind === 'read' ? tieOf(call, fold.goal, fold.leads) : undefined;
  const { score, reason } = rateCall(call, tie);
  if (ok && call.kind === 'edit') {
    fold.edits++;
    if (call.target) call.target.edits++;
  }
  const repeated = noteRepeat(fold.repeats, call, failure, fold.edits);
  const novel = ok && !repeated;
  const converged = novel && addSupport(fold.support, call, score);
  if (ok) noteFinds(fold.leads, call);
  if (ok) for (const item of event.covers ?? []) fold.uncovered.delete(item);
  noteOutcome(fold, call, failure);
  if (!repeated && !converged && !isCheck(call.kind) && (tie?.relevance ?? 0) < RELEVANT) fold.detours++;

  const scored: ScoredCall = {
    id: event.id,
    score,
    reason,
    tool: event.tool ?? null,
    kind: call.kind,
    status: call.status,
    confidence: event.confidence ?? null,
    relevance: tie?.relevance ?? event.relevance ?? null,
    matches: call.matches ?? null,
    cost: event.cost ?? 1,
    stage: event.stage ?? null,
    recovery: event.recovery ?? false,
    baseline: event.baseline ?? false,
    repeated,
    novel,
    converged,
  };
  fold.calls.push(scored);
  countCall(fold.tally, scored);
  fold.runConfidence = event.runConfidence ?? fold.runConfidence;
  return scored;
}

export function foldRun(run: Run, toolKinds: Settings['toolKinds']): Fold {
  const fold = startFold(run, toolKinds);
  for (const event of run.events) foldEvent(fold, event);
  return fold;
}

/** How well the calls so far support an answer, from 0 to 1. It needs no labels. */
export function evidenceOf(fold: Fold): number {
  const detours = Math.max(0, fold.detours - 1);
  const focus = 1 - (0.3 * detours) / (detours + 10);
  return fold.support.strongest * focus * (lastOpenFailure(fold.checks) ? 0.5 : 1);
}

/** The agent's own number: its final confidence, else its latest for the run, else the mean over its calls. */
export function reportedOf(fold: Fold, finalConfidence?: number): number | null {
  return finalConfidence ?? fold.runConfidence ?? meanOf(fold.tally.confidences);
}

/** The key of the failed check that the run ends on. */
export function failureOf(fold: Fold): string | null {
  return lastOpenFailure(fold.checks)?.key ?? null;
}
