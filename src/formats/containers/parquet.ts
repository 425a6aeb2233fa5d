import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { decompress } from 'fzstd';
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects, parquetSchema } from 'hyparquet';
import { Problem } from '../../contract/problem.js';
import { isObject } from '../json/object.js';
import type { RawItem } from '../raw-item.js';
import type { Records } from './records.js';

/** The library knows Snappy by itself. */
const compressors = {
  GZIP: (bytes: Uint8Array) => gunzipSync(bytes),
  BROTLI: (bytes: Uint8Array) => brotliDecompressSync(bytes),
  ZSTD: (bytes: Uint8Array) => decompress(bytes),
};

/** One row group is in memory at a time. */
export async function openParquet(path: string): Promise<Records> {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file).catch(refuse);
  async function* read(): AsyncGenerator<RawItem> {
    let rowEnd = 0;
    for (const group of metadata.row_groups) {
      const rowStart = rowEnd;
      rowEnd += Number(group.num_rows);
      const rows = await parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd }).catch(refuse);
      for (const [index, row] of rows.entries()) yield { value: asJson(row), line: rowStart + index + 1 };
    }
  }
  const headings = parquetSchema(metadata).children.map(({ element }) => element.name);
  return { read, table: { headings }, notes: [] };
}

function asJson(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value)) return value.map(asJson);
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, asJson(inner)]));
  return Number.isNaN(value) ? null : value;
}

function refuse(cause: Error): never {
  throw new Problem(
    400,
    `this Parquet file cannot be read (${cause.message}): write it again, with Snappy or Zstandard`,
    { cause },
  );
}
