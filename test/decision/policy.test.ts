import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/contract/defaults.js';
import { isControl } from '../../src/decision/control.js';
import { defaultPolicy, servedPolicy } from '../../src/decision/policy.js';
import { thresholdsOf } from '../../src/decision/thresholds.js';
import { unitHash } from '../../src/statistics/random.js';
import { policyOf, shareOf, simulatedAgent } from '../fitting/simulation.js';
import { times } from '../scoring/shorthand.js';

test('policy 0 serves the defaults, and says how many runs each gate needs', () => {
  expect(thresholdsOf(defaultPolicy('new'), 'evidence')).toMatchObject({
    policy: 0,
    recovery: 0.5,
    stop: 0,
    maxAttempts: 3,
    controlShare: 0.05,
    gates: { recovery: { status: 'default', needed: 29 }, stop: { status: 'default', needed: 59 } },
  });
});

test('policy 0 asks for as many runs as a fit on none does', () => {
  for (const settings of [{}, { maxAcceptedError: 0.1 }]) {
    const [before, after] = [
      defaultPolicy('sim', { ...DEFAULT_SETTINGS, ...settings }),
      policyOf([], settings),
    ];
    expect(before.gates.recovery.reported.needed).toBe(after.gates.recovery.reported.needed);
    expect(before.gates.recovery.probability.needed).toBe(after.gates.recovery.probability.needed);
    expect(before.gates.next.needed).toBe(after.gates.next.needed);
  }
});

describe('a stored policy', () => {
  const stored = policyOf(simulatedAgent(1).answers(100), { version: 'v1' });
  const { recovery } = thresholdsOf(stored, 'reported');

  test("is served with today's defaults, and with the promises that it was fitted to", () => {
    const today = {
      defaultRecovery: 0.9,
      defaultStop: 0.1,
      defaultMaxAttempts: 5,
      controlShare: 0.2,
      maxNeedlessRecovery: 0.01,
    };
    const served = servedPolicy(stored, { ...DEFAULT_SETTINGS, ...today, mutedFindings: ['stuck'] }, 'v1');
    expect(served.settings).toMatchObject({ mutedFindings: ['stuck'], maxNeedlessRecovery: 0.1 });
    expect(thresholdsOf(served, 'reported')).toMatchObject({
      recovery,
      stop: 0.1,
      maxAttempts: 5,
      controlShare: 0.2,
    });
    expect(thresholdsOf(served, 'evidence').recovery).toBe(0.9);
  });

  test('is inherited by another release, which is asked for more control runs', () => {
    expect(thresholdsOf(servedPolicy(stored, DEFAULT_SETTINGS, 'v2'), 'reported')).toMatchObject({
      recovery,
      controlShare: 0.25,
      gates: { recovery: { status: 'inherited', fromVersion: 'v1' }, stop: { status: 'default' } },
    });
  });
});

describe('control runs', () => {
  const tasks = times(20_000, (i) => `task-${i}`);

  test('are the share asked for, also among numbered tasks', () => {
    expect(shareOf(tasks, (task) => isControl('a', task, 0.05))).toBeCloseTo(0.05, 2);
    expect(tasks.slice(0, 100).some((task) => isControl('a', task, 0.05))).toBe(true);
    expect(tasks.some((task) => isControl('a', task, 0) || !isControl('a', task, 1))).toBe(false);
  });

  test('are chosen apart for each agent', () => {
    expect(shareOf(tasks, (task) => isControl('a', task, 0.5) && isControl('b', task, 0.5))).toBeCloseTo(
      0.25,
      1,
    );
  });

  test('come from the documented hash, which other languages must be able to repeat', () => {
    expect(['finder\nq1', 'équipe\n任务'].map((text) => unitHash(text) * 2 ** 32)).toEqual([
      1524417304, 3538805528,
    ]);
  });
});
