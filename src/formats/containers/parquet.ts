import { open, stat } from 'node:fs/promises';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { decompress } from 'fzstd';
import {
  type AsyncBuffer,
  cachedAsyncBuffer,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
} from 'hyparquet';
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

/** pandas writes a million rows as one group, so a group is decoded about this much at a time. */
const SLICE_BYTES = 4_000_000;

export async function openParquet(path: string): Promise<Records> {
  const whole = await bufferOf(path);
  const metadata = await parquetMetadataAsync(whole).catch(refuse);
  async function* read(): AsyncGenerator<RawItem> {
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      // Every slice asks for the group's compressed bytes again.
      const file = cachedAsyncBuffer(whole);
      const groupEnd = rowStart + Number(group.num_rows);
      const sliceRows = Math.ceil((Number(group.num_rows) * SLICE_BYTES) / Number(group.total_byte_size));
      while (rowStart < groupEnd) {
        const rowEnd = Math.min(rowStart + sliceRows, groupEnd);
        const rows = await parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd }).catch(
          refuse,
        );
        for (const [index, row] of rows.entries()) yield { value: asJson(row), line: rowStart + index + 1 };
        rowStart = rowEnd;
      }
    }
  }
  const headings = parquetSchema(metadata).children.map(({ element }) => element.name);
  return { read, table: { headings }, notes: [] };
}

/** The library's own would hold each stretch of the file three times over. */
async function bufferOf(path: string): Promise<AsyncBuffer> {
  const byteLength = (await stat(path)).size;
  async function slice(start: number, end = byteLength): Promise<ArrayBuffer> {
    const bytes = new Uint8Array(end - start);
    const handle = await open(path);
    await handle.read(bytes, 0, bytes.length, start).finally(() => handle.close());
    return bytes.buffer;
  }
  return { byteLength, slice };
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
