import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/contract/defaults.js';
import { thresholdsOf } from '../../src/decision/thresholds.js';
import { adviseAttempts } from '../../src/fitting/retries.js';
import { times } from '../scoring/shorthand.js';
import { policyOf, simulatedAgent } from './simulation.js';

/** From attempt 2 on: how many succeeded, of how many. */
function retries(...yields: [correct: number, runs: number][]) {
  return yields.flatMap(([correct, runs], index) =>
    times(runs, (i) => ({ task: `${index}-${i}`, attempt: index + 2, correct: i < correct })),
  );
}

test.each([
  ['retries that never work are dropped', retries([0, 66], [0, 66]), 'estimated', 1],
  ['too few of them are not', retries([0, 40]), 'default', undefined],
  ['a third attempt that never works is dropped', retries([20, 100], [0, 80]), 'estimated', 2],
  ['a yield just under the least is no proof', retries([20, 100], [3, 80]), 'default', undefined],
  ['the default is confirmed', retries([10, 67], [6, 58], [2, 52]), 'estimated', 3],
  [
    'attempts that keep paying are added',
    retries([9, 60], [9, 50], [8, 40], [5, 30], [0, 25]),
    'estimated',
    5,
  ],
  ['one lucky late attempt adds none', retries([9, 60], [9, 50], [1, 2]), 'estimated', 3],
])('%s', (_, attempts, status, maxAttempts) => {
  const advice = adviseAttempts(attempts, DEFAULT_SETTINGS);
  expect([advice.status, advice.maxAttempts]).toEqual([status, maxAttempts]);
});

test('reruns of a solved task are no retries', () => {
  const solved = times(100, (i) =>
    [1, 2].map((attempt) => ({ task: `s${i}`, attempt, correct: true })),
  ).flat();
  expect(adviseAttempts([...solved, ...retries([0, 66])], DEFAULT_SETTINGS).maxAttempts).toBe(1);
});

test('the budget is served, and rises again when control runs show that retries pay', () => {
  const agent = simulatedAgent(1);
  const futile = retries([0, 66]).map(agent.run);
  const previous = policyOf(futile);
  expect(thresholdsOf(previous, 'reported')).toMatchObject({
    maxAttempts: 1,
    gates: { attempts: { status: 'estimated', reason: 'attempt 2 succeeded in 0 of 66 runs' } },
  });
  const better = agent.answers(10, { attempt: 2, policy: 1, control: true });
  expect(thresholdsOf(policyOf([...futile, ...better], { previous }), 'reported').maxAttempts).toBe(3);
});
