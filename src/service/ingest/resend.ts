// What an event or a transcript that is posted again may add to its first copy.
import { isDeepStrictEqual } from 'node:util';
import { LIMITS } from '../../contract/limits.js';
import type { RunEvent, RunFields } from '../../contract/run.js';
import { mergeSignals } from '../../contract/signals.js';
import { piecesOf, startAndEnd } from '../../contract/text.js';
import { mergeTurns, TOO_MANY_TURNS, type Turn } from '../../contract/turns.js';
import { PASSWORD_MASK, REDACTIONS } from '../../contract/vocabulary.js';
import type { Item } from '../../formats/items.js';
import { CREDENTIAL_MASK, maskJson } from '../../formats/masking/mask.js';
import type { Warn } from '../../formats/raw-item.js';
import { textOf } from '../../scoring/calls/arguments.js';

/**
 * The event as both copies tell it, or null where they disagree. A call may get its answer, its
 * draft, judgement and signals later. The result is `first` itself where `again` adds nothing.
 */
export function combineCopies(first: RunEvent, again: RunEvent, onFull: () => void): RunEvent | null {
  const answered = isUnanswered(first) && again.output !== undefined ? again : first;
  const sameAnswer =
    answered === again ||
    (isUnanswered(again) && first.output !== undefined) ||
    (first.status === again.status && isSameJson(first.output, again.output));
  // An event that had no `seq` gains one inside a run or an export, and is still the same event.
  const seq = first.seq ?? again.seq;
  if (!sameAnswer || !isSameJson({ seq, ...callOf(first) }, { seq, ...callOf(again) })) return null;

  const combined = { ...first };
  if (answered.output !== undefined) combined.output = answered.output;
  if (answered.status !== undefined) combined.status = answered.status;
  if (again.draft !== undefined) combined.draft = again.draft;
  if (again.judgement) combined.judgement = again.judgement;
  if (again.signals) combined.signals = mergeSignals(first.signals, again.signals, onFull);
  return isSameJson(first, combined) ? first : combined;
}

/**
 * A transcript may have been posted while a call's arguments or its output were still being written.
 * Gives the fuller copy, or null where neither is the start of the other.
 */
export function fullerCopy(first: RunEvent, again: RunEvent): RunEvent | null {
  // The later copy may have been cut in its middle, or have gained its exit code.
  const says = (late: unknown, early: string): boolean =>
    (typeof late === 'string' &&
      late.startsWith(piecesOf(late).length > 1 ? early.slice(0, STEADY_CHARACTERS) : early)) ||
    textOf(late).startsWith(`{"exit_code":0,"output":${JSON.stringify(early).slice(0, STEADY_CHARACTERS)}`);
  const growsInto = (early: RunEvent, late: RunEvent): boolean =>
    isSameJson(early.args, late.args)
      ? typeof early.output === 'string' && says(late.output, early.output)
      : isUnanswered(early) &&
        typeof early.args === 'string' &&
        (typeof late.args !== 'string' || late.args.startsWith(early.args));
  if (first.tool !== again.tool) return null;
  return growsInto(first, again) ? { ...first, ...again } : growsInto(again, first) ? first : null;
}

function isUnanswered({ output, status }: RunEvent): boolean {
  return output === undefined && status === undefined;
}

function callOf({
  output: _o,
  status: _s,
  draft: _d,
  judgement: _j,
  signals: _n,
  ...call
}: RunEvent): object {
  return call;
}

/** Of each end of a long text, what stays in place when a mask moves the cut. */
const STEADY_CHARACTERS = LIMITS.textCharacters / 4;

/** A value as it reads under any setting of `redact`, and whichever release masked it. */
function underAnyMasks<Value>(value: Value): Value {
  return JSON.parse(
    JSON.stringify(maskJson(value, REDACTIONS)).replace(CREDENTIAL_MASK, PASSWORD_MASK),
    (_, text) =>
      typeof text === 'string' && text.length > 3 * STEADY_CHARACTERS && /\[(?:password|email)/.test(text)
        ? text.slice(0, STEADY_CHARACTERS) + text.slice(-STEADY_CHARACTERS)
        : text,
  );
}

/** The first copy may have been stored under another setting of `redact`. It stays as it is. */
export function differOnlyInMasks(first: RunEvent, again: RunEvent): boolean {
  return combineCopies(underAnyMasks(first), underAnyMasks(again), () => {}) !== null;
}

function readsTheSame(a: unknown, b: unknown): boolean {
  return isSameJson(a, b) || isSameJson(underAnyMasks(a ?? null), underAnyMasks(b ?? null));
}

/** The run's turns after a post, and the stored turn that the post has rewritten, if any. */
function turnsAfter(
  stored: Turn[],
  given: Turn[],
  item: Item,
  warn: Warn,
): { turns: Turn[]; rewritten?: Turn } {
  const parting = given.findIndex(
    (turn, place) => turn.role !== stored[place]?.role || !readsTheSame(turn, stored[place]),
  );
  const shared = parting < 0 ? given.length : parting;
  const later = [...stored.slice(0, shared), ...given.slice(shared)];
  const merged = (earlier: Turn[], posted = later): Turn[] =>
    mergeTurns(earlier, posted, () => warn(TOO_MANY_TURNS));

  const [was, is] = [stored[shared], given[shared]];
  if (item.implied && was && is && was.role === is.role && was.after === is.after) {
    // A message that is still being written grows, and an answer may be made anew.
    const isRemade = was.role === 'agent' && shared > 0;
    const isOlder = was.text.startsWith(is.text) || (isRemade && stored.length > given.length);
    if (shared === given.length - 1 && isOlder) return { turns: stored };
    if (shared === stored.length - 1 && (isRemade || is.text.startsWith(was.text)))
      return { turns: merged(stored.slice(0, shared)), rewritten: was };
  }
  if (!item.unplacedTurns || (parting < 0 && shared > 1)) return { turns: merged(stored) };
  // The second "yes" of a conversation is no resend of the first.
  const said = (turns: Turn[]): string[] => turns.map(({ role, text }) => `${role} ${text}`);
  const repeated = overlap(said(stored.filter(({ after }) => after === 0)), said(later));
  return { turns: merged(stored, [...stored, ...later.slice(repeated)]) };
}

/**
 * An item's fields as the run is to have them. A transcript keeps a goal that the run has. It changes the result
 * only if it goes on after it or rewrites it, so neither a shorter copy nor a given result is undone.
 */
export function newFieldsOf(
  item: Item,
  stored: RunFields | null,
  addsEvents: boolean,
  warn: Warn,
): RunFields | null {
  const { fields, implied } = item;
  if (!fields?.turns && !implied) return fields;
  const { turns, rewritten } = turnsAfter(stored?.turns ?? [], fields?.turns ?? [], item, warn);
  const kept = { ...fields, ...(fields?.turns && { turns }) };
  if (!implied || !stored) return kept;
  if (implied.goal && stored.goal !== undefined && stored.goal !== rewritten?.text) kept.goal = stored.goal;
  if (!implied.earlierResults) return kept;
  const goesOn =
    addsEvents || rewritten || turns.length > (stored.turns?.length ?? 0) || turns.length === LIMITS.runTurns;
  const isOutdated = (): boolean =>
    stored.result === undefined ||
    stored.result === rewritten?.text ||
    implied.earlierResults?.findLast((result) => readsTheSame(startAndEnd(result), stored.result)) !==
      undefined;
  return { ...kept, result: goesOn && isOutdated() ? kept.result : stored.result };
}

/** As they would be once stored, where -0 is 0 and the order of keys means nothing. */
export function isSameJson(a: unknown, b: unknown): boolean {
  const [first, second] = [JSON.stringify(a ?? null), JSON.stringify(b ?? null)];
  return first === second || isDeepStrictEqual(JSON.parse(first), JSON.parse(second));
}

/**
 * How many entries at the start of `later` repeat the end of `earlier`.
 * @example overlap(['a', 'b', 'c'], ['b', 'c', 'd']) // 2
 */
export function overlap(earlier: string[], later: string[]): number {
  for (let count = Math.min(earlier.length, later.length, LIMITS.runTurns); count > 0; count--) {
    let same = 0;
    while (same < count && earlier[earlier.length - count + same] === later[same]) same++;
    if (same === count) return count;
  }
  return 0;
}
