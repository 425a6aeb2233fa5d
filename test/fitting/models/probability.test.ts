import { mean } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import type { Policy } from '../../../src/contract/policy.js';
import type { LabelledRun } from '../../../src/contract/run.js';
import { assess } from '../../../src/decision/assess.js';
import { fingerprint } from '../../../src/scoring/calls/fingerprint.js';
import { auroc } from '../../../src/statistics/metrics/auroc.js';
import { seededRandom } from '../../../src/statistics/random.js';
import { times } from '../../scoring/shorthand.js';
import { fitOf, policyOf, simulatedAgent } from '../simulation.js';

const agent = simulatedAgent(1);

function probability(policy: Policy, run: LabelledRun): number {
  return assess(policy, run).scores.probability ?? Number.NaN;
}

function brier(runs: LabelledRun[], predict: (run: LabelledRun) => number): number {
  return mean(runs.map((run) => (predict(run) - Number(run.correct)) ** 2));
}

describe('100 labelled runs with 10 of each verdict are enough', () => {
  test.each([
    ['a task each', 100, 10],
    ['a task each', 100, 90],
    ['two tasks', 2, 90],
    ['one task', 1, 10],
  ])('on %s (%i), %i of them correct', (_, tasks, correct) => {
    const runs = agent.walks(100).map((run, i) => ({ ...run, task: `t${i % tasks}`, correct: i < correct }));
    const policy = policyOf(runs);
    expect(mean(agent.walks(200).map((run) => probability(policy, run)))).toBeCloseTo(correct / 100, 1);
  });

  test('and a handful is not', () => {
    expect(policyOf(agent.walks(30)).model).toBeNull();
  });
});

test('two close scores that part the verdicts get probabilities near 0 and 1', () => {
  const [low, high] = [
    { confidence: 0.562, correct: false },
    { confidence: 0.617, correct: true },
  ];
  const policy = policyOf([...times(50, () => agent.run(low)), ...times(50, () => agent.run(high))]);
  expect(probability(policy, agent.run(low))).toBeLessThan(0.05);
  expect(probability(policy, agent.run(high))).toBeGreaterThan(0.95);
});

test.each([0, 0.7, 1])('a score that is always %d gets the base rate', (confidence) => {
  const policy = policyOf(times(100, (i) => agent.run({ confidence, correct: i % 2 === 0 })));
  expect(probability(policy, agent.run({ confidence, correct: true }))).toBeCloseTo(0.5, 1);
});

test('an overconfident score is mended, and a calibrated one is hardly harmed by few labels', () => {
  const own = ({ confidence = 0 }: LabelledRun): number => confidence;
  const [boastful, honest] = [agent.answers(2000, {}, 2), agent.answers(2000)];
  const mended = policyOf(agent.answers(300, {}, 2));
  expect(brier(boastful, (run) => probability(mended, run))).toBeLessThan(brier(boastful, own) - 0.04);
  const fromFew = times(10, () => policyOf(agent.answers(60))).map((policy) =>
    brier(honest, (run) => probability(policy, run)),
  );
  expect(mean(fromFew)).toBeLessThan(brier(honest, own) + 0.01);
});

test('labels that mean nothing give next to the base rate', () => {
  const random = seededRandom(2);
  const shuffled = (count: number): LabelledRun[] =>
    agent.walks(count).map((run) => ({ ...run, correct: random() < 0.7 }));
  const policy = policyOf(shuffled(500));
  const fresh = shuffled(2000);
  expect(brier(fresh, (run) => probability(policy, run))).toBeLessThan(brier(fresh, () => 0.7) + 0.005);
});

test("it learns which of an agent's own tools and words go with failure", () => {
  const random = seededRandom(3);
  const ticket = (): LabelledRun => {
    const [refund, handedOver] = [random() < 0.5, random() < 0.3];
    const events = [
      { id: '1', tool: 'desk', args: { action: refund ? 'refund' : 'rebook' } },
      { id: '2', tool: handedOver ? 'hand_over' : 'sign_off' },
    ];
    return agent.run({ events, correct: random() < 0.95 - 0.4 * Number(refund) - 0.5 * Number(handedOver) });
  };
  const policy = policyOf(times(400, ticket));
  const fresh = times(1000, ticket);
  const verdicts = fresh.map((run) => run.correct);
  expect(
    auroc(
      fresh.map((run) => probability(policy, run)),
      verdicts,
    ),
  ).toBeGreaterThan(0.8);
});

describe('out-of-fold probabilities', () => {
  // Each task has a coin for a verdict and a goal of its own, which a model can learn by heart.
  const random = seededRandom(4);
  const runs = agent.walks(80).flatMap(({ id, goal }) => {
    const correct = random() < 0.5;
    return times(5, () => agent.run({ task: id, goal, correct }));
  });
  const { policy, outOfFold } = fitOf(runs);

  test('do not flatter a model that has seen other runs of the task', () => {
    const verdicts = runs.map((run) => run.correct);
    const unseen = new Map(outOfFold);
    expect(
      auroc(
        runs.map((run) => probability(policy, run)),
        verdicts,
      ),
    ).toBeGreaterThan(0.8);
    expect(
      auroc(
        runs.map((run) => unseen.get(fingerprint(run.id))),
        verdicts,
      ),
    ).toBeLessThan(0.65);
  });

  test('are null when there is no other task to learn from', () => {
    const values = fitOf(agent.walks(100, { task: 'same' })).outOfFold.map(([, value]) => value);
    expect(values).toEqual(times(100, () => null));
  });
});

test('a fit reads its runs once, gives the same policy every time, and is small', () => {
  const runs = agent.walks(600);
  const fit = fitOf(runs.values());
  expect(fit).toEqual(fitOf(runs));
  expect(JSON.stringify(fit.policy).length).toBeLessThan(100_000);
});
