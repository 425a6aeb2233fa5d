// Files that are zip archives: workbooks, and Inspect's `.eval` logs.
import { streamJson, withEmptyLists } from '../json/stream.js';
import type { FileOptions } from '../options.js';
import { objectIn, type RawItem, Unrecognised, type Warn } from '../raw-item.js';
import type { Records } from './records.js';
import { openWorkbook } from './workbook.js';
import { members } from './zip.js';

/** A log that is still being written has only its start. */
const HEADER = /^(header|(_journal\/)?start)\.json$/;
const SAMPLE = /^samples\/.*\.json$/;

export async function openArchive(path: string, options: FileOptions, warn: Warn): Promise<Records[]> {
  async function* documents(names: RegExp, emptied = ''): AsyncGenerator<RawItem> {
    for await (const text of members(path, (name) => names.test(name)))
      for await (const raw of streamJson(withEmptyLists(text, emptied), warn))
        yield { ...raw, line: undefined };
  }

  const sheets = await openWorkbook(path, options);
  if (sheets.length > 0) return sheets;
  for await (const header of documents(HEADER)) {
    const list = (_path: string, emptied?: string): AsyncIterable<RawItem> => documents(SAMPLE, emptied);
    return [
      {
        read: () => documents(HEADER),
        document: { outline: objectIn(header) ?? {}, isOneRecord: true, list },
        notes: [],
      },
    ];
  }
  throw new Unrecognised(
    'this archive holds neither a visible sheet with cells nor an Inspect log: unpack it, or save the sheet as CSV',
  );
}
