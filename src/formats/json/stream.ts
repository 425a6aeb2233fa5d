// Reads JSON files of any size, an item at a time.
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import type { RawItem, Warn } from '../raw-item.js';
import { readJsonItem, scanJson } from './parse.js';

function refuseIfTooLong(pending: string, line: number): void {
  if (pending.length <= LIMITS.requestBytes) return;
  throw new Problem(
    413,
    `line ${line}: an item may be at most 16 MiB: split a large run into several with one id`,
  );
}

/** One item a line. A broken line costs only itself. */
export async function* streamNdjson(chunks: AsyncIterable<string>, warn: Warn): AsyncGenerator<RawItem> {
  let pending = '';
  let line = 1;
  for await (const chunk of chunks) {
    // A CRLF that two chunks share is one line ending.
    const text = pending.endsWith('\r') ? `\r${chunk}` : chunk;
    const [head = '', ...rest] = text.split(text.includes('\r') ? /\r\n|\r(?!$)|\n/ : '\n');
    pending = pending.replace(/\r$/, '') + head;
    for (const next of rest) {
      if (pending.trim() !== '') yield readJsonItem(pending, line, warn);
      pending = next;
      line++;
    }
    refuseIfTooLong(pending, line);
  }
  if (pending.trim() !== '') yield readJsonItem(pending, line, warn);
}

/** The objects of one list, or objects that follow each other, however they are laid out. */
export async function* streamJson(chunks: AsyncIterable<string>, warn: Warn): AsyncGenerator<RawItem> {
  let itemDepth = 0;
  let text = '';
  let scanned = 0;
  let depth = 0;
  let line = 1;
  for await (const chunk of chunks) {
    text += chunk;
    const items: RawItem[] = [];
    let start = 0;
    const takeUpTo = (end: number, next: number): void => {
      const piece = text.slice(start, end);
      const item = piece.trimStart();
      if (item !== '') items.push(readJsonItem(item, line + countLines(piece) - countLines(item), warn));
      line += countLines(piece);
      start = next;
    };
    scanned = scanJson(text, scanned, (mark, at) => {
      if (mark === 'open' && depth === 0) itemDepth = text[at] === '[' ? 1 : 0;
      if (mark === 'open' && depth++ < itemDepth) takeUpTo(at, at + 1);
      else if (mark === 'comma' && depth === itemDepth) takeUpTo(at, at + 1);
      else if (mark === 'close' && --depth === 0) takeUpTo(at + 1 - itemDepth, at + 1);
    });
    yield* items;
    text = text.slice(start);
    scanned -= start;
    refuseIfTooLong(text, line);
  }
  if (depth !== 0 || text.trim() !== '') {
    const message = 'the file ends in the middle of its JSON: it may have been cut short';
    yield { problem: { field: null, message }, line };
  }
}

function countLines(text: string): number {
  return text.split('\n').length - 1;
}

// Cuts JSON text at the lists that its objects hold, so that a document of any size can be read in parts.
// Line breaks stay wherever text is left out, so that messages name the right line.

/** `list` is the dotted path of the list that the text stands in, between its brackets. */
type Stretch = { text: string; list: string | undefined };

const FIELD = /"([^"]*)"\s*:\s*$/;
const FIELD_CHARACTERS = 200;

/** The list at this path of a document. */
export async function* onlyList(chunks: AsyncIterable<string>, path: string): AsyncGenerator<string> {
  yield '[';
  for await (const { text, list } of stretchesOf(chunks)) yield list === path ? text : lineBreaksOf(text);
  yield ']';
}

/** An object, or a list of them, with the list at this path emptied. Without a path, every list is. */
export async function* withEmptyLists(chunks: AsyncIterable<string>, path?: string): AsyncGenerator<string> {
  for await (const { text, list } of stretchesOf(chunks))
    yield list !== undefined && list === (path ?? list) ? lineBreaksOf(text) : text;
}

async function* stretchesOf(chunks: AsyncIterable<string>): AsyncGenerator<Stretch> {
  let text = '';
  let start = 0;
  // The fields that lead to the place being read, and how many brackets deep that place is inside `list`.
  const fields: (string | undefined)[] = [];
  let depth = 0;
  let list: string | undefined;
  for await (const chunk of chunks) {
    text += chunk;
    const stretches: Stretch[] = [];
    const cutAt = (end: number, next: string | undefined): void => {
      stretches.push({ text: text.slice(start, end), list });
      [start, list] = [end, next];
    };
    const scanned = scanJson(text, start, (mark, at) => {
      if (mark === 'comma') return;
      if (list !== undefined) {
        depth += mark === 'open' ? 1 : -1;
        if (depth === 0) cutAt(at, undefined);
      } else if (mark === 'close') fields.pop();
      else {
        const field = FIELD.exec(text.slice(Math.max(0, at - FIELD_CHARACTERS), at))?.[1];
        if (field === undefined || text[at] === '{') fields.push(field);
        else {
          depth = 1;
          cutAt(at + 1, [...fields.filter(Boolean), field].join('.'));
        }
      }
    });
    cutAt(scanned, list);
    yield* stretches;
    // A field's name may stand in one chunk, and its list in the next.
    text = text.slice(Math.max(0, scanned - FIELD_CHARACTERS));
    start = Math.min(scanned, FIELD_CHARACTERS);
    if (text.length > LIMITS.requestBytes)
      throw new Problem(413, 'a text in this JSON is over the limit of 16 MiB');
  }
  yield { text: text.slice(start), list };
}

function lineBreaksOf(text: string): string {
  return text.replace(/[^\n]+/g, '');
}
