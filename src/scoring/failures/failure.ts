import { LIMITS } from '../../contract/limits.js';
import { cut, jsonIn, storable, withoutHalfWords } from '../../contract/text.js';
import { hasArguments, startOf, textOf } from '../calls/arguments.js';
import type { Observation } from '../calls/call.js';
import { fingerprint } from '../calls/fingerprint.js';
import { isCheck } from '../calls/kinds.js';
import { hidesPassword } from '../calls/repeats.js';
import { TOO_OFTEN, TOO_OFTEN_FOR_A_TOOL } from '../parameters.js';
import { withoutNoise, withoutTemporaryPaths } from './noise.js';

export type Failure = ReturnType<typeof describeFailure>;

const CALL_CHARACTERS = 80;
const KEY_CHARACTERS = 300;
const QUOTE_CHARACTERS = 1_000;

/** Cut and cleaned as the service stores it, so that the client arrives at the same key. */
function keptText(value: unknown): string {
  return storable(cut(textOf(value), LIMITS.textCharacters));
}

/** The call in words. A review's arguments are the work under review, which differs each time. */
export function describeCall({ event, tool, kind, request, target }: Observation): string {
  const args = kind === 'review' ? '' : keptText(request);
  const name = event.target ?? target?.text ?? '';
  return [tool || kind, args, args.includes(name) ? '' : name].filter(Boolean).join(' ');
}

/** A fingerprint of the call that stays the same between tries. Dates and ids count: they say what was asked for. */
function steadyCall(call: Observation): number {
  return fingerprint(withoutTemporaryPaths(describeCall(call)));
}

/** Where an output was cut, the cut moves with the length of its times and paths, so its end is left out. */
function steadyOutput(output: string): string {
  const steady = withoutNoise(output);
  return output.length < LIMITS.textCharacters ? steady : cut(steady, LIMITS.textCharacters / 2);
}

export function describeFailure(call: Observation) {
  const { failureKey } = call.event;
  const asked = describeCall(call);
  const steady = withoutTemporaryPaths(asked);
  const output = keptText(call.event.output);
  // JSON in a string is the same JSON in any order of its keys.
  const sorted = output.length < LIMITS.textCharacters && output[0] === '{' ? textOf(jsonIn(output)) : '';
  const said = failureKey || steadyOutput(sorted || output);
  return {
    /** Equal for the same failure, within a run and across attempts. */
    key: failureKey
      ? shortKey(failureKey, LIMITS.textCharacters)
      : shortKey(said ? `${steady}: ${said}` : steady, KEY_CHARACTERS),
    kind: call.kind,
    /** The call, short enough for a message. */
    call: startOf(asked, CALL_CHARACTERS),
    /** Its `steadyCall`, if its arguments change between tries. */
    varyingCall: steady !== asked || call.kind === 'review' ? fingerprint(steady) : undefined,
    /** The start of what it said, with its whitespace. */
    quote: startOf(output || said, QUOTE_CHARACTERS),
    /** What it said, whichever call said it; 0 when it said nothing. */
    symptom: said ? fingerprint(said) : 0,
  };
}

const FINGERPRINT = /… #\w{1,12}$/;

function shortKey(text: string, characters: number): string {
  if (text.length <= characters) return text;
  return `${withoutHalfWords(startOf(text, characters))} #${fingerprint(text).toString(36)}`;
}

/** A long failure is known by its fingerprint, wherever the text of a stored key was cut. */
export function isSameFailure(key: string, other: string): boolean {
  return (FINGERPRINT.exec(key)?.[0] ?? key) === (FINGERPRINT.exec(other)?.[0] ?? other);
}

/** One failure, and how often it has come since its call last succeeded. */
export interface RepeatedFailure {
  failure: Failure;
  count: number;
}

export type RepeatedFailures = ReturnType<typeof startRepeatedFailures>;

export function startRepeatedFailures() {
  return {
    byKey: new Map<string, RepeatedFailure>(),
    /** The keys of each call's failures: by its signature, or by `steadyCall` where its arguments vary. */
    byCall: new Map<number, Set<string>>(),
    /** Tools with calls of the second sort. Only their successes need a `steadyCall`. */
    varyingTools: new Set<string>(),
    /** The failure that each tool has given to its latest calls, whatever they asked. */
    byTool: new Map<string, RepeatedFailure>(),
    /** Those that have come too often, oldest first. */
    tooOften: new Set<RepeatedFailure>(),
  };
}

/** An error with no known kind, arguments or target, such as a malformed reply, is no call to retry. */
function isIdentifiable({ event, kind, status }: Observation): boolean {
  if (event.failureKey || event.target || hasArguments(event.args) || kind !== 'other') return true;
  return status === 'failed' && event.tool !== undefined;
}

export function countFailure(failures: RepeatedFailures, call: Observation, failure: Failure): void {
  if (call.event.baseline || !isIdentifiable(call)) return;
  countForTool(failures, call, failure);
  if (!isCheck(call.kind) && hidesPassword(call)) return;
  const repeat = failures.byKey.get(failure.key) ?? { failure, count: 0 };
  failures.byKey.set(failure.key, repeat);
  if (++repeat.count >= TOO_OFTEN) failures.tooOften.add(repeat);

  if (failure.varyingCall) failures.varyingTools.add(call.tool);
  const asked = failure.varyingCall ?? call.signature;
  failures.byCall.set(asked, (failures.byCall.get(asked) ?? new Set<string>()).add(failure.key));
}

/** A check may fail alike on different work, so only its repeats with the same arguments count. */
function countForTool(
  failures: RepeatedFailures,
  { tool, kind, status }: Observation,
  failure: Failure,
): void {
  if (failures.byTool.get(tool)?.failure.symptom !== failure.symptom) forgetTool(failures, tool);
  if (!failure.symptom || (isCheck(kind) && status === 'failed')) return;
  const repeat = failures.byTool.get(tool) ?? { failure: { ...failure, call: tool || kind }, count: 0 };
  failures.byTool.set(tool, repeat);
  if (++repeat.count >= TOO_OFTEN_FOR_A_TOOL) failures.tooOften.add(repeat);
}

function forgetTool({ byTool, tooOften }: RepeatedFailures, tool: string): void {
  const repeat = byTool.get(tool);
  if (repeat) tooOften.delete(repeat);
  byTool.delete(tool);
}

function forget(failures: RepeatedFailures, asked: number): void {
  for (const key of failures.byCall.get(asked) ?? []) {
    const repeat = failures.byKey.get(key);
    if (repeat) failures.tooOften.delete(repeat);
    failures.byKey.delete(key);
  }
  failures.byCall.delete(asked);
}

/** A call that succeeds starts afresh. */
export function clearFailuresOf(failures: RepeatedFailures, call: Observation): void {
  if (failures.byCall.size + failures.byTool.size === 0) return;
  forgetTool(failures, call.tool);
  forget(failures, call.signature);
  if (failures.varyingTools.has(call.tool)) forget(failures, steadyCall(call));
}
