// A first pass over a table, which gathers clues to how it is written.

import type { Row } from '../containers/csv.js';
import { Misfit, readCell, readFlag, valuesInCell } from './cells.js';
import type { Column, Table } from './columns.js';
import { type DateOrder, orderOf, readDate } from './dates.js';
import type { Field } from './fields.js';
import { countFit, type Fit } from './guesses.js';
import {
  type DecimalMark,
  isAmbiguous,
  markOf,
  readNumber,
  smallestReading,
  withoutRounding,
} from './numbers.js';
import { misfitOf } from './values.js';

export type Sighting = { line: number; cell: string; column: Column };

/** The first cell that can be read in two ways, and the ways that other cells allow. */
export type Clues<Way> = { doubtful?: Sighting; ways: Set<Way> };

/** How the confidences without a % sign lie in one column. */
export type Spread = { fractions: number; aboveOne: number; first?: Sighting; largest: number };

export type Survey = {
  decimal: Clues<DecimalMark>;
  /** The marks in lenient columns, which count only where the others give none. */
  lenientMarks: Set<DecimalMark>;
  dates: Clues<DateOrder>;
  spreads: Map<Column, Spread>;
  /** In all lists and JSON cells, and in those of the fullest row. */
  values: { total: number; mostInRow: number };
  fits: Map<Field, Fit>;
  lastVerdict?: { run: string; correct: boolean };
  /** Where two rows of one run first disagree about `correct`. */
  splitVerdict?: number;
};

export function startSurvey(): Survey {
  return {
    decimal: { ways: new Set() },
    lenientMarks: new Set(),
    dates: { ways: new Set() },
    spreads: new Map(),
    fits: new Map(),
    values: { total: 0, mostInRow: 0 },
  };
}

export function surveyRow(survey: Survey, { cells, line }: Row, table: Table): void {
  let values = 0;
  for (const column of table.columns) {
    const sighting = { line, column, cell: cells[column.index]?.trim() ?? '' };
    values += valuesInCell(sighting.cell, column);
    if (column.guessed) surveyGuess(survey, sighting);
    if (column.signal !== undefined || column.type === 'share' || column.type === 'number')
      surveyNumber(survey, sighting);
    else if (column.type === 'time') surveyDate(survey.dates, sighting);
    else if (column.field === 'correct' && table.rowsAreEvents) surveyVerdict(survey, sighting, cells, table);
  }
  survey.values.total += values;
  survey.values.mostInRow = Math.max(survey.values.mostInRow, values);
}

function surveyGuess({ fits }: Survey, { cell, column }: Sighting): void {
  // The order of day and month is not known yet, and either will do here.
  const readings = (['day-first', 'month-first'] as const)
    .slice(0, column.type === 'time' ? 2 : 1)
    .map((dates) => readCell(cell, column, { decimal: 'point', dates, scales: new Map() }));
  const value = readings.find((reading) => !(reading instanceof Misfit)) ?? readings[0];
  if (value !== undefined) countFit(fits, column.field, misfitOf(column.field, cell, value));
}

function surveyNumber(survey: Survey, sighting: Sighting): void {
  const number = readNumber(sighting.cell);
  if (!number) return;
  const mark = markOf(number);
  if (mark) (sighting.column.lenient ? survey.lenientMarks : survey.decimal.ways).add(mark);
  if (sighting.column.lenient) return;
  if (sighting.column.type === 'number') {
    if (isAmbiguous(number)) survey.decimal.doubtful ??= sighting;
  } else if (!number.percent) {
    const spread = survey.spreads.get(sighting.column) ?? { fractions: 0, aboveOne: 0, largest: 0 };
    survey.spreads.set(sighting.column, spread);
    const value = withoutRounding(smallestReading(number));
    spread.largest = Math.max(spread.largest, value);
    if (value > 0 && value < 1) spread.fractions++;
    if (value > 1) {
      spread.aboveOne++;
      spread.first ??= sighting;
    }
  }
}

function surveyDate(clues: Clues<DateOrder>, sighting: Sighting): void {
  const time = readDate(sighting.cell);
  const order = orderOf(time);
  if (order) clues.ways.add(order);
  else if (time['day-first'] !== time['month-first']) clues.doubtful ??= sighting;
  if (clues.ways.size > 1) clues.doubtful ??= sighting;
}

/** Compares neighbours only, so that memory does not grow with the number of runs. */
function surveyVerdict(survey: Survey, { cell, line }: Sighting, cells: string[], table: Table): void {
  const correct = readFlag(cell);
  if (correct === undefined) return;
  const run = table.columns
    .filter(({ owner, field }) => owner !== 'event' && ['agent', 'id', 'event', 'source'].includes(field))
    .map(({ index }) => cells[index]?.trim())
    .join('\n');
  if (survey.lastVerdict?.run === run && survey.lastVerdict.correct !== correct) survey.splitVerdict ??= line;
  survey.lastVerdict = { run, correct };
}
