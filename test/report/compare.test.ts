import { describe, expect, test } from 'vitest';
import { defaultPolicy } from '../../src/decision/policy.js';
import { startTally, tallyRun } from '../../src/report/aggregate/tally.js';
import { differenceOf, resultsOf } from '../../src/report/compare.js';
import { summarise } from '../../src/report/summary/summary.js';
import { trajectoryOf } from '../../src/scoring/trajectory.js';
import { seededRandom } from '../../src/statistics/random.js';
import { runOf, times } from './fixtures.js';

const template = summarise(runOf({}), trajectoryOf(runOf({}), {}));

/** Each run is its task's number and its verdict, and perhaps other fields and a probability. */
function compared(...releases) {
  const [base, candidate] = releases.map((runs) => {
    const tally = startTally(defaultPolicy('finder'));
    for (const [task, correct, fields, probability = null] of runs)
      tallyRun(tally, { ...template, task, correct, version: '1', ...fields }, probability);
    return resultsOf(tally, '1');
  });
  return differenceOf(base, candidate);
}

test.each([
  ['share their tasks', 0, 1],
  ['share no task', 1000, 1],
  ['run each of their tasks eight times', 1000, 8],
])('equal releases that %s are seldom told apart', (_, offset, repeats) => {
  const random = seededRandom(repeats + offset);
  const verdicts = times(300, () => {
    const chances = new Map();
    const chanceOf = (task) => chances.get(task) ?? chances.set(task, random() < 0.6 ? 0.95 : 0.2).get(task);
    const release = (from) =>
      times(40 * repeats, (i) => from + (i % 40)).map((task) => [task, random() < chanceOf(task)]);
    return compared(release(0), release(offset)).verdict;
  });
  expect(verdicts.filter((verdict) => verdict !== 'unclear').length).toBeLessThanOrEqual(0.07 * 300);
});

test('pairing sees a loss that the same runs unpaired cannot', () => {
  const base = times(300, (task) => [task, task < 150]);
  const candidate = times(300, (task) => [task, task < 138]);
  expect(compared(base, candidate)).toMatchObject({
    method: 'paired',
    paired: 300,
    difference: -0.04,
    verdict: 'worse',
  });
  expect(compared(candidate, base).verdict).toBe('better');
  const renamed = candidate.map(([task, correct]) => [task + 300, correct]);
  expect(compared(base, renamed)).toMatchObject({ method: 'unpaired', paired: 0, verdict: 'unclear' });
});

test('easy tasks that only one release met do not count for it', () => {
  const shared = times(120, (task) => [task, task % 2 === 0]);
  const easy = times(900, (task) => [1000 + task, true]);
  expect(compared([...shared, ...easy], shared)).toMatchObject({ difference: 0, verdict: 'unclear' });
});

test('two tasks settle nothing, and no labels give no figures', () => {
  const both = (correct) => times(2, (task) => [task, correct]);
  expect(compared(both(true), both(false))).toMatchObject({ difference: -1, verdict: 'unclear' });
  expect(compared(both(true), both(null))).toMatchObject({ difference: null, verdict: 'unclear' });
});

describe('runs that did not finish', () => {
  const base = times(200, (task) => [task, task % 5 > 0]);
  const gated = { policy: 1, control: false, outcome: 'stopped' };
  const instead = (isLost, fields, probability?) =>
    base.map(([task, correct]) => (isLost(task) ? [task, null, fields, probability] : [task, correct]));

  test.each(['crashed', 'stopped'])('count as wrong when the agent %s by itself', (outcome) => {
    const candidate = instead((task) => task % 2 === 0, { outcome });
    expect(compared(base, candidate)).toMatchObject({ difference: -0.4, verdict: 'worse' });
  });

  test('count at the rate at which the others are labelled', () => {
    const release = (crashes) =>
      times(4000, (task) =>
        crashes && task % 20 === 1
          ? [task + 4000, null, { outcome: 'crashed' }]
          : [task, task % 10 ? null : true],
      );
    expect(compared(release(false), release(true)).difference).toBeGreaterThan(-0.08);
  });

  test('do not flatter a release that obeys a stop gate, nor fail it for the false stops that are allowed', () => {
    const stopped = { ...gated, intervention: { kind: 'stopped' } };
    const candidate = instead((task) => task % 5 === 0 || task % 25 === 1, stopped);
    expect(compared(base, candidate)).toMatchObject({ difference: -0.04, verdict: 'unclear' });
  });

  test('count by their probability when a gate handed them over', () => {
    const handed = {
      ...gated,
      intervention: { kind: 'handedOver' },
      reading: { value: 0.8, threshold: 0.9 },
    };
    const candidate = instead((task) => task < 100, handed, 0.8);
    const { difference, verdict } = compared(base, candidate);
    expect([Math.abs(difference) < 1e-9, verdict]).toEqual([true, 'unclear']);
  });
});

test('a comparison says when it has too little to go on', () => {
  const suite = (size, labelled) => times(size, (task) => [task, task < labelled ? true : null]);
  const enough = (...releases) => compared(...releases).enough;
  expect([enough(suite(60, 60), suite(60, 6)), enough(suite(60, 60), suite(3, 3))]).toEqual([false, false]);
  expect([enough(suite(12, 12), suite(12, 12)), enough(suite(900, 25), suite(900, 25))]).toEqual([
    true,
    true,
  ]);
});

test("an unaudited judge's word makes no release better", () => {
  const release = (right, audited) =>
    times(200, (task) => [task, task < right, { judge: { passed: task < right, audited: task < audited } }]);
  expect(compared(release(100, 0), release(160, 0))).toMatchObject({
    verdict: 'unclear',
    unauditedJudge: true,
    enough: false,
  });
  expect(compared(release(100, 40), release(160, 0))).toMatchObject({ verdict: 'better', enough: true });
});
