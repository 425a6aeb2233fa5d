// Files that are zip archives: workbooks, and Inspect's `.eval` logs.
import { Decompress } from 'fzstd';
import { type Entry, openPromise, type ZipFile } from 'yauzl';
import { Problem } from '../../contract/problem.js';
import { Unrecognised } from '../columns/mapping.js';
import { decodeStream } from '../decode.js';
import { withEmptyLists } from '../json/lists.js';
import { asObject } from '../json/object.js';
import { streamJson } from '../json/stream.js';
import type { FileOptions } from '../options.js';
import type { Items, RawItem, Warn } from '../raw-item.js';
import { isInspectLog, openSamples } from '../sources/inspect.js';
import { openWorkbook } from './workbook.js';

const ZSTANDARD = 93;

/** A log that is still being written has only its start. */
const HEADER = /^(header|(_journal\/)?start)\.json$/;
const SAMPLE = /^samples\/.*\.json$/;

export async function openArchive(path: string, options: FileOptions, warn: Warn): Promise<Items> {
  for await (const _ of members(path, /^xl\/workbook\.xml$/)) return openWorkbook(path, options, warn);
  for await (const raw of documents(path, HEADER, warn)) {
    const header = asObject(asObject(raw).value);
    if (isInspectLog(header)) return openSamples(header, () => documents(path, SAMPLE, warn), options, warn);
  }
  throw new Unrecognised(
    'this archive is neither an .xlsx workbook nor an Inspect log: unpack it, or save the sheet as CSV',
  );
}

async function* documents(path: string, names: RegExp, warn: Warn): AsyncGenerator<RawItem> {
  for await (const bytes of members(path, names)) {
    // A sample's events repeat its messages at every turn, and are most of its size.
    const text = withEmptyLists(decodeStream(bytes(), 'utf-8'), 1, (field) => field === 'events');
    for await (const raw of streamJson(text, warn)) yield { ...raw, line: undefined };
  }
}

/** Where a name comes twice, as when a sample was scored again, the later one counts. */
async function* members(path: string, names: RegExp): AsyncGenerator<() => AsyncIterable<Uint8Array>> {
  const zip = await openPromise(path, { autoClose: false }).catch(refuse);
  try {
    const entries = new Map<string, Entry>();
    for await (const entry of zip.eachEntry())
      if (names.test(entry.fileName)) entries.set(entry.fileName, entry);
    for (const entry of entries.values()) yield () => bytesOf(zip, entry);
  } catch (error) {
    refuse(error);
  } finally {
    zip.close();
  }
}

async function* bytesOf(zip: ZipFile, entry: Entry): AsyncGenerator<Uint8Array> {
  try {
    if (entry.compressionMethod !== ZSTANDARD) return yield* await zip.openReadStreamPromise(entry);
    const blocks: Uint8Array[] = [];
    const decoder = new Decompress((block) => blocks.push(block));
    for await (const chunk of await zip.openReadStreamPromise(entry, { decodeFileData: false })) {
      decoder.push(chunk);
      yield* blocks.splice(0);
    }
    decoder.push(new Uint8Array(), true);
    yield* blocks;
  } catch (error) {
    refuse(error);
  }
}

function refuse(cause: unknown): never {
  throw new Problem(
    400,
    `this archive is broken or cut short (${cause instanceof Error ? cause.message : cause})`,
    { cause },
  );
}
