import { LIMITS } from '../../contract/limits.js';
import { PASSWORD_MASK } from '../../contract/vocabulary.js';
import type { Failure } from '../failures/failure.js';
import { withoutStamps } from '../failures/noise.js';
import { FEWEST_LOOP_CALLS, LONGEST_CYCLE, LOOP_ROUNDS, STATE_CHARACTERS } from '../parameters.js';
import { PENDING } from '../results/wording.js';
import { wordsOf } from '../words.js';
import { hasArguments, textOf } from './arguments.js';
import type { Observation } from './call.js';
import { combine, fingerprint } from './fingerprint.js';
import { isChange, isCheck } from './kinds.js';

/** By signature: the call's latest result, together with how far the work had come. */
export type Repeats = Map<number, number>;

/** Equal for calls that came back the same. */
export function outcomeOf({ event, status, matches }: Observation, failure: Failure | undefined): number {
  const said = failure ? failure.symptom : combine(fingerprint(event.output), fingerprint(event.hits));
  return combine(combine(said, fingerprint(status)), matches ?? -1);
}

/** Calls that look alike may then have differed. */
export function hidesPassword({ event }: Observation): boolean {
  return textOf(event.args).includes(PASSWORD_MASK) || (event.target?.includes(PASSWORD_MASK) ?? false);
}

/** Records the call, and says whether it repeats an earlier one. Edits are counted before this is asked. */
export function noteRepeat(repeats: Repeats, call: Observation, result: number, edits: number): boolean {
  if (!call.event.target && !hasArguments(call.event.args)) return false;
  const editsThatMatter = isCheck(call.kind) ? edits : (call.target?.edits ?? 0);
  // An edit does not stand between itself and its own repeat.
  const own = isChange(call.kind) && call.status === 'ok' && call.target ? 1 : 0;
  const repeated = repeats.get(call.signature) === combine(result, editsThatMatter - own);
  repeats.set(call.signature, combine(result, editsThatMatter));
  return repeated && !hidesPassword(call);
}

// A run is in a loop while each call is one that it made a moment ago, with the result that it had then.

interface RecentCall {
  tool: string;
  signature: number;
  result: number;
  output: unknown;
  /** The output without its times and call ids; worked out when first needed. */
  steady?: string;
}

export interface Loop {
  /** The latest calls, oldest first. */
  recent: RecentCall[];
  /** How many calls in a row have come round again. */
  returns: number;
  /** How many calls the cycle takes. */
  length: number;
}

/** Tools that are meant to be called again and again. */
const POLLING_TOOL = /\b(?:sleep|wait|await|poll|watch|scroll|next|more)\b/;

export function startLoop(): Loop {
  return { recent: [], returns: 0, length: 0 };
}

function steadyOutput(latest: RecentCall): string {
  latest.steady ??= withoutStamps(textOf(latest.output).slice(0, LIMITS.textCharacters));
  return latest.steady;
}

function isSameCall(earlier: RecentCall, latest: RecentCall): boolean {
  if (earlier.signature !== latest.signature) return false;
  return (
    earlier.result === latest.result ||
    (steadyOutput(latest) !== '' && steadyOutput(earlier) === latest.steady)
  );
}

/** Polling and paging repeat themselves on purpose. */
function isPolling({ tool, kind, command, event }: Observation): boolean {
  if (command?.waits || POLLING_TOOL.test(wordsOf(tool).join(' '))) return true;
  const said = isCheck(kind) ? '' : textOf(event.output);
  return said.length <= STATE_CHARACTERS && PENDING.test(said);
}

/** Without arguments, two edits of one file may differ; and two calls that show nothing at all may too. */
function isComparable({ event, kind }: Observation): boolean {
  return hasArguments(event.args) || (!isChange(kind) && Boolean(event.target || event.output));
}

export function noteLoop(loop: Loop, call: Observation, result: number): void {
  const { recent } = loop;
  const latest: RecentCall = {
    tool: call.tool || call.kind,
    signature: call.signature,
    result,
    output: call.event.output,
  };
  const earlier = recent.findLastIndex((other) => isSameCall(other, latest));
  const returned = earlier >= 0 && isComparable(call) && !isPolling(call) && !hidesPassword(call);
  loop.returns = returned ? loop.returns + 1 : 0;
  loop.length = returned ? Math.max(loop.length, recent.length - earlier) : 0;
  if (recent.push(latest) > LONGEST_CYCLE) recent.shift();
}

export function isLooping({ returns, length }: Loop): boolean {
  return returns + length >= Math.max(FEWEST_LOOP_CALLS, LOOP_ROUNDS * length);
}
