// Bytes become records. The container is told from the content, since names and media types are often wrong.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { decodeStream, encodingOfTable, inflating, type Open, STRAY_BYTES } from '../decode.js';
import { isNdjson } from '../json/parse.js';
import { streamNdjson } from '../json/stream.js';
import { type FileOptions, flag } from '../options.js';
import { Unrecognised, type Warn } from '../raw-item.js';
import { openCsv } from './csv.js';
import { openJson, unwrapped } from './json.js';
import type { Records } from './records.js';

const NOT_UTF8 = `the table is not UTF-8, so it was read as Windows-1252; name another encoding with ${flag('encoding', 'NAME')}`;

/** A workbook gives the records of each sheet, a document those of each list, and any other file one set. */
export async function openFile(path: string, options: FileOptions, warn: Warn): Promise<Records[]> {
  const bytes: Open = () => createReadStream(path);
  // Loaded here, so that no other file waits for their libraries.
  for await (const signature of createReadStream(path, { end: 3, encoding: 'latin1' })) {
    if (signature === 'PK\x03\x04') return (await import('./archive.js')).openArchive(path, options, warn);
    if (signature !== 'PAR1') break;
    return [{ ...(await (await import('./parquet.js')).openParquet(path)), digest: () => digestOf(bytes) }];
  }
  return openText(await inflating(bytes), options, warn);
}

async function* textOf(bytes: Open, encoding: string | undefined, warn: Warn): AsyncGenerator<string> {
  for await (const chunk of decodeStream(bytes(), encoding)) {
    if (!encoding && chunk.includes('\uFFFD')) warn(STRAY_BYTES);
    yield chunk;
  }
}

export async function openTable(bytes: Open, options: FileOptions, warn: Warn): Promise<Records> {
  const encoding = options.encoding ?? (await encodingOfTable(bytes()));
  const table = await openCsv(() => textOf(bytes, encoding, warn), options);
  if (encoding !== options.encoding) table.notes.push(NOT_UTF8);
  return table;
}

export async function openText(bytes: Open, options: FileOptions, warn: Warn): Promise<Records[]> {
  const container = containerOf(await startOf(unwrapped(decodeStream(bytes(), options.encoding))));
  if (!container) throw new Unrecognised('the file is empty');
  if (container === 'csv') return [await openTable(bytes, options, warn)];
  const json = (): AsyncIterable<string> => unwrapped(textOf(bytes, options.encoding, warn));
  const records =
    container === 'json'
      ? await openJson(json, warn)
      : [{ read: () => streamNdjson(json(), warn), notes: [] }];
  return records.map((each) => ({ ...each, digest: () => digestOf(bytes) }));
}

/** By how a text begins. Undefined if it is blank. */
export function containerOf(text: string): 'ndjson' | 'json' | 'csv' | undefined {
  const start = text.trimStart();
  if (/^(PK\p{Cc}{2}|\uFFFD{2}\p{Cc}|PAR1\p{Cc})/u.test(start))
    throw new Problem(
      415,
      'this is a workbook or an archive, not text: save the sheet as CSV, or give an .xlsx, .parquet or .eval file to calibrant import',
    );
  if (start.slice(0, 2).includes('\0'))
    throw new Problem(
      415,
      `this is not text in a known encoding: save it as UTF-8, or pass ${flag('encoding', 'utf-16le')}`,
    );
  if (start === '') return undefined;
  return isNdjson(start) ? 'ndjson' : /^(\{|\[\s*[{["\]])/.test(start) ? 'json' : 'csv';
}

/** Up to the start of the second line. */
async function startOf(chunks: AsyncIterable<string>): Promise<string> {
  let start = '';
  for await (const chunk of chunks) {
    start = start === '' ? chunk.trimStart() : start + chunk;
    if ((/[\r\n]/.test(chunk) && /[\r\n]/.test(start.trimEnd())) || start.length > LIMITS.requestBytes) break;
  }
  return start;
}

async function digestOf(open: Open): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of open()) hash.update(chunk);
  return hash.digest('hex');
}
