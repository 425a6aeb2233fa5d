import { describe, expect, test } from 'vitest';
import type { Policy } from '../../src/contract/policy.js';
import { assess } from '../../src/decision/assess.js';
import { isControl } from '../../src/decision/control.js';
import { gateAt, inForce } from '../../src/decision/gates.js';
import { thresholdsOf } from '../../src/decision/thresholds.js';
import { times } from '../scoring/shorthand.js';
import { trials } from '../support/trials.js';
import { correctOnes, GATES_OF_WALKS, policyOf, shareOf, simulatedAgent } from './simulation.js';
import { asStep, trueRate, uniformAgent } from './uniform.js';

describe('rounds of obeying the stop gate and refitting on the newest runs', () => {
  /** The share of correct runs that the gate would stop, after each round. */
  function falseStops({ stamped = false, remembers = true }) {
    const agent = uniformAgent(1);
    let runs = agent(200).map(asStep);
    let policy = policyOf(runs, { maxFalseStop: 0.1 });
    return times(trials(4, 10), () => {
      const { stop } = thresholdsOf(policy, 'reported');
      const round = agent(150).map((run) => {
        const control = stamped && isControl('sim', run.id, 0.4);
        const stopped = !control && run.confidence < stop;
        return stamped
          ? { ...run, policy: policy.policy, control, ...(stopped && { outcome: 'stopped' }) }
          : !stopped && run;
      });
      runs = [...runs, ...round.filter(Boolean).map(asStep)].slice(-300);
      policy = policyOf(runs, { previous: remembers ? policy : null, maxFalseStop: 0.1 });
      return trueRate(thresholdsOf(policy, 'reported').stop);
    });
  }

  test.each([true, false])(
    'do not ratchet it upward, whether or not the runs name their policy (%s)',
    (stamped) => {
      const rates = falseStops({ stamped });
      expect(shareOf(rates, (rate) => rate > 0.1)).toBeLessThanOrEqual(0.1);
      // Where the runs that certified it are gone, it lapses, and is certified anew on those that ran without it.
      expect(Math.max(...rates.slice(-3))).toBeGreaterThan(0);
    },
  );

  test('do, when the survivors pass for a fair sample', () => {
    expect(shareOf(falseStops({ remembers: false }), (rate) => rate > 0.1)).toBeGreaterThan(0.25);
  });
});

test('an imported history still certifies a stop gate after that was once not served', () => {
  const agent = uniformAgent(2);
  const history = agent(200).map(asStep);
  const runs = [...history, ...agent(20, { policy: 1, control: false }).map(asStep)];
  const strict = policyOf(runs, { previous: policyOf(history), maxFalseStop: 0.001 });
  const statuses = [strict, policyOf(runs, { previous: strict })].map(
    ({ gates }) => gates.stop.reported.status,
  );
  expect(statuses).toEqual(['default', 'certified']);
});

describe('which runs certify', () => {
  const agent = simulatedAgent(2);
  const statusOf = (policy: Policy): string => policy.gates.recovery.reported.status;

  const gateOn = (runs) => policyOf(runs).gates.recovery.reported;

  test.each([{}, { policy: 7, control: true }, { policy: 7, control: false }])(
    'runs with %o do, if they answered at once',
    (fields) => expect(gateOn(agent.answers(100, fields)).status).toBe('certified'),
  );

  test('runs that were all handed over do not, whatever their labels', () => {
    expect(statusOf(policyOf(agent.answers(100, { outcome: 'stopped' })))).toBe('default');
  });

  /** An agent that hands over under 0.6, where a fifth of its correct runs lie. */
  const obeying = (runs, isControl = () => false) =>
    runs.map((run, i) =>
      run.confidence < 0.6 && !isControl(i)
        ? { ...run, policy: 1, correct: null, outcome: 'stopped' }
        : { ...run, policy: 1, control: isControl(i) },
    );

  test.each([1, 10])(
    'runs that were handed over count at their worst, with a label on 1 run in %i',
    (every) => {
      const runs = obeying(uniformAgent(4)(400 * every)).map((run, i) =>
        i % every ? { ...run, correct: null } : run,
      );
      const { threshold, censored, runs: correct, awaitsControls } = gateOn(runs);
      expect([trueRate(threshold), awaitsControls]).toEqual([0, true]);
      expect(censored / correct).toBeCloseTo((0.7 * 0.2 + 0.3 * 0.8) / (0.7 * 0.8), 0.5);
      expect(trueRate(gateOn(runs.filter(({ outcome }) => !outcome)).threshold)).toBeGreaterThan(0.2);
    },
  );

  test('control runs stand in for them, and more are asked for until they are enough', () => {
    const [few, many] = [200, 1200].map((count) =>
      policyOf(obeying(uniformAgent(5)(count), (i) => i % 4 === 0)),
    );
    expect([few.controlShare, many.controlShare]).toEqual([0.25, 0.05]);
    expect(trueRate(many.gates.recovery.reported.threshold)).toBeGreaterThan(0.03);
    expect(trueRate(many.gates.recovery.reported.threshold)).toBeLessThan(0.1);
  });

  test('more control runs are asked for while the stop rule waits for them', () => {
    expect(policyOf(agent.walks(70)).controlShare).toBe(0.25);
    expect(policyOf(agent.walks(70), { controlShare: 0 }).controlShare).toBe(0);
    expect(policyOf(agent.walks(300)).controlShare).toBe(0.05);
  });
});

describe('drift', () => {
  const agent = uniformAgent(3);
  const control = { policy: 1, control: true };
  const [before, during, after] = [agent(600), agent(40, control, 0.2), agent(200, control, 0.2)];
  const first = policyOf(before);
  const withdrawn = policyOf([...before, ...during], { previous: first });
  const served = (policy) => thresholdsOf(policy, 'reported').recovery;

  test('withdraws the gates, which serve the lower of the default and the old number', () => {
    expect(thresholdsOf(withdrawn, 'reported')).toMatchObject({
      recovery: Math.min(withdrawn.defaults.reported.threshold, served(first)),
      controlShare: 0.25,
      gates: { recovery: { status: 'withdrawn', reason: expect.stringContaining('drifted') } },
    });
    const withDefault = (defaultRecovery) =>
      served(policyOf([...before, ...during], { previous: first, defaultRecovery }));
    expect([withDefault(0.01), withDefault(0.9)]).toEqual([0.01, served(first)]);
  });

  test('stays withdrawn until there are later runs', () => {
    const again = policyOf([...before, ...during], { previous: withdrawn });
    expect([again.gates.recovery.reported.status, served(again)]).toEqual(['withdrawn', served(withdrawn)]);
  });

  test('later runs alone certify a new gate, which holds where one on all runs would not', () => {
    const all = [...before, ...during, ...after];
    // Wherever the fits fell.
    for (const previous of [withdrawn, first]) {
      const policy = policyOf(all, { previous });
      expect([policy.gates.recovery.reported.status, policy.gates.recovery.probability.status]).toEqual([
        'certified',
        'certified',
      ]);
      expect(trueRate(served(policy), 0.2)).toBeLessThan(0.1);
    }
    expect(trueRate(served(policyOf(all.map(({ policy, control, ...run }) => run))), 0.2)).toBeGreaterThan(
      0.15,
    );
  });

  test('is seen although one run is dated far in the future', () => {
    const stray = agent(1, { correct: true, confidence: 0.9, at: '2099-01-01T00:00:00.000Z' });
    const policy = policyOf([...before, ...during, ...stray], { previous: policyOf([...before, ...stray]) });
    expect(policy.lineage.driftedAt < after[0].at).toBe(true);
    expect(policy.gates.recovery.reported.status).toBe('withdrawn');
  });

  test.each([null, 1.5])(
    'in accuracy alone ends a bound on accepted error, and no more is accepted than before (cost %s)',
    (wrongAnswerCost) => {
      const settings = { maxAcceptedError: 0.15, wrongAnswerCost };
      const calibrated = simulatedAgent(3);
      let runs = calibrated.answers(600);
      let policy = policyOf(runs, settings);
      const [old, fresh] = [policy, calibrated.answers(500)];
      const accepted = (under) => shareOf(fresh, (run) => assess(under, run).answer === 'accept');
      for (const count of [30, 300]) {
        runs = [
          ...runs,
          ...calibrated.answers(count, control).map((run, i) => ({ ...run, correct: i % 3 === 0 })),
        ];
        policy = policyOf(runs, { previous: policy, ...settings });
        expect(inForce(policy.gates.recovery.reported)).toBe(false);
        expect(served(policy)).toBe(served(old));
        expect(accepted(policy)).toBeLessThanOrEqual(accepted(old));
      }
      expect(served(old)).toBeGreaterThan(0.6);
    },
  );

  test.each(times(trials(1, 3), (i) => 4 + i))('leaves a steady agent alone (seed %i)', (seed) => {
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
  const [old, few] = [agent.walks(400, { version: 'v1' }), agent.walks(10)];
  const young = policyOf([...old, ...few], { previous: policyOf(old, { version: 'v1' }), version: 'v2' });

  test('inherits every gate from the runs before it, and says what it lacks', () => {
    for (const name of GATES_OF_WALKS)
      expect(gateAt(young.gates, name)).toMatchObject({ status: 'inherited', fromVersion: 'v1' });
    expect(young.gates.recovery.reported.needed).toBe(29 - correctOnes(few).length);
  });

  test('gets gates of its own from its own runs', () => {
    const { gates } = policyOf([...old, ...few, ...agent.walks(150, { control: true })], {
      previous: young,
      version: 'v2',
    });
    expect([gates.next.status, gates.recovery.probability.status]).toEqual(['certified', 'certified']);
  });

  test('lends nothing to an older one', () => {
    const { gates } = policyOf([...agent.walks(10), ...agent.walks(200, { version: 'later' })], {
      version: 'earlier',
    });
    expect(gates.recovery.reported.status).toBe('default');
  });
});
