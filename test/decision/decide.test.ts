import { describe, expect, test } from 'vitest';
import type { Assessment } from '../../src/contract/assessment.js';
import { DEFAULT_SETTINGS } from '../../src/contract/defaults.js';
import type { Gate, Policy } from '../../src/contract/policy.js';
import type { PostedEvent, RunFields } from '../../src/contract/run.js';
import type { Settings } from '../../src/contract/settings.js';
import { assess } from '../../src/decision/assess.js';
import { buildGates, gateAt } from '../../src/decision/gates.js';
import { NO_MODEL } from '../../src/decision/model.js';
import { defaultPolicy } from '../../src/decision/policy.js';
import { failed, times, WORK } from '../scoring/shorthand.js';

/** Its model gives every run 0.5. Gates are named as in `'stop evidence'`. */
function policyWith(gates: Record<string, Gate> = {}, settings: Partial<Settings> = {}): Policy {
  const policy = defaultPolicy('a', { ...DEFAULT_SETTINGS, ...settings });
  const given = buildGates((name) => gates[`${name.action} ${name.score}`] ?? gateAt(policy.gates, name));
  const model = {
    ...NO_MODEL,
    probability: { intercept: 0, terms: [], words: [] },
    stopRule: { intercept: 0, terms: [], words: [] },
  };
  return { ...policy, model, gates: { ...policy.gates, ...given } };
}

function at(threshold: number, status: Gate['status'] = 'certified'): Gate {
  return { status, threshold };
}

function assessed(policy: Policy, events: PostedEvent[], run: RunFields = {}): Assessment {
  const numbered = events.map((event, index) => ({ ...event, id: `${index + 1}` }));
  return assess(policy, { agent: 'a', id: 'r', ...run, events: numbered }, { steps: true });
}

describe('`answer`', () => {
  test.each([
    ['certified', 'probability', 'probability', 'recover'],
    ['inherited', 'probability', 'probability', 'recover'],
    // It serves the lower of its old number and the default.
    ['withdrawn', 'probability', 'probability', 'accept'],
    ['certified', undefined, 'evidence', 'accept'],
  ] as const)(
    'with a %s gate on probability, and %s recommended, is decided by %s',
    (status, recommended, decidedBy, answer) => {
      const policy = { ...policyWith({ 'recovery probability': at(0.9, status) }), recommended };
      expect(assessed(policy, WORK, { confidence: 0 })).toMatchObject({
        decidedBy,
        answer,
        scores: { probability: 0.5 },
      });
    },
  );

  test('without events is decided by reported, and fires strictly below the number', () => {
    expect(assessed(policyWith(), [], { confidence: 0.5 })).toMatchObject({
      decidedBy: 'reported',
      answer: 'accept',
    });
    expect(assessed(policyWith(), [], { confidence: 0.499 }).answer).toBe('recover');
  });

  test('is decided by a finding before any score', () => {
    const policy = policyWith({ 'recovery probability': at(0.1) });
    expect(assessed(policy, WORK, { requires: ['test'] })).toMatchObject({
      decidedBy: 'unverified',
      answer: 'recover',
    });
  });

  test('passes over a muted finding, which is still shown, and a null score fires no gate', () => {
    expect(assessed(policyWith({}, { mutedFindings: ['no_evidence'], defaultStop: 0.9 }), [])).toMatchObject({
      answer: 'accept',
      next: 'continue',
      decidedBy: 'reported',
      findings: [{ code: 'no_evidence' }],
    });
  });

  test.each([{ model: { format: 99 } }, { scorer: 99 }])('falls back to evidence under %o', (change) => {
    const policy = { ...policyWith({ 'recovery probability': at(0.9), 'stop next': at(0.9) }), ...change };
    expect(assessed(policy, WORK)).toMatchObject({
      decidedBy: 'evidence',
      next: 'continue',
      scores: { probability: null },
    });
  });
});

describe('`next`', () => {
  const events = WORK.map((event) => ({ ...event, runConfidence: 0.5 }));

  test.each([
    [{}, 'continue'],
    [{ 'stop next': at(0.6) }, 'stop'],
    [{ 'stop next': at(0.5), 'stop probability': at(1), 'stop evidence': at(1) }, 'continue'],
    [{ 'stop next': at(0.6, 'withdrawn') }, 'continue'],
    [{ 'stop probability': at(0.4), 'stop evidence': at(1) }, 'continue'],
    [{ 'stop evidence': at(1), 'stop reported': at(0) }, 'stop'],
    [{ 'stop reported': at(0.6) }, 'stop'],
    [{ 'stop evidence': at(1, 'withdrawn') }, 'continue'],
  ])('follows only the best gate in force: %j gives %s', (gates, next) => {
    expect(assessed(policyWith(gates), events).next).toBe(next);
  });

  test('follows the default on evidence when nothing is certified', () => {
    expect(assessed(policyWith({}, { defaultStop: 0.99 }), WORK).next).toBe('stop');
  });

  test('escalates on a finding, unless that is muted', () => {
    const stuck = [...WORK, ...times(3, () => failed('build', 'no such module'))];
    expect(assessed(policyWith({ 'stop next': at(1) }), stuck)).toMatchObject({
      next: 'escalate',
      answer: 'escalate',
    });
    expect(assessed(policyWith({}, { mutedFindings: ['stuck'] }), stuck).next).toBe('continue');
  });
});

describe('a control run', () => {
  const strict = policyWith({ 'recovery evidence': at(1), 'stop next': at(1) });

  test('ignores the score gates', () => {
    expect(assessed(strict, WORK)).toMatchObject({ next: 'stop', answer: 'recover' });
    expect(assessed(strict, WORK, { control: true })).toMatchObject({ next: 'continue', answer: 'accept' });
  });

  test('ignores the retry budget, but not the findings', () => {
    const events = [...WORK, failed('test', '1 failed')];
    const run: RunFields = { attempt: 3, requires: ['test'] };
    expect(assessed(strict, events, run).decidedBy).toBe('attempts_exhausted');
    expect(assessed(strict, events, { ...run, control: true }).decidedBy).toBe('check_failed');
  });
});

test("the run's confidence applies at its last step only, which agrees with the whole", () => {
  const { steps = [], scores, next, answer } = assessed(policyWith(), WORK, { confidence: 0.9 });
  expect(steps.map((step) => step.scores.reported)).toEqual([null, null, 0.9]);
  expect(steps.at(-1)).toEqual({ scores, next, answer });
});
