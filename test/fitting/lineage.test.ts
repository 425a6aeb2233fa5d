import { describe, expect, test } from 'vitest';
import type { Policy } from '../../src/contract/policy.js';
import type { LabelledRun } from '../../src/contract/run.js';
import { assess } from '../../src/decision/assess.js';
import { isControl } from '../../src/decision/control.js';
import { GATE_NAMES, gateAt } from '../../src/decision/gates.js';
import { modelOf } from '../../src/decision/model.js';
import { thresholdsOf } from '../../src/decision/thresholds.js';
import { times } from '../scoring/shorthand.js';
import { correctOnes, policyOf, shareOf, simulatedAgent } from './simulation.js';

function dipsBelow(run: LabelledRun, threshold: number): boolean {
  return run.events.some(({ runConfidence = 1 }) => runConfidence < threshold);
}

describe('twenty rounds of obeying the stop gate and refitting on the newest runs', () => {
  const fresh = correctOnes(simulatedAgent(0).walks(3000));

  /** The share of correct runs that the gate would stop, after each round. */
  function falseStops({ stamped = false, remembers = true }): number[] {
    const agent = simulatedAgent(1);
    let runs = agent.walks(200);
    let policy = policyOf(runs, { maxFalseStop: 0.1 });
    return times(20, () => {
      const { stop } = thresholdsOf(policy, 'reported');
      const round = agent.walks(150).flatMap((run): LabelledRun[] => {
        const control = stamped && isControl('sim', run.id, 0.2);
        const stopped = !control && dipsBelow(run, stop);
        if (!stamped) return stopped ? [] : [run];
        return [
          { ...run, policy: policy.policy, control, ...(stopped && { outcome: 'stopped', correct: false }) },
        ];
      });
      runs = [...runs, ...round].slice(-400);
      policy = policyOf(runs, { previous: remembers ? policy : null, maxFalseStop: 0.1 });
      const served = thresholdsOf(policy, 'reported').stop;
      return shareOf(fresh, (run) => dipsBelow(run, served));
    });
  }

  test.each([true, false])(
    'do not ratchet it upward, whether or not the runs name their policy (%s)',
    (stamped) => {
      const rates = falseStops({ stamped });
      expect(shareOf(rates, (rate) => rate > 0.1)).toBeLessThanOrEqual(0.1);
      expect(rates.at(-1)).toBeGreaterThan(0);
      expect(rates.at(-1)).toBeLessThan(0.1);
    },
  );

  test('do, when the survivors pass for a fair sample', () => {
    expect(falseStops({ remembers: false }).at(-1)).toBeGreaterThan(0.25);
  });
});

describe('which runs certify', () => {
  const agent = simulatedAgent(2);
  const statusOf = (policy: Policy): string => policy.gates.recovery.reported.status;

  test.each([
    [{}, 'certified'],
    [{ policy: 7, control: true }, 'certified'],
    [{ policy: 0, control: false }, 'certified'],
    [{ policy: 7, control: false }, 'default'],
    [{ policy: 7 }, 'default'],
    [{ control: false }, 'default'],
    [{ outcome: 'stopped' }, 'default'],
  ] as const)('runs with %o leave the gate %s', (fields, status) => {
    expect(statusOf(policyOf(agent.answers(100, fields)))).toBe(status);
  });

  test('runs under the defaults do not, if the defaults stop runs', () => {
    expect(statusOf(policyOf(agent.answers(100, { policy: 0 }), { defaultStop: 0.2 }))).toBe('default');
  });

  test('runs under an early policy do, if it served only the defaults', () => {
    const previous = policyOf(agent.answers(5));
    expect(statusOf(policyOf(agent.answers(100, { policy: 1 }), { previous }))).toBe('certified');
  });

  test('runs under a policy from elsewhere never do, even once its number is reached', () => {
    const runs = agent.answers(100, { policy: 1 });
    expect(statusOf(policyOf(runs, { previous: policyOf(runs) }))).toBe('default');
  });

  test('a gate and its model stay while the window holds too few control runs for new ones', () => {
    const previous = policyOf(agent.answers(200));
    const policy = policyOf(agent.answers(200, { policy: 1 }), { previous });
    expect(policy.gates.recovery).toEqual(previous.gates.recovery);
    expect(policy.model).toEqual(previous.model);
  });

  test('a gate does not stay once another bound is asked for', () => {
    const previous = policyOf(agent.answers(200));
    const policy = policyOf(agent.answers(200, { policy: 1 }), { previous, maxNeedlessRecovery: 0.01 });
    expect(statusOf(policy)).toBe('default');
  });

  test('more control runs are asked for while the stop rule waits for them', () => {
    expect(policyOf(agent.walks(100)).controlShare).toBe(0.25);
    expect(policyOf(agent.walks(100), { controlShare: 0 }).controlShare).toBe(0);
    expect(policyOf(agent.walks(300)).controlShare).toBe(0.05);
  });
});

describe('drift', () => {
  const agent = simulatedAgent(3);
  const control = { policy: 1, control: true };
  const before = agent.answers(600);
  const during = agent.answers(80, control, -2);
  const after = agent.answers(200, control, -2);
  const fresh = correctOnes(agent.answers(3000, {}, -2));
  const first = policyOf(before);
  const withdrawn = policyOf([...before, ...during], { previous: first });
  const trueRate = (policy: Policy): number =>
    shareOf(fresh, ({ confidence = 1 }) => confidence < thresholdsOf(policy, 'reported').recovery);

  test('withdraws the gates, which serve the lower of the default and the old number', () => {
    const old = thresholdsOf(first, 'reported').recovery;
    expect(thresholdsOf(withdrawn, 'reported')).toMatchObject({
      recovery: Math.min(0.5, old),
      controlShare: 0.25,
      gates: { recovery: { status: 'withdrawn', needed: 29, reason: expect.stringContaining('drifted') } },
    });
    const lowDefault = policyOf([...before, ...during], { previous: first, defaultRecovery: 0.01 });
    expect(thresholdsOf(lowDefault, 'reported').recovery).toBe(0.01);
    expect(assess(withdrawn, agent.run({ correct: true, confidence: 0.9 })).decidedBy).toBe('reported');
  });

  test('stays withdrawn until there are later runs', () => {
    expect(policyOf([...before, ...during], { previous: withdrawn }).gates).toEqual(withdrawn.gates);
  });

  test('later runs alone certify a new gate, which holds where one on all runs would not', () => {
    const all = [...before, ...during, ...after];
    const policy = policyOf(all, { previous: withdrawn });
    expect(policy.gates.recovery.reported).toMatchObject({
      status: 'certified',
      runs: correctOnes(after).length,
    });
    expect(policy.gates.recovery.probability.status).toBe('certified');
    expect(trueRate(policy)).toBeLessThan(0.1);
    expect(trueRate(policyOf(all))).toBeGreaterThan(0.15);
  });

  test('in a history with no control runs, the runs after the alarm certify at once', () => {
    const history = [...before, ...[...during, ...after].map(({ policy, control, ...run }) => run)];
    const policy = policyOf(history, { previous: first });
    expect(policy.lineage.driftedAt).not.toBeNull();
    expect(policy.gates.recovery.reported.status).toBe('certified');
    expect(trueRate(policy)).toBeLessThan(0.1);
  });

  test('is seen although one run is dated far in the future', () => {
    const stray = agent.run({ correct: true, confidence: 0.9, at: '2099-01-01T00:00:00.000Z' });
    const policy = policyOf([...before, ...during, stray], { previous: policyOf([...before, stray]) });
    expect(policy.lineage.driftedAt).toBe(during.at(-1)?.at);
  });

  test('in accuracy alone withdraws a bound on accepted error', () => {
    const previous = policyOf(before, { maxAcceptedError: 0.2 });
    const worse = agent.answers(150, control).map((run, i) => ({ ...run, correct: i % 3 === 0 }));
    const policy = policyOf([...before, ...worse], { previous, maxAcceptedError: 0.2 });
    expect([previous, policy].map(({ gates }) => gates.recovery.reported.status)).toEqual([
      'certified',
      'withdrawn',
    ]);
  });

  test.each([4, 5, 6])('leaves a steady agent alone (seed %i)', (seed) => {
    const steady = simulatedAgent(seed);
    const runs = steady.answers(100);
    let policy = policyOf(runs);
    for (let round = 0; round < 8; round++) {
      runs.push(...steady.answers(100, control));
      policy = policyOf(runs, { previous: policy });
    }
    expect(policy.lineage.driftedAt).toBeNull();
  });
});

describe('a new release', () => {
  const agent = simulatedAgent(7);
  const old = policyOf(agent.walks(400), { version: 'v1' });
  const few = agent.walks(10);
  const young = policyOf(few, { previous: old, version: 'v2' });

  test('inherits every gate, with the model behind them', () => {
    expect(modelOf(young)).toEqual(modelOf(old));
    for (const name of GATE_NAMES.filter(({ score }) => score !== 'evidence')) {
      const { threshold } = gateAt(old.gates, name);
      expect(gateAt(young.gates, name)).toMatchObject({ status: 'inherited', fromVersion: 'v1', threshold });
    }
    expect(young.gates.recovery.reported.needed).toBe(29 - correctOnes(few).length);
  });

  test('hands on the release that a gate was certified on', () => {
    const third = policyOf([], { previous: young, version: 'v3' });
    expect(third.gates.recovery.reported).toMatchObject({ status: 'inherited', fromVersion: 'v1' });
  });

  test('gets gates of its own from its own runs', () => {
    const grown = policyOf([...few, ...agent.walks(400, { control: true })], {
      previous: young,
      version: 'v2',
    });
    expect(grown.gates.next.status).toBe('certified');
    expect(grown.gates.recovery.probability.status).toBe('certified');
    expect(grown.model).not.toEqual(old.model);
  });

  test('inherits nothing across a change in what the scores mean', () => {
    const rekinded = policyOf(few, { previous: old, version: 'v2', toolKinds: { think: 'read' } });
    const rescored = policyOf(few, { previous: { ...old, scorer: 0 }, version: 'v2' });
    for (const { gates, model } of [rekinded, rescored])
      expect([gates.next.status, model]).toEqual(['default', null]);
  });
});
