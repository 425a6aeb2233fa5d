// Reads a source that keeps whole runs: a coding agent's log, a benchmark's trial, or a question of an evaluation.
import { quoted } from '../../contract/problem.js';
import { readFlag } from '../columns/cells.js';
import { layoutOf } from '../columns/columns.js';
import { mappingOf } from '../columns/fields.js';
import { idsIn, readRecord, withLabel } from '../columns/read.js';
import { isObject, type JsonObject, shortened } from '../json/object.js';
import { flag } from '../options.js';
import { type FileItem, type Items, listed, objectIn, type RawItem, Unrecognised } from '../raw-item.js';
import { withExitCode } from '../transcripts/entries.js';
import { type Context, inFile, type Source, type SourceFile } from './source.js';

/**
 * `run` is under our names, and `--columns` takes its paths from `record`. `scores` are what graded it,
 * by their paths in that record, and the first is the verdict.
 */
export type Trial = { run: JsonObject; record?: JsonObject; scores?: JsonObject };

/** A trial, with its record as the item's value, or a record that could not be read. */
export type RawTrial = RawItem & Omit<Partial<Trial>, 'record'>;

type TrialSource = Omit<Source, 'open'> & {
  trials: (file: SourceFile, context: Context, all: SourceFile[]) => AsyncIterable<RawTrial>;
};

export function trialSource(source: TrialSource): Source {
  return { ...source, open: (files, context) => openTrials(source, files, context) };
}

async function openTrials(source: TrialSource, files: SourceFile[], context: Context): Promise<Items> {
  const { options, warn, makeIds } = context;
  const trialsOf = (file: SourceFile): AsyncIterable<RawTrial> =>
    inFile(file.name, source.trials(file, context, files));
  async function* all(): AsyncGenerator<RawTrial> {
    for (const file of files) yield* trialsOf(file);
  }
  const named = [...mappingOf(options.columns).fields.keys()];
  const { columns = [] } = options.columns
    ? await layoutOf({ read: all, notes: [] }, 'source', options, warn)
    : {};
  const ids = files.map(({ digest = async () => '' }) => makeIds(digest));

  async function* read(): AsyncGenerator<FileItem> {
    let empty = 0;
    for (const [index, file] of files.entries()) {
      let position = 0;
      let scorer: string | undefined;
      for await (const trial of trialsOf(file)) {
        const { run, scores = {}, line, file: name } = trial;
        const raw = readRecord(trial, columns, warn);
        if (run) position++;
        if (!run || 'problem' in raw) {
          yield { kind: 'runs', raw: { ...raw, line, file: name } };
          continue;
        }
        scorer ??= Object.keys(scores)[0];
        if (scorer && !named.includes('correct')) run.correct = verdictOf(scores, scorer, context);
        for (const field of named) delete run[field];
        const fields = { ...run, ...objectIn(raw) };
        fields.id ??= await ids[index]?.(position);
        yield { kind: 'runs', raw: { value: withLabel(fields), line, file: name } };
      }
      if (position === 0) empty++;
    }
    if (empty > 0)
      warn(
        `passed over ${empty} of the ${files.length} files of ${source.name}, as holding no run of their own`,
      );
  }
  for await (const _ of all()) return { read, ids: idsIn(columns) };
  throw new Unrecognised(`this output of ${source.name} holds no runs`);
}

function verdictOf(scores: JsonObject, scorer: string, { warn }: Context): boolean | undefined {
  const others = Object.keys(scores).filter((path) => path !== scorer);
  if (others.length > 0)
    warn(
      `guessed correct=${scorer}; for another of ${listed(others)}, pass ${flag('columns', `correct=${others[0]}`)}`,
    );
  const correct = readFlag(scores[scorer]);
  if (correct === undefined && (scores[scorer] ?? null) !== null)
    warn(
      `runs whose ${quoted(scorer)} is neither right nor wrong have no label; to read another value, pass ${flag('columns', 'correct=PATH')}`,
    );
  return correct;
}

/** The trials that each record holds. */
export async function* trialEach(
  records: AsyncIterable<RawItem> | undefined,
  trialsOf: (record: JsonObject) => Trial | Trial[],
): AsyncGenerator<RawTrial> {
  for await (const raw of records ?? []) {
    const value = objectIn(raw);
    if (!value) yield raw;
    else
      for (const trial of [trialsOf(value)].flat())
        yield { ...trial, value: trial.record ?? value, line: raw.line };
  }
}

/** Returns the messages that the records stand for, and yields the records that cannot be read. */
export async function* gather(
  records: AsyncIterable<RawItem> | undefined,
  messagesOf: (record: JsonObject, earlier: JsonObject[]) => JsonObject[],
): AsyncGenerator<RawTrial, JsonObject[]> {
  const messages: JsonObject[] = [];
  for await (const raw of records ?? []) {
    if ('problem' in raw) yield raw;
    else if (isObject(raw.value)) messages.push(...messagesOf(raw.value, messages).map(shortened));
  }
  return messages;
}

/** A call and its answer, as chat messages. */
export function callMessage(id: unknown, name: unknown, args: unknown, thought?: unknown): JsonObject {
  return { role: 'assistant', content: thought, tool_calls: [{ id, name, args }] };
}

export function answerMessage(id: unknown, output: unknown, exitCode?: unknown): JsonObject {
  return { role: 'tool', tool_call_id: id, content: withExitCode(output, exitCode) };
}
