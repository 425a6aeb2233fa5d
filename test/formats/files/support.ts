import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { findInputs } from '../../../src/cli/input-paths.js';
import { readFiles } from '../../../src/formats/files.js';
import { createWarnings } from '../../../src/formats/raw-item.js';
import { mergeFile } from '../../../src/service/offline.js';
import { scratchFolder } from '../../support/databases.js';

/** Saves the files, and reads the paths as `analyze` would. By default they are the files themselves. */
export async function readAll(files, options = {}, paths = Object.keys(files)) {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const { warn, list } = createWarnings();
  const inputs = await findInputs(paths.map((path) => join(folder, path)));
  const merged = await mergeFile(readFiles(inputs, options, warn), { agent: 'a', warn });
  return { ...merged, warnings: list().join('\n') };
}

export const read = (content, options?) => readAll({ file: content }, options);
export const lines = (...records) => records.map((record) => JSON.stringify(record)).join('\n');
export const verdicts = ({ runs }) => runs.map(({ labels }) => labels[0]?.correct);

/** The content of a file in `test/formats/samples`. */
export const sample = (name) => readFileSync(join('test/formats/samples', name));
export const callsOf = ({ runs }) => runs.flatMap(({ events }) => events);
