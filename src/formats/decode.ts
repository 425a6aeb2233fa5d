// Bytes become text by their byte-order mark, else as they are declared, else as UTF-8. A stray byte becomes "�".
import { isAscii } from 'node:buffer';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { DecodeStream, decodeBuffer } from 'encoding-sniffer';
import { Problem } from '../contract/problem.js';
import { flag } from './options.js';

/** Gives its input from the start, every time that it is called. */
export type Open = () => AsyncIterable<Uint8Array>;

export const STRAY_BYTES = `the text holds "\uFFFD" in place of bytes that are not UTF-8; if it is in another encoding, pass ${flag('encoding', 'windows-1252')}`;

/** Past the mark, the library would look for a web page's `<meta charset>`. */
const SNIFFING = { maxBytes: 3, defaultEncoding: 'utf-8' };

export function decodeBody(bytes: Buffer, encoding?: string): string {
  return decodeBuffer(bytes, { ...SNIFFING, userEncoding: encoding });
}

export function decodeStream(bytes: AsyncIterable<Uint8Array>, encoding?: string): AsyncIterable<string> {
  return pipeline(Readable.from(bytes), new DecodeStream({ ...SNIFFING, userEncoding: encoding }), () => {});
}

/** By its first two bytes, since names and headers are often missing or wrong. */
export function isGzip(start: Uint8Array): boolean {
  return start[0] === 0x1f && start[1] === 0x8b;
}

export async function inflating(open: Open): Promise<Open> {
  for await (const chunk of open()) return isGzip(chunk) ? () => inflate(open()) : open;
  return open;
}

async function* inflate(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* pipeline(Readable.from(bytes), createGunzip({ chunkSize: 64 * 1024 }), () => {});
  } catch (error) {
    throw new Problem(400, 'the gzip data is broken or cut short: compress the file again', { cause: error });
  }
}

const SAMPLE_BYTES = 100_000;
/** UTF-8 that is read as Windows-1252, such as "Ã¹" for "ù". */
const GARBLED = /[\xc2\xc3\xd0\xd1][\x80-\xbf]|[\xe2-\xe8][\x80-\x9f\xa1-\xbf][\x80-\xbf]/;

/** Spreadsheets on Windows save a table as Windows-1252, and do not say so. */
export async function encodingOfTable(bytes: AsyncIterable<Uint8Array>): Promise<string | undefined> {
  let sample = Buffer.alloc(0);
  for await (const chunk of bytes) {
    if (!isAscii(chunk)) sample = Buffer.concat([sample, chunk]);
    if (sample.length >= SAMPLE_BYTES) break;
  }
  if (sample.length === 0) return undefined;
  // Loaded here, so that a plain table does not wait for its models.
  const { detect } = await import('jschardet');
  const { encoding } = detect(sample, { detectEncodings: ['utf-8', 'windows-1252', 'utf-16'] });
  if (encoding !== 'Windows-1252') return undefined;
  if (!GARBLED.test(sample.toString('latin1'))) return encoding;
  throw new Problem(
    400,
    `the table is partly UTF-8 and partly not: save it again as UTF-8, or pass ${flag('encoding', 'utf-8')} to read the rest`,
  );
}
