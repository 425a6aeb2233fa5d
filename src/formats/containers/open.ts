// Opens one file of any size and format.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { LIMITS } from '../../contract/limits.js';
import { readerFor } from '../body.js';
import { Unrecognised } from '../columns/mapping.js';
import { decodeStream, isUtf8Stream, type Open } from '../decode.js';
import { inflating } from '../gzip.js';
import { unwrapped } from '../json/wrapping.js';
import type { FileOptions } from '../options.js';
import type { Items, Warn } from '../raw-item.js';

const ZIP_SIGNATURE = 'PK\x03\x04';

export async function openFile(path: string, options: FileOptions, warn: Warn): Promise<Items> {
  for await (const start of createReadStream(path, { end: 3, encoding: 'latin1' })) {
    // Loaded here, so that no other file waits for its libraries.
    if (start === ZIP_SIGNATURE) return (await import('./zip.js')).openArchive(path, options, warn);
  }
  return openBytes(() => createReadStream(path), options, warn);
}

export async function openBytes(open: Open, options: FileOptions, warn: Warn): Promise<Items> {
  const bytes = await inflating(open);
  const encoding = options.encoding ?? ((await isUtf8Stream(bytes())) ? 'utf-8' : undefined);
  const text = (): AsyncIterable<string> => decodeStream(bytes(), encoding);
  const start = await startOf(unwrapped(text()));
  if (start === '') throw new Unrecognised('the file is empty');
  return readerFor(start).file({ text, digest: () => digestOf(bytes) }, options, warn);
}

/** Enough to tell the format by: up to the start of the second line. */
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
  return hash.digest('hex').slice(0, 16);
}
