// What a known source is made of, and the helpers that sources share.
import { existsSync } from 'node:fs';
import { Problem } from '../../contract/problem.js';
import { openFile } from '../containers/open.js';
import type { Records } from '../containers/records.js';
import type { IdMaker } from '../ids.js';
import type { JsonObject } from '../json/object.js';
import type { FileOptions } from '../options.js';
import { type Items, type Place, placed, type Warn } from '../raw-item.js';

/** `name` is set where messages should name the file. A file that was `found` in a folder need not hold runs. `first` are its first records. */
export type SourceFile = Records & { path: string; name?: string; found?: string; first: JsonObject[] };

export type Context = { options: FileOptions; warn: Warn; makeIds: IdMaker };

export type Source = {
  name: string;
  /** By any one of a file's first records, or by the outline of a file that is one object. */
  recognises: (record: JsonObject, file: SourceFile) => boolean;
  /** Where one run fills a folder: its absolute path. The other files in it are the source's to read. */
  folderOf?: (file: SourceFile) => string | undefined;
  /** All of the source's files together, since one may hold the verdicts on another. */
  open: (files: SourceFile[], context: Context) => Promise<Items>;
};

/** Another file of the same run, if it is there. */
export async function openIfThere(path: string, { options, warn }: Context): Promise<Records | undefined> {
  return existsSync(path) ? (await openFile(path, options, warn).catch(failIn(path)))[0] : undefined;
}

/** Marks each value, and any failure, with the file that it comes from. */
export async function* inFile<Value extends Place>(
  name: string | undefined,
  values: AsyncIterable<Value>,
): AsyncGenerator<Value> {
  try {
    for await (const value of values) yield name === undefined ? value : { ...value, file: name };
  } catch (error) {
    failIn(name)(error);
  }
}

export function failIn(file: string | undefined): (error: unknown) => never {
  return (error) => {
    if (error instanceof Problem && !error.message.startsWith(`${file}`))
      error.message = placed({ file }, error.message);
    throw error;
  };
}
