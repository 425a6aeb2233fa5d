// Whether one release is right more often than another.
import { mean, sum } from 'simple-statistics';
import type { Comparison } from '../contract/figures.js';
import { type Interval, normalInterval } from '../statistics/bounds/intervals.js';
import { unitHash } from '../statistics/random.js';
import { entryOf } from './aggregate/counting.js';
import { judgeOf } from './aggregate/judge.js';
import { codeOfName, ENDING, verdictAt } from './aggregate/run-table.js';
import type { Tally } from './aggregate/tally.js';

/** This many shared tasks are compared alone, however many others each release ran. */
const ENOUGH_PAIRS = 100;

/** Each release must have a verdict on this many tasks, or on most of a smaller suite. */
const FEWEST = { tasks: 20, shareOfSuite: 0.8 };

/** A judge whose audit is smaller than this could be far off without being refuted. */
const FEWEST_AUDITED = 30;

/** How far off a mean probability may be, on the runs that a gate handed over. */
const ERROR_OF_MODEL = 0.1;

/** One release's results. Its true accuracy may lie `below` or `above` theirs by so much, for what the gates hid. */
type Results = ReturnType<typeof resultsOf>;

export type Difference = Omit<Comparison, 'agent' | 'base' | 'candidate' | 'costUnit'>;
type Estimate = Interval & { difference: number };

/**
 * Runs of one task are alike, so each task counts once. Where the releases share tasks, only those are
 * compared, since one of them may have met easier ones besides.
 */
export function differenceOf(before: Results, after: Results): Difference {
  const changes = [...after.byTask].flatMap(([task, accuracy]) => {
    const was = before.byTask.get(task);
    return was === undefined ? [] : accuracy - was;
  });
  const [paired, fewest] = [changes.length, Math.min(before.byTask.size, after.byTask.size)];
  const unauditedJudge = (before.judged || after.judged) && before.audited + after.audited < FEWEST_AUDITED;
  const suite = Math.max(before.tasksRun, after.tasksRun);
  const enough = !unauditedJudge && fewest >= Math.min(FEWEST.tasks, FEWEST.shareOfSuite * suite);
  const method = fewest > 0 && paired >= Math.min(ENOUGH_PAIRS, fewest / 2) ? 'paired' : 'unpaired';
  const facts = { paired, method, enough, unauditedJudge } as const;
  if (fewest === 0) return { ...facts, difference: null, low: null, high: null, verdict: 'unclear' };

  const { difference, ...interval } =
    method === 'paired'
      ? pairedEstimate(changes)
      : unpairedEstimate([...before.byTask.values()], [...after.byTask.values()]);
  const [low, high] = [interval.low - after.below - before.above, interval.high + after.above + before.below];
  return {
    ...facts,
    difference,
    low: Math.max(-1, Math.min(low, difference)),
    high: Math.min(1, Math.max(high, difference)),
    // A release may please a judge and be worse.
    verdict: low > 0 && !unauditedJudge ? 'better' : high < 0 ? 'worse' : 'unclear',
  };
}

/** A run that crashed, gave up or was stopped counts as wrong, and one that a gate handed over by its probability. */
export function resultsOf({ table, policy, judge }: Tally, version: string) {
  const [tasks, verdicts, endings] = [table.task.values, table.verdict.values, table.ending.values];
  const wanted = codeOfName(version);
  const rows = Array.from(table.version.values, (code, row) => (code === wanted ? row : -1)).filter(
    (row) => row >= 0,
  );
  const isFinished = (row: number): boolean =>
    endings[row] === ENDING.finished || endings[row] === ENDING.judged;
  const finished = rows.filter(isFinished);
  const labelled = finished.filter((row) => verdictAt(verdicts, row) !== null);
  // Runs that did not finish need no label, so they are sampled at the rate at which the others get one.
  const rate = finished.length > 0 ? labelled.length / finished.length : 1;
  const unfinished = rows.filter((row) => !isFinished(row) && unitHash(`${tasks[row]}`) < rate);

  const credits = new Map<number, number[]>();
  let [stopped, doubt] = [0, 0];
  for (const row of [...labelled, ...unfinished]) {
    let credit = Number(verdictAt(verdicts, row) === true);
    if (endings[row] === ENDING.stopped) stopped++;
    if (endings[row] === ENDING.handedOver) {
      const probability = table.probability.values[row] ?? Number.NaN;
      credit = Number.isNaN(probability) ? 0.5 : probability;
      doubt += Number.isNaN(probability) ? 0.5 : ERROR_OF_MODEL;
    }
    entryOf(credits, tasks[row] ?? 0, () => []).push(credit);
  }
  // A stop gate takes at most `maxFalseStop` of the runs that would have ended right.
  const { maxFalseStop } = policy.settings;
  const right = labelled.filter((row) => verdictAt(verdicts, row)).length;
  const lost = Math.min(stopped, (right * maxFalseStop) / (1 - maxFalseStop));
  const counted = Math.max(1, labelled.length + unfinished.length);
  return {
    byTask: new Map([...credits].map(([task, each]) => [task, mean(each)])),
    tasksRun: new Set(rows.map((row) => tasks[row])).size,
    below: doubt / counted,
    above: (doubt + lost) / counted,
    /** Most of its verdicts are a judge's, and so many of those were audited. */
    judged: 2 * labelled.filter((row) => endings[row] === ENDING.judged).length > labelled.length,
    audited: judgeOf(judge)?.audited ?? 0,
  };
}

/** One made-up task gets better and one worse (Bonett and Price), so that a few tasks never look certain. */
function pairedEstimate(changes: number[]): Estimate {
  const { centre, variance } = meanOf([...changes, -1, 1]);
  return { difference: mean(changes), ...normalInterval(centre, variance) };
}

/** Each release gets one made-up success and one failure (Agresti and Caffo), for the same reason. */
function unpairedEstimate(before: number[], after: number[]): Estimate {
  const [was, is] = [meanOf([...before, 0, 1]), meanOf([...after, 0, 1])];
  return {
    difference: mean(after) - mean(before),
    ...normalInterval(is.centre - was.centre, is.variance + was.variance),
  };
}

/** The mean, and the variance of that mean. */
function meanOf(values: number[]): { centre: number; variance: number } {
  const centre = mean(values);
  return { centre, variance: sum(values.map((value) => (value - centre) ** 2)) / values.length ** 2 };
}
