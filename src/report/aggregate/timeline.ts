import type { Report } from '../../contract/report.js';
import type { BinOptions } from '../../statistics/metrics/calibration.js';
import { groupOf, type RunTable, splitRows } from './run-table.js';

type Timeline = Report['timeline'];

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

/** In UTC: when the period begins that is `later` periods after the one that holds `at`. */
const STARTS: Record<Timeline['period'], (at: Date, later: number) => number> = {
  hour: (at, later) => HOUR * (Math.floor(+at / HOUR) + later),
  day: (at, later) => DAY * (Math.floor(+at / DAY) + later),
  week: (at, later) => STARTS.day(at, 7 * later - ((at.getUTCDay() + 6) % 7)),
  month: (at, later) => Date.UTC(at.getUTCFullYear(), at.getUTCMonth() + later),
  year: (at, later) => Date.UTC(at.getUTCFullYear() + later),
};

/** Shorter periods would hold too few labels each, and crowd a chart. */
const MOST_PERIODS = 31;

/** Calibration over time, in the shortest periods that cover the runs. Empty periods are left out. */
export function timelineOf(table: RunTable, options: BinOptions): Timeline {
  const times = table.at.values;
  if (times.length === 0) return { period: 'day', periods: [] };
  let [earliest, last] = [Number.POSITIVE_INFINITY, 0];
  for (const time of times) [earliest, last] = [Math.min(earliest, time), Math.max(last, time)];
  const first = new Date(earliest);
  const shorter = ['hour', 'day', 'week', 'month'] as const;
  const period = shorter.find((each) => STARTS[each](first, MOST_PERIODS) > last) ?? 'year';
  const starts: number[] = [];
  while (STARTS[period](first, starts.length) <= last) starts.push(STARTS[period](first, starts.length));
  const periods = splitRows(table.at, starts.length, (time) =>
    starts.findLastIndex((start) => start <= time),
  ).map((rows, index) => ({
    from: new Date(starts[index] ?? 0).toISOString(),
    ...groupOf(table, rows, options),
  }));
  return { period, periods: periods.filter(({ runs }) => runs > 0) };
}
