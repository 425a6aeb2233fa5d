import { TOO_DEEP } from '../../contract/fields.js';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { jsonIn } from '../../contract/text.js';
import { wholeLiteral } from '../../scoring/results/loose-json.js';
import type { RawItem, Warn } from '../raw-item.js';

export const TOO_MANY_ITEMS = `a request holds at most ${LIMITS.requestItems.toLocaleString('en')} items: send smaller batches`;

const EMPTY = 'the body is empty: send an object, a list of them, or NDJSON';

/** An event may stand inside a list of events, inside a run, inside a batch. */
const LEVELS_AROUND_AN_EVENT = 3;

/** Checks the limits first, since building a value that breaks them is what costs the memory. */
export function parseJson(text: string, levelsAround = 0): unknown {
  const isList = text.trimStart().startsWith('[');
  let depth = levelsAround;
  let items = 1;
  let values = 0;
  scanJson(text, 0, (mark) => {
    if (mark !== 'close') limitValues(++values);
    if (mark === 'close') depth--;
    else if (mark === 'open' && ++depth > LIMITS.jsonDepth + LEVELS_AROUND_AN_EVENT)
      throw new Problem(413, TOO_DEEP);
    else if (mark === 'comma' && depth === 1 && isList && ++items > LIMITS.requestItems) {
      throw new Problem(413, TOO_MANY_ITEMS);
    }
  });
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Problem(400, `this is not valid JSON (${error instanceof Error ? error.message : error})`);
  }
}

/** One item of many, whose fault must not cost the others. It must still fit once it stands in a batch. */
export function readJsonItem(text: string, line: number, warnOfNan?: Warn): RawItem {
  try {
    return { value: parseJson(text, 1), line };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const mended = warnOfNan && error.status === 400 ? withNullForNan(text) : text;
    if (mended !== text) {
      warnOfNan?.('NaN and Infinity count as null');
      return readJsonItem(mended, line);
    }
    return { problem: { field: null, message: error.message }, line };
  }
}

/** Python writes these bare. Outside a string, each stands before a comma or a closing bracket. */
function withNullForNan(text: string): string {
  let mended = '';
  let from = 0;
  scanJson(text, 0, (_mark, at) => {
    const before = text.slice(from, at);
    const value = before.trimEnd();
    const bare = ['NaN', '-Infinity', 'Infinity'].find((word) => value.endsWith(word));
    mended += bare ? `${value.slice(0, -bare.length)}null` : before;
    from = at;
  });
  return mended + text.slice(from);
}

/** The list or object in a cell, as JSON or as pandas prints it. Any other value stays as it is. */
export function structureIn(cell: unknown): unknown {
  if (typeof cell !== 'string' || !/^\s*[[{]/.test(cell)) return cell;
  return jsonIn(cell) ?? wholeLiteral(cell);
}

/** A body of one object, or a list of them. */
export function readJson(text: string): RawItem[] {
  if (text.trim() === '') throw new Problem(400, EMPTY);
  const value = parseJson(text);
  return Array.isArray(value) ? value.map((item) => ({ value: item })) : [{ value }];
}

/** Within one JSON value, a line ends only beside a bracket, a comma or a colon. */
export function isNdjson(text: string): boolean {
  const end = text.startsWith('{') ? text.search(/[\r\n]/) : -1;
  if (end < 0) return false;
  return !/[{[,:]/.test(text.slice(0, end).trimEnd().slice(-1)) && /^\s*[^\s,:\]}]/.test(text.slice(end));
}

export function readNdjson(text: string): RawItem[] {
  const lines: { text: string; number: number }[] = [];
  for (let start = 0, number = 1; start < text.length; number++) {
    const lineBreak = text.indexOf('\n', start);
    const end = lineBreak < 0 ? text.length : lineBreak;
    const line = text.slice(start, end).trim();
    if (line !== '' && lines.push({ text: line, number }) > LIMITS.requestItems)
      throw new Problem(413, TOO_MANY_ITEMS);
    start = end + 1;
  }
  if (lines.length === 0) throw new Problem(400, EMPTY);
  limitValues(lines.reduce((sum, line) => sum + countValues(line.text), 0));
  return lines.map((line) => readJsonItem(line.text, line.number));
}

// Finds the structure of JSON text without building its values.

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [...'"\\,[]{}'].map(
  (character) => character.charCodeAt(0),
);

export type Mark = 'open' | 'close' | 'comma';

/**
 * Calls `onMark` for each bracket and comma outside a string, from `start` on. Returns where it
 * stopped: the end of the text, or the start of a string that does not end in it.
 */
export function scanJson(text: string, start: number, onMark: (mark: Mark, at: number) => void): number {
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      const end = endOfString(text, at);
      if (end < 0) return at;
      at = end;
    } else if (code === COMMA) onMark('comma', at);
    else if (code === OPEN_LIST || code === OPEN_OBJECT) onMark('open', at);
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) onMark('close', at);
  }
  return text.length;
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(end - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return -1;
}

const TOO_MANY_VALUES = `a request, or one item of a file, holds at most ${LIMITS.requestValues.toLocaleString('en')} values: send smaller batches, or shorter lists`;

/** Each value inside a list or an object follows a comma or an opening bracket. */
export function countValues(json: string): number {
  let count = 0;
  scanJson(json, 0, (mark) => {
    if (mark !== 'close') count++;
  });
  return count;
}

export function limitValues(count: number): void {
  if (count > LIMITS.requestValues) throw new Problem(413, TOO_MANY_VALUES);
}
