// Signs that the agent has changed. These are looked for again and again, so each test is a sequential
// one, and each reads only some stretches of the runs, which a watcher can fetch without the rest.

import type { ReportFinding } from '../../contract/report.js';
import { ALERT_CODES, type AlertCode } from '../../contract/vocabulary.js';
import { GATE_NAMES, gateAt, isInherited } from '../../decision/gates.js';
import { latestRise, rateOf } from '../../statistics/bounds/change-point.js';
import { codeOfName, type RunTable, VERDICT, verdictAt } from '../aggregate/run-table.js';
import { followedGates } from '../aggregate/served.js';
import type { Tally } from '../aggregate/tally.js';
import { differenceOf, resultsOf } from '../compare.js';
import { forEachTrait, isErrorCode } from '../patterns/trait-table.js';
import { counted, moment, percent, shortened } from '../present/format.js';
import { differenceText } from '../present/releases.js';
import { type Facts, findingsBy, type Seen } from './rule.js';

/** `standing` holds the alerts that are raised already. */
export type Watched = Pick<Facts, 'tally' | 'policy' | 'standing'>;

const HOUR = 60 * 60_000;
const DAY = 24 * HOUR;
const YEAR = 365 * DAY;

const NEWEST_RUNS = 1_500;

/**
 * The newest runs, and the last before some earlier moments, so that a busy agent's outage cannot push out its baseline.
 * `latest` is when the last run began that is not dated after `now`. A wrong time zone puts a run up to a day ahead,
 * and any later date is no use.
 */
export function watchedStretches(now: number, latest = now): { until: number; runs: number }[] {
  const earlier = [HOUR, DAY, 7 * DAY].map((before) => ({ until: latest - before, runs: 400 }));
  return [{ until: now + DAY, runs: NEWEST_RUNS }, ...earlier];
}

/** Of the rows that `counts`, those in the watched stretches, oldest first. */
function watchedRows(table: RunTable, counts: (row: number) => boolean = () => true): number[] {
  const [times, tasks] = [table.at.values, table.task.values];
  const at = (row: number): number => times[row] ?? 0;
  const rows = new Set<number>();
  const now = Date.now();
  let latest = times.length - 1;
  while (at(latest) > now) latest--;
  for (const { until, runs } of watchedStretches(now, times[latest])) {
    for (let row = times.length - 1, taken = 0; row >= 0 && taken < runs; row--) {
      if (at(row) > until || !counts(row)) continue;
      rows.add(row);
      taken++;
    }
  }
  // Runs of one instant have no order, whatever their ids suggest. The low bits of a task's hash shuffle them.
  const place = (row: number): number => Math.imul(tasks[row] ?? 0, 0x9e3779b1);
  return [...rows].sort((a, b) => at(a) - at(b) || place(a) - place(b));
}

/** A series that a test can read: without undated runs, and with a task's retries counted once. */
function seriesOf(table: RunTable, rows: number[]): number[] {
  const [undated, times, tasks] = [table.undated.values, table.at.values, table.task.values];
  const lastSeen = new Map<number | undefined, number>();
  return rows.filter((row) => {
    const time = times[row] ?? 0;
    if (undated[row] || time - (lastSeen.get(tasks[row]) ?? -HOUR) < HOUR) return false;
    lastSeen.set(tasks[row], time);
    return true;
  });
}

const FALSE_ALARMS_A_YEAR = 0.05;
const CHANCE = { least: 1e-8, most: 1e-4 };
/** A smaller change in a rate is not worth a look, however sure. */
const SMALLEST_CHANGE = 0.05;

/** A rate, and what it has been in the newest runs, which began at `from`. */
type Change = { before: number; newest: number; runs: number; from: string };

/** The rise in how often `happens` over these rows. `tests` says how many such series share the allowance of false alarms. */
function changeIn(
  { tally: { table }, standing }: Watched,
  code: AlertCode,
  rows: number[],
  happens: (row: number) => boolean,
  tests = 1,
): Change | null {
  // A busy agent gives more occasions for a false alarm, so each must be rarer.
  const recent = rows.slice(-500).map((row) => table.at.values[row] ?? 0);
  const runsAYear = (YEAR * recent.length) / (1 + (recent.at(-1) ?? 0) - (recent[0] ?? 0));
  const chance = Math.max(CHANCE.least, Math.min(CHANCE.most, FALSE_ALARMS_A_YEAR / runsAYear)) / tests;
  const stands = standing.includes(code);
  const rise = latestRise(rows.map(happens), chance, stands);
  if (!rise) return null;
  const [before, newest] = [rateOf(rise.before), rateOf(rise.since)];
  if (newest - before < SMALLEST_CHANGE / (stands ? 2 : 1)) return null;
  const from = new Date(table.at.values[rows[rise.from] ?? 0] ?? 0).toISOString();
  return { before, newest, runs: rise.since.n, from };
}

/** The same change, in how often the thing does not happen. */
function opposite(change: Change | null): Change | null {
  return change && { ...change, before: 1 - change.before, newest: 1 - change.newest };
}

function runsSince({ runs, from }: Change, noun = 'run'): string {
  return `${counted(runs, noun)} since ${moment(from)}`;
}

const NEW_VERSION = 'If the agent changed, give it a new version.';

/** Beside all errors together, this many of the latest are watched alone, since a new one can hide among the usual. */
const KINDS_WATCHED = 4;
const LATEST_RUNS = 100;

function errorsRose(facts: Watched): Seen | null {
  const { table, traits } = facts.tally;
  const calls = table.calls.values;
  const rows = seriesOf(table, watchedRows(table)).filter((row) => calls[row]);
  const errors = new Map(rows.map((row) => [row, [] as number[]]));
  forEachTrait(traits, (code, row) => isErrorCode(code) && errors.get(row)?.push(code), rows[0]);
  const meets = (code: number) => (row: number) => errors.get(row)?.includes(code) ?? false;
  const commonestIn = (some: number[]): number[] => {
    const counts = new Map<number, number>();
    for (const code of some.flatMap((row) => errors.get(row) ?? []))
      counts.set(code, 1 + (counts.get(code) ?? 0));
    return [...counts]
      .sort((a, b) => b[1] - a[1] || a[0] - b[0])
      .slice(0, KINDS_WATCHED)
      .map(([code]) => code);
  };
  const changeOf = (happens: (row: number) => boolean): Change | null =>
    changeIn(facts, 'errors_rose', rows, happens, 1 + KINDS_WATCHED);

  const [ofOneKind] = commonestIn(rows.slice(-LATEST_RUNS))
    .flatMap((code) => {
      const change = changeOf(meets(code));
      return change ? { code, change } : [];
    })
    .sort((a, b) => b.change.newest - b.change.before - (a.change.newest - a.change.before));
  const change = ofOneKind?.change ?? changeOf((row) => Boolean(errors.get(row)?.length));
  if (!change) return null;
  const { id, error: { tool, kind } = {} } =
    traits.names.get(ofOneKind?.code ?? commonestIn(rows.slice(-change.runs))[0] ?? 0) ?? {};
  const rates = `in ${percent(change.newest)} of ${runsSince(change)}, against ${percent(change.before)} before`;
  const error =
    tool === undefined ? 'a tool fails in one way' : `${shortened(tool, 60)} fails with “${kind}”`;
  const message = ofOneKind ? `${error} ${rates}.` : `A call fails ${rates}. Most often, ${error}.`;
  const advice = 'Check the tool and what it depends on, and what was released at that time.';
  return { message, advice, data: { ...change, pattern: id } };
}

function labelledRows(table: RunTable): number[] {
  const verdicts = table.verdict.values;
  return watchedRows(table, (row) => verdictAt(verdicts, row) !== null);
}

function accuracyFell(facts: Watched): Seen | null {
  const { table } = facts.tally;
  const verdicts = table.verdict.values;
  const rows = seriesOf(table, labelledRows(table));
  const data = opposite(changeIn(facts, 'accuracy_fell', rows, (row) => verdicts[row] === VERDICT.wrong));
  if (!data) return null;
  const message = `Of ${runsSince(data, 'labelled run')}, ${percent(data.newest)} are correct, against ${percent(data.before)} before.`;
  const advice = 'Read the wrong runs since then, and check what changed: the agent, its tools or its tasks.';
  return { message, advice, data };
}

/** Without labels, scores that fall may mean a worse agent and a gate doing its job. So this only warns. */
function scoreShift(facts: Watched): Seen | null {
  const { table } = facts.tally;
  const gate = followedGates(facts.policy).recovery;
  const [numbers, fires] = [table.version.values, table.fires.values];
  const release = codeOfName(facts.policy.version);
  // Runs from before those that the gate rests on may well have scored otherwise.
  const from = Date.parse(gate.certifiedOn?.from ?? '') || 0;
  const rows = seriesOf(table, watchedRows(table)).filter(
    (row) => (isInherited(gate) || numbers[row] === release) && (table.at.values[row] ?? 0) >= from,
  );
  const fall = changeIn(facts, 'score_shift', rows, (row) => fires[row] === 1);
  // Scores that rise threaten only a bound on the answers that are accepted.
  const mayRise = gate.bounds === 'maxAcceptedError';
  const data = fall ?? (mayRise && opposite(changeIn(facts, 'score_shift', rows, (row) => fires[row] === 0)));
  // Failing calls lower the scores, which is then no news of its own.
  if (!data || (!facts.standing.includes('score_shift') && errorsRose(facts))) return null;

  const message = `Scores have ${fall ? 'fallen' : 'risen'}: the recovery gate fires on ${percent(data.newest)} of ${runsSince(data)}, against ${percent(data.before)} before.`;
  const advice = `Label some new runs at random, to learn whether more than scores changed. ${NEW_VERSION}`;
  return { message, advice, data };
}

const BY_NAME = new Intl.Collator('en', { numeric: true });

/** The releases of the watched runs, the latest first. None if that one has been rolled back. */
export function latestReleases({ table, versions }: Tally): string[] {
  if (versions.size < 2) return [];
  const [numbers, times, undated] = [table.version.values, table.at.values, table.undated.values];
  const rows = watchedRows(table);
  const firstSeen = new Map<number | undefined, number>();
  for (const row of [...rows, ...labelledRows(table)]) {
    // Releases that came from files without times go by their names.
    const time = undated[row] ? 0 : (times[row] ?? 0);
    firstSeen.set(numbers[row], Math.min(time, firstSeen.get(numbers[row]) ?? time));
  }
  const releases = [...versions.keys()]
    .flatMap((name) => (name === null ? [] : { name, number: codeOfName(name) }))
    .filter(({ number }) => firstSeen.has(number))
    .sort(
      (a, b) =>
        (firstSeen.get(b.number) ?? 0) - (firstSeen.get(a.number) ?? 0) || BY_NAME.compare(b.name, a.name),
    );
  const isLive = rows.slice(-NEWEST_RUNS).some((row) => numbers[row] === releases[0]?.number);
  return isLive ? releases.map(({ name }) => name) : [];
}

/** One comparison in 40 calls an equal release worse. So where releases are many, the interval is widened to 99.9%. */
const MANY_RELEASES = { count: 4, widening: 3.29 / 1.96 };

function releaseWorse({ tally, standing }: Watched): Seen | null {
  const releases = latestReleases(tally);
  const [candidate, base] = releases;
  if (candidate === undefined || base === undefined) return null;
  const difference = differenceOf(resultsOf(tally, base), resultsOf(tally, candidate));
  if (difference.verdict !== 'worse') return null;
  const [estimate, high] = [difference.difference ?? 0, difference.high ?? 0];
  const mayBeChance = estimate + MANY_RELEASES.widening * (high - estimate) >= 0;
  if (mayBeChance && releases.length >= MANY_RELEASES.count && !standing.includes('release_worse'))
    return null;
  const message = differenceText(base, candidate, difference);
  const advice = 'Read the tasks that it now gets wrong, or go back to the earlier release.';
  return { message, advice, data: { base, candidate, ...difference } };
}

function gateWithdrawn({ policy }: Watched): Seen[] {
  const withdrawn = GATE_NAMES.filter((name) => gateAt(policy.gates, name).status === 'withdrawn');
  return (['recovery', 'stop'] as const).flatMap((gate) => {
    const scores = withdrawn.filter(({ action }) => action === gate).map(({ score }) => score);
    const message = `The ${gate} gate on ${scores.join(' and ')} was withdrawn, because newer runs no longer keep its guarantee.`;
    const advice = `Keep labelling control runs to certify a new one. ${NEW_VERSION}`;
    return scores.length > 0 ? { message, advice, data: { gate, scores } } : [];
  });
}

export const CHANGE_RULES = {
  errors_rose: errorsRose,
  accuracy_fell: accuracyFell,
  release_worse: releaseWorse,
  score_shift: scoreShift,
  gate_withdrawn: gateWithdrawn,
};

/** The findings that are alerts. */
export function changes(watched: Watched): ReportFinding[] {
  return findingsBy(CHANGE_RULES, ALERT_CODES, watched);
}
