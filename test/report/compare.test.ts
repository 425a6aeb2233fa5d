import { expect, test } from 'vitest';
import { defaultPolicy } from '../../src/decision/policy.js';
import { accuracyByTask, differenceOf } from '../../src/report/compare.js';
import { startTally, tallyRun } from '../../src/report/report.js';
import { summarise } from '../../src/report/summary/summary.js';
import { trajectoryOf } from '../../src/scoring/trajectory.js';
import { seededRandom } from '../../src/statistics/random.js';
import { runOf, times } from './fixtures.js';

const template = summarise(runOf({}), trajectoryOf(runOf({}), {}));

/** Each run is its task's number and its verdict. */
function compared(...releases) {
  const [base, candidate] = releases.map((runs) => {
    const tally = startTally(defaultPolicy('finder'));
    for (const [task, correct] of runs) tallyRun(tally, { ...template, task, correct, version: '1' }, null);
    return accuracyByTask(tally, '1');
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
