import { sum } from 'simple-statistics';
import type { AttemptsGate } from '../contract/policy.js';
import type { Settings } from '../contract/settings.js';
import { upperBound } from '../statistics/bounds/binomial.js';
import type { Example } from './example.js';

type Attempt = Pick<Example, 'task' | 'attempt' | 'correct'>;
type Yield = { runs: number; correct: number };

/** Fewer retries than this say nothing about an attempt number. */
const FEWEST_RETRIES = 20;

/**
 * The retry budget, from success by attempt number. An attempt within the default is dropped only
 * when it surely does not pay, since few will be seen afterwards to show that it does. One beyond
 * the default is added when enough of them have paid.
 */
export function adviseAttempts(attempts: readonly Attempt[], settings: Settings): AttemptsGate {
  const { defaultMaxAttempts, minRetryYield, guaranteeLevel } = settings;
  const yields = retryYields(attempts);
  const at = (attempt: number): Yield => yields.get(attempt) ?? { runs: 0, correct: 0 };
  const runs = sum([...yields.values()].map((each) => each.runs));
  if (runs === 0) return { status: 'default', reason: 'no retries seen' };
  const told = (attempt: number): string =>
    `attempt ${attempt} succeeded in ${at(attempt).correct} of ${at(attempt).runs} runs`;

  const futile = [...yields.keys()]
    .filter((attempt) => attempt <= defaultMaxAttempts)
    .sort((a, b) => a - b)
    .find((attempt) => upperBound(at(attempt).correct, at(attempt).runs, 1 - guaranteeLevel) < minRetryYield);
  if (futile) return { status: 'estimated', maxAttempts: futile - 1, runs, reason: told(futile) };

  const pays = (each: Yield): boolean =>
    each.runs >= FEWEST_RETRIES && each.correct / each.runs >= minRetryYield;
  let maxAttempts = defaultMaxAttempts;
  while (pays(at(maxAttempts + 1))) maxAttempts++;
  return pays(at(maxAttempts))
    ? { status: 'estimated', maxAttempts, runs, reason: told(maxAttempts) }
    : { status: 'default', runs, reason: 'too few retries to tell whether they pay' };
}

/** A run of a task that was already solved is a rerun, and says nothing about retrying. */
function retryYields(attempts: readonly Attempt[]): Map<number, Yield> {
  const solvedAt = new Map<string, number>();
  for (const { task, attempt, correct } of attempts) {
    if (correct) solvedAt.set(task, Math.min(attempt, solvedAt.get(task) ?? attempt));
  }
  const yields = new Map<number, Yield>();
  for (const { task, attempt, correct } of attempts) {
    if (attempt === 1 || attempt > (solvedAt.get(task) ?? attempt)) continue;
    const before = yields.get(attempt) ?? { runs: 0, correct: 0 };
    yields.set(attempt, { runs: before.runs + 1, correct: before.correct + Number(correct) });
  }
  return yields;
}
