// Reads one value of a record as its field takes it. Text is read generously, as people and spreadsheets write it.
import { ROUNDING, withoutRounding } from '../../contract/limits.js';
import { jsonIn } from '../../contract/text.js';
import { structureIn } from '../json/parse.js';
import { type DateOrder, readDate } from './dates.js';
import { cellTypeOf, type Field } from './fields.js';
import { type DecimalMark, markOf, outOf, readNumber, smallestReading } from './numbers.js';

/** What a cell is for, and what it cannot tell by itself: the whole file or the user's options do. */
export type CellFormat = {
  field: Field;
  /** The name of the one signal that it holds. */
  signal?: string;
  decimal?: DecimalMark | undefined;
  dates?: DateOrder | undefined;
  /** The top of a confidence's scale, where it is not 1. */
  scale?: number | undefined;
};

/** A cell that holds something else than its column should. */
export class Misfit {
  constructor(readonly expected: string) {}
}

/** A currency alone stands in a row of units. */
const NO_VALUE = /^(|-+|–|—|n\/?a|#n\/a|<na>|nan|nat|null|none|\\n|[$€£¥]|usd|eur)$/i;
/** The run or its grader broke, which says nothing of whether the answer was right. */
const NO_VERDICT = /^(error(ed)?|timeout|timed out|skip(ped)?|unknown|pending)$/i;

// Spreadsheets save their booleans in the language that they run in.
const TRUE =
  /^(true|t|yes|y|1([.,]0+)?|pass(ed)?|c|correct|right|success(ful)?|succeeded|(re)?solved|wahr|vrai|verdadero|verdadeiro|vero|waar)$/i;
const FALSE = /^(false|f|no|n|0([.,]0+)?|fail(ed|ure)?|i|incorrect|wrong|falsch|faux|falso|onwaar)$/i;
const NEGATED = /^(?:not[ _-]|un)(?=\w{4})/i;

const LIST_SEPARATORS = ['\n', '|', ';', ','];

/** Undefined when the cell has no value, or else a Misfit. A cell of JSON or Parquet need not be text. */
export function readCell(cell: unknown, format: CellFormat): unknown {
  const { field, signal } = format;
  const type = cellTypeOf(field);
  if (cell === null || cell === undefined) return undefined;
  if (typeof cell !== 'string' && (field === 'result' || field === 'expected')) return cell;
  if (typeof cell === 'object')
    return ['json', 'list', 'words'].includes(type) ? cell : new Misfit('a single value');
  if (typeof cell === 'number' && (type === 'name' || type === 'number')) return cell;
  if (typeof cell === 'boolean' && type === 'flag') return cell;
  if (typeof cell === 'number' && type === 'share') return withoutRounding(outOf(cell, format.scale ?? 1));
  if (typeof cell === 'number' && signal !== undefined) return { [signal]: cell };

  const content = `${cell}`.trim();
  if (content === '') return undefined;
  if (type === 'text') return `${cell}`;
  if (type === 'name') return content;
  if (NO_VALUE.test(content) || (field === 'correct' && NO_VERDICT.test(content))) return undefined;
  switch (type) {
    case 'word':
      return content.toLowerCase();
    case 'flag':
      return readFlag(content) ?? new Misfit('true or false, yes or no, 1 or 0');
    case 'share':
      return readShare(content, format.scale ?? 1);
    case 'number':
      return readAmount(content, format.decimal);
    case 'time':
      return (
        readDate(content)[format.dates ?? 'day-first'] ??
        new Misfit('a date from 1970 to 2099, such as 2026-01-31')
      );
    case 'list':
      return readList(content);
    case 'words':
      return readList(content.toLowerCase());
    case 'json': {
      if (field === 'messages') return structureIn(cell);
      if (signal === undefined || content.startsWith('{')) return jsonIn(content) ?? cell;
      const amount = readAmount(content, format.decimal);
      return amount instanceof Misfit ? amount : { [signal]: amount };
    }
  }
}

/** Undefined for a value that says neither yes nor no. */
export function readFlag(value: unknown): boolean | undefined {
  const content = typeof value === 'object' ? '' : `${value}`.trim();
  if (TRUE.test(content)) return true;
  if (FALSE.test(content) || TRUE.test(content.replace(NEGATED, ''))) return false;
  const number = content === '' ? Number.NaN : Number(content);
  return Math.abs(number - 1) <= ROUNDING ? true : Math.abs(number) <= ROUNDING ? false : undefined;
}

function readShare(content: string, top: number): number | Misfit {
  const number = readNumber(content);
  if (!number) return new Misfit('a number, such as 0.85 or 85%');
  return withoutRounding(outOf(smallestReading(number), number.percent ? 100 : top));
}

function readAmount(content: string, decimal: DecimalMark | undefined): number | Misfit {
  const number = readNumber(content);
  const amount = number && !number.percent ? number[markOf(number) ?? decimal ?? 'point'] : undefined;
  return amount ?? new Misfit('a number without a unit');
}

function readList(content: string): unknown {
  const list = structureIn(content);
  if (Array.isArray(list)) return list;
  const separator = LIST_SEPARATORS.find((mark) => content.includes(mark));
  const items = separator ? content.split(separator) : [content];
  return items.map((item) => item.trim()).filter((item) => item !== '');
}
