// What CSV and workbooks share: which row is the header, and which rows below it are records.
import { quoted } from '../../contract/problem.js';
import { fieldOfHeading, mappingOf, usualFieldOf } from '../columns/fields.js';
import type { FileOptions } from '../options.js';
import { Unrecognised } from '../raw-item.js';
import type { RawRecord, Records } from './records.js';

export type Row = { cells: string[]; line: number };

/** The header must be within this many rows of the top. */
export const HEAD_ROWS = 50;

const SUMMARY = /^((grand |sub)?totals?|sum|average|avg|mean):?$/i;
const TIME_OF_DAY = /\d:\d\d:\d\d|^\d{13}$/;

/** The row that names the most fields, so that a title or export details may stand above the table. */
export function headerAmong<Candidate extends Row>(
  rows: Iterable<Candidate>,
  options: FileOptions,
): Candidate {
  const mapping = mappingOf(options.columns);
  let best: { row: Candidate; rank: number[] } | undefined;
  for (const row of rows) {
    // One known word may be a detail such as "Version,2". Two make a header.
    if (best?.rank[1] && row.line > best.row.line) break;
    const filled = row.cells.filter((cell) => cell.trim() !== '');
    const exact = new Set(filled.flatMap((cell) => fieldOfHeading(cell, mapping) ?? [])).size;
    const known = new Set(filled.flatMap((cell) => fieldOfHeading(cell, mapping) ?? usualFieldOf(cell) ?? []))
      .size;
    // A row of data may say "agent" or "correct" too. But it has a time, or stands under a full row as wide as itself.
    const isUnderHeader =
      best?.row.cells.length === row.cells.length && (best.rank[4] ?? 0) >= 4 && known < 2;
    const isData = isUnderHeader || filled.some((cell) => TIME_OF_DAY.test(cell));
    const rank = isData ? [0] : [1, Number(exact >= 2), known, exact, filled.length];
    const lead = rank.map((number, place) => number - (best?.rank[place] ?? 0)).find(Boolean) ?? 0;
    if (!best || lead > 0) best = { row, rank };
  }
  if (!best) throw new Unrecognised('the table is empty: it needs a header, such as confidence,correct');
  return best.row;
}

/** `rows` gives those that are not blank, from the header down. */
export function tableOf(header: Row, rows: () => AsyncIterable<Row>, delimiter?: string): Records {
  const names = header.cells.map((cell) => cell.trim());
  // Spaces keep equal headings apart as keys, and mean nothing in a heading.
  const counts = new Map<string, number>();
  const headings = names.map(
    (name) => name + ' '.repeat(counts.set(name, (counts.get(name) ?? -1) + 1).get(name) ?? 0),
  );
  const notes =
    header.line > 1 ? [`the header is on line ${header.line}; the lines above it were passed over`] : [];

  function recordOf({ cells, line }: Row): RawRecord {
    if (cells.slice(names.length).some((cell) => cell.trim() !== '')) {
      const message = `the header has ${names.length} cells and this row has ${cells.length}: put quotes round a cell that holds the delimiter`;
      return { problem: { field: null, message }, line, cells };
    }
    const value = Object.fromEntries(headings.map((heading, index) => [heading, cells[index]]));
    return { value, line, cells };
  }

  async function* read(): AsyncGenerator<RawRecord> {
    let last: Row | undefined;
    for await (const row of rows()) {
      // The header comes again where files were joined.
      if (row.line <= header.line || names.every((name, index) => row.cells[index]?.trim() === name))
        continue;
      if (last) yield recordOf(last);
      last = row;
    }
    if (!last) return;
    const caption = last.cells.map((cell) => cell.trim()).find(Boolean) ?? '';
    if (!SUMMARY.test(caption)) yield recordOf(last);
    else notes.push(`line ${last.line}: the row ${quoted(caption)} was passed over as a summary`);
  }
  return { read, table: { headings, line: header.line, delimiter }, notes };
}
