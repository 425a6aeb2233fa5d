// An .xlsx workbook, read a row at a time. Only cells that exist cost anything, however far out they stand.
import { posix } from 'node:path';
import { Parser } from 'htmlparser2';
import { quoted } from '../../contract/problem.js';
import { fromSerialDay } from '../columns/dates.js';
import type { FileOptions } from '../options.js';
import { listed } from '../raw-item.js';
import type { Records } from './records.js';
import { HEAD_ROWS, headerAmong, type Row, tableOf } from './table.js';
import { members } from './zip.js';

type Element = {
  name: string;
  attributes: Record<string, string | undefined>;
  text: string;
  parent?: Element;
};

/** What cells refer to. `isDate` is by style, and `daysLate` is how much later than 1900 the days count from. */
type Book = { path: string; strings: string[]; isDate: boolean[]; daysLate: number };

const DAYS_FROM_1900_TO_1904 = 1_462;
const BUILT_IN_DATE_FORMAT = /^(1[4-9]|2[0-27-9]|3[0-6]|4[5-7]|5[0-8])$/;

/** The records of each visible sheet that has cells. */
export async function openWorkbook(path: string, options: FileOptions): Promise<Records[]> {
  const book: Book = { path, strings: [], isDate: [], daysLate: 0 };
  const parts = new Map<string | undefined, string>();
  for await (const { attributes } of elementsOf(path, 'xl/_rels/workbook.xml.rels', ['Relationship'])) {
    const part = posix.resolve('/xl', attributes.Target ?? '').slice(1);
    parts.set(attributes.Id, part);
    if (attributes.Type?.endsWith('/styles')) book.isDate = await dateStylesOf(path, part);
    if (attributes.Type?.endsWith('/sharedStrings'))
      for await (const { text } of elementsOf(path, part, ['si'])) book.strings.push(text);
  }

  const names: string[] = [];
  const sheets = new Map<string, Records>();
  for await (const { attributes } of elementsOf(path, 'xl/workbook.xml', ['workbookPr', 'sheet'])) {
    const { date1904 = '', name, state = 'visible' } = attributes;
    if (/^(1|true)$/.test(date1904)) book.daysLate = DAYS_FROM_1900_TO_1904;
    const part = parts.get(Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1]);
    if (name === undefined || part === undefined) continue;
    const head: Row[] = [];
    for await (const row of rowsOf(book, part)) if (head.push(row) === HEAD_ROWS) break;
    if (head.length > 0) names.push(name);
    if (head.length === 0 || state !== 'visible') continue;
    const header = headerAmong(head, options);
    sheets.set(
      name,
      tableOf(header, () => rowsOf(book, part, header.cells.length)),
    );
  }
  for (const [name, { notes }] of names.length > 1 ? sheets : [])
    notes.push(
      `read the sheet ${quoted(name)}, and passed over ${listed(names.filter((other) => other !== name))}`,
    );
  return [...sheets.values()];
}

async function dateStylesOf(path: string, part: string): Promise<boolean[]> {
  const codes = new Map<string, string>();
  const isDate: boolean[] = [];
  for await (const { attributes, parent } of elementsOf(path, part, ['numFmt', 'xf'])) {
    const { numFmtId = '', formatCode } = attributes;
    // Quoted text, colours and escaped letters stand for nothing.
    if (formatCode !== undefined) codes.set(numFmtId, formatCode.replace(/"[^"]*"|\[[^\]]*\]|\\./g, ''));
    else if (parent?.name === 'cellXfs')
      isDate.push(BUILT_IN_DATE_FORMAT.test(numFmtId) || /[ymdh]/i.test(codes.get(numFmtId) ?? ''));
  }
  return isDate;
}

/** Cells to the right of `width` have no heading, and are left out. */
async function* rowsOf(book: Book, part: string, width?: number): AsyncGenerator<Row> {
  let cells: string[] = [];
  let column = 0;
  let line = 0;
  for await (const element of elementsOf(book.path, part, ['c', 'row'])) {
    const { r: place = '' } = element.attributes;
    if (element.name === 'c') {
      const letters = [...(/^[A-Z]{1,3}/.exec(place)?.[0] ?? '')];
      column = letters.reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) || column + 1;
      if (element.text !== '' && column <= (width ?? column)) cells[column - 1] = cellOf(element, book);
      continue;
    }
    line = Number(place) || line + 1;
    if (cells.some((cell) => cell.trim() !== ''))
      yield { cells: Array.from({ length: width ?? cells.length }, (_, index) => cells[index] ?? ''), line };
    [cells, column] = [[], 0];
  }
}

/** As saving the sheet as CSV would write it, but for dates, which are ISO 8601. */
function cellOf({ attributes: { t: type = 'n', s: style = '0' }, text }: Element, book: Book): string {
  if (type === 'b') return `${text === '1'}`;
  const date = type === 'n' && book.isDate[Number(style)] && fromSerialDay(Number(text) + book.daysLate);
  if (type === 'n') return date || `${Number(text)}`;
  const written = type === 's' ? (book.strings[Number(text)] ?? '') : text;
  return written.replace(/_x([\dA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** The elements of these names, as each ends. `text` is that of the values inside it. */
async function* elementsOf(path: string, part: string, names: string[]): AsyncGenerator<Element> {
  const ended: Element[] = [];
  let open: Element | undefined;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        open = { name: name.replace(/^.*:/, ''), attributes, text: '', parent: open };
      },
      ontext(text) {
        if (open?.name === 'v' || open?.name === 't') open.text += text;
      },
      onclosetag() {
        if (!open) return;
        if (names.includes(open.name)) ended.push(open);
        // A phonetic guide is no part of the text.
        else if (open.parent && open.name !== 'rPh') open.parent.text += open.text;
        open = open.parent;
      },
    },
    { xmlMode: true },
  );
  for await (const text of members(path, (name) => name === part)) {
    for await (const piece of text) {
      parser.write(piece);
      yield* ended.splice(0);
    }
  }
}
