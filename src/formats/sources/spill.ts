import { randomUUID } from 'node:crypto';
import { openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { codeOf } from '../../contract/error-code.js';
import { Problem } from '../../contract/problem.js';

export type Spill<Value> = {
  add: (key: string, value: Value) => void;
  groups: () => Generator<[string, Value[]]>;
};

/** Groups more values than memory could hold. They wait in a temporary file that has no name, so none is left behind. */
export function createSpill<Value>(): Spill<Value> {
  const path = join(tmpdir(), `calibrant-${randomUUID()}`);
  const places = new Map<string, [position: number, length: number][]>();
  let file: number | undefined;
  let size = 0;
  return {
    add(key, value) {
      const bytes = serialize(value);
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
      if (!places.get(key)?.push([size, bytes.length])) places.set(key, [[size, bytes.length]]);
      size += bytes.length;
    },
    *groups() {
      for (const [key, group] of places) {
        const values = group.map(([position, length]) => {
          const bytes = Buffer.allocUnsafe(length);
          readSync(file as number, bytes, 0, length, position);
          return deserialize(bytes);
        });
        yield [key, values];
      }
    },
  };
}
