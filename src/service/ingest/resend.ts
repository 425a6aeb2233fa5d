// What an event or a transcript that is posted again may add to its first copy.
import { isDeepStrictEqual } from 'node:util';
import type { RunEvent } from '../../contract/event.js';
import type { RunFields } from '../../contract/run.js';
import { mergeSignals } from '../../contract/signals.js';
import { startAndEnd } from '../../contract/text.js';
import { REDACTIONS } from '../../contract/vocabulary.js';
import type { Item } from '../../formats/items.js';
import { maskJson } from '../../formats/masking.js';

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
 * An item's fields, less those that its transcript implies and the run already has. A result gives
 * way only to a transcript that goes on after it, so neither a shorter copy nor a given result is undone.
 */
export function newFieldsOf({ fields, implied }: Item, stored: RunFields | null): RunFields | null {
  if (!implied || !stored || !fields) return fields;
  const kept = { ...fields };
  if (implied.goal) kept.goal = stored.goal ?? fields.goal;
  if (implied.earlierResults?.every((said) => startAndEnd(said) !== stored.result))
    kept.result = stored.result ?? fields.result;
  return kept;
}

/** As they would be once stored, where -0 is 0 and the order of keys means nothing. */
export function isSameJson(a: unknown, b: unknown): boolean {
  const [first, second] = [JSON.stringify(a ?? null), JSON.stringify(b ?? null)];
  return first === second || isDeepStrictEqual(JSON.parse(first), JSON.parse(second));
}
