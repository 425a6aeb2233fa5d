// The one way through for files. Bytes become records, a known source reads those that it recognises,
// and whatever is left is read by its columns.
import { resolve, sep } from 'node:path';
import { layoutOf, tellsHowItWent } from './columns/columns.js';
import { readByColumns } from './columns/read.js';
import { openFile } from './containers/open.js';
import type { Records } from './containers/records.js';
import { createIdMaker } from './ids.js';
import { asList, isObject, type JsonObject, leavesOf } from './json/object.js';
import type { FileOptions } from './options.js';
import { type FileItem, type Items, objectIn, Unrecognised, type Warn } from './raw-item.js';
import { withRepeatsSettled } from './repeats.js';
import { HARBOR, SWE_AGENT } from './sources/benchmarks.js';
import { INSPECT, LM_EVAL, PROMPTFOO } from './sources/evals.js';
import { CLAUDE_CODE, CODEX, TRANSCRIPT } from './sources/logs.js';
import { OPENHANDS } from './sources/openhands.js';
import { type Context, failIn, type Source, type SourceFile } from './sources/source.js';
import { foldersAbove, isReport, withReports } from './sources/swe-bench.js';
import { LANGFUSE, LANGSMITH, OTLP, PHOENIX } from './sources/tracing-tools.js';

/** The first that recognises a file reads it. */
const SOURCES = [
  OTLP,
  LANGFUSE,
  LANGSMITH,
  PHOENIX,
  CLAUDE_CODE,
  CODEX,
  OPENHANDS,
  SWE_AGENT,
  HARBOR,
  INSPECT,
  PROMPTFOO,
  LM_EVAL,
  TRANSCRIPT,
];

/** How many of a file's first records a source may recognise it by. */
const FIRST_RECORDS = 30;

/** `name` is what the user calls it. `found` is the folder that it was found in, and then it need not hold runs. */
export type InputFile = { path: string; name: string; found?: string };

/** A workbook has further `sheets`. */
type OpenedFile = SourceFile & { sheets: Records[]; source: Source | undefined };

type Reading = Context & { skipped: Unrecognised[] };

/** Every file is looked over before the first item, so one that cannot be read stops the work before it starts. */
export async function* readFiles(
  inputs: InputFile[],
  options: FileOptions,
  warn: Warn,
): AsyncGenerator<FileItem> {
  const reading: Reading = { options, warn, makeIds: createIdMaker(warn), skipped: [] };
  const files = await openAll(inputs, reading);
  const reports = new Set(files.every(isReport) ? [] : files.filter(isReport));
  const toolsFolders = new Set(
    files.flatMap(({ source, found }) => (source && source !== TRANSCRIPT && found) || []),
  );
  const isAmongOutputs = ({ found = '' }: OpenedFile): boolean => toolsFolders.has(found);

  const groups = new Map<Source | OpenedFile, OpenedFile[]>();
  for (const file of files.filter((each) => !reports.has(each))) {
    const reader = (file.source === TRANSCRIPT && isAmongOutputs(file) ? undefined : file.source) ?? file;
    if (!groups.get(reader)?.push(file)) groups.set(reader, [file]);
  }
  const all: Items[] = [];
  for (const [reader, own] of groups) {
    if ('open' in reader)
      for (const { table, notes } of own) for (const note of table ? notes : []) warn(note);
    const opening =
      'open' in reader
        ? reader.open(own, reading)
        : byColumns(reader, isAmongOutputs(reader), reading).catch(failIn(reader.name));
    all.push(...(await unlessSkipped(opening, own, reading)));
  }

  const [first] = reading.skipped;
  if (first && all.length === 0) throw first;
  if (first)
    warn(
      `passed over ${reading.skipped.length} of ${inputs.length} files as holding no runs; the first is ${first.message}`,
    );
  yield* withRepeatsSettled(
    reports.size > 0 ? await withReports(all, [...reports], warn) : all,
    options,
    warn,
  );
}

/** A file that was named must be understood. One that was found in a folder is counted instead. */
async function unlessSkipped<Value>(
  opening: Promise<Value>,
  files: Pick<InputFile, 'found'>[],
  { skipped }: Reading,
): Promise<Value[]> {
  try {
    return [await opening];
  } catch (error) {
    if (!(error instanceof Unrecognised && files.every(({ found }) => found))) throw error;
    for (const _ of files) skipped.push(error);
    return [];
  }
}

/** The shallowest first, so that the files inside a run's own folder need never be opened. */
async function openAll(inputs: InputFile[], reading: Reading): Promise<OpenedFile[]> {
  const opened = new Map<InputFile, OpenedFile>();
  const runFolders = new Set<string>();
  const depthOf = ({ path }: InputFile): number => resolve(path).split(sep).length;
  let inside = 0;
  for (const input of inputs.toSorted((a, b) => depthOf(a) - depthOf(b))) {
    if (input.found && foldersAbove(input.path).some((folder) => runFolders.has(folder))) {
      inside++;
      continue;
    }
    const name = inputs.length > 1 || input.found ? input.name : undefined;
    for (const file of await unlessSkipped(
      open(input, name, reading).catch(failIn(name)),
      [input],
      reading,
    )) {
      const folder = file.source?.folderOf?.(file);
      if (folder && runFolders.has(folder)) continue;
      if (folder) runFolders.add(folder);
      opened.set(input, file);
    }
  }
  if (inside > 0) reading.warn(`files inside a run's own folder are no runs of their own: ${inside} in all`);
  return inputs.flatMap((input) => opened.get(input) ?? []);
}

async function open(
  { path, found }: InputFile,
  name: string | undefined,
  { options, warn }: Context,
): Promise<OpenedFile> {
  const sheets = await openFile(path, options, warn);
  const records = sheets[0] as Records;
  const outline = records.document ? [records.document.outline] : [];
  const file = { ...records, path, name, found, sheets, first: outline };
  const recognised = (): Source | undefined =>
    SOURCES.find(({ recognises }) => file.first.some((record) => recognises(record, file)));
  // An object is known by its outline if it can be, since its records may be too large to hold.
  if (!recognised() && !records.document?.isOneRecord) file.first = await firstRecordsOf(records);
  const source = recognised();
  // Thousands of files may be open at once, so only the short values of one record are kept.
  const known = file.first.find((record) => source?.recognises(record, file)) ?? {};
  const values = leavesOf(known, 2).filter(
    ([, value]) => typeof value !== 'object' && `${value}`.length < 200,
  );
  return { ...file, source, first: [Object.fromEntries(values)] };
}

/** A page of an API's answer gives its first record too. */
async function firstRecordsOf({ read }: Records): Promise<JsonObject[]> {
  const first: JsonObject[] = [];
  for await (const raw of read()) {
    const record = objectIn(raw);
    if (record && first.push(record, ...asList(record.data).filter(isObject).slice(0, 1)) >= FIRST_RECORDS)
      break;
  }
  return first;
}

/**
 * Takes the first sheet that holds runs. A tool's folder is full of prompts and summaries that look a little like
 * runs, so a file `amongOutputs` must have verdicts, confidences or events under their own names.
 */
async function byColumns(file: OpenedFile, amongOutputs: boolean, context: Context): Promise<Items> {
  let refusal: unknown;
  for (const records of file.sheets) {
    const warnings: string[] = [];
    const warn: Warn = (message, topic) =>
      context.warn(file.name && /^line \d/.test(message) ? `${file.name}, ${message}` : message, topic);
    try {
      const layout = await layoutOf(records, 'file', context.options, (message) => warnings.push(message));
      const telling = layout.columns.filter(tellsHowItWent);
      const isPlain = telling.some(({ field, origin }) => field !== 'messages' && origin !== 'guessed');
      if (amongOutputs ? !isPlain : refusal && records.document && telling.length === 0)
        throw new Unrecognised("it is not one of the tool's runs; to read it, name it");
      for (const message of [...records.notes, ...warnings]) warn(message);
      const items = await readByColumns(records, layout, { ...context, warn });
      return { ...items, read: () => itemsIn(file.name, items) };
    } catch (error) {
      if (!(error instanceof Unrecognised)) throw error;
      if (!file.found && !refusal) for (const message of warnings) warn(message);
      refusal ??= error;
    }
  }
  throw refusal;
}

async function* itemsIn(file: string | undefined, items: Items): AsyncGenerator<FileItem> {
  try {
    for await (const { kind, raw } of items.read()) yield { kind, raw: { ...raw, file } };
  } catch (error) {
    failIn(file)(error);
  }
}
