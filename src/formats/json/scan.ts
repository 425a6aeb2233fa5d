// Finds the structure of JSON text without building its values.
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';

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
