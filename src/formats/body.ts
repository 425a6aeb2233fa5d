// The formats that items come in, for request bodies and files alike.
import { LIMITS } from '../contract/limits.js';
import { Problem } from '../contract/problem.js';
import { openCsv } from './columns/read.js';
import { openRecords } from './columns/records.js';
import { withColumns } from './columns/renaming.js';
import { openJson } from './containers/json.js';
import type { OpenText, TextFile } from './decode.js';
import { isNdjson, readJson, readNdjson } from './json/parse.js';
import { streamNdjson } from './json/stream.js';
import { unwrapped } from './json/wrapping.js';
import type { FileOptions } from './options.js';
import type { Items, RawItem, Warn } from './raw-item.js';
import { withRepeatsSettled } from './repeats.js';

type Reader = {
  mediaType: RegExp;
  /** A table begins in any way. */
  begins?: (start: string) => boolean;
  /** A body is in memory, and is read whole. A file may be of any size. */
  body: (text: string, options: FileOptions, warn: Warn) => RawItem[] | Promise<RawItem[]>;
  file: (file: TextFile, options: FileOptions, warn: Warn) => Promise<Items>;
};

const NDJSON: Reader = {
  mediaType: /nd-?json|jsonl/i,
  begins: isNdjson,
  body: (text, options, warn) => withColumns(readNdjson(text), options, warn),
  file: ({ text, digest }, options, warn) =>
    openRecords(() => streamNdjson(unwrapped(text()), warn), digest, options, warn),
};

const JSON_TEXT: Reader = {
  mediaType: /json/i,
  begins: (start) => /^(\{|\[\s*[{["\]])/.test(start),
  body: (text, options, warn) => withColumns(readJson(text), options, warn),
  file: openJson,
};

const TABLE: Reader = {
  mediaType: /csv|tab-separated|ms-excel/i,
  async body(text, options, warn) {
    const items: RawItem[] = [];
    const table = await openCsv(inPieces(text), options, warn, LIMITS.requestItems);
    for await (const { raw } of withRepeatsSettled([table], options, warn)) items.push(raw);
    return items;
  },
  file: ({ text }, options, warn) => openCsv(text, options, warn),
};

/** curl calls every body a form, and NDJSON is often sent as JSON, so the text itself counts too. */
export function readerFor(text: string, contentType = '', takesTables = true): Reader {
  const start = text.trimStart();
  if (/^(PK\p{Cc}{2}|ÐÏ\p{Cc}à)/u.test(start))
    throw new Problem(
      415,
      'this is a workbook or an archive, not text: save the sheet as CSV, or give an .xlsx or .eval file to calibrant import',
    );
  if (start.slice(0, 2).includes('\0'))
    throw new Problem(415, 'this is not text in a known encoding: save it as UTF-8');
  if (takesTables && TABLE.mediaType.test(contentType)) return TABLE;
  const json = [NDJSON, JSON_TEXT].find(
    ({ mediaType, begins }) => mediaType.test(contentType) || begins?.(start),
  );
  return json ?? (takesTables && start !== '' ? TABLE : JSON_TEXT);
}

function inPieces(text: string): OpenText {
  return async function* () {
    for (const [piece] of text.matchAll(/.{1,65536}/gsu)) yield piece;
  };
}
