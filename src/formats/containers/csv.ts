import { pipeline, Readable } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { type Header, LINE_ENDS } from './table.js';

export type Row = { cells: string[]; line: number };

type Parsed = CsvError | { record: string[]; raw: string };

const LINE_END = /\r\n?|\n/g;
const CODE_FENCE = '```';

/** Lines of spaces are slow to parse, so a file made of little else is refused. */
const SPARE_BLANK_LINES = 2_000;

/** Cells past these many stay joined, so that a line of nothing but delimiters takes little memory. */
const SPARE_CELLS = 1_000;

/** The rows below the header, apart from blank ones and the header said again, as in files joined together. */
export async function* readRows(text: AsyncIterable<string>, header: Header): AsyncGenerator<Row> {
  let next = header.line;
  let blankLinesLeft = SPARE_BLANK_LINES;
  for await (const parsed of parseFromHeader(text, header)) {
    if (parsed instanceof CsvError) throw unreadable(next + emptyLinesBefore(`${parsed.raw}`), parsed.code);
    const { record: cells, raw } = parsed;
    const line = next + emptyLinesBefore(raw);
    next = line + 1 + (raw.includes('"') ? lineEndsWithin(cells, raw, line) : 0);

    if (!cells.every(isBlank)) {
      blankLinesLeft += 2;
      if (line > header.line && !repeats(header, cells)) yield { cells, line };
    } else if (cells.length !== header.headings.length && --blankLinesLeft < 0) {
      throw new Problem(422, `line ${line}: the file is mostly blank lines; remove them`);
    }
  }
}

function parseFromHeader(text: AsyncIterable<string>, header: Header): AsyncIterable<Parsed> {
  const parser = parse({
    delimiter: header.delimiter,
    record_delimiter: LINE_ENDS,
    trim: header.padded,
    raw: true,
    skip_empty_lines: true,
    relax_quotes: true,
    relax_column_count: true,
    ignore_last_delimiters: header.headings.length + SPARE_CELLS,
    max_record_size: LIMITS.requestBytes,
    // An error takes its place among the rows. Thrown, it would overtake them and lose its line.
    skip_records_with_error: true,
    on_skip: (error) => void parser.push(error),
  });
  // A failure of the source destroys the parser, and so reaches whoever iterates over it.
  return pipeline(Readable.from(after(header.offset, text)), parser, () => {});
}

async function* after(offset: number, text: AsyncIterable<string>): AsyncGenerator<string> {
  let left = offset;
  for await (const piece of text) {
    if (left < piece.length) yield piece.slice(left);
    left = Math.max(0, left - piece.length);
  }
}

/** A record's raw text begins with the lines skipped before it, and has one character for each line end. */
function emptyLinesBefore(raw: string): number {
  const lead = Math.min(raw.length - raw.trimStart().length, raw.length - 1);
  let count = 0;
  for (let index = 0; index < lead; index++) if (raw[index] === '\n' || raw[index] === '\r') count++;
  return count;
}

function lineEndsWithin(cells: string[], raw: string, line: number): number {
  let count = 0;
  for (const cell of cells) {
    const ends = cell.match(LINE_END)?.length ?? 0;
    // A stray quote within a line is only text. One that spans lines has swallowed rows.
    if (ends > 0 && cell.startsWith('"') && !raw.includes(`"${cell.replaceAll('"', '""')}"`)) {
      throw unreadable(line, 'CSV_QUOTE_NOT_CLOSED');
    }
    count += ends;
  }
  return count;
}

function unreadable(line: number, code: CsvError['code']): Problem {
  const remedy = 'close it, and write a quote inside a cell as ""';
  return code === 'CSV_MAX_RECORD_SIZE'
    ? new Problem(413, `line ${line}: the row is over the limit of 16 MiB; if a quote is open, ${remedy}`)
    : new Problem(400, `line ${line}: a quoted cell does not end at a quote; ${remedy}`);
}

function isBlank(cell: string, index: number, cells: string[]): boolean {
  const content = cell.trim();
  return content === '' || (content === CODE_FENCE && index === cells.length - 1);
}

function repeats({ headings }: Header, cells: string[]): boolean {
  return headings.every((heading, index) => cells[index]?.trim() === heading);
}
