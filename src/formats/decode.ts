// Bytes become text as in a browser: by their byte-order mark, else as they are declared, else as Windows-1252.
import { isUtf8 } from 'node:buffer';
import { pipeline, Readable } from 'node:stream';
import { DecodeStream, decodeBuffer } from 'encoding-sniffer';

/** Gives its input from the start, every time that it is called. */
export type Open = () => AsyncIterable<Uint8Array>;

/** Past the mark, the library would look for a web page's `<meta charset>`. */
const MARK = { maxBytes: 3 };

export function decodeBody(bytes: Buffer, encoding = isUtf8(bytes) ? 'utf-8' : undefined): string {
  return decodeBuffer(bytes, { ...MARK, userEncoding: encoding });
}

export function decodeStream(bytes: AsyncIterable<Uint8Array>, encoding?: string): AsyncIterable<string> {
  return pipeline(Readable.from(bytes), new DecodeStream({ ...MARK, userEncoding: encoding }), () => {});
}

/** `isUtf8`, for a stream. */
export async function isUtf8Stream(bytes: AsyncIterable<Uint8Array>): Promise<boolean> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    for await (const chunk of bytes) decoder.decode(chunk, { stream: true });
    return decoder.decode() === '';
  } catch (error) {
    if (error instanceof TypeError) return false;
    throw error;
  }
}
