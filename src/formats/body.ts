// The items of a request's body, which is in memory and is read whole.
import { isUtf8 } from 'node:buffer';
import { Readable } from 'node:stream';
import { layoutOf } from './columns/columns.js';
import { readByColumns } from './columns/read.js';
import { containerOf, openTable } from './containers/open.js';
import type { Records } from './containers/records.js';
import { decodeBody, STRAY_BYTES } from './decode.js';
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

/** With `options`, the items are runs and may come as a table. JSON is taken as it is, unless the options name columns. */
export async function readItemsBody(
  bytes: Buffer,
  contentType = '',
  options: FileOptions | undefined,
  warn: Warn,
): Promise<RawItem[]> {
  const text = decodeBody(bytes, options?.encoding);
  const looksLikeTable = containerOf(text) === 'csv' && !/json/i.test(contentType);
  const isTable = options && (looksLikeTable || /csv|tab-separated|ms-excel/i.test(contentType));
  if (!isTable && !options?.encoding && text.includes('\uFFFD') && !isUtf8(bytes)) warn(STRAY_BYTES);
  const json = isTable ? [] : readJsonBody(text, contentType);
  if (!options || !(isTable || options.columns)) return json;

  const records: Records = isTable
    ? await openTable(() => inChunks(bytes), options, warn)
    : { read: () => Readable.from(json), notes: [] };
  const layout = await layoutOf(records, 'post', options, warn);
  for (const note of records.notes) warn(note);
  const makeIds = isTable ? createIdMaker(warn) : undefined;
  const items = await readByColumns(records, layout, { options, warn, makeIds });
  const raw: RawItem[] = [];
  for await (const item of isTable ? withRepeatsSettled([items], options, warn) : items.read())
    raw.push(item.raw);
  return raw;
}

const CHUNK_BYTES = 64 * 1024;

async function* inChunks(bytes: Buffer): AsyncGenerator<Buffer> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
}
