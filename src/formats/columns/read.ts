import { createHash } from 'node:crypto';
import { Problem } from '../../contract/problem.js';
import { quoted } from '../../contract/text.js';
import { type Row, readRows } from '../containers/csv.js';
import { findHeader } from '../containers/table.js';
import type { OpenText } from '../decode.js';
import { limitValues } from '../json/values.js';
import { type FileOptions, flag } from '../options.js';
import { type Items, positionalId, type RawItem, type Warn } from '../raw-item.js';
import type { Conventions } from './cells.js';
import { ignoredIn, namingOf, requireSubstance, type Table, tableOf, warnOfIgnored } from './columns.js';
import { conventionsOf } from './conventions.js';
import { settleGuesses } from './guesses.js';
import { mappingOf } from './mapping.js';
import { fieldsOf, lacksId, type Notice, type RowFields, type RowProblem } from './row-fields.js';
import { type Survey, startSurvey, surveyRow } from './survey.js';

/** A file whose layout and conventions are known. `rows` reads it again from the top. */
type Sheet = { rows: () => AsyncIterable<Row>; table: Table; conventions: Conventions };

const SUMMARY = /^((grand |sub)?totals?|sum|average|avg|mean):?$/i;

/**
 * Opens a table of runs, in the form that POST /v1/runs takes. The file is read several times and
 * never held, so its size does not matter. Trouble with the file as a whole throws a Problem here;
 * trouble with one row is that row's item.
 */
export async function openCsv(
  text: OpenText,
  options: FileOptions,
  warn: Warn,
  maxRows = Infinity,
): Promise<Items> {
  const sheet = await openSheet(text, options, warn, maxRows);
  const { table, conventions } = sheet;
  const notice = oncePerTopic(warn);
  let fingerprint: string | undefined;

  async function itemOf(fields: RowFields | RowProblem, position: number): Promise<RawItem> {
    if ('message' in fields) return { problem: fields };
    if (table.rowsAreEvents && fields.run.id === undefined)
      return { problem: { field: 'run', message: "is blank: give each event its run's id" } };
    if (lacksId(fields, table)) {
      fingerprint ??= await fingerprintOf(sheet);
      notice(
        'no id',
        'rows without an id are known by their file and position: an edited copy would count again',
      );
      fields[table.rowsAreEvents ? 'event' : 'run'].id = positionalId(fingerprint, position);
    }
    return { value: table.rowsAreEvents ? eventRun(fields, position, options) : labelled(fields) };
  }

  return {
    mayShareIds: !table.rowsAreEvents && table.columns.some(({ field }) => field === 'id'),
    async *read() {
      let position = 0;
      for await (const row of sheet.rows()) {
        const fields = fieldsOf(row, table, conventions, notice);
        if (fields) yield { kind: 'runs', raw: { ...(await itemOf(fields, ++position)), line: row.line } };
      }
    },
  };
}

async function openSheet(text: OpenText, options: FileOptions, warn: Warn, maxRows: number): Promise<Sheet> {
  const naming = namingOf(mappingOf(options.columns));
  const header = await findHeader(text(), naming, options.delimiter);
  const guessed = tableOf(header.headings, header.line, naming);
  requireSubstance(guessed);
  if (guessed.rowsAreEvents && guessed.columns.some(({ field }) => field === 'result'))
    warn(
      `"result" was read as the run's answer; if it is what each call returned, pass ${flag('columns', 'output=result')}`,
    );
  if (header.line > 1) warn(`the header is on line ${header.line}; the lines above it were passed over`);

  const survey = startSurvey();
  let count = 0;
  for await (const row of withoutSummary(readRows(text(), header), warn)) {
    if (++count > maxRows)
      throw new Problem(
        413,
        `a request holds at most ${maxRows.toLocaleString('en')} items: use calibrant import`,
      );
    surveyRow(survey, row, guessed);
    // A request is held whole, and a file a row at a time.
    limitValues(maxRows === Infinity ? survey.values.mostInRow : survey.values.total);
  }
  const conventions = conventionsOf(survey, header.delimiter, options);
  const table = withSettledGuesses(guessed, survey, conventions, warn);
  requireSubstance(table);
  warnOfIgnored(table, warn);
  return { rows: () => withoutSummary(readRows(text(), header)), table, conventions };
}

function withSettledGuesses(table: Table, { fits }: Survey, { dates }: Conventions, warn: Warn): Table {
  const guesses = table.columns.filter(({ guessed }) => guessed);
  const example = `its dates may have the day or the month first: pass ${flag('dates', 'day-first')}, or "month-first"`;
  const known = dates ? fits : new Map(fits).set('at', { fits: 0, misfits: 1, example });
  const kept = settleGuesses(new Map(guesses.map(({ field, heading }) => [field, heading])), known, warn);
  return { ...table, columns: table.columns.filter(({ guessed, field }) => !guessed || kept.has(field)) };
}

/** Leaves out a last row that begins with a word such as "Total". */
async function* withoutSummary(rows: AsyncIterable<Row>, warn?: Warn): AsyncGenerator<Row> {
  let last: Row | undefined;
  for await (const row of rows) {
    if (last) yield last;
    last = row;
  }
  if (!last) return;
  const caption = last.cells.map((cell) => cell.trim()).find(Boolean) ?? '';
  if (SUMMARY.test(caption))
    warn?.(`line ${last.line}: the row ${quoted(caption)} was passed over as a summary`);
  else yield last;
}

/** Hashes what the file says, not how it is saved, so that saving it again in another form changes no id. */
async function fingerprintOf({ rows, table, conventions }: Sheet): Promise<string> {
  const hash = createHash('sha256');
  const strict = table.columns.filter(({ lenient }) => !lenient);
  const sorted = { ...table, columns: strict.toSorted((a, b) => (a.field < b.field ? -1 : 1)) };
  const others = ignoredIn(sorted);
  for await (const row of rows()) {
    const fields = fieldsOf(row, sorted, conventions, () => {});
    if (!fields && !fieldsOf(row, table, conventions, () => {})) continue;
    const values =
      !fields || 'message' in fields ? fields && row.cells : [fields.run, fields.event, fields.label];
    hash.update(JSON.stringify([values, others.map((index) => row.cells[index]?.trim() ?? '')]));
  }
  return hash.digest('hex').slice(0, 16);
}

function eventRun({ run, event, label }: RowFields, position: number, { verdicts }: FileOptions): object {
  // Events that have a time share one `seq`, which leaves their order to the time.
  event.seq ??= event.at === undefined ? position : 1;
  if (verdicts === 'event') label.event ??= event.id ?? event.seq;
  return labelled({ run: { ...run, events: [event] }, label });
}

function labelled({ run, label }: Pick<RowFields, 'run' | 'label'>): object {
  if (label.correct === undefined) return run;
  if (Object.keys(label).length === 1) return { ...run, correct: label.correct };
  return { ...run, labels: [run.labels ?? [], label].flat() };
}

function oncePerTopic(warn: Warn): Notice {
  const told = new Set<string>();
  return (topic, message) => {
    if (!told.has(topic)) warn(message);
    told.add(topic);
  };
}
