import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { policySchema } from '../../src/contract/policy.js';
import type { LabelledRun } from '../../src/contract/run.js';
import { thresholdsSchema } from '../../src/contract/thresholds.js';
import { SCORE_NAMES } from '../../src/contract/vocabulary.js';
import { assess } from '../../src/decision/assess.js';
import { GATE_NAMES, gateAt } from '../../src/decision/gates.js';
import { thresholdsOf } from '../../src/decision/thresholds.js';
import { times } from '../scoring/shorthand.js';
import { trials } from '../support/trials.js';
import { correctOnes, GATES_OF_WALKS, policyOf, shareOf, simulatedAgent } from './simulation.js';

const agent = simulatedAgent(1);

test('fifty final scores certify recovery just under the lowest correct one, and never a stop', () => {
  const scores = [...times(38, () => 0.617), ...times(11, () => 0.562), 0];
  const policy = policyOf(scores.map((confidence) => agent.run({ confidence, correct: confidence > 0 })));
  expect(thresholdsOf(policy, 'reported')).toMatchObject({
    recovery: 0.561999,
    stop: 0,
    maxAttempts: 3,
    controlShare: 0.05,
    gates: {
      recovery: { status: 'certified', maxRate: 0.1, guaranteeLevel: 0.95, runs: 49, caught: 1 },
      stop: { status: 'default', needed: 59, reason: 'it takes labelled runs with a score after each step' },
      attempts: { status: 'default', reason: 'no retries seen' },
    },
  });
});

test('a final confidence on a run with events is no step score', () => {
  const runs = agent.answers(200, { events: [{ id: '1', tool: 'grep' }] });
  expect(policyOf(runs).gates.stop.reported).toMatchObject({ status: 'default', needed: 59 });
});

test.each(GATES_OF_WALKS)('`needed` is exactly what the $action gate on $score takes', (name) => {
  const pool = agent.walks(400);
  const start = [...pool.filter((run) => !run.correct).slice(0, 40), ...correctOnes(pool).slice(0, 10)];
  const gateAfter = (more: number) =>
    gateAt(policyOf([...start, ...correctOnes(pool).slice(10, 10 + more)]).gates, name);
  const { needed = 0 } = gateAfter(0);
  expect(gateAfter(needed - 1)).toMatchObject({ status: 'default', needed: 1 });
  expect(gateAfter(needed).status).toBe('certified');
});

test('a task counts once, and the bound holds for its later runs as for its first', () => {
  const rounds = [0, -1, -1].map((shift) => agent.answers(600, {}, shift));
  const runs = rounds.flatMap((round) => round.map((run, i) => ({ ...run, task: `t${i}` })));
  const rateOf = ({ gates }) =>
    shareOf(correctOnes(runs), ({ confidence }) => confidence < gates.recovery.reported.threshold);
  expect(policyOf(runs).gates.recovery.reported.runs).toBe(
    new Set(correctOnes(runs).map(({ task }) => task)).size,
  );
  expect(rateOf(policyOf(runs))).toBeLessThan(0.1);
  expect(rateOf(policyOf(rounds[0]))).toBeGreaterThan(0.13);
});

test('recovery is certified on the score before the first recovery call', () => {
  const events = [
    { id: '1', tool: 'think', runConfidence: 0.4, draft: 'Paris' },
    { id: '2', tool: 'look', runConfidence: 0.9, recovery: true },
  ];
  const runs = [
    ...times(30, () => agent.run({ correct: true, events, result: 'Paris' })),
    agent.run({ correct: false, confidence: 0.1 }),
  ];
  expect(policyOf(runs).gates.recovery.reported.threshold).toBe(0.399999);
});

test('`caught` is what the gate catches on fresh wrong runs', () => {
  const policy = policyOf(agent.walks(1500));
  const wrong = agent.walks(3000).filter((run) => !run.correct);
  const assessed = wrong.map((run) => assess(policy, run, { steps: true }));
  const recovered = shareOf(assessed, ({ answer }) => answer === 'recover');
  const stopped = shareOf(assessed, ({ steps = [] }) => steps.some(({ next }) => next === 'stop'));
  expect(Math.abs((policy.gates.recovery.probability.caught ?? 2) - recovered)).toBeLessThan(0.07);
  expect(Math.abs((policy.gates.next.caught ?? 2) - stopped)).toBeLessThan(0.07);
});

test('the stop rule spends its allowance where cost remains, and saves more than a plain threshold', () => {
  const lengthen = (run: LabelledRun, i: number): LabelledRun => {
    const cost = i % 4 === 0 ? 100 : 1;
    return { ...run, events: run.events.map((event) => ({ ...event, cost })) };
  };
  const policy = policyOf(agent.walks(1000).map(lengthen));
  const wrong = agent
    .walks(3000)
    .map(lengthen)
    .filter((run) => !run.correct);
  const saved = (stopsAt: (run: LabelledRun) => number): number =>
    wrong
      .flatMap((run) => (stopsAt(run) < 0 ? [] : run.events.slice(stopsAt(run) + 1)))
      .reduce((sum, { cost = 0 }) => sum + cost, 0);
  const { stop } = thresholdsOf(policy, 'reported');
  const plain = saved((run) => run.events.findIndex(({ runConfidence = 1 }) => runConfidence < stop));
  const ruled = saved(
    (run) => assess(policy, run, { steps: true }).steps?.findIndex(({ next }) => next === 'stop') ?? -1,
  );
  expect(ruled).toBeGreaterThan(2 * plain);
});

describe('data that can certify nothing', () => {
  const flat = [{ id: '1', tool: 'think', runConfidence: 0.7 }];
  test.each([
    ['no runs', [], 'it takes labelled runs'],
    ['few runs', agent.walks(20), 'only'],
    ['only wrong runs', agent.walks(300, { correct: false }), 'it takes labelled runs'],
    ['only correct runs', agent.walks(300, { correct: true }), 'no run is labelled wrong'],
    ['one task', agent.walks(300, { task: 'same' }), 'only 1 of'],
    ['constant scores', agent.answers(400, { events: flat, confidence: 0.7 }), 'the same score'],
  ])('%s give defaults with a reason', (_, runs, reason) => {
    const policy = policyOf(runs);
    for (const name of GATE_NAMES) {
      expect(gateAt(policy.gates, name)).toMatchObject({ status: 'default', reason: expect.any(String) });
    }
    expect(policy.gates.recovery.reported.reason).toContain(reason);
    expect(thresholdsOf(policy, 'reported')).toMatchObject({
      recovery: policy.defaults.reported?.threshold ?? 0.5,
      stop: 0,
    });
  });
});

test('any runs give a policy that survives JSON, with thresholds and probabilities from 0 to 1', () => {
  const score = fc.option(fc.constantFrom(0, 1e-12, 0.3, 0.7, 1), { nil: undefined });
  const event = fc.record({
    id: fc.constant('e'),
    tool: fc.constantFrom('grep', '__proto__', 'pytest'),
    status: fc.constantFrom('ok', 'failed'),
    args: fc.string(),
    runConfidence: score,
    recovery: fc.boolean(),
    cost: fc.constantFrom(0, 1e-9, 1, 1e15),
    matches: fc.constantFrom(0, 3, Number.MAX_SAFE_INTEGER),
  });
  const kind = fc.record({
    correct: fc.boolean(),
    confidence: score,
    events: fc.array(event, { maxLength: 3 }),
  });
  const property = fc.property(
    fc.array(kind, { minLength: 1, maxLength: 8 }),
    fc.nat(300),
    (kinds, count) => {
      const runs = times(count, (i) => agent.run(kinds[i % kinds.length] ?? { correct: true }));
      const policy = policyOf(runs);
      expect(policySchema.parse(JSON.parse(JSON.stringify(policy)))).toEqual(policy);
      const thresholds = SCORE_NAMES.map((name) => thresholdsSchema.parse(thresholdsOf(policy, name)));
      const probabilities = runs.slice(0, 8).map((run) => assess(policy, run).scores.probability ?? 0);
      const numbers = [...thresholds.flatMap(({ recovery, stop }) => [recovery, stop]), ...probabilities];
      expect(numbers.filter((number) => !(number >= 0 && number <= 1))).toEqual([]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: trials(8, 40) });
});
