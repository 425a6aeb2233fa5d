import { readTime } from '../../contract/time.js';

export type DateOrder = 'day-first' | 'month-first';

/** A time as it is written, read in each order. Null where that order gives no time. */
export type WrittenTime = Record<DateOrder, string | null>;

type Parts = Record<string, string | undefined>;

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);

const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const CLOCK =
  /(?:t|,? (?:at )?)(?<hour>\d\d?):(?<minute>\d\d)(?<seconds>:\d\d(?:[.,]\d+)?)? ?(?:(?<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)? ?(?<zone>[+-]\d\d(?::?\d\d)?)?(?: \([a-z ]+\))?$/;
const CALENDARS = [
  /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)$/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<month>[a-z]{3,9})\.?,?[-/ ]?(?<year>\d{4}|\d\d)$/,
  /^(?<month>[a-z]{3,9})\.?[- ](?<day>\d\d?)(?:st|nd|rd|th)?,?[- ](?<year>\d{4}|\d\d)$/,
];
const EITHER_ORDER = /^(?<first>\d\d?)[-/.] ?(?<second>\d\d?)[-/.] ?(?<year>\d{4}|\d\d)$/;

/** Spreadsheets count days from the end of 1899. Read as Unix seconds, these would all be 1 January 1970. */
const SERIAL_DAY = /^\d{5}([.,]\d+)?$/;
const SERIAL_DAY_OF_1970 = 25_569;
const SECONDS_A_DAY = 86_400;

/** The form that an export has on every line, which needs no reading. Validation checks its digits. */
const AS_STORED = /^20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

/** Longer text is no time, and is not worth matching. */
const LONGEST = 100;

/** Reads the usual spellings of a date, with or without a time of day. Without a zone it is UTC. */
export function readDate(cell: string): WrittenTime {
  if (cell.length > LONGEST) return inBothOrders(null);
  if (AS_STORED.test(cell)) return inBothOrders(cell);
  const standard = SERIAL_DAY.test(cell) ? fromSerialDay(Number(cell.replace(',', '.'))) : readTime(cell);
  if (standard) return inBothOrders(standard);

  const text = cell.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').replace(WEEKDAY, '');
  const clock = CLOCK.exec(text);
  const date = text.slice(0, clock?.index);
  const { first, second, year } = EITHER_ORDER.exec(date)?.groups ?? {};
  if (year) {
    return {
      'day-first': timeOf({ year, month: second, day: first, ...clock?.groups }),
      'month-first': timeOf({ year, month: first, day: second, ...clock?.groups }),
    };
  }
  const parts = CALENDARS.map((calendar) => calendar.exec(date)?.groups).find(Boolean);
  return inBothOrders(parts ? timeOf({ ...parts, ...clock?.groups }) : null);
}

/** The order that a date gives away: `31/01/2026` does, while `03/04/2026` and `2026-01-31` do not. */
export function orderOf(time: WrittenTime): DateOrder | undefined {
  if (time['day-first'] && !time['month-first']) return 'day-first';
  return time['month-first'] && !time['day-first'] ? 'month-first' : undefined;
}

function inBothOrders(time: string | null): WrittenTime {
  return { 'day-first': time, 'month-first': time };
}

export function fromSerialDay(day: number): string | null {
  return readTime(Math.round((day - SERIAL_DAY_OF_1970) * SECONDS_A_DAY));
}

function timeOf(parts: Parts): string | null {
  const { year = '', month = '', day = '' } = parts;
  const { hour = '0', minute = '00', seconds = '', half, zone = 'Z' } = parts;
  if (half && Number(hour) > 12) return null;
  const century = year.length === 4 ? '' : year < '70' ? '20' : '19';
  const monthNumber = Number(month) || MONTHS.findIndex((name) => name.startsWith(month)) + 1;
  const hours = half ? (Number(hour) % 12) + (half === 'p' ? 12 : 0) : hour;
  const clock = `${twoDigits(hours)}:${minute}${seconds.replace(',', '.')}`;
  return readTime(`${century}${year}-${twoDigits(monthNumber)}-${twoDigits(day)}T${clock}${zone}`);
}

function twoDigits(value: string | number): string {
  return `${value}`.padStart(2, '0');
}
