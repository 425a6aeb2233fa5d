import { LIMITS } from './limits.js';

/** Replaces what Postgres refuses to store: NUL, and half of a surrogate pair. */
export function storable(text: string): string {
  if (text.isWellFormed() && !text.includes('\0')) return text;
  return text.toWellFormed().replaceAll('\0', '\uFFFD');
}

function isStorable(value: unknown): boolean {
  if (typeof value === 'string') return storable(value) === value;
  if (typeof value !== 'object' || value === null) return true;
  if (Array.isArray(value)) return value.every(isStorable);
  return Object.entries(value).every(([key, item]) => isStorable(key) && isStorable(item));
}

/** The same for every string and key inside a JSON value. Only what needs mending is copied. */
export function storableJson(value: unknown): unknown {
  if (isStorable(value)) return value;
  if (typeof value === 'string') return storable(value);
  if (Array.isArray(value)) return value.map(storableJson);
  return Object.fromEntries(
    Object.entries(value as object).map(([key, item]) => [storable(key), storableJson(item)]),
  );
}

/** The first `characters` code points, so that an emoji is never cut in half. */
export function cut(text: string, characters: number): string {
  if (text.length <= characters) return text;
  let end = 0;
  for (let kept = 0; kept < characters && end < text.length; kept++) {
    end += (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
  }
  return text.slice(0, end);
}

/** The start of a text, marked where it was cut. */
export function excerpt(text: string, characters: number): string {
  return text.length > characters ? `${cut(text, characters)}…` : text;
}

/** For a text that will be posted, and was cut where it starts or ends with "…". Half a secret would get no mask. */
export function withoutHalfWords(text: string): string {
  return text.replace(/(?<=^…)[!-~]+|(?<![!-~])[!-~]+(?=…$)/g, '');
}

/** The value itself, unless it is too long to store whole. JSON counts as its text. */
function unlessTooLong<Value>(value: Value, shorten: (text: string) => string): Value | string {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  return cut(text, LIMITS.textCharacters).length < text.length ? shorten(text) : value;
}

/** `args` as they are stored. */
export function withinTextLimit<Value>(value: Value): Value | string {
  return unlessTooLong(value, (text) => cut(text, LIMITS.textCharacters));
}

/** Whether stored `args` were cut. Only a text of just that length is mistaken for one. */
export function fillsTextLimit(value: unknown): boolean {
  return typeof value === 'string' && [...value].length === LIMITS.textCharacters;
}

const GAP = '\n…\n';
const HEAD_CHARACTERS = LIMITS.textCharacters / 2;

function withoutMiddle(text: string, characters: number): string {
  if (cut(text, characters).length === text.length) return text;
  const tailCharacters = characters / 2 - GAP.length;
  const tail = [...text.slice(-2 * tailCharacters)].slice(-tailCharacters).join('');
  return cut(text, characters / 2) + GAP + tail;
}

/** Any other long text as it is stored. A question, a summary or a conclusion often stands last, so the middle is cut. */
export function startAndEnd<Value>(value: Value): Value | string {
  return unlessTooLong(value, (text) => withoutMiddle(text, LIMITS.textCharacters));
}

/** A long value on its way to the service, which masks it and then makes the last cut. Half a secret would get no mask. */
export function forSending<Value>(value: Value): Value | string {
  return unlessTooLong(value, (text) => withoutMiddle(text, LIMITS.sentCharacters));
}

/** A stored text in one piece, or in two where `startAndEnd` cut it. */
export function piecesOf(text: string): string[] {
  const head = cut(text, HEAD_CHARACTERS);
  const wasCut = text.startsWith(GAP, head.length) && [...text].length === LIMITS.textCharacters;
  return wasCut ? [head, text.slice(head.length + GAP.length)] : [text];
}

/** Undefined for text that is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
