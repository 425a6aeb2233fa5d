import { hasArguments } from './arguments.js';
import type { Observation } from './call.js';
import { describeCall, type Failure } from './failure.js';
import { withoutNoise } from './noise.js';

/** One failure, and how often it has come since its call last succeeded. */
export interface Rut {
  failure: Failure;
  count: number;
}

export interface Ruts {
  byKey: Map<string, Rut>;
  /** The keys of each call's failures, by tool and then by call. */
  byCall: Map<string, Map<string, Set<string>>>;
  /** Those that have come too often, oldest first. */
  deep: Set<Rut>;
}

const TOO_OFTEN = 3;

export function startRuts(): Ruts {
  return { byKey: new Map(), byCall: new Map(), deep: new Set() };
}

/** An error with no known kind, arguments or target, such as a malformed reply, is no call to retry. */
function isIdentifiable({ event, kind, status }: Observation): boolean {
  if (event.failureKey || event.target || hasArguments(event.args) || kind !== 'other') return true;
  return status === 'failed' && event.tool !== undefined;
}

export function deepenRut(ruts: Ruts, call: Observation, failure: Failure): void {
  if (call.event.baseline || !isIdentifiable(call)) return;
  const rut = ruts.byKey.get(failure.key) ?? { failure, count: 0 };
  ruts.byKey.set(failure.key, rut);
  if (++rut.count >= TOO_OFTEN) ruts.deep.add(rut);

  const calls = ruts.byCall.get(call.tool) ?? new Map<string, Set<string>>();
  const asked = withoutNoise(describeCall(call));
  ruts.byCall.set(call.tool, calls.set(asked, (calls.get(asked) ?? new Set<string>()).add(failure.key)));
}

/** A call that succeeds starts afresh. */
export function leaveRuts(ruts: Ruts, call: Observation): void {
  const calls = ruts.byCall.get(call.tool);
  if (!calls?.size) return;
  const asked = withoutNoise(describeCall(call));
  for (const key of calls.get(asked) ?? []) {
    const rut = ruts.byKey.get(key);
    if (rut) ruts.deep.delete(rut);
    ruts.byKey.delete(key);
  }
  calls.delete(asked);
}
