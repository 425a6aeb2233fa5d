// Plain text for a terminal. Whatever passes through here is safe to print.

import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { shortened } from '../../report/present/format.js';
import { type Section, type Table, thatApply } from '../../report/present/table.js';
import { printable } from '../output.js';

const WIDTH = 80;
const LONGEST_CELL = 32;

export function paragraph(text: string, indent = 0): string[] {
  const lines = wrapAnsi(printable(text), WIDTH - indent).split('\n');
  return lines.map((line) => ' '.repeat(indent) + line);
}

/** A line for the head and one for each row, or nothing when there are no rows. */
export function tableLines({ head, rows }: Table, indent = 2): string[] {
  if (rows.length === 0) return [];
  const cells = [head, ...rows].map((row) => row.map((cell) => shortened(printable(cell), LONGEST_CELL)));
  const widths = head.map((_, column) =>
    cells.reduce((most, row) => Math.max(most, stringWidth(row[column] ?? '')), 0),
  );
  return cells.map((row) => {
    const padded = row.map((cell, column) => {
      const padding = ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
      return column === 0 ? cell + padding : padding + cell;
    });
    return ' '.repeat(indent) + padded.join('  ');
  });
}

/** A heading over its lines, or nothing when there are none. */
export function titled(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', title, ...lines] : [];
}

const MOST_ROWS = 12;

/** Any section of a report. */
export function sectionLines({ title, key, table = { head: [], rows: [] }, notes = [] }: Section): string[] {
  const { head, rows } = table;
  const more = rows.length > MOST_ROWS && `… and ${rows.length - MOST_ROWS} more, with --json.`;
  const texts = thatApply(more, rows.length > 0 && key, ...notes);
  return titled(title, [
    ...tableLines({ head, rows: rows.slice(0, MOST_ROWS) }),
    ...texts.flatMap((text) => paragraph(text, 2)),
  ]);
}
