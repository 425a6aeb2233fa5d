// What a column's values show: whether they fit its field, and how its numbers and dates are written.
// A file that can be read in two ways is refused here, before any of it is stored.
import { withoutRounding } from '../../contract/limits.js';
import { nameProblem, Problem, quoted } from '../../contract/problem.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { asList, asObject, firstOf } from '../json/object.js';
import { type FileOptions, flag } from '../options.js';
import { type Place, placed, type Warn } from '../raw-item.js';
import { isTranscript } from '../transcripts/transcript.js';
import { type CellFormat, Misfit, readCell } from './cells.js';
import { type DateOrder, orderOf, readDate } from './dates.js';
import { cellTypeOf } from './fields.js';
import { type DecimalMark, isAmbiguous, markOf, readNumber, smallestReading } from './numbers.js';

/** `name` is a heading or a path. `origin` says why it fills its field: the user said so, it has the field's name, or a usual one. */
export type Column = CellFormat & { name: string; origin: 'named' | 'own' | 'guessed'; survey: Survey };

type Sighting = Place & { cell: unknown };

/** A kind of cell: how many there are, and the first. */
type Count = { count: number; first?: Sighting };

type Survey = ReturnType<typeof startSurvey>;

export function startSurvey() {
  return {
    /** Whether any record has the column, if only as a blank. */
    exists: false,
    fits: 0,
    /** Of each value, in a column of ids. */
    fingerprints: [] as number[],
    misfits: { count: 0, areOneWord: true } as Count & { reason?: string; areOneWord: boolean },
    marks: new Set<DecimalMark>(),
    orders: new Set<DateOrder>(),
    /** The first number or date that can be read in two ways. */
    doubtful: undefined as Sighting | undefined,
    /** Confidences without a % sign. `nearOne` are a little above 1 and have decimals, as on a scale that has small values. */
    fractions: { count: 0 } as Count,
    nearOne: 0,
    aboveOne: { count: 0, largest: 0 } as Count & { largest: number },
  };
}

export function surveyCell(column: Column, cell: unknown, { file, line }: Place): void {
  const { survey, field } = column;
  const sighting = { cell, file, line };
  const type = column.signal === undefined ? cellTypeOf(field) : 'number';
  survey.exists ||= cell !== undefined;
  if (cell === undefined || cell === null) return;
  const isSingle = typeof cell !== 'object';
  if (isSingle && (type === 'share' || type === 'number')) surveyNumber(column, sighting);
  if (isSingle && type === 'time' && surveyDate(survey, sighting)) {
    survey.fits++;
    return;
  }
  const value = readCell(cell, column);
  if ((field === 'id' || field === 'run') && value !== undefined)
    survey.fingerprints.push(fingerprint(value));
  const reason = value instanceof Misfit ? value.expected : unlikeField(column, value);
  if (reason === undefined) {
    survey.fits += Number(value !== undefined && !(Array.isArray(value) && value.length === 0));
    return;
  }
  tally(survey.misfits, sighting);
  survey.misfits.reason ??= `${quoted(cell)} is not ${reason}`;
  survey.misfits.areOneWord &&= isSingle && cell === survey.misfits.first?.cell && /^\D+$/.test(`${cell}`);
}

const EVENT_CLUES = ['tool', 'confidence', 'runConfidence', 'draft'];

/** What a value that could be read would have to be, to bear out that its column is this field. */
export function unlikeField({ field }: CellFormat, value: unknown): string | undefined {
  if (value === undefined) return undefined;
  if (field === 'confidence' && !(Number(value) >= 0 && Number(value) <= 1)) return 'between 0 and 1';
  if (field === 'task' && nameProblem(`${value}`)) return 'a name';
  if (Array.isArray(value) && value.length === 0) return undefined;
  if (field === 'messages' && !isTranscript(value)) return 'a list of chat messages';
  // A span has `events` too, of another kind.
  const isCall = (event: unknown): boolean => firstOf(asObject(event), EVENT_CLUES) !== undefined;
  if (field === 'events' && !asList(value).some(isCall)) return 'a list of calls';
  return (field === 'labels' || field === 'turns') && !Array.isArray(value) ? 'a list' : undefined;
}

function tally(kind: Count, sighting: Sighting): void {
  kind.count++;
  kind.first ??= sighting;
}

function surveyNumber({ survey, field, scale = 1 }: Column, sighting: Sighting): void {
  const { cell } = sighting;
  const number =
    typeof cell === 'number' ? { point: cell, comma: cell, percent: false } : readNumber(`${cell}`.trim());
  if (!number) return;
  const mark = markOf(number);
  if (mark) survey.marks.add(mark);
  if (cellTypeOf(field) !== 'share') {
    if (isAmbiguous(number)) survey.doubtful ??= sighting;
  } else if (!number.percent) {
    const value = withoutRounding(smallestReading(number));
    if (value > 0 && value < 1) tally(survey.fractions, sighting);
    if (value > 1) tally(survey.aboveOne, sighting);
    if (value > 1 && value < 1 + scale / 10 && !Number.isInteger(value)) survey.nearOne++;
    survey.aboveOne.largest = Math.max(survey.aboveOne.largest, value);
  }
}

/** Whether it is a date in either order. */
function surveyDate(survey: Survey, sighting: Sighting): boolean {
  const time = readDate(`${sighting.cell}`.trim());
  const order = orderOf(time);
  if (order) survey.orders.add(order);
  if (order ? survey.orders.size > 1 : time['day-first'] !== time['month-first'])
    survey.doubtful ??= sighting;
  return Boolean(time['day-first'] ?? time['month-first']);
}

/** A guess stands if at least this share of its column's values fit. */
const LEAST_FIT = 0.95;

/** Why a guess does not stand. Empty for a column with no values. */
export function faultOfGuess(column: Column): string | undefined {
  const { fits, misfits, doubtful } = column.survey;
  // One word among verdicts marks a run that has none. A number such as 0.4 shows that they are grades.
  const isStray = column.field === 'correct' && misfits.areOneWord && fits > misfits.count;
  if (fits === 0 || (!isStray && fits < LEAST_FIT * (fits + misfits.count))) return misfits.reason ?? '';
  const doubt = doubtOfDates(column);
  return doubt && `${quoted(doubtful?.cell)} ${doubt}`;
}

function doubtOfDates({ field, dates, survey: { doubtful, orders } }: Column): string | undefined {
  if (cellTypeOf(field) !== 'time' || dates || !doubtful || orders.size === 1) return undefined;
  const cause = orders.size > 1 ? 'is among dates of both orders' : 'may have the day or the month first';
  return `${cause}; pass ${flag('dates', 'day-first')}, or "month-first"`;
}

/** Gives the columns their decimal mark, order of dates and scale, or throws where two readings remain. */
export function settleFormats(columns: Column[], delimiter: string, options: FileOptions, warn: Warn): void {
  const decimal = options.decimal ?? decimalMarkOf(columns, delimiter);
  const shares = columns.filter(({ field }) => cellTypeOf(field) === 'share');
  const anyAboveOne = shares.some(({ survey }) => survey.aboveOne.count > 0);
  for (const column of columns) {
    const doubt = doubtOfDates(column);
    if (doubt) throw new Problem(422, about(column, column.survey.doubtful, doubt));
    column.dates ??= [...column.survey.orders][0];
    column.decimal = decimal;
  }
  // A column that keeps within 1 is not scaled along with another.
  for (const column of shares)
    column.scale =
      anyAboveOne && column.survey.aboveOne.count === 0 ? 1 : scaleOf(column, options.scale, warn);
}

function decimalMarkOf(columns: Column[], delimiter: string): DecimalMark | undefined {
  const marks = new Set(columns.flatMap(({ survey }) => [...survey.marks]));
  const column = columns.find(({ field, survey }) => cellTypeOf(field) !== 'time' && survey.doubtful);
  if (marks.size === 1 || !column) return [...marks][0];
  const { doubtful } = column.survey;
  if (marks.size === 0 && delimiter === ',' && `${doubtful?.cell}`.includes('.')) return 'point';
  const remedy = `pass ${flag('decimal', 'point')}, or "comma"`;
  throw new Problem(422, about(column, doubtful, `may have a decimal or a thousands mark; ${remedy}`));
}

function scaleOf(column: Column, given: string | undefined, warn: Warn): number {
  const { fractions, nearOne, aboveOne } = column.survey;
  // A few large values among fractions are slips, which are rejected row by row.
  const isScaled = aboveOne.count > fractions.count;
  if (column.name.includes('%') && (isScaled || given)) return Number(given ?? 100);
  if (!given && isScaled) {
    const top = aboveOne.largest > 10 ? '100' : '10';
    const remedy = `if the scale runs to ${top}, pass ${flag('scale', top)}`;
    throw new Problem(422, about(column, aboveOne.first, `is not between 0 and 1; ${remedy}`));
  }
  if (!given || given === '1' || fractions.count === 0) return Number(given ?? 1);
  if (fractions.count > nearOne) {
    const remedy = 'write the column on one scale, or with % signs';
    throw new Problem(422, about(column, fractions.first, `may be out of 1 or out of ${given}; ${remedy}`));
  }
  warn(about(column, fractions.first, `counts as out of ${given}, like the rest`));
  return Number(given);
}

function about({ name }: Column, sighting: Sighting | undefined, cause: string): string {
  return placed(sighting ?? {}, `${quoted(sighting?.cell)} in the column ${quoted(name)} ${cause}`);
}
