import { mean } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/contract/defaults.js';
import { assess } from '../../../src/decision/assess.js';
import { thresholdsOf } from '../../../src/decision/thresholds.js';
import { evaluate } from '../../../src/evaluation/evaluate.js';
import { seededRandom } from '../../../src/statistics/random.js';
import { times } from '../../scoring/shorthand.js';
import { simulation, trials } from '../../support/trials.js';
import { correctOnes, policyOf, shareOf, simulatedAgent } from '../simulation.js';
import { recoveringAgent, WRONG_ANSWER } from './recovering.js';

const costs = { wrongAnswerCost: WRONG_ANSWER };
const reported = (policy) => thresholdsOf(policy, 'reported');

describe('drafts', () => {
  test('keep a rescue from counting as a needless recovery', () => {
    const [withDrafts, without] = [true, false].map((drafts) => {
      const agent = recoveringAgent(1, { drafts });
      return agent.needlessAt(reported(policyOf(agent.runs(1500, 0.9))).recovery);
    });
    expect(withDrafts).toBeGreaterThan(0.07);
    expect(withDrafts).toBeLessThan(0.1);
    expect(without).toBeLessThan(0.06);
  });

  test('teach probability the chance that the first answer is right', () => {
    const agent = recoveringAgent(2);
    const policy = policyOf(agent.runs(1500, 2));
    const first = agent.runs(2000, 0).filter(({ events }) => events[0].runConfidence < 0.4);
    const stated = mean(first.map((run) => assess(policy, run).scores.probability));
    expect(Math.abs(stated - shareOf(first, (run) => run.correct))).toBeLessThan(0.07);
  });
});

describe('with the cost of a wrong answer', () => {
  const agent = recoveringAgent(3);
  const runs = agent.runs(1500, 0.9);
  const policy = policyOf(runs, costs);

  test('the threshold is near the best, which a bound on needless recovery is not', () => {
    expect(agent.regretOf(policy)).toBeLessThan(1.03);
    expect(agent.regretOf(policyOf(runs))).toBeGreaterThan(1.15);
    expect(reported(policy).gates.recovery).toMatchObject({
      status: 'estimated',
      reason: expect.stringMatching(
        /costs 2 \(calls, measured\) and mends [67]\d% of wrong answers, net .* \(measured/,
      ),
    });
  });

  test('the expected cost is what runs then cost', () => {
    const { recovery, expectedCost } = reported(policy);
    expect(expectedCost.gated / (1 + agent.costAt(recovery))).toBeCloseTo(1, 0.7);
    expect(expectedCost.ungated / (1 + agent.costAt(0))).toBeCloseTo(1, 0.7);
  });

  test('an evaluation sets it beside the rules that need no fit', () => {
    const options = { agent: 'sim', settings: { ...DEFAULT_SETTINGS, ...costs }, folds: 2 };
    const { gates, never, always, fixed } = evaluate(runs, options).cost.rules;
    for (const [cost, threshold] of [
      [never, 0],
      [always, 2],
      [fixed, 0.7],
    ])
      expect(cost / (1 + agent.costAt(threshold))).toBeCloseTo(1, 0.6);
    expect(gates).toBeLessThan(Math.min(never, always));
  });

  test('an agent that has never recovered gets a stated assumption', () => {
    const { recovery, gates, controlShare } = reported(policyOf(agent.runs(300, 0), costs));
    expect(recovery).toBeGreaterThan(0.5);
    expect(gates.recovery.reason).toMatch(
      /costs 1 \(calls, assumed\) and is assumed to mend 50% .* yet to be measured/,
    );
    expect(controlShare).toBe(0.25);
  });

  test.each([
    ['mends nothing', { mends: () => 0, spoils: 0 }],
    ['spoils more than it mends', { mends: () => 0.3, spoils: 0.4 }],
  ])('a recovery that %s gets no gate', (_, habits) => {
    const { recovery, expectedCost, gates } = reported(
      policyOf(recoveringAgent(4, habits).runs(1200, 2), costs),
    );
    expect([recovery, gates.recovery.status]).toEqual([0, 'estimated']);
    expect(gates.recovery.reason).toContain('no gate on this score pays');
    expect(expectedCost.gated).toBeLessThanOrEqual(expectedCost.ungated);
  });

  test('a few lucky labels do not switch recovery off', () => {
    const lucky = correctOnes(agent.runs(60, 0)).slice(0, 25);
    expect(reported(policyOf(lucky, { wrongAnswerCost: 200 })).recovery).toBeGreaterThan(0.9);
    expect(reported(policyOf(lucky.slice(0, 10), costs))).toMatchObject({
      recovery: 0.5,
      expectedCost: null,
    });
  });

  test('maxAcceptedError is a floor under the threshold', () => {
    const answers = simulatedAgent(5).answers(1500);
    const cheap = { wrongAnswerCost: 2.5, recoveryCost: 1 };
    const limited = reported(policyOf(answers, { ...cheap, maxAcceptedError: 0.2 }));
    expect(limited.gates.recovery).toMatchObject({ status: 'certified', bounds: 'maxAcceptedError' });
    expect(limited.recovery).toBeGreaterThan(reported(policyOf(answers, cheap)).recovery + 0.2);
  });
});

test('the worst answers are handed over, the doubtful recovered and the rest accepted', () => {
  const agent = simulatedAgent(6);
  // Handing over is cheapest under a chance of 0.4, and accepting above 0.8.
  const policy = policyOf(agent.answers(3000), {
    wrongAnswerCost: 10,
    handOverCost: 4,
    recoveryCost: 1,
    recoveryYield: 0.5,
  });
  const answerAt = (confidence, control = false) => assess(policy, agent.run({ confidence, control })).answer;
  expect([0.2, 0.6, 0.95].map((confidence) => answerAt(confidence))).toEqual([
    'escalate',
    'recover',
    'accept',
  ]);
  expect(answerAt(0.2, true)).toBe('accept');
  expect(Math.abs(reported(policy).handOver - 0.4)).toBeLessThan(0.1);
  expect(Math.abs(reported(policy).recovery - 0.8)).toBeLessThan(0.1);
});

test('runs are stopped only where that pays, and never beyond the bound', () => {
  const agent = simulatedAgent(7);
  const runs = agent.walks(900);
  const fresh = correctOnes(agent.walks(1500));
  const stopped = (wrongAnswerCost) => {
    const policy = policyOf(runs, { wrongAnswerCost });
    return shareOf(fresh, (run) =>
      assess(policy, run, { steps: true }).steps.some(({ next }) => next === 'stop'),
    );
  };
  expect(stopped(1000)).toBe(0);
  expect(stopped(2)).toBeGreaterThan(0.01);
  // Where a lost answer costs next to nothing, stopping always pays, and only the bound holds it back.
  const [certified, priced] = [{}, { wrongAnswerCost: 0.01 }].map((settings) =>
    reported(policyOf(runs, settings)),
  );
  expect(priced.gates.stop).toMatchObject({ status: 'estimated', maxRate: 0.05 });
  expect(priced.stop).toBeLessThanOrEqual(certified.stop);
  expect(priced.stop).toBeCloseTo(certified.stop, 2);
});

test('without costs, a stop gate is served only where it makes a right answer cheaper', () => {
  const agent = simulatedAgent(8);
  const [runs, fresh] = [agent.walks(600), agent.walks(2000)];
  const costing = (first) => (run) => ({
    ...run,
    events: run.events.map((event, i) => ({ ...event, cost: i === 0 ? first : 1 })),
  });
  // Where the first step is this dear, there is little left to save.
  const { gates } = policyOf(runs.map(costing(40)));
  for (const gate of [gates.next, gates.stop.reported, gates.stop.probability])
    expect(gate).toMatchObject({
      threshold: 0,
      caught: 0,
      reason: expect.stringContaining('right answer cheaper'),
    });

  const costPerAnswer = (policy) => {
    const stops = fresh.map((run) =>
      assess(policy, run, { steps: true }).steps.findIndex(({ next }) => next === 'stop'),
    );
    return (
      mean(fresh.map(({ events }, i) => stops[i] + 1 || events.length)) /
      mean(fresh.map(({ correct }, i) => Number(correct && stops[i] < 0)))
    );
  };
  expect(costPerAnswer(policyOf(runs))).toBeLessThan(0.98 * costPerAnswer(policyOf([])));
});

describe('rounds of obeying and refitting', () => {
  /** Each round's policy. */
  function rounds(agent, first, count = 20) {
    let runs = first;
    let policy = policyOf(runs, costs);
    return times(count, () => {
      const stamp = { policy: policy.policy, control: false };
      runs = [...runs, ...agent.runs(100, reported(policy).recovery, stamp)].slice(-1000);
      policy = policyOf(runs, { ...costs, previous: policy });
      return policy;
    });
  }

  test('soon come near the best threshold', () => {
    const agent = recoveringAgent(9);
    expect(agent.regretOf(rounds(agent, agent.runs(200, 0.3), 3).at(-1))).toBeLessThan(1.12);
  });

  simulation('stay near the best threshold, where recovery mends less at higher scores', () => {
    const agent = recoveringAgent(9, { mends: (p) => (p < 0.7 ? 0.9 : 0.3) });
    const regrets = rounds(agent, agent.runs(200, 0.3)).map(agent.regretOf);
    expect(mean(regrets.slice(10))).toBeLessThan(1.04);
    expect(Math.max(...regrets.slice(10))).toBeLessThan(1.12);
  });

  simulation('go back to recovering once it has begun to work', () => {
    const [broken, mended] = [recoveringAgent(10, { mends: () => 0 }), recoveringAgent(11)];
    const policies = rounds(mended, broken.runs(600, 2));
    expect(mended.regretOf(policies[0])).toBeGreaterThan(1.2);
    expect(mended.regretOf(policies.at(-1))).toBeLessThan(1.05);
  });
});

test('a score that only finds the long runs seldom gets a stop gate by luck', () => {
  const isServed = times(trials(8, 40), (seed) => {
    const [random, agent] = [seededRandom(seed), simulatedAgent(seed)];
    const runs = times(300, () => {
      const runConfidence = random();
      const events = [
        { id: '1', tool: 'think', runConfidence },
        { id: '2', tool: 'think', runConfidence, cost: 200 * (1 - runConfidence) },
      ];
      return agent.run({ correct: random() < 0.75, events });
    });
    return Number(policyOf(runs).gates.stop.reported.threshold > 0);
  });
  expect(mean(isServed)).toBeLessThanOrEqual(0.15);
});
