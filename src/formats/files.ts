// Several files as one stream of items.
import { Problem } from '../contract/problem.js';
import { Unrecognised } from './columns/mapping.js';
import { openFile } from './containers/open.js';
import type { FileOptions } from './options.js';
import type { FileItem, Items, Warn } from './raw-item.js';
import { withRepeatsSettled } from './repeats.js';

/** `name` is what the user calls it. A file that was `found` in a folder need not hold runs. */
export type InputFile = { path: string; name: string; found: boolean };

/** Every file is looked over before the first item, so one that cannot be read stops the work before it starts. */
export async function* readFiles(
  files: InputFile[],
  options: FileOptions,
  warn: Warn,
): AsyncGenerator<FileItem> {
  const opened: Items[] = [];
  const passedOver: Problem[] = [];
  for (const { path, name, found } of files) {
    const several = files.length > 1 || found;
    const warnOfFile: Warn = (message) =>
      warn(several && /^line \d/.test(message) ? `${name}, ${message}` : message);
    try {
      const items = await openFile(path, options, warnOfFile);
      opened.push(several ? fromFile(items, name) : items);
    } catch (error) {
      if (found && error instanceof Unrecognised) passedOver.push(inFile(error, name));
      else throw several && error instanceof Problem ? inFile(error, name) : error;
    }
  }
  const [first] = passedOver;
  if (first && opened.length === 0) throw first;
  if (first)
    warn(
      `passed over ${passedOver.length} of ${files.length} files as holding no runs; the first is ${first.message}`,
    );
  yield* withRepeatsSettled(opened, options, warn);
}

function inFile({ status, message }: Problem, name: string): Problem {
  return new Problem(status, `${name}: ${message}`);
}

function fromFile(items: Items, file: string): Items {
  return {
    ...items,
    async *read() {
      try {
        for await (const { kind, raw } of items.read()) yield { kind, raw: { ...raw, file } };
      } catch (error) {
        throw error instanceof Problem ? inFile(error, file) : error;
      }
    },
  };
}
