import { TextDecoder } from 'node:util';
import { Problem } from '../contract/problem.js';
import { quoted } from '../contract/text.js';
import { flag } from './csv/options.js';
import type { Warn } from './raw-item.js';

/** Gives a file's bytes from the start, each time it is called. */
export type Open = () => AsyncIterable<Uint8Array>;

const PIECE_BYTES = 64 * 1024;

/** A file's first bytes, in hex, and the encoding that they announce. */
const SIGNATURES: [RegExp, string][] = [
  [/^efbbbf/, 'utf-8'],
  [/^fffe|^(?!00)..00(?!00)..00/, 'utf-16le'],
  [/^feff|^00(?!00)..00(?!00)../, 'utf-16be'],
];
const WORKBOOK = /^(504b0304|d0cf11e0)/;
const UTF_32 = /^(fffe0000|0000feff)/;

/** A file's text, in pieces, without its byte-order mark. */
export async function* decodeText(open: Open, warn: Warn, encoding?: string): AsyncGenerator<string> {
  yield* decodeAs(open, encoding ?? (await detectEncoding(open, warn)));
}

export async function* decodeAs(open: Open, encoding: string): AsyncGenerator<string> {
  const decoder = decoderFor(encoding);
  for await (const bytes of open()) {
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      // Without `stream`, Node 20 reads Windows-1252 as Latin-1, and loses the euro sign and curly quotes.
      yield decoder.decode(bytes.subarray(start, start + PIECE_BYTES), { stream: true });
    }
  }
  yield decoder.decode();
}

/** May read the whole file, since its only accent may stand in its last line. */
export async function detectEncoding(open: Open, warn: Warn): Promise<string> {
  const signature = await signatureOf(open);
  if (WORKBOOK.test(signature)) {
    throw new Problem(415, 'this is a workbook or an archive, not text: save the sheet as CSV');
  }
  if (UTF_32.test(signature)) throw new Problem(415, 'this file is UTF-32: save it as UTF-8');
  const announced = SIGNATURES.find(([pattern]) => pattern.test(signature));
  if (announced) return announced[1];
  if (await isUtf8(open)) return 'utf-8';

  if (await isMostlyUtf8(open)) {
    warn('some bytes are not UTF-8, and were replaced with \uFFFD');
    return 'utf-8';
  }
  warn(`the file is not UTF-8, and was read as Windows-1252; name another with ${flag('encoding', 'NAME')}`);
  return 'windows-1252';
}

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding);
  } catch (cause) {
    throw new Problem(400, `${quoted(encoding)} is not a known encoding, such as utf-8 or shift_jis`, {
      cause,
    });
  }
}

async function signatureOf(open: Open): Promise<string> {
  let hex = '';
  for await (const bytes of open()) {
    hex += Buffer.from(bytes.subarray(0, 4)).toString('hex');
    if (hex.length >= 8) break;
  }
  return hex;
}

async function isUtf8(open: Open): Promise<boolean> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const takes = (bytes?: Uint8Array): boolean => {
    try {
      decoder.decode(bytes, { stream: bytes !== undefined });
      return true;
    } catch {
      return false;
    }
  };
  for await (const bytes of open()) if (!takes(bytes)) return false;
  return takes();
}

/** Windows-1252 text is hardly ever valid UTF-8 by chance, so one damaged byte need not garble the rest. */
async function isMostlyUtf8(open: Open): Promise<boolean> {
  let soundMinusBroken = 0;
  for await (const text of decodeAs(open, 'utf-8')) {
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code > 0x7f) soundMinusBroken += code === 0xfffd ? -1 : 1;
    }
  }
  return soundMinusBroken >= 0;
}
