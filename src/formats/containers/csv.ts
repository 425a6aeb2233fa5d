import { pipeline, Readable } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { parse as parseAtOnce } from 'csv-parse/sync';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import type { FileOptions } from '../options.js';
import type { Records } from './records.js';
import { HEAD_ROWS, headerAmong, type Row, tableOf } from './table.js';

/** `offset` is in characters from the start of the file. */
type Header = Row & { delimiter: string; offset: number };

type Parsed = CsvError | { record: string[]; raw: string };

const DELIMITERS = [',', ';', '\t', '|'];
const HEAD_CHARACTERS = 64 * 1024;

/** A line, with the further lines of any quoted cell in it. The head of a file may end inside one. */
const RECORD =
  /(?:"(?<=(?:^|[^\w ]) *")[^"]*(?:""[^"]*)*(?:"(?= *(?:[^\w "]|$))|(?![\s\S]))|[^\r\n])*(?:\r\n?|\n|$)/g;

/** A file edited on two systems has more than one kind of line end. */
const SYNTAX = { record_delimiter: ['\r\n', '\n', '\r'], relax_quotes: true, skip_records_with_error: true };
const LINE_END = /\r\n?|\n/g;
const CODE_FENCE = '```';

/** Lines of spaces are slow to parse, so a file made of little else is refused. */
const SPARE_BLANK_LINES = 2_000;

/** Cells past these many stay joined, so that a line of nothing but delimiters takes little memory. */
const SPARE_CELLS = 1_000;

/** The header and the delimiter are found together, among the first lines cut at each delimiter. */
export async function openCsv(text: () => AsyncIterable<string>, options: FileOptions): Promise<Records> {
  let head = '';
  for await (const piece of text()) {
    head += piece;
    if (head.length >= HEAD_CHARACTERS) break;
  }
  const header = headerAmong(candidatesIn(head.slice(0, HEAD_CHARACTERS), options.delimiter), options);
  return tableOf(header, () => readRows(text(), header), header.delimiter);
}

function* candidatesIn(head: string, given: string | undefined): Generator<Header> {
  const stated = given === 'tab' ? '\t' : (given ?? /^"?sep=([^"\r\n])"?[\r\n]/i.exec(head)?.[1]);
  let line = 1;
  for (const { 0: record, index: offset } of head.matchAll(RECORD)) {
    if (line > HEAD_ROWS) return;
    for (const delimiter of record.trim() === '' ? [] : stated ? [stated] : DELIMITERS)
      yield { cells: parseAtOnce(record, { ...SYNTAX, delimiter, to: 1 })[0] ?? [], delimiter, line, offset };
    line += record.match(LINE_END)?.length ?? 0;
  }
}

async function* readRows(text: AsyncIterable<string>, header: Header): AsyncGenerator<Row> {
  let next = header.line;
  let blankLinesLeft = SPARE_BLANK_LINES;
  for await (const parsed of parseFromHeader(text, header)) {
    if (parsed instanceof CsvError) throw unreadable(next + emptyLinesBefore(`${parsed.raw}`), parsed.code);
    const { record: cells, raw } = parsed;
    const line = next + emptyLinesBefore(raw);
    next = line + 1 + (raw.includes('"') ? lineEndsWithin(cells, raw, line) : 0);

    if (!cells.every(isBlank)) {
      blankLinesLeft += 2;
      yield { cells, line };
    } else if (cells.length !== header.cells.length && --blankLinesLeft < 0) {
      throw new Problem(422, `line ${line}: the file is mostly blank lines; remove them`);
    }
  }
}

function parseFromHeader(text: AsyncIterable<string>, header: Header): AsyncIterable<Parsed> {
  const parser = parse({
    ...SYNTAX,
    delimiter: header.delimiter,
    // Where the headings have spaces round them, spaces round other unquoted cells are layout too.
    trim: header.cells.some((cell) => cell !== cell.trim()),
    raw: true,
    skip_empty_lines: true,
    relax_column_count: true,
    ignore_last_delimiters: header.cells.length + SPARE_CELLS,
    max_record_size: LIMITS.requestBytes,
    // An error takes its place among the rows. Thrown, it would overtake them and lose its line.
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
