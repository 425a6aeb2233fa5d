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
import { type FileItem, type Items, objectIn, placed, Unrecognised, type Warn } from './raw-item.js';
import { withRepeatsSettled } from './repeats.js';
import { HARBOR, SWE_AGENT } from './sources/benchmarks.js';
import { HARNESSES } from './sources/evals.js';
import { CLAUDE_CODE, CODEX, TRANSCRIPT } from './sources/logs.js';
import { OPENHANDS } from './sources/openhands.js';
import { type Context, failIn, inFile, type Source, type SourceFile } from './sources/source.js';
import { foldersAbove, isReport, withReports } from './sources/swe-bench.js';
import { TRACING_TOOLS } from './sources/tracing-tools.js';

/** The first that recognises a file reads it. */
const SOURCES = [
  ...TRACING_TOOLS,
  CLAUDE_CODE,
  CODEX,
  OPENHANDS,
  SWE_AGENT,
  HARBOR,
  ...HARNESSES,
  TRANSCRIPT,
];

/** How many of a file's first records a source may recognise it by. */
const FIRST_RECORDS = 30;

/** `name` is what the user calls it. `found` is the folder that it was found in, and then it need not hold runs. */
export type InputFile = { path: string; name: string; found?: string };

/** A workbook has further `sheets`, and so has a document with several lists. */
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
    const items = await opening.catch(skipping(own, reading));
    if (items) all.push(items);
  }

  const [first] = reading.skipped;
  if (first && all.length === 0) throw first;
  if (first)
    warn(
      `passed over ${reading.skipped.length} of ${inputs.length} files as holding no runs; the first is ${first.message}`,
    );
  const labelled = reports.size > 0 ? await withReports(all, [...reports], warn) : all;
  yield* withRepeatsSettled(labelled, options, warn);
}

/** A file that was named must be understood. One that was found in a folder is counted instead. */
function skipping(files: Pick<InputFile, 'found'>[], { skipped }: Reading): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof Unrecognised && files.every(({ found }) => found))) throw error;
    for (const _ of files) skipped.push(error);
  };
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
    const file = await open(input, name, reading)
      .catch(failIn(name))
      .catch(skipping([input], reading));
    const folder = file?.source?.folderOf?.(file);
    if (file && !(folder && runFolders.has(folder))) opened.set(input, file);
    if (folder) runFolders.add(folder);
  }
  if (inside > 0) reading.warn(`files inside a run's own folder are no runs of their own: ${inside} in all`);
  return inputs.flatMap((input) => opened.get(input) ?? []);
}

async function open(input: InputFile, name: SourceFile['name'], context: Context): Promise<OpenedFile> {
  const sheets = await openFile(input.path, context.options, context.warn);
  const records = sheets[0] as Records;
  const outline = records.document ? [records.document.outline] : [];
  const file = { ...records, ...input, name, sheets, first: outline };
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
  for (const sheet of file.sheets) {
    const records = { ...sheet, read: () => inFile(file.name, sheet.read()) };
    const warnings: string[] = [];
    try {
      const layout = await layoutOf(records, 'file', context.options, (message) => warnings.push(message));
      const telling = layout.columns.filter(tellsHowItWent);
      const isPlain = telling.some(({ field, origin }) => field !== 'messages' && origin !== 'guessed');
      if (amongOutputs ? !isPlain : refusal && records.document && telling.length === 0)
        throw new Unrecognised("it is not one of the tool's runs; to read it, name it");
      for (const note of records.notes)
        context.warn(/^line \d/.test(note) ? placed({ file: file.name }, note) : note);
      for (const message of warnings) context.warn(message);
      return await readByColumns(records, layout, context);
    } catch (error) {
      if (!(error instanceof Unrecognised)) throw error;
      if (!file.found && !refusal) for (const message of warnings) context.warn(message);
      refusal ??= error;
    }
  }
  throw refusal;
}
