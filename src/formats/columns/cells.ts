import { jsonIn } from '../../contract/text.js';
import { countValues } from '../json/values.js';
import { flag } from '../options.js';
import type { Column } from './columns.js';
import { type DateOrder, orderOf, readDate } from './dates.js';
import {
  type DecimalMark,
  isAmbiguous,
  markOf,
  outOf,
  ROUNDING,
  readNumber,
  smallestReading,
  withoutRounding,
} from './numbers.js';

/** What a single cell cannot tell, and the whole file or the user's options do. */
export type Conventions = {
  /** Each is undefined where the file leaves it open. A cell that depends on it is then a misfit. */
  decimal: DecimalMark | undefined;
  dates: DateOrder | undefined;
  /** The top of the scale, for columns where it is not 1. */
  scales: Map<Column, number>;
};

/** A cell that holds something else than its column should. */
export class Misfit {
  constructor(readonly expected: string) {}
}

const NO_VALUE = /^(|-+|–|—|n\/?a|#n\/a|<na>|nan|nat|null|none|\\n)$/i;

// Spreadsheets save their booleans in the language that they run in.
const TRUE =
  /^(true|t|yes|y|1([.,]0+)?|pass(ed)?|c|correct|right|wahr|vrai|verdadero|verdadeiro|vero|waar)$/i;
const FALSE = /^(false|f|no|n|0([.,]0+)?|fail(ed)?|i|incorrect|wrong|falsch|faux|falso|onwaar)$/i;

const LIST_SEPARATORS = ['\n', '|', ';', ','];
const PYTHON_LIST = /^\[\s*'[^'\\]*'(\s*,\s*'[^'\\]*')*\s*\]$/;

/** A cell's value as JSON would hold it: undefined when it has none, or else a Misfit. */
export function readCell(cell: string, column: Column, conventions: Conventions): unknown {
  const content = cell.trim();
  if (content === '') return undefined;
  if (column.type === 'text') return cell;
  if (column.type === 'name') return content;
  if (NO_VALUE.test(content)) return undefined;
  switch (column.type) {
    case 'word':
      return content.toLowerCase();
    case 'flag':
      return readFlag(content) ?? new Misfit('true or false, yes or no, 1 or 0');
    case 'share':
      return readShare(content, conventions.scales.get(column) ?? 1, column.lenient);
    case 'number':
      return readAmount(content, conventions.decimal);
    case 'time':
      return readTimeIn(content, conventions.dates);
    case 'list':
      return readList(content);
    case 'words':
      return readList(content.toLowerCase());
    case 'json':
      if (column.signal !== undefined && !content.startsWith('{'))
        return readSignal(content, column.signal, conventions.decimal);
      return jsonIn(content) ?? cell;
  }
}

export function readFlag(content: string): boolean | undefined {
  if (TRUE.test(content)) return true;
  if (FALSE.test(content)) return false;
  const number = Number(content);
  return Math.abs(number - 1) <= ROUNDING
    ? true
    : content !== '' && Math.abs(number) <= ROUNDING
      ? false
      : undefined;
}

function readShare(content: string, top: number, guessed: boolean): number | Misfit {
  const number = readNumber(content);
  if (!number) return new Misfit('a number, such as 0.85 or 85%');
  const share = withoutRounding(outOf(smallestReading(number), number.percent ? 100 : top));
  return guessed && (share < 0 || share > 1) ? new Misfit('between 0 and 1') : share;
}

function readSignal(content: string, name: string, decimal: DecimalMark | undefined): object {
  const amount = readAmount(content, decimal);
  return amount instanceof Misfit ? amount : { [name]: amount };
}

function readTimeIn(content: string, order: DateOrder | undefined): string | Misfit {
  const time = readDate(content);
  if (!order && time['day-first'] !== time['month-first'] && !orderOf(time))
    return new Misfit(`a date with one reading: pass ${flag('dates', 'day-first')}, or "month-first"`);
  return (
    time[order ?? orderOf(time) ?? 'day-first'] ?? new Misfit('a date from 1970 to 2099, such as 2026-01-31')
  );
}

function readAmount(content: string, decimal: DecimalMark | undefined): number | Misfit {
  const number = readNumber(content);
  if (number && !decimal && isAmbiguous(number))
    return new Misfit(`a number with one reading: pass ${flag('decimal', 'point')}, or "comma"`);
  const amount = number && !number.percent ? number[markOf(number) ?? decimal ?? 'point'] : undefined;
  return amount ?? new Misfit('a number without a unit');
}

/** At most how many values `readCell` builds inside a cell. */
export function valuesInCell(cell: string, { type }: Column): number {
  if (type === 'json') return countValues(cell);
  if (type !== 'list' && type !== 'words') return 0;
  let count = 0;
  for (const _ of cell.matchAll(/[\n|;,[{]/g)) count++;
  return count;
}

function readList(content: string): unknown {
  if (PYTHON_LIST.test(content)) return content.split("'").filter((_, index) => index % 2 === 1);
  const list = content.startsWith('[') ? jsonIn(content) : undefined;
  if (list) return list;
  const separator = LIST_SEPARATORS.find((mark) => content.includes(mark));
  const items = separator ? content.split(separator) : [content];
  return items.map((item) => item.trim()).filter((item) => item !== '');
}
