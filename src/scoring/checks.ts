import type { EventKind } from '../contract/vocabulary.js';
import type { Observation } from './call.js';
import type { Failure } from './failure.js';
import type { Target } from './targets.js';

/** A check is known by its target, else by its call. */
type CheckIdentity = Target | number | string;

export interface FailedCheck extends Failure {
  target: Target | undefined;
  /** Its place among the run's calls. */
  position: number;
  /** How many edits came before it. Checks with equal counts judged the same work. */
  edits: number;
  superseded: boolean;
}

/** Where the checks of one kind stand. */
export interface Standing {
  /** The latest pass. */
  pass: { tool: string; edits: number } | undefined;
  /** Oldest first. The last one still counts; earlier ones may be superseded. */
  failures: FailedCheck[];
  latest: Map<CheckIdentity, FailedCheck>;
  /** A check whose latest result is the failure that a baseline had. */
  preexisting: (FailedCheck & { identity: CheckIdentity }) | undefined;
  baselineFailures: Set<number | string>;
}

export type Checks = Map<EventKind, Standing>;

function standingOf(checks: Checks, kind: EventKind): Standing {
  let standing = checks.get(kind);
  if (!standing) {
    standing = {
      pass: undefined,
      failures: [],
      latest: new Map(),
      preexisting: undefined,
      baselineFailures: new Set(),
    };
    checks.set(kind, standing);
  }
  return standing;
}

function identityOf({ event, kind, tool, target, signature }: Observation): CheckIdentity {
  if (kind === 'review') return `${tool} ${target?.text ?? ''}`;
  return event.target && target ? target : signature;
}

function supersede(standing: Standing, identity: CheckIdentity): void {
  const earlier = standing.latest.get(identity);
  if (earlier) earlier.superseded = true;
  while (standing.failures.at(-1)?.superseded) standing.failures.pop();
  if (standing.preexisting?.identity === identity) standing.preexisting = undefined;
}

/** A pass clears that check's own failure, and every failure of its kind on work since changed. */
export function notePass(checks: Checks, call: Observation, edits: number): void {
  if (call.event.baseline) return;
  const standing = standingOf(checks, call.kind);
  standing.pass = { tool: call.tool || call.kind, edits };
  supersede(standing, identityOf(call));
  for (const failure of standing.failures[0]?.edits === edits ? [] : standing.failures) {
    failure.superseded ||= failure.edits < edits;
  }
  if (standing.failures[0]?.superseded) standing.failures = standing.failures.filter((f) => !f.superseded);
}

/** Records a failed check, and says whether a baseline had already failed in that way. */
export function noteFailure(checks: Checks, call: Observation, failed: FailedCheck): boolean {
  const standing = standingOf(checks, call.kind);
  const symptom = failed.symptom || failed.key;
  if (call.event.baseline) {
    standing.baselineFailures.add(symptom);
    return false;
  }
  const identity = identityOf(call);
  supersede(standing, identity);
  if (standing.baselineFailures.has(symptom)) {
    standing.preexisting = { ...failed, identity };
    return true;
  }
  standing.latest.set(identity, failed);
  standing.failures.push(failed);
  return false;
}

/** The newest failure of this kind that nothing has cleared. */
export function openFailure(checks: Checks, kind: EventKind): FailedCheck | undefined {
  return checks.get(kind)?.failures.at(-1);
}

/** The failed check that the run ends on. */
export function lastOpenFailure(checks: Checks): FailedCheck | undefined {
  let last: FailedCheck | undefined;
  for (const { failures } of checks.values()) {
    const failure = failures.at(-1);
    if (failure && (!last || failure.position > last.position)) last = failure;
  }
  return last;
}

export function passedSinceEdit(checks: Checks, kind: EventKind, edits: number): boolean {
  return checks.get(kind)?.pass?.edits === edits;
}
