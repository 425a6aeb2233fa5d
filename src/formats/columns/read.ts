// Reads records by their columns, as runs, events and labels. Every file that is of no known source ends here.
import { createHash } from 'node:crypto';
import { Problem, quoted } from '../../contract/problem.js';
import { answerKeyOf, answerTextOf } from '../../scoring/answer/same.js';
import type { RawRecord, Records } from '../containers/records.js';
import type { IdMaker } from '../ids.js';
import { asList, asObject, isObject, type JsonObject, valueAt } from '../json/object.js';
import { structureIn } from '../json/parse.js';
import { type FileOptions, flag } from '../options.js';
import {
  type FileItem,
  type ItemKind,
  type Items,
  objectIn,
  placed,
  type RawItem,
  type Warn,
} from '../raw-item.js';
import { Misfit, readCell } from './cells.js';
import { type Layout, ROW_COUNTER } from './columns.js';
import { cellTypeOf, isOfEvent, isOfLabel, keyOf, SUBSTANCE } from './fields.js';
import { type Column, unlikeField } from './survey.js';

const NO_RUN = { field: 'run', message: "is blank: give each event its run's id" };

/** Without `makeIds`, an item that has no id is left without one. */
export async function readByColumns(
  records: Records,
  layout: Layout,
  { options, warn, makeIds }: { options: FileOptions; warn: Warn; makeIds?: IdMaker },
): Promise<Items> {
  const { columns, hasEvents } = layout;
  const isTable = records.table !== undefined;
  const hasLabelFields =
    isTable ||
    columns.some(({ field, origin }) => origin === 'named' && isOfLabel(field) && field !== 'correct');
  const idAt = makeIds?.(records.digest ?? (() => fingerprintOf(records, layout)));
  if (isTable && hasEvents && !options.verdicts) await refuseSplitVerdicts(records, columns);

  async function itemOf(fields: JsonObject, position: number): Promise<FileItem> {
    const kind = isTable ? (hasEvents ? 'events' : 'runs') : kindOf(fields);
    if (kind === 'events' && fields.run === undefined) return { kind: 'runs', raw: { problem: NO_RUN } };
    // A label needs no id: it is known by what it says.
    if (idAt && kind !== 'labels' && (fields.id ?? (kind === 'events' ? fields.seq : null) ?? null) === null)
      fields.id = await idAt(position, kind);
    if (isTable && hasEvents) return { kind: 'runs', raw: { value: runOfEvent(fields, position, options) } };
    if (!isTable) readConfidences(fields, options);
    return { kind, raw: { value: hasLabelFields && fields.run === undefined ? withLabel(fields) : fields } };
  }

  return {
    ids: isTable && hasEvents ? undefined : idsIn(columns),
    async *read() {
      let position = 0;
      for await (const record of records.read()) {
        const raw = isTable
          ? readRow(record, records, columns, warn)
          : readRecord(record, columns, warn, true);
        if (!raw) continue;
        position++;
        const fields = objectIn(raw);
        const { kind, raw: item }: FileItem = fields ? await itemOf(fields, position) : { kind: 'runs', raw };
        yield { kind, raw: { ...item, line: record.line, file: record.file } };
      }
    },
  };
}

export function idsIn(columns: Column[]): Items['ids'] {
  return columns.find(({ field }) => field === 'id')?.survey.fingerprints;
}

/** A record's values under our names. With `isJson`, those that have our names already are changed as little as can be. */
export function readRecord(raw: RawItem, columns: Column[], warn: Warn, isJson = false): RawItem {
  const record = objectIn(raw);
  if (!record) return 'problem' in raw ? { problem: raw.problem } : raw;
  const fields: JsonObject = {};
  for (const column of columns) {
    const { field, name, origin } = column;
    const cell = valueAt(record, name);
    const value = isJson && origin === 'own' && isAsPosted(cell, column) ? cell : readCell(cell, column);
    const misfit =
      value instanceof Misfit ? value.expected : origin === 'guessed' && unlikeField(column, value);
    const shown = (): string => quoted(typeof cell === 'string' ? cell.trim() : cell);
    if (misfit && origin !== 'guessed' && field !== 'signals')
      return { problem: { field, message: `${shown()} is not ${misfit}` } };
    if (!misfit && value !== undefined)
      fields[field] =
        field === 'signals' && isObject(value) ? { ...asObject(fields.signals), ...value } : value;
    else if (misfit || (typeof cell === 'string' && cell.trim() !== '')) {
      const cause = misfit ? `, since it is not ${misfit}` : '';
      warn(placed(raw, `${shown()} under ${quoted(name)} counts as blank${cause}`), `blank ${field}`);
    }
  }
  if (fields.expected === undefined) return { value: fields };
  const { expected, ...others } = fields;
  return { value: { ...others, correct: isExpected(fields.result, expected) } };
}

/** Whether a run gave the expected answer, or one of a list of them. A run with no answer did not. */
function isExpected(result: unknown, expected: unknown): boolean {
  const [given, wanted] = [structureIn(result), structureIn(expected)];
  const accepted = Array.isArray(wanted) && !Array.isArray(given) ? wanted : [wanted];
  const keyOfAnswer = (answer: unknown): string => answerKeyOf(answerTextOf(answer));
  return result !== undefined && accepted.map(keyOfAnswer).includes(keyOfAnswer(given));
}

/** An export must come back as it was, so only flags, confidences, and numbers and times in quotes are read. */
function isAsPosted(cell: unknown, { field }: Column): boolean {
  const type = cellTypeOf(field);
  if (typeof cell === 'object' || type === 'flag' || type === 'share') return typeof cell === 'object';
  return typeof cell !== 'string' || (type !== 'number' && type !== 'time');
}

/** An event inside a run has its confidence on the file's scale too, and perhaps in quotes. */
function readConfidences({ events }: JsonObject, { scale = '1' }: FileOptions): void {
  for (const event of asList(events).filter(isObject)) {
    const confidence = readCell(event.confidence, { field: 'confidence', scale: Number(scale) });
    if (typeof confidence === 'number') event.confidence = confidence;
  }
}

/** Null for a row with no value in any column that is read, such as a row of units. */
function readRow(row: RawRecord, { table }: Records, columns: Column[], warn: Warn): RawItem | null {
  const raw = readRecord(row, columns, warn);
  if ('problem' in raw) return raw;
  const filled = Object.keys(asObject(raw.value));
  if (filled.length === 0) {
    warn(placed(row, 'a row with no value in the columns that are read is passed over'), 'no values');
    return null;
  }
  if (!row.cells || columns.every(({ name }) => objectIn(row)?.[name] !== undefined)) return raw;
  const shape = `the header has ${table?.headings.length} cells and this row has ${row.cells.length}`;
  if (!filled.some((field) => SUBSTANCE.has(field)))
    return { problem: { field: null, message: `${shape}: complete it` } };
  warn(placed(row, `${shape}; the cells missing at the end count as blank`), 'short row');
  return raw;
}

/** Events and labels name their run, and a run does not. */
function kindOf(value: JsonObject): ItemKind {
  if (
    (value.run ?? null) === null ||
    'events' in value ||
    ('messages' in value && !('tool' in value || 'seq' in value))
  )
    return 'runs';
  if ('correct' in value) return 'tool' in value || 'confidence' in value ? 'runs' : 'labels';
  return 'events';
}

/** A row's fields, sorted by what they describe. */
function partsOf(fields: JsonObject, isEvent: boolean): Record<'run' | 'event' | 'label', JsonObject> {
  const parts: ReturnType<typeof partsOf> = { run: {}, event: {}, label: {} };
  for (const [field, value] of Object.entries(fields)) {
    const owner = isOfLabel(field) ? 'label' : isEvent && isOfEvent(field) ? 'event' : 'run';
    parts[owner][field === 'run' ? 'id' : field] = value;
  }
  return parts;
}

function runOfEvent(fields: JsonObject, position: number, { verdicts }: FileOptions): JsonObject {
  const { run, event, label } = partsOf(fields, true);
  // Events that have a time share one `seq`, which leaves their order to the time.
  event.seq ??= event.at === undefined ? position : 1;
  if (verdicts === 'event') label.event ??= event.id ?? event.seq;
  return withLabel({ ...run, events: [event], ...label });
}

/** A verdict that has a source or a note is a label. */
export function withLabel(fields: JsonObject): JsonObject {
  const { run, label } = partsOf(fields, false);
  if (label.correct === undefined) return run;
  return Object.keys(label).length === 1 ? fields : { ...run, labels: [run.labels ?? [], label].flat() };
}

/** Compares neighbours only, so that memory does not grow with the number of runs. */
async function refuseSplitVerdicts(records: Records, columns: Column[]): Promise<void> {
  if (!columns.some(({ field }) => field === 'correct')) return;
  let last: { subject: string; correct: unknown } | undefined;
  for await (const row of records.read()) {
    const { agent, run, event, source, by, correct } = objectIn(readRecord(row, columns, () => {})) ?? {};
    if (correct === undefined) continue;
    const subject = JSON.stringify([agent, run, event, source, by]);
    if (last?.subject === subject && last.correct !== correct) {
      const remedy = `if it judges each call, pass ${flag('verdicts', 'event')}; to let the last row count, "run"`;
      throw new Problem(422, placed(row, `"correct" changes within one run; ${remedy}`));
    }
    last = { subject, correct };
  }
}

/** Stored runs have ids made with this list, so changing it would double them at their next import. */
const HASHED_AS_TEXT = 'result expected signals draft messages turns gated by labelsOnly'.split(' ');

/** Hashes what a table says, not how it is saved, so that saving it again in another form changes no id. */
async function fingerprintOf(records: Records, { columns, hasEvents }: Layout): Promise<string> {
  const byValue = columns
    .filter(
      ({ field, origin }) =>
        origin !== 'guessed' && !HASHED_AS_TEXT.includes(field) && (hasEvents || field !== 'cost'),
    )
    .toSorted((a, b) => (a.field.replace(/^run$/, 'id') < b.field.replace(/^run$/, 'id') ? -1 : 1));
  const asText = (records.table?.headings ?? []).flatMap((heading, index) =>
    byValue.some(({ name }) => name === heading) || ROW_COUNTER.test(keyOf(heading)) ? [] : index,
  );
  const hash = createHash('sha256');
  for await (const row of records.read()) {
    const raw = readRow(row, records, byValue, () => {});
    if (!raw && !readRow(row, records, columns, () => {})) continue;
    const fields = raw && objectIn(raw);
    const values = fields ? Object.values(partsOf(fields, hasEvents)) : raw && row.cells;
    hash.update(JSON.stringify([values, asText.map((index) => row.cells?.[index]?.trim() ?? '')]));
  }
  return hash.digest('hex');
}
