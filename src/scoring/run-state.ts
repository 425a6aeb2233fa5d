import { isBareDraft } from '../contract/rules/events.js';
import type { RunEvent, RunFields } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import { type Turn, turnsUpToResult } from '../contract/turns.js';
import { logAction, startActionLog } from './calls/actions.js';
import { endOf } from './calls/arguments.js';
import {
  countCall,
  type Observation,
  observe,
  type ScoredCall,
  scoredCall,
  startCallCounts,
  wentWrong,
} from './calls/call.js';
import { rateCall, weightOf } from './calls/call-score.js';
import { type Job, settle, startJob } from './calls/jobs.js';
import { isChange, isCheck } from './calls/kinds.js';
import { noteLoop, noteRepeat, outcomeOf, type Repeats, startLoop } from './calls/repeats.js';
import { detourPenaltyOf, noteEnding, startEnding } from './evidence/evidence.js';
import { noteResearch, startResearch } from './evidence/research.js';
import { addSupport, startSupport } from './evidence/support.js';
import {
  type Checks,
  checkStateOf,
  lastOpenFailure,
  noteChange,
  noteFailure,
  notePass,
} from './failures/checks.js';
import {
  clearFailuresOf,
  countFailure,
  describeFailure,
  type Failure,
  startRepeatedFailures,
} from './failures/failure.js';
import { noteDraft, startFeatureState, updateFeatureState } from './features/feature-state.js';
import { inferIntent } from './intent.js';
import { meanOf } from './series.js';
import { noteCovers, noteEdit, startEdits, startScope } from './targets/edits.js';
import { noteFinds, relevanceOf, type SearchOutput, startGoal } from './targets/relevance.js';
import { startTargets, targetNamed } from './targets/targets.js';

/** All that is known of a run after some of its events. It takes one more without rereading the others. */
export type RunState = ReturnType<typeof startRunState>;

export function startRunState(
  run: Pick<RunFields, 'goal' | 'intent' | 'scope' | 'requires'> & { turns?: Omit<Turn, 'text'>[] },
  toolKinds: Settings['toolKinds'],
) {
  return {
    intent: run.intent || inferIntent(run.goal),
    goal: startGoal(run.goal),
    requires: [...new Set(run.requires)],
    toolKinds,
    events: 0,
    /** How many of the user's turns have begun. */
    turn: 0,
    /** For each of the later ones, the number of events before it. */
    turnsToCome: (run.turns ?? [])
      .flatMap(({ role, after }) => (role === 'user' ? after : []))
      .sort((a, b) => a - b),
    calls: [] as ScoredCall[],
    counts: startCallCounts(),
    /** The latest `runConfidence`. */
    runConfidence: null as number | null,
    /** The last event gave one with its draft, so it is the confidence in an answer. */
    hasDraftConfidence: false,
    /** The latest event that had a `draft`. */
    draft: undefined as Pick<RunEvent, 'id' | 'draft' | 'signals'> | undefined,
    /** These two are of the latest event, since any later one makes them stale. */
    reply: undefined as RunEvent['draft'],
    judgement: undefined as RunEvent['judgement'],
    support: startSupport(),
    detourPenalty: 0,
    ending: startEnding(),
    scope: startScope(run.scope),
    targets: startTargets(),
    searchOutputs: [] as SearchOutput[],
    research: startResearch(),
    edits: startEdits(),
    checks: [] as Checks,
    jobs: [] as Job[],
    repeats: new Map() as Repeats,
    loop: startLoop(),
    repeatedFailures: startRepeatedFailures(),
    /** The latest in this turn, unless its tool has worked since. */
    lastFailure: undefined as (Failure & { tool: string }) | undefined,
    actions: startActionLog(),
    featureState: startFeatureState(run.goal ?? '', run.intent ?? ''),
  };
}

/** A shell line that edits and then runs something has made its edit, however the rest ends. */
function takeEdit({ edits, targets }: RunState, { kind, status, target, command }: Observation): void {
  const first = command?.edit;
  if (isChange(kind) && status === 'ok') noteEdit(edits, target);
  else if (first && status !== 'rejected' && (kind === 'edit' || isCheck(kind))) {
    noteEdit(edits, first.target ? targetNamed(targets, endOf(first.target)) : undefined);
  }
}

function takeSuccess(state: RunState, call: Observation, scored: ScoredCall): void {
  noteCovers(state.scope, call.event.covers);
  if (scored.repeated || (scored.baseline && isCheck(call.kind))) return;
  scored.novel = noteResearch(state.research, call, state.goal);
  scored.converged = addSupport(state.support, call, weightOf(call, scored));
  noteFinds(state.searchOutputs, call);
  if (isChange(call.kind)) noteChange(state.checks);
}

function takeVerdict(
  state: RunState,
  call: Observation,
  scored: ScoredCall,
  failure: Failure | undefined,
): void {
  const moment = { position: state.calls.length, edits: state.edits.count };
  if (call.status === 'ok') notePass(state.checks, call, moment);
  if (call.status === 'failed' && failure && noteFailure(state.checks, call, failure, moment)) {
    scored.reason = 'failed as it did before the run changed anything, which is not held against the run';
  }
}

/** The user has spoken, so what went wrong before is behind them. Only a required check must still pass. */
export function beginTurn(state: RunState): void {
  state.turn++;
  state.reply = state.judgement = state.lastFailure = undefined;
  state.loop = startLoop();
  state.repeatedFailures = startRepeatedFailures();
  state.actions.failed.clear();
  state.checks = state.checks.filter(
    ({ kind, failures }) => failures.length === 0 || state.requires.includes(kind),
  );
}

/** Begins the turns that the events have reached, but for those that came after the reply which is the run's `result`. */
export function reachTurns(state: RunState, run: RunFields = {}): void {
  const later = run.turns?.slice(turnsUpToResult(run).length) ?? [];
  const unanswered = later.filter(({ role }) => role === 'user').length;
  while (state.turnsToCome.length > unanswered && hasUserSpoken(state)) {
    state.turnsToCome.shift();
    beginTurn(state);
  }
}

/** Whether a turn is due, which after `reachTurns` means that the user had the last word. */
export function hasUserSpoken({ turnsToCome: [after = Infinity], events }: RunState): boolean {
  return after <= events;
}

function followJob(
  { jobs, calls, edits }: RunState,
  call: Observation,
  scored: ScoredCall,
  ended?: Job,
): void {
  const { status, score, reason } = scored;
  if (ended) Object.assign(calls[ended.position] ?? {}, { status, score, reason });
  // A check may also have sent its output to a file.
  else if (isCheck(call.kind) ? status === 'empty' : call.command && call.unfinished === 'pending')
    startJob(jobs, { launch: call.event, position: calls.length, edits: edits.count }, call.command?.log);
}

/** Takes the run's next event. */
export function addEvent(state: RunState, event: RunEvent): void {
  const { id, draft, signals } = event;
  if (hasUserSpoken(state)) reachTurns(state);
  state.events++;
  if (draft !== undefined) state.draft = { id, draft, signals };
  state.reply = draft;
  state.hasDraftConfidence = draft !== undefined && event.runConfidence !== undefined;
  state.judgement = event.judgement;
  state.runConfidence = event.runConfidence ?? state.runConfidence;
  if (isBareDraft(event)) state.counts.cost += event.cost ?? 0;
  else addCall(state, event);
  if (draft !== undefined) noteDraft(state.featureState, event);
}

function addCall(state: RunState, event: RunEvent): void {
  const settled = settle(state.jobs, event, state.toolKinds);
  const call = observe(settled?.event ?? event, state.targets, state.toolKinds, settled !== undefined);
  const ok = call.status === 'ok';
  const failure = wentWrong(call.status) && !call.unfinished ? describeFailure(call) : undefined;
  const related = ok && call.kind === 'read' ? relevanceOf(call, state) : undefined;
  takeEdit(state, call);
  const outcome = outcomeOf(call, failure);
  const repeated = noteRepeat(state.repeats, call, outcome, state.edits.count);
  noteLoop(state.loop, call, outcome);
  const scored = scoredCall(call, rateCall(call, related), repeated);

  // The first pass of each kind of check is pure gain.
  const firstPass = ok && isCheck(call.kind) && !checkStateOf(state.checks, call.kind)?.pass;
  if (!firstPass) state.detourPenalty += detourPenaltyOf(call, scored);
  noteEnding(state.ending, call, scored);
  if (ok) takeSuccess(state, call, scored);
  // A job judged the work as it stood at its launch.
  const isCurrent = !call.unfinished && (settled?.job.edits ?? state.edits.count) === state.edits.count;
  if (isCurrent && (isCheck(call.kind) || state.requires.includes(call.kind)))
    takeVerdict(state, call, scored, failure);
  followJob(state, call, scored, settled?.job);
  if (failure) countFailure(state.repeatedFailures, call, failure);
  else if (!call.unfinished) clearFailuresOf(state.repeatedFailures, call);
  if (failure && !event.baseline) state.lastFailure = { ...failure, tool: call.tool };
  else if (state.lastFailure?.tool === call.tool) state.lastFailure = undefined;
  if (call.kind === 'action' && !call.unfinished) logAction(state.actions, call, failure, state.turn);

  updateFeatureState(state.featureState, call, scored, state.calls.at(-1));
  state.calls.push(scored);
  countCall(state.counts, scored);
}

/** The agent's own number: its final confidence, else its latest for the run, else the mean over its calls. */
export function reportedOf(state: RunState, finalConfidence?: number): number | null {
  return finalConfidence ?? state.runConfidence ?? meanOf(state.counts.confidences);
}

/** The key of the failed check that the run ends on. */
export function failureOf(state: RunState): string | null {
  return lastOpenFailure(state.checks)?.key ?? null;
}
