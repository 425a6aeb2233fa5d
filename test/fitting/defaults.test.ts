import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/contract/defaults.js';
import { assess } from '../../src/decision/assess.js';
import { servedPolicy } from '../../src/decision/policy.js';
import { thresholdsOf } from '../../src/decision/thresholds.js';
import { underLowest } from '../../src/fitting/defaults.js';
import { times } from '../scoring/shorthand.js';
import { policyOf, shareOf } from './simulation.js';
import { uniformAgent } from './uniform.js';

const agent = uniformAgent(1);
const unlabelled = (count, fields, shift) => agent(count, { correct: null, ...fields }, shift);
const served = (policy) => thresholdsOf(policy, 'reported').recovery;

const runs = unlabelled(600);
const first = policyOf(runs);

test('with no label, it fires on the lowest tenth of the runs, or the share that is set', () => {
  expect(thresholdsOf(first, 'reported').gates.recovery.status).toBe('default');
  const heldBack = (policy) => shareOf(runs, (run) => assess(policy, run).answer === 'recover');
  expect([heldBack(first), heldBack(policyOf(runs, { maxNeedlessRecovery: 0.25 }))]).toEqual([0.1, 0.25]);
});

test('is 0.5 until there are 50 runs, and the setting overrules it', () => {
  expect(served(policyOf(runs.slice(0, 49)))).toBe(0.5);
  expect(served(policyOf(runs.slice(0, 50)))).toBeLessThan(0.5);
  expect(served(policyOf(runs, { defaultRecovery: 0.7 }))).toBe(0.7);
  expect(served(servedPolicy(first, { ...DEFAULT_SETTINGS, defaultRecovery: 0.7 }, null))).toBe(0.7);
});

test('a new release starts from the runs before it, but not from those of another environment', () => {
  const next = unlabelled(5, { version: 'v2' });
  expect(
    served(policyOf([...runs.map((run) => ({ ...run, version: 'v1' })), ...next], { version: 'v2' })),
  ).toBeCloseTo(served(first), 1);
  expect(
    served(
      policyOf([...runs.map((run) => ({ ...run, environment: 'staging' })), ...next], { version: 'v2' }),
    ),
  ).toBe(0.5);
});

test('the runs that it held back still count, also where they kept no score', () => {
  const recovered = {
    confidence: undefined,
    policy: 1,
    decisions: [{ question: 'answer', after: 0, action: 'recover' }],
  };
  const obedient = unlabelled(2000).map((run) =>
    run.confidence < served(first) ? { ...run, ...recovered } : run,
  );
  expect(served(policyOf(obedient, { previous: first }))).toBeCloseTo(served(first), 1);
  expect(served(policyOf(obedient.filter(({ policy }) => !policy)))).toBeGreaterThan(served(first) + 0.1);
});

test('runs that obeyed it certify the first gate', () => {
  const obedient = agent(60, { policy: first.policy, control: false });
  expect(policyOf([...runs, ...obedient], { previous: first }).gates.recovery.reported.status).toBe(
    'certified',
  );
});

describe('in an outage', () => {
  const broken = (count, fields) =>
    unlabelled(count, fields).map((run) => ({ ...run, confidence: run.confidence / 10 }));

  test('it stays where it was, also once the outage fills the window, and after it', () => {
    let [all, policy] = [runs, first];
    for (const more of [broken(200), broken(3000), unlabelled(100)]) {
      all = [...all, ...more];
      policy = policyOf(all, { previous: policy });
      expect(served(policy)).toBeCloseTo(served(first), 1);
    }
    expect(served(policyOf(all))).toBeLessThan(0.1);
  });

  test('it follows a fall that has lasted over a week', () => {
    const later = broken(500, { at: '2026-03-01T00:00:00.000Z' });
    expect(served(policyOf([...runs, ...later], { previous: first }))).toBeLessThan(0.1);
  });
});

test('it follows a mild fall, but under maxAcceptedError it never loosens', () => {
  const settings = { maxAcceptedError: 0.1 };
  const high = runs.map((run) => ({ ...run, confidence: 0.7 + 0.3 * run.confidence }));
  const later = unlabelled(2000, {}, 0.1);
  const fallen = [...runs, ...later];
  expect(served(policyOf(fallen, { previous: first }))).toBe(served(policyOf(later)));
  const strict = policyOf(high, settings);
  expect(served(strict)).toBeGreaterThan(0.8);
  expect(served(policyOf(fallen, { ...settings, previous: strict }))).toBe(served(strict));
  expect(served(policyOf(fallen, settings))).toBe(0.5);
});

test.each([
  ['a large tie at 0', { 0: 30, 0.8: 70 }, 30],
  ['nothing but 0', { 0: 100 }, 100],
  ['a tie that reaches a little over', { 0.2: 1, 0.6: 13, 0.9: 86 }, 14],
  ['a tie that reaches far over', { 0.2: 6, 0.6: 40, 0.9: 54 }, 6],
  ['a large tie of confident runs', { 0.9: 45, 0.95: 55 }, 0],
  ['one score', { 0.3: 100 }, 0],
])('with %s, it fires on so many of 100 runs', (_, counts, fired) => {
  const scores = Object.entries(counts).flatMap(([score, count]) => times(count, () => +score));
  expect(scores.filter((score) => score < underLowest(scores, 0.1))).toHaveLength(fired);
});
