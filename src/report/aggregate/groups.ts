// The figures of parts of the runs: by intent, by release and by period.
import type { Group, VersionFigures } from '../../contract/figures.js';
import type { Report } from '../../contract/report.js';
import { wasCutShort } from '../../contract/rules/eligibility.js';
import { perScore } from '../../contract/vocabulary.js';
import type { BinOptions } from '../../statistics/metrics/calibration.js';
import type { RunSummary } from '../summary/summary.js';
import { accuracyOf, countOutcome, entryOf, MOST_ROWS, NumberList, noOutcomes } from './counting.js';
import { codeOfName, type Rows, type RunTable, scoreBlockOf, verdictAt } from './run-table.js';

function groupOf(table: RunTable, rows: Rows, options: BinOptions): Group {
  const verdicts = table.verdict.values;
  const outcomes = noOutcomes();
  for (let i = 0; i < rows.length; i++) countOutcome(outcomes, verdictAt(verdicts, rows[i] ?? 0));
  const scores = perScore((score) => {
    const block = scoreBlockOf(table, score, options, rows);
    if (!block) return null;
    const { n, meanScore, accuracy, ece, eceFloor, brier, auroc, aurocInterval } = block;
    return { n, meanScore, accuracy, ece, eceFloor, brier, auroc, aurocInterval };
  });
  return { runs: outcomes.runs, ...accuracyOf(outcomes), scores };
}

/** Each of the listed intents or versions, with the figures of its runs. */
export function groupsOf<Name extends string | null, Entry>(
  table: RunTable,
  column: 'intent' | 'version',
  listed: readonly [Name, Entry][],
  options: BinOptions,
): [Name, Entry, Group][] {
  const places = new Map(listed.map(([name], place) => [codeOfName(name), place]));
  const rows = splitRows(table[column], listed.length, (number) => places.get(number) ?? listed.length);
  return listed.map(([name, entry], place) => [name, entry, groupOf(table, rows[place] ?? [], options)]);
}

/** Sorts rows into `count` groups by one column. A row whose group is not among them is left out. */
function splitRows({ values }: NumberList, count: number, groupFor: (value: number) => number): Rows[] {
  const groups = Array.from({ length: count }, () => new NumberList(Int32Array));
  for (let row = 0; row < values.length; row++) groups[groupFor(values[row] ?? 0)]?.push(row);
  return groups.map((group) => group.values);
}

/** `lowest` and `highest` are the times of its first and last runs. */
type Release = { lowest: number; highest: number; stopped: number; cost: number };

export type VersionsTally = Map<string | null, Release>;

export function tallyVersion(tally: VersionsTally, run: RunSummary): void {
  const start = (): Release => ({ lowest: run.at, highest: run.at, stopped: 0, cost: 0 });
  const release = entryOf(tally, run.version ?? null, start);
  release.lowest = Math.min(release.lowest, run.at);
  release.highest = Math.max(release.highest, run.at);
  release.cost += run.cost;
  if (wasCutShort(run)) release.stopped++;
}

export function versionsOf(tally: VersionsTally, table: RunTable, options: BinOptions): VersionFigures[] {
  const newest = [...tally]
    .sort(([nameA, a], [nameB, b]) => b.highest - a.highest || ((nameA ?? '') < (nameB ?? '') ? 1 : -1))
    .slice(0, MOST_ROWS);
  return groupsOf(table, 'version', newest, options).map(([version, release, group]) => ({
    version,
    firstRunAt: new Date(release.lowest).toISOString(),
    lastRunAt: new Date(release.highest).toISOString(),
    ...group,
    stopped: release.stopped,
    meanCost: release.cost / group.runs,
  }));
}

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
  const rows = splitRows(table.at, starts.length, (time) => starts.findLastIndex((start) => start <= time));
  const periods = starts.map((start, index) => ({
    from: new Date(start).toISOString(),
    ...groupOf(table, rows[index] ?? [], options),
  }));
  return { period, periods: periods.filter(({ runs }) => runs > 0) };
}
