// A JSON file: a list of records, records that follow each other, or one object with the records inside it.
import { SUBSTANCE, usualFieldOf } from '../columns/fields.js';
import { type JsonObject, leavesOf } from '../json/object.js';
import { onlyList, streamJson, withEmptyLists } from '../json/stream.js';
import { listed, objectIn, type RawItem, type Warn } from '../raw-item.js';
import type { Records } from './records.js';

const LISTS = 'runs samples simulations results records rows examples items data traces'.split(' ');

/** Each list that is tried costs a reading of the file. */
const MOST_LISTS_TRIED = 12;

/** The records that the file most likely holds, and then those of its other lists. */
export async function openJson(json: () => AsyncIterable<string>, warn: Warn): Promise<Records[]> {
  const read = (): AsyncIterable<RawItem> => streamJson(json(), warn);
  const outline = await outlineOf(json);
  if (!outline) return [{ read, notes: [] }];

  function list(path: string, emptied?: string): AsyncIterable<RawItem> {
    const text = onlyList(json(), path);
    return streamJson(emptied ? withEmptyLists(text, emptied) : text, warn);
  }
  const paths = isRun(outline)
    ? []
    : leavesOf(outline).flatMap(([path, value]) => (Array.isArray(value) ? path : []));
  const usual = LISTS.find((name) => paths.includes(name));
  const document = { outline, list, isOneRecord: !usual };
  const inList = (path: string): Records => {
    const others = listed(paths.filter((other) => other !== path));
    const note = `the runs were taken from the list "${path}"${others && `, and not from ${others}`}`;
    return { read: () => list(path), document, notes: [note] };
  };
  const others = paths.filter((path) => path !== usual).slice(0, MOST_LISTS_TRIED);
  return [usual ? inList(usual) : { read, document, notes: [] }, ...others.map(inList)];
}

/** Undefined where the file is a list, or several objects. */
async function outlineOf(json: () => AsyncIterable<string>): Promise<JsonObject | undefined> {
  for await (const chunk of json()) {
    if (chunk.trimStart().startsWith('[')) return undefined;
    if (chunk.trim() !== '') break;
  }
  const items: RawItem[] = [];
  for await (const item of streamJson(withEmptyLists(json()), () => {}))
    if (items.push(item) > 1) return undefined;
  return objectIn(items[0]);
}

/** A run may have a list under one of those names too. A summary may have `correct`, but as a count. */
function isRun(outline: JsonObject): boolean {
  return Object.entries(outline).some(([key, value]) => {
    const field = usualFieldOf(key) ?? key;
    if (field === 'correct') return typeof value === 'boolean';
    return field === 'messages' ? typeof value === 'object' : SUBSTANCE.has(key);
  });
}

const OPENING = /^(?:\s*(?:\/\/|#|```)[^\r\n]*[\r\n])+/;
const CLOSING_FENCE = /[\r\n]```\s*$/;
const EDGE_CHARACTERS = 1_000;

/**
 * JSON text without the comment lines above it, or the code fence that it was copied with.
 * Line breaks stay, so that messages name the right line.
 */
export async function* unwrapped(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let held = '';
  let opened = false;
  for await (const chunk of chunks) {
    held += chunk;
    if (held.length < 2 * EDGE_CHARACTERS) continue;
    if (!opened) held = withoutOpening(held);
    opened = true;
    yield held.slice(0, -EDGE_CHARACTERS);
    held = held.slice(-EDGE_CHARACTERS);
  }
  yield (opened ? held : withoutOpening(held)).replace(CLOSING_FENCE, '');
}

function withoutOpening(text: string): string {
  return text.replace(OPENING, (lines) => lines.replace(/[^\r\n]/g, ''));
}
