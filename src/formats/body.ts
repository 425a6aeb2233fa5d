// The items of a request's body, which is in memory and is read whole.
import { layoutOf } from './columns/columns.js';
import { readByColumns } from './columns/read.js';
import { openCsv } from './containers/csv.js';
import { containerOf } from './containers/open.js';
import type { Records } from './containers/records.js';
import { createIdMaker } from './ids.js';
import { readJson, readNdjson } from './json/parse.js';
import type { FileOptions } from './options.js';
import type { RawItem, Warn } from './raw-item.js';
import { withRepeatsSettled } from './repeats.js';

/** curl calls every body a form, and NDJSON is often sent as JSON, so the text itself counts too. */
export function readJsonBody(text: string, contentType = ''): RawItem[] {
  return containerOf(text) === 'ndjson' || /nd-?json|jsonl/i.test(contentType)
    ? readNdjson(text)
    : readJson(text);
}

/** Runs may also come as a table. JSON is taken as it is, unless the request names columns. */
export async function readRunsBody(
  text: string,
  contentType = '',
  options: FileOptions,
  warn: Warn,
): Promise<RawItem[]> {
  const looksLikeTable = containerOf(text) === 'csv' && !/json/i.test(contentType);
  const isTable = looksLikeTable || /csv|tab-separated|ms-excel/i.test(contentType);
  const json = isTable ? [] : readJsonBody(text, contentType);
  if (!isTable && !options.columns) return json;

  const records: Records = isTable
    ? await openCsv(() => inTurn(text.match(/.{1,65536}/gsu) ?? []), options)
    : { read: () => inTurn(json), notes: [] };
  const layout = await layoutOf(records, 'post', options, warn);
  for (const note of records.notes) warn(note);
  const items = await readByColumns(records, layout, {
    options,
    warn,
    makeIds: isTable ? createIdMaker(warn) : undefined,
  });
  const raw: RawItem[] = [];
  for await (const item of isTable ? withRepeatsSettled([items], options, warn) : items.read())
    raw.push(item.raw);
  return raw;
}

async function* inTurn<Value>(values: Value[]): AsyncGenerator<Value> {
  yield* values;
}
