// Bytes become text by their byte-order mark, else as they are declared, else as UTF-8. A stray byte becomes "�".
import { isAscii } from 'node:buffer';
import { pipeline, Readable } from 'node:stream';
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
