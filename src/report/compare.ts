// Whether one release is right more often than another.
import { mean, sum } from 'simple-statistics';
import type { Comparison } from '../contract/comparison.js';
import { type Interval, normalInterval } from '../statistics/bounds/intervals.js';
import { entryOf } from './aggregate/counting.js';
import { codeOfName, verdictAt } from './aggregate/run-table.js';
import type { Tally } from './aggregate/tally.js';

/** This many shared tasks are compared alone, however many others each release ran. */
const ENOUGH_PAIRS = 100;

/** Each task's accuracy. */
type ByTask = Map<number, number>;
export type Difference = Omit<Comparison, 'agent' | 'base' | 'candidate'>;
type Estimate = Interval & { difference: number };

/**
 * Runs of one task are alike, so each task counts once. Where the releases share tasks, only those are
 * compared, since one of them may have met easier ones besides.
 */
export function differenceOf(before: ByTask, after: ByTask): Difference {
  const changes = [...after].flatMap(([task, accuracy]) => {
    const was = before.get(task);
    return was === undefined ? [] : accuracy - was;
  });
  const [paired, fewest] = [changes.length, Math.min(before.size, after.size)];
  if (fewest === 0)
    return { paired, method: 'unpaired', difference: null, low: null, high: null, verdict: 'unclear' };
  const method = paired >= Math.min(ENOUGH_PAIRS, fewest / 2) ? 'paired' : 'unpaired';
  const { difference, low, high } =
    method === 'paired'
      ? pairedEstimate(changes)
      : unpairedEstimate([...before.values()], [...after.values()]);
  return {
    paired,
    method,
    difference,
    low: Math.max(-1, Math.min(low, difference)),
    high: Math.min(1, Math.max(high, difference)),
    verdict: low > 0 ? 'better' : high < 0 ? 'worse' : 'unclear',
  };
}

export function accuracyByTask({ table }: Tally, version: string): ByTask {
  const [versions, wanted] = [table.version.values, codeOfName(version)];
  const [tasks, verdicts] = [table.task.values, table.verdict.values];
  const counts = new Map<number, { correct: number; labelled: number }>();
  for (let row = 0; row < tasks.length; row++) {
    const correct = verdictAt(verdicts, row);
    if (correct === null || versions[row] !== wanted) continue;
    const count = entryOf(counts, tasks[row] ?? 0, () => ({ correct: 0, labelled: 0 }));
    count.labelled++;
    count.correct += Number(correct);
  }
  return new Map([...counts].map(([task, { correct, labelled }]) => [task, correct / labelled]));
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
