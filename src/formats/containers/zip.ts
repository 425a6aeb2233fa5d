import { Decompress } from 'fzstd';
import { type Entry, openPromise, type ZipFile } from 'yauzl';
import { Problem } from '../../contract/problem.js';
import { decodeStream } from '../decode.js';

const ZSTANDARD = 93;

/** The text of each member whose name is wanted. Of two with one name, as after scoring again, the later counts. */
export async function* members(
  path: string,
  isWanted: (name: string) => boolean,
): AsyncGenerator<AsyncIterable<string>> {
  const zip = await openPromise(path, { autoClose: false }).catch(refuse);
  try {
    const entries = new Map<string, Entry>();
    for await (const entry of zip.eachEntry())
      if (isWanted(entry.fileName)) entries.set(entry.fileName, entry);
    for (const entry of entries.values()) yield decodeStream(bytesOf(zip, entry));
  } catch (error) {
    refuse(error);
  } finally {
    zip.close();
  }
}

async function* bytesOf(zip: ZipFile, entry: Entry): AsyncGenerator<Uint8Array> {
  try {
    if (entry.compressionMethod !== ZSTANDARD) return yield* await zip.openReadStreamPromise(entry);
    const blocks: Uint8Array[] = [];
    const decoder = new Decompress((block) => blocks.push(block));
    for await (const chunk of await zip.openReadStreamPromise(entry, { decodeFileData: false })) {
      decoder.push(chunk);
      yield* blocks.splice(0);
    }
    decoder.push(new Uint8Array(), true);
    yield* blocks;
  } catch (error) {
    refuse(error);
  }
}

function refuse(cause: unknown): never {
  throw new Problem(
    400,
    `this archive is broken or cut short (${cause instanceof Error ? cause.message : cause})`,
    { cause },
  );
}
