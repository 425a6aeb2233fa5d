import type { EventKind } from '../../contract/vocabulary.js';
import type { Observation } from '../calls/call.js';
import { isCheck } from '../calls/kinds.js';
import type { Target } from '../targets/targets.js';
import type { Failure } from './failure.js';

/** When in a run a check gave its result. */
export interface Moment {
  /** How many calls came before it. */
  position: number;
  /** How many edits came before it. Checks with equal counts judged the same work. */
  edits: number;
}

/** A check is known by its target, else by its call. */
type Identity = Target | number | string;

export interface FailedCheck extends Failure, Moment {
  identity: Identity;
  /** As posted. */
  target: Target | undefined;
  superseded: boolean;
}

/** Where the checks of one kind stand. */
type CheckState = ReturnType<typeof startCheckState>;

/** One state for each kind that has given a verdict. */
export type Checks = CheckState[];

export function checkStateOf(checks: Checks, kind: EventKind): CheckState | undefined {
  return checks.find((state) => state.kind === kind);
}

function startCheckState(kind: EventKind) {
  return {
    kind,
    pass: undefined as (Moment & { tool: string }) | undefined,
    /** Oldest first. The last one still counts; earlier ones may be superseded. */
    failures: [] as FailedCheck[],
    latest: new Map<Identity, FailedCheck>(),
    /** The checks that have passed at some time. */
    passed: new Set<Identity>(),
    /** A failure that is surely the run's own, with no edit or pass since. */
    ownFailure: undefined as FailedCheck | undefined,
    /** A check whose latest result is a failure that a baseline had too. */
    preexisting: undefined as FailedCheck | undefined,
    baselineFailures: new Set<number | string>(),
  };
}

function stateFor(checks: Checks, { kind }: Observation): CheckState {
  if (!checkStateOf(checks, kind)) checks.push(startCheckState(kind));
  return checkStateOf(checks, kind) as CheckState;
}

function identityOf({ event, kind, tool, target, signature }: Observation): Identity {
  // A review's arguments are the work under review, which differs each time.
  if (kind === 'review') return `${tool} ${event.target ? target?.name.path : ''}`;
  return event.target && target ? target : signature;
}

function supersede(state: CheckState, identity: Identity): void {
  const earlier = state.latest.get(identity);
  if (earlier) earlier.superseded = true;
  while (state.failures.at(-1)?.superseded) state.failures.pop();
  if (state.preexisting?.identity === identity) state.preexisting = undefined;
}

/** A pass clears that check's own failure, and every failure of its kind on work that has since changed. */
export function notePass(checks: Checks, call: Observation, { position, edits }: Moment): void {
  const state = stateFor(checks, call);
  state.passed.add(identityOf(call));
  if (call.event.baseline) return;
  state.ownFailure = undefined;
  state.pass = { position, edits, tool: call.tool || call.kind };
  if ((state.failures[0]?.edits ?? edits) < edits) {
    state.failures = state.failures.filter((failure) => failure.edits === edits);
  }
  supersede(state, identityOf(call));
}

/** Records a failed check, and says whether a baseline had already failed in that way. */
export function noteFailure(checks: Checks, call: Observation, failure: Failure, moment: Moment): boolean {
  const state = stateFor(checks, call);
  const symptom = failure.symptom || failure.key;
  if (call.event.baseline) {
    state.baselineFailures.add(symptom);
    return false;
  }
  const identity = identityOf(call);
  const target = call.event.target ? call.target : undefined;
  const failed = { ...failure, ...moment, identity, target, superseded: false };
  supersede(state, identity);
  if (state.baselineFailures.has(symptom)) {
    state.preexisting = failed;
    return true;
  }
  state.latest.set(identity, failed);
  state.failures.push(failed);
  // Beside a pass on the same work, a check that never passed may have been red before the run began.
  const mayBeOld = state.pass?.edits === moment.edits && !state.passed.has(identity);
  if (!mayBeOld) state.ownFailure = failed;
  return false;
}

/** The newest failure of this kind that nothing has cleared. */
export function openFailure(checks: Checks, kind: EventKind): FailedCheck | undefined {
  return checkStateOf(checks, kind)?.failures.at(-1);
}

/** The failed check that the run ends on. */
export function lastOpenFailure(checks: Checks): FailedCheck | undefined {
  let last: FailedCheck | undefined;
  for (const { failures } of checks) {
    const failure = failures.at(-1);
    if (failure && (!last || failure.position > last.position)) last = failure;
  }
  return last;
}

/** A new edit may have mended what failed, so the failure stays open but no longer halves the evidence. */
export function noteChange(checks: Checks): void {
  for (const state of checks) state.ownFailure = undefined;
}

export function isFailing(checks: Checks): boolean {
  return checks.some(({ ownFailure }) => ownFailure && !ownFailure.superseded);
}

/** Whether a test, build or review has passed on the work as it is now. */
export function isVerified(checks: Checks, edits: number): boolean {
  return checks.some(({ kind, pass }) => pass?.edits === edits && isCheck(kind));
}
