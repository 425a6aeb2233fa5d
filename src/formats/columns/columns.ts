// Decides which column of a table, or which path into a record, fills which field.
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import type { Records } from '../containers/records.js';
import { type JsonObject, valueAt } from '../json/object.js';
import { countValues, limitValues } from '../json/parse.js';
import { type FileOptions, flag } from '../options.js';
import { listed, objectIn, placed, type Warn } from '../raw-item.js';
import {
  cellTypeOf,
  type Field,
  fieldOfHeading,
  isOfLabel,
  isOfRun,
  keyOf,
  type Mapping,
  mappingOf,
  SIGNAL_PREFIX,
  SUBSTANCE,
  USUAL,
  USUAL_PATHS,
  usualFieldOf,
} from './fields.js';
import { ignoredNames, missingColumn, nothingKnown } from './refusals.js';
import { type Column, faultOfGuess, settleFormats, startSurvey, surveyCell } from './survey.js';

/** `hasEvents`: its records may be events, which name their run. */
export type Layout = { columns: Column[]; hasEvents: boolean };

/**
 * Why the records are read. In a `file` anything may be guessed. A `post` is held whole, and only its tables
 * have guesses. A known `source` has found its own fields, which only the user's names can change.
 */
type Occasion = 'file' | 'post' | 'source';

const NAMES: Field[] = ['agent', 'id', 'task', 'version', 'environment'];
const LISTS = ['events', 'labels', 'turns', 'messages'];
export const ROW_COUNTER = /^([^\p{L}\p{N}]*|index|idx|indexlevel0|row|no|nr|unnamed\d+)$/u;

/** A field that does the same job leaves no room for a guess. */
const ALTERNATIVES: Partial<Record<Field, Field>> = { correct: 'labels', messages: 'events' };

/** Reads all the records once. Throws `Unrecognised` where they say nothing of how a run went. */
export async function layoutOf(
  records: Records,
  occasion: Occasion,
  options: FileOptions,
  warn: Warn,
): Promise<Layout> {
  const { table } = records;
  const mapping = mappingOf(options.columns);
  const { candidates, names, first } = await surveyed(records, occasion, mapping, options);
  const named = candidates.filter(({ origin }) => origin === 'named');
  const missing = named.find(({ name, survey }) => !survey.exists && !table?.headings.includes(name));
  if (missing) throw missingColumn(missing, records, first);

  const known = candidates.filter(
    (column) => column.origin === 'named' || (column.origin === 'own' && !isNamesake(column)),
  );
  const has = (field: Field): boolean => known.some((column) => column.field === field);
  const hasEvents = has('run') && (!table || has('seq') || has('tool'));
  const columns = hasEvents
    ? known
    : known.flatMap((column) => ofRun(column, table !== undefined, has('id')));
  refuseTwins(columns, records);
  if (!hasEvents && (occasion === 'file' || table))
    columns.push(...guessesAmong(candidates, columns, mapping, warn));

  const isRead = (name: string): boolean =>
    columns.some((column) => `${column.name}.`.startsWith(`${name}.`));
  const ignored = names.filter((name) => !isRead(name) && !(table && ROW_COUNTER.test(keyOf(name))));
  const isOurs = !table && (hasEvents || occasion !== 'file' || (has('agent') && has('id')));
  const isPlain = ignored.length === 0 && columns.every(({ origin }) => origin !== 'guessed');
  const hasSubstance = columns.some(tellsHowItWent);
  if (!hasSubstance && !isOurs && !(isPlain && (columns.length > 0 || !table)))
    throw nothingKnown(records, first);
  if (has('expected') && !columns.some(({ field }) => field === 'result'))
    throw new Problem(
      422,
      `there is no answer to compare: name both, as in ${flag('columns', 'result=A,expected=B')}`,
    );

  settleFormats(columns, table?.delimiter ?? ',', options, warn);
  if (ignored.length > 0) warn(ignoredNames(ignored, records, first));
  if (table && hasEvents && has('result'))
    warn(
      `"result" was read as the run's answer; if it is what each call returned, pass ${flag('columns', 'output=result')}`,
    );
  return { columns, hasEvents };
}

/** How many of the first records a refusal looks at, for what to suggest. */
const RECORDS_KEPT = 20;

/** Every column that might fill a field, with what its values show. `names` are the records' own keys. */
async function surveyed(
  { read, table }: Records,
  occasion: Occasion,
  mapping: Mapping,
  options: FileOptions,
): Promise<{ candidates: Column[]; names: string[]; first: JsonObject[] }> {
  const candidates: Column[] = [];
  function add(name: string, field: Field, origin: Column['origin'], signal?: string): void {
    const scale = Number(options.scale ?? (name.includes('%') ? 100 : 1));
    candidates.push({ name, field, origin, signal, scale, dates: options.dates, survey: startSurvey() });
  }
  const headingOf = (name: string): string =>
    table?.headings.find((heading) => keyOf(heading) === keyOf(name)) ?? name;
  // A blank heading, as pandas gives its index, can be named as the id.
  for (const [field, name] of mapping.fields)
    if (name !== '' || (field === 'id' && table?.headings.includes(''))) add(headingOf(name), field, 'named');
  for (const [signal, name] of mapping.signals) add(headingOf(name), 'signals', 'named', signal);
  const taken = new Set(candidates.map(({ name }) => name));

  const names = new Set<string>();
  function meet(name: string): void {
    names.add(name);
    if (taken.has(name)) return;
    const own = fieldOfHeading(name, mapping);
    if (own && (table || own === name)) add(name, own, 'own');
    if (table && SIGNAL_PREFIX.test(name)) add(name, 'signals', 'own', name.replace(SIGNAL_PREFIX, ''));
    for (const path of [name, ...USUAL_PATHS.filter((usual) => usual.startsWith(`${name}.`))]) {
      const usual = usualFieldOf(path);
      if (usual && (usual !== own || (!table && own !== name))) add(path, usual, 'guessed');
    }
  }
  for (const heading of table?.headings ?? []) meet(heading);

  const first: JsonObject[] = [];
  let [count, values] = [0, 0];
  for await (const raw of read()) {
    if (occasion === 'post' && ++count > LIMITS.requestItems)
      throw new Problem(
        413,
        `a request holds at most ${LIMITS.requestItems.toLocaleString('en')} items: use calibrant import`,
      );
    const record = objectIn(raw);
    if (!record) continue;
    if (first.length < RECORDS_KEPT) first.push(record);
    if (!table && occasion !== 'source') for (const name in record) if (!names.has(name)) meet(name);
    // A post is held whole, and a file a record at a time.
    if (occasion !== 'post') values = 0;
    for (const column of candidates) {
      const cell = valueAt(record, column.name);
      values += valuesIn(cell, column);
      limitValues(values);
      surveyCell(column, cell, raw);
    }
  }
  return { candidates, names: [...names], first };
}

/** At most how many values are built from a cell's text. */
function valuesIn(cell: unknown, { field }: Column): number {
  const type = cellTypeOf(field);
  if (typeof cell !== 'string' || !['json', 'list', 'words'].includes(type)) return 0;
  return type === 'json' ? countValues(cell) : cell.length - cell.replace(/[\n|;,[{]/g, '').length;
}

export function tellsHowItWent({ field, survey }: Column): boolean {
  return field === 'expected' || (SUBSTANCE.has(field) && (survey.fits > 0 || !LISTS.includes(field)));
}

/** It has one of our names, and means something else: `agent` as an object, or `turns` as a count. */
function isNamesake({ field, survey: { fits, misfits } }: Column): boolean {
  const type = typeof misfits.first?.cell;
  if (fits > 0 || misfits.count === 0) return false;
  return NAMES.includes(field) ? type === 'object' : LISTS.includes(field) && type !== 'object';
}

/** The column, if a record that is a run can use it. */
function ofRun(column: Column, isTable: boolean, hasId: boolean): Column[] {
  const { field, origin } = column;
  if (field === 'run') return hasId ? [] : [{ ...column, field: 'id' }];
  const isLabel = isOfLabel(field) && (isTable || origin === 'named' || field === 'correct');
  return isOfRun(field) || field === 'expected' || isLabel ? [column] : [];
}

function refuseTwins(columns: Column[], { table }: Records): void {
  for (const column of columns) {
    const twin = columns.find(({ field, signal }) => field === column.field && signal === column.signal);
    if (!table || !twin || twin === column) continue;
    const [first, second] = [twin, column].map(({ name }) => table.headings.indexOf(name) + 1);
    throw new Problem(
      422,
      placed(table, `columns ${first} and ${second} both hold "${column.field}"; rename or remove one`),
    );
  }
}

/** For each field that is still open, the first of its usual names whose values fit. */
function guessesAmong(candidates: Column[], columns: Column[], mapping: Mapping, warn: Warn): Column[] {
  const guesses: Column[] = [];
  const has = (field?: Field): boolean =>
    (field !== undefined && mapping.fields.has(field)) ||
    [...columns, ...guesses].some((column) => column.field === field);
  for (const [key, field] of USUAL) {
    const guess = candidates.find(({ name, origin }) => origin === 'guessed' && keyOf(name) === key);
    // Beside a transcript, which has the agent's own answer, `answer` is the expected one.
    if (!guess || has(field) || has(ALTERNATIVES[field]) || (key === 'answer' && has('messages'))) continue;
    const fault = faultOfGuess(guess);
    if (fault === undefined) guesses.push(guess);
    else if (fault) warn(`${listed([guess.name])} was not read as "${field}", since ${fault}`);
  }
  const pairs = guesses.map(({ field, name }) => `${field}=${name}`).join(',');
  if (pairs)
    warn(`guessed ${pairs}; to change a guess, pass ${flag('columns', 'FIELD=NAME')}, with no NAME for none`);
  return guesses;
}
