import { openCsv } from '../../../src/formats/columns/read.js';
import { decodeStream, isUtf8Stream, type Open } from '../../../src/formats/decode.js';
import type { FileOptions } from '../../../src/formats/options.js';
import type { RawItem } from '../../../src/formats/raw-item.js';

export function opener(file: string | Uint8Array, chunkBytes = 65_536): Open {
  const bytes = Buffer.from(file);
  return async function* () {
    for (let start = 0; start < bytes.length; start += chunkBytes)
      yield bytes.subarray(start, start + chunkBytes);
  };
}

export type Reading = { items: RawItem[]; runs: Record<string, unknown>[]; warnings: string[] };

export async function read(
  file: string | Uint8Array,
  options: FileOptions = {},
  chunkBytes?: number,
): Promise<Reading> {
  const items: RawItem[] = [];
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(message);
  const text = await textOf(file, chunkBytes);
  for await (const { raw } of (await openCsv(text, options, warn)).read()) items.push(raw);
  const runs = items.flatMap((item) => ('value' in item ? [item.value as Record<string, unknown>] : []));
  return { items, runs, warnings };
}

/** One field of every run in a file. */
export async function column(field: string, file: string, options?: FileOptions): Promise<unknown[]> {
  return (await read(file, options)).runs.map((run) => run[field]);
}

export async function textOf(file, chunkBytes?, named?) {
  const open = opener(file, chunkBytes);
  const encoding = named ?? ((await isUtf8Stream(open())) ? 'utf-8' : undefined);
  return () => decodeStream(open(), encoding);
}
