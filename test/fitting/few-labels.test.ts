// What a team gets for its first labels, among many runs that have none.

import { mean } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { thresholdsOf } from '../../src/decision/thresholds.js';
import { auditStep, nextSteps } from '../../src/report/present/next-steps.js';
import { seededRandom } from '../../src/statistics/random.js';
import { times } from '../scoring/shorthand.js';
import { simulation } from '../support/trials.js';
import {
  brokenTooOften,
  correctOnes,
  policyOf,
  servedScores,
  shareOf,
  simulatedAgent,
  ungatedExample,
} from './simulation.js';
import { labelled, trueRate, uniformAgent } from './uniform.js';

/** Keeps the labels of `count` runs, picked at random. */
function withLabels(runs, count, seed = 1) {
  const random = seededRandom(seed);
  const order = runs.map((run) => [random(), run]).sort(([a], [b]) => a - b);
  const kept = new Set(order.slice(0, count).map(([, run]) => run));
  return runs.map((run) => (kept.has(run) ? run : { ...run, correct: null }));
}

describe('a gate on out-of-fold scores, where the features are pure noise,', () => {
  const loose = { maxNeedlessRecovery: 0.2, guaranteeLevel: 0.9 };
  const name = { action: 'recovery', score: 'probability' };
  const noisy = (seed, count) => {
    const random = seededRandom(-seed);
    return simulatedAgent(seed)
      .walks(count)
      .map((run) => ({ ...run, events: run.events.slice(0, 1), correct: random() < 0.7 }));
  };
  const fresh = correctOnes(noisy(1000, 1500)).map(ungatedExample);

  simulation.each([
    [70, 70],
    [70, 300],
  ])('keeps its bound with %i labels among %i runs', (labels, runs) => {
    const rates = times(200, (seed) => {
      const policy = policyOf(withLabels(noisy(seed + 1, runs), labels), { ...loose, defaultRecovery: 0.5 });
      const { threshold } = policy.gates.recovery.probability;
      return shareOf(servedScores(policy, name, fresh), (score) => score < threshold);
    });
    expect(brokenTooOften(rates, 0.2, 0.1)).toBe(false);
    expect(mean(rates)).toBeGreaterThan(0.07);
  });
});

simulation('the bound holds where tasks repeat, as it would not if each run counted', () => {
  const random = seededRandom(1);
  const ratesOf = (shown) =>
    times(500, (seed) => {
      const tasks = simulatedAgent(seed)
        .answers(seed % 2 ? 100 : 15)
        .map((run) => ({ ...run, confidence: 0.5 + 0.5 * random(), correct: random() < 0.9 }));
      const repeats = tasks.flatMap((run) =>
        times(10, (i) => ({ ...run, id: `${run.id}/${i}`, task: run.id })),
      );
      // One short of a model, which keeps the fits quick.
      const runs = withLabels(repeats, 49, seed).map(shown);
      const { status, threshold } = policyOf(runs, { defaultRecovery: 0.5 }).gates.recovery.reported;
      return status === 'certified' ? trueRate(threshold) : [];
    }).flat();
  const grouped = ratesOf((run) => run);
  expect(grouped.length).toBeGreaterThan(200);
  expect(brokenTooOften(grouped, 0.1, 0.05)).toBe(false);
  expect(
    brokenTooOften(
      ratesOf(({ task, ...run }) => run),
      0.1,
      0.05,
    ),
  ).toBe(true);
});

test('every label both trains the model and sets its threshold', () => {
  const runs = withLabels(simulatedAgent(2).walks(400), 60);
  const policy = policyOf(runs);
  expect(policy.recommended).toBe('probability');
  expect(policy.gates.recovery.probability).toMatchObject({
    status: 'certified',
    runs: correctOnes(runs).length,
  });
});

describe('the next step', () => {
  const served = (runs, settings) => {
    const policy = policyOf(runs, settings);
    return thresholdsOf(policy, policy.recommended);
  };

  test('says about how many labels bring the first certificate', () => {
    const errors = times(20, (seed) => {
      const runs = uniformAgent(seed)(300);
      const { labels } = served(withLabels(runs, 20)).outlook.certificate;
      return correctOnes(withLabels(runs, 20 + labels)).length - 29;
    });
    expect(Math.abs(mean(errors))).toBeLessThan(2);
  });

  test('counts tasks, as the gate does', () => {
    const runs = uniformAgent(1)(96, { correct: true }).map((run, i) =>
      labelled({ ...run, task: `t${i % 24}` }, ['judge', true], ['human', true]),
    );
    const thresholds = served(runs);
    expect(thresholds.outlook.audit).toMatchObject({ tasks: 5, newTasks: 5 });
    expect(auditStep(thresholds.outlook)).toMatch(
      /takes a correct run of 5 more tasks, and the agent has yet to meet 5 of them/,
    );
    expect(nextSteps(thresholds)[0]).toMatch(
      /^About \d+ more labels, picked at random, should bring the first certificate/,
    );
  });

  test('foretells what 100 more labels and a lower level catch, and invites costs', () => {
    const wrong = uniformAgent(99)(4000).filter((run) => !run.correct);
    const caughtBy = (policy) =>
      shareOf(wrong, (run) => run.confidence < policy.gates.recovery.reported.threshold);
    const rows = times(12, (seed) => {
      const runs = uniformAgent(seed)(600);
      const { outlook } = served(withLabels(runs, 45));
      const lower = policyOf(withLabels(runs, 45), { guaranteeLevel: 0.5 });
      return [
        outlook.caughtWithMoreLabels - caughtBy(policyOf(withLabels(runs, 145))),
        outlook.caughtOnAverage - caughtBy(lower),
      ];
    });
    for (const figure of [0, 1]) expect(Math.abs(mean(rows.map((row) => row[figure])))).toBeLessThan(0.08);

    const runs = withLabels(simulatedAgent(3).answers(600), 60);
    expect(nextSteps(served(runs)).join(' ')).toMatch(
      /100 more labels.*guaranteeLevel=0\.5 it would catch about \d+%.*set wrongAnswerCost/,
    );
    expect(nextSteps(served(runs, { wrongAnswerCost: 10 }))).toEqual([]);
  });
});
