// Turns the paths on a command line into files that can be read several times.
import { createReadStream, createWriteStream, fstatSync, mkdtempSync, rmSync } from 'node:fs';
import { access, constants, readdir, realpath, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { codeOf, Problem } from '../contract/problem.js';
import type { Open } from '../formats/decode.js';
import type { InputFile } from '../formats/files.js';
import { note } from './output.js';

export const FILES_HELP =
  'files or folders of tables, JSON, exported traces, logs or benchmark results; - for standard input';

const DATA_FILE = /\.((csv|tsv|json|jsonl|ndjson)(\.gz)?|xlsx|parquet|eval|traj)$/i;

/** Hidden files, and the lock file that Excel keeps beside an open workbook. */
const HIDDEN = /^(\.|~\$)/;

export async function findInputs(paths: string[]): Promise<InputFile[]> {
  const files: InputFile[][] = [];
  for (const name of new Set(paths)) {
    const isFolder = name !== '-' && (await stat(name).catch(cannotRead(name))).isDirectory();
    files.push(isFolder ? await filesIn(name) : [{ name, path: await readablePath(name) }]);
  }
  // A file that is reached twice, by name and in its folder or through a link, is read once.
  const distinct = new Map<string, InputFile>();
  for (const file of files.flat()) {
    const real = await realpath(file.path);
    if (!distinct.has(real) || !file.found) distinct.set(real, file);
  }
  return [...distinct.values()];
}

export async function openInput(name: string): Promise<Open> {
  const path = await readablePath(name);
  return () => createReadStream(path);
}

/** By the file itself and not its name, which a link or another spelling would change. */
export async function isAnInput(path: string, files: InputFile[]): Promise<boolean> {
  const target = await stat(path).catch(() => undefined);
  if (!target?.isFile()) return false;
  for (const file of files) {
    const { dev, ino } = file.name === '-' ? fstatSync(0) : await stat(file.path);
    if (dev === target.dev && ino === target.ino) return true;
  }
  return false;
}

async function filesIn(folder: string): Promise<InputFile[]> {
  const entries = await readdir(folder, { recursive: true }).catch(cannotRead(folder));
  const wanted = entries.filter(
    (entry) => DATA_FILE.test(entry) && !entry.split(sep).some((part) => HIDDEN.test(part)),
  );
  const files: InputFile[] = [];
  for (const name of wanted.sort().map((entry) => join(folder, entry))) {
    try {
      await access(name, constants.R_OK);
      if ((await stat(name)).isFile()) files.push({ name, path: name, found: folder });
    } catch (error) {
      const reason = codeOf(error) === 'ENOENT' ? 'it links to nothing' : reasonOf(error);
      note(`warning: passed over ${name}: ${reason}`);
    }
  }
  if (files.length > 0) return files;
  throw new Problem(
    400,
    `the folder ${folder} holds no .csv, .tsv, .json, .jsonl, .ndjson, .xlsx, .parquet, .eval or .traj file`,
  );
}

/** `-` is standard input. A pipe can be read only once, so it is copied to a file first. */
async function readablePath(name: string): Promise<string> {
  try {
    if (name !== '-' && (await stat(name)).isFile()) {
      await access(name, constants.R_OK);
      return name;
    }
    const spool = openSpool();
    await pipeline(name === '-' ? process.stdin : createReadStream(name), spool);
    return `${spool.path}`;
  } catch (error) {
    return cannotRead(name)(error);
  }
}

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'you may not read it',
  ELOOP: 'its links go round in a circle',
};

function reasonOf(error: unknown): string {
  const code = codeOf(error) ?? '';
  return REASONS[code] ?? code;
}

function cannotRead(name: string): (error: unknown) => never {
  return (error) => {
    throw new Problem(400, `cannot read ${name}: ${reasonOf(error)}`);
  };
}

/** A temporary file to write to, which is removed when the command ends. */
export function openSpool(): ReturnType<typeof createWriteStream> {
  const folder = mkdtempSync(join(tmpdir(), 'calibrant-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  // Left to itself, an interrupt would skip that.
  process.once('SIGINT', () => process.exit(130));
  return createWriteStream(join(folder, 'spool'));
}
