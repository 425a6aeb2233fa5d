// JSON files that are one document with the runs inside it, such as `{"model": …, "results": […]}`.

import { SUBSTANCE } from '../columns/fields.js';
import { usualFieldOf } from '../columns/guesses.js';
import { openRecords } from '../columns/records.js';
import type { TextFile } from '../decode.js';
import { onlyList, withEmptyLists } from '../json/lists.js';
import { asObject, type JsonObject } from '../json/object.js';
import { streamJson } from '../json/stream.js';
import { unwrapped } from '../json/wrapping.js';
import type { FileOptions } from '../options.js';
import type { Items, RawItem, Warn } from '../raw-item.js';
import { isInspectLog, openSamples } from '../sources/inspect.js';

const LISTS = ['runs', 'samples', 'simulations', 'results', 'records', 'rows', 'examples', 'items', 'data'];

/** A list of records, records that follow each other, or a document. */
export async function openJson({ text, digest }: TextFile, options: FileOptions, warn: Warn): Promise<Items> {
  const json = (): AsyncIterable<string> => unwrapped(text());
  const outline = await outlineOf(json);
  if (isInspectLog(outline)) {
    const samples = (): AsyncIterable<string> =>
      withEmptyLists(onlyList(json(), 'samples'), 2, (field) => field === 'events');
    return openSamples(outline, () => streamJson(samples(), warn), options, warn);
  }
  const list = isRun(outline) ? undefined : LISTS.find((field) => Array.isArray(outline[field]));
  if (list) warn(`the runs were taken from the list "${list}"`);
  const records = (): AsyncIterable<RawItem> => streamJson(list ? onlyList(json(), list) : json(), warn);
  return openRecords(records, digest, options, warn);
}

/** The file's one object, with its lists emptied. Empty where the file is a list, or several objects. */
async function outlineOf(json: () => AsyncIterable<string>): Promise<JsonObject> {
  for await (const chunk of json()) {
    if (chunk.trimStart().startsWith('[')) return {};
    if (chunk.trim() !== '') break;
  }
  const items: RawItem[] = [];
  for await (const item of streamJson(
    withEmptyLists(json(), 1, () => true),
    () => {},
  ))
    if (items.push(item) > 1) return {};
  return asObject(asObject(items[0]).value);
}

/** A run may have a list under one of those names too. A summary may have `correct`, but as a count. */
function isRun(outline: JsonObject): boolean {
  return Object.entries(outline).some(([key, value]) => {
    const field = usualFieldOf(key) ?? key;
    if (field === 'correct') return typeof value === 'boolean';
    return field === 'messages' ? typeof value === 'object' : SUBSTANCE.has(key);
  });
}
