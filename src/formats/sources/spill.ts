import { randomUUID } from 'node:crypto';
import { openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { codeOf, Problem } from '../../contract/problem.js';

type Place = [position: number, length: number];

/** Groups more values than memory could hold. They wait in a temporary file that has no name, so none is left behind. */
export function createSpill<Value>() {
  const path = join(tmpdir(), `calibrant-${randomUUID()}`);
  // Each value is written with the place of the one before it, so only a group's last place is held.
  const lasts = new Map<string, Place | undefined>();
  let file: number | undefined;
  let size = 0;
  return {
    add(key: string, value: Value): void {
      const bytes = serialize([value, lasts.get(key)]);
      try {
        file ??= openSync(path, 'wx+', 0o600);
        if (size === 0) unlinkSync(path);
        writeFileSync(file, bytes);
      } catch (error) {
        throw new Problem(
          400,
          `cannot write to ${tmpdir()} (${codeOf(error)}): set TMPDIR to a folder with room for the spans`,
        );
      }
      lasts.set(key, [size, bytes.length]);
      size += bytes.length;
    },
    *groups(): Generator<[string, Value[]]> {
      for (let [key, place] of lasts) {
        const values: Value[] = [];
        while (place) {
          const bytes = Buffer.allocUnsafe(place[1]);
          readSync(file as number, bytes, { position: place[0] });
          const [value, before] = deserialize(bytes);
          values.push(value);
          place = before;
        }
        yield [key, values.reverse()];
      }
    },
  };
}
