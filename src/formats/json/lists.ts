// Cuts JSON text at the lists that its objects hold, so that a document of any size can be read in parts.
// Line breaks stay wherever text is left out, so that messages name the right line.
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { scanJson } from './scan.js';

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
