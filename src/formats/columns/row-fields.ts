import { nameProblem } from '../../contract/names.js';
import { quoted } from '../../contract/text.js';
import type { Row } from '../containers/csv.js';
import { asObject, isObject } from '../json/object.js';
import { type Conventions, Misfit, readCell } from './cells.js';
import type { Column, Table } from './columns.js';
import { SUBSTANCE } from './fields.js';

/** A row's values, sorted by what they describe. */
export type RowFields = Record<Column['owner'], Record<string, unknown>>;

export type RowProblem = { field: string | null; message: string };

/** What the reader passed over in a row. Each topic is worth one warning a file. */
export type Notice = (topic: string, message: string) => void;

/** Reads a row's cells. Null for a row with no value in any column that is read, such as a row of units. */
export function fieldsOf(
  { cells, line }: Row,
  table: Table,
  conventions: Conventions,
  notice: Notice,
): RowFields | RowProblem | null {
  const width = table.headings.length;
  const shape = (): string => `the header has ${width} cells and this row has ${cells.length}`;
  if (cells.length > width && cells.slice(width).some((cell) => cell.trim() !== '')) {
    return { field: null, message: `${shape()}: put quotes round a cell that holds the delimiter` };
  }

  const fields: RowFields = { run: {}, event: {}, label: {} };
  const filled: string[] = [];
  for (const column of table.columns) {
    const cell = cells[column.index] ?? '';
    const read = readCell(cell, column, conventions);
    const value = column.guessed && column.field === 'task' && nameProblem(`${read}`) ? undefined : read;
    if (value instanceof Misfit && !column.lenient) {
      return { field: column.field, message: `${quoted(cell.trim())} is not ${value.expected}` };
    }
    if (value !== undefined && !(value instanceof Misfit)) {
      const owner = fields[column.owner];
      owner[column.field] =
        column.field === 'signals' && isObject(value) ? { ...asObject(owner.signals), ...value } : value;
      filled.push(column.field);
    } else if (cell.trim() !== '') {
      const cause = value instanceof Misfit ? `, since it is not ${value.expected}` : '';
      notice(
        column.field,
        `line ${line}: ${quoted(cell.trim())} under ${quoted(column.heading)} counts as blank${cause}`,
      );
    }
  }

  if (filled.length === 0) {
    notice('no values', `line ${line}: a row with no value in the columns that are read is passed over`);
    return null;
  }
  if (
    table.columns.some(
      ({ index, lenient, field }) => index >= cells.length && (!lenient || SUBSTANCE.has(field)),
    )
  ) {
    if (!filled.some((field) => SUBSTANCE.has(field)))
      return { field: null, message: `${shape()}: complete it` };
    notice('short row', `line ${line}: ${shape()}; the cells missing at the end count as blank`);
  }
  return fields;
}

export function lacksId({ run, event }: RowFields, table: Table): boolean {
  return table.rowsAreEvents ? event.id === undefined && event.seq === undefined : run.id === undefined;
}
