// Plain text for a terminal. Whatever passes through here is safe to print.

import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { shortened, thatApply } from '../../report/present/format.js';
import { cellText, columnsOf, type Row } from '../../report/present/table.js';
import type { Titled } from '../../report/sections/sections.js';
import { printable } from '../output.js';

const WIDTH = 80;
const LONGEST_CELL = 32;
const MOST_ROWS = 12;

export function paragraph(text: string, indent = 0): string[] {
  const lines = wrapAnsi(printable(text), WIDTH - indent).split('\n');
  return lines.map((line) => ' '.repeat(indent) + line);
}

/** A line for the head and one for each row, or nothing when there are no rows. */
export function tableLines(rows: readonly Row[], indent = 2): string[] {
  const columns = columnsOf(rows).map((title, column) => {
    const cells = [title, ...rows.map((row) => cellText(row[title]))].map((cell) =>
      shortened(printable(cell), LONGEST_CELL),
    );
    const width = Math.max(...cells.map((cell) => stringWidth(cell)));
    const padding = (cell: string): string => ' '.repeat(width - stringWidth(cell));
    return cells.map((cell) => (column === 0 ? cell + padding(cell) : padding(cell) + cell));
  });
  return (columns[0] ?? []).map(
    (_, line) => ' '.repeat(indent) + columns.map((cells) => cells[line]).join('  '),
  );
}

/** A heading over its lines, or nothing when there are none. */
export function titled(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', title, ...lines] : [];
}

/** Any section of a report. */
export function sectionLines({ title, key, rows = [], notes = [] }: Titled): string[] {
  const more = rows.length > MOST_ROWS && `… and ${rows.length - MOST_ROWS} more, with --json.`;
  const texts = thatApply(more, rows.length > 0 && key, ...notes).flatMap((text) => paragraph(text, 2));
  return titled(title, [...tableLines(rows.slice(0, MOST_ROWS)), ...texts]);
}
