// What an event or a transcript that is posted again may add to its first copy.
import { isDeepStrictEqual } from 'node:util';
import type { RunEvent } from '../../contract/event.js';
import { LIMITS } from '../../contract/limits.js';
import type { RunFields } from '../../contract/run.js';
import { mergeSignals } from '../../contract/signals.js';
import { startAndEnd } from '../../contract/text.js';
import { mergeTurns, TOO_MANY_TURNS } from '../../contract/turns.js';
import { REDACTIONS } from '../../contract/vocabulary.js';
import type { Item } from '../../formats/items.js';
import { maskJson } from '../../formats/masking.js';
import type { Warn } from '../../formats/raw-item.js';

/**
 * The event as both copies tell it, or null where they disagree. A call may get its answer, its
 * draft and its signals later. The result is `first` itself where `again` adds nothing.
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
  if (again.signals) combined.signals = mergeSignals(first.signals, again.signals, onFull);
  return isSameJson(first, combined) ? first : combined;
}

function isUnanswered({ output, status }: RunEvent): boolean {
  return output === undefined && status === undefined;
}

function callOf({ output: _o, status: _s, draft: _d, signals: _n, ...call }: RunEvent): object {
  return call;
}

/** The first copy may have been stored under another setting of `redact`. It stays as it is. */
export function differOnlyInMasks(first: RunEvent, again: RunEvent): boolean {
  return combineCopies(maskJson(first, REDACTIONS), maskJson(again, REDACTIONS), () => {}) !== null;
}

/**
 * An item's fields as the run is to have them. A transcript keeps a goal that the run has. It changes the result
 * only if it goes on after it, so neither a shorter copy nor a given result is undone.
 */
export function newFieldsOf(
  { fields, implied }: Item,
  stored: RunFields | null,
  addsEvents: boolean,
  warn: Warn,
): RunFields | null {
  if (!fields?.turns && !implied) return fields;
  const kept = { ...fields };
  if (kept.turns) kept.turns = mergeTurns(stored?.turns, kept.turns, () => warn(TOO_MANY_TURNS));
  if (!implied || !stored) return kept;
  if (implied.goal) kept.goal = stored.goal ?? kept.goal;
  if (!implied.earlierResults) return kept;
  const goesOn =
    addsEvents ||
    (kept.turns?.length ?? 0) > (stored.turns?.length ?? 0) ||
    kept.turns?.length === LIMITS.runTurns;
  const isOutdated =
    stored.result === undefined ||
    implied.earlierResults.some((result) => isSameJson(startAndEnd(result), stored.result));
  return { ...kept, result: goesOn && isOutdated ? kept.result : stored.result };
}

/** As they would be once stored, where -0 is 0 and the order of keys means nothing. */
export function isSameJson(a: unknown, b: unknown): boolean {
  const [first, second] = [JSON.stringify(a ?? null), JSON.stringify(b ?? null)];
  return first === second || isDeepStrictEqual(JSON.parse(first), JSON.parse(second));
}
