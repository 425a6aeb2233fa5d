// Reads JSON files of any size, an item at a time.
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import type { RawItem, Warn } from '../raw-item.js';
import { readJsonItem } from './parse.js';
import { scanJson } from './scan.js';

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
