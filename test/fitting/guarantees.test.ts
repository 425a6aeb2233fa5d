import { mean } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import type { Policy } from '../../src/contract/policy.js';
import type { LabelledRun } from '../../src/contract/run.js';
import { assess } from '../../src/decision/assess.js';
import { type GateName, gateAt } from '../../src/decision/gates.js';
import type { Bound } from '../../src/decision/risks.js';
import type { Example } from '../../src/fitting/example.js';
import { binomialCdf } from '../../src/statistics/bounds/binomial.js';
import { learnThenTestThreshold, neymanPearsonThreshold } from '../../src/statistics/bounds/thresholds.js';
import { seededRandom } from '../../src/statistics/random.js';
import { times } from '../scoring/shorthand.js';
import {
  brokenTooOften,
  correctOnes,
  GATES_OF_WALKS,
  policyOf,
  servedScores,
  shareOf,
  simulatedAgent,
  ungatedExample,
} from './simulation.js';

describe('over many whole fits', () => {
  const loose = { maxNeedlessRecovery: 0.2, maxFalseStop: 0.2, guaranteeLevel: 0.9 };
  const examplesOf = (runs: LabelledRun[]): Example[] => correctOnes(runs).map((run) => ungatedExample(run));
  const fresh = examplesOf(simulatedAgent(0).walks(8000));
  const fits = times(40, (seed) => {
    const runs = simulatedAgent(seed + 1).walks(140);
    return { policy: policyOf(runs, loose), seen: examplesOf(runs) };
  });
  const scoresOf = servedScores;
  const trueRate = (policy: Policy, name: GateName, threshold?: number | null): number =>
    shareOf(
      scoresOf(policy, name, name.score === 'reported' ? fresh : fresh.slice(-1500)),
      (score) => score < (threshold ?? 1),
    );
  const bound: Bound = { bounds: 'maxFalseStop', maxRate: 0.2, guaranteeLevel: 0.9 };

  const thresholdOn = (scores) =>
    neymanPearsonThreshold(
      scores.map((score) => ({ score, verdict: true })),
      bound,
    );

  test.each(GATES_OF_WALKS)('the $action gate on $score keeps its promise on fresh runs', (name) => {
    const rates = fits.map(({ policy }) => trueRate(policy, name, gateAt(policy.gates, name).threshold));
    expect(brokenTooOften(rates, 0.2, 0.1)).toBe(false);
    expect(mean(rates)).toBeGreaterThan(0.05);
  });

  test('a threshold from final scores breaks it when it is checked at every step', () => {
    const rates = fits.map(({ policy, seen }) => {
      const threshold = thresholdOn(scoresOf(policy, { action: 'recovery', score: 'reported' }, seen));
      return trueRate(policy, { action: 'stop', score: 'reported' }, threshold);
    });
    expect(brokenTooOften(rates, 0.2, 0.1)).toBe(true);
  });

  test('a threshold from the runs that the model learned from breaks it', () => {
    const name: GateName = { action: 'recovery', score: 'probability' };
    const rates = fits.map(({ policy, seen }) =>
      trueRate(policy, name, thresholdOn(scoresOf(policy, name, seen))),
    );
    expect(brokenTooOften(rates, 0.2, 0.1)).toBe(true);
  });
});

test('assessments fire on exactly the runs that the certificate counted, final confidence included', () => {
  const agent = simulatedAgent(5);
  const runs = agent.walks(500).map((run, i) => ({
    ...run,
    confidence: i % 2 ? 0.02 + (i % 97) / 100 : undefined,
    // A dear last step makes stopping pay.
    events: run.events.map((event) => ({ ...event, cost: event === run.events.at(-1) ? 100 : 1 })),
  }));
  const policy: Policy = JSON.parse(JSON.stringify(policyOf(runs)));
  const { threshold = 0, runs: certifying = 0 } = policy.gates.stop.reported;
  const assessed = correctOnes(runs).map((run) => ({
    run,
    steps: assess(policy, run, { steps: true }).steps ?? [],
  }));

  const name: GateName = { action: 'stop', score: 'next' };
  const counted = (run: LabelledRun): boolean =>
    servedScores(policy, name, [ungatedExample(run)])[0] < (policy.gates.next.threshold ?? 0);
  const stopped = assessed.filter(({ steps }) => steps.some(({ next }) => next === 'stop'));
  expect(stopped.length).toBeGreaterThan(0);
  expect(stopped.filter(({ run }) => !counted(run))).toEqual([]);

  const below = assessed.filter(({ steps }) =>
    steps.some(({ scores }) => (scores.reported ?? 1) < threshold),
  );
  expect(certifying).toBe(assessed.length);
  expect(below.length).toBeGreaterThan(0);
  expect(binomialCdf(below.length, certifying, 0.05)).toBeLessThanOrEqual(0.05);
});

describe('a bound on accepted error', () => {
  const bound: Bound = { bounds: 'maxAcceptedError', maxRate: 0.2, guaranteeLevel: 0.95 };
  // Scores are uniform and calibrated, so the error among those above t is (1 - t) / 2.
  const errorAbove = (threshold: number): number => (1 - threshold) / 2;
  const random = seededRandom(2);
  const samples = times(400, () =>
    times(600, random).map((score) => ({ score, verdict: random() <= score })),
  );

  test('fails in at most 1 fit of 20, and still accepts a good part of what it could', () => {
    const thresholds = samples.flatMap((answers) => learnThenTestThreshold(answers, bound) ?? []);
    expect(thresholds.length).toBeGreaterThan(0.85 * samples.length);
    expect(brokenTooOften(thresholds.map(errorAbove), 0.2, 0.05)).toBe(false);
    expect(mean(thresholds)).toBeLessThan(0.75);
  });

  test('the lowest threshold whose own sample looks good enough fails far more often', () => {
    const errors = samples.map((answers) => {
      const looksGood = (threshold: number): boolean =>
        shareOf(
          answers.filter(({ score }) => score >= threshold),
          ({ verdict }) => !verdict,
        ) <= 0.2;
      return errorAbove(times(100, (i) => i / 100).find(looksGood) ?? 1);
    });
    expect(brokenTooOften(errors, 0.2, 0.05)).toBe(true);
  });

  test('counts a recovered run as wrong, since its label belongs to its later answer', () => {
    const agent = simulatedAgent(3);
    const runs = times(1500, random).map((score) => {
      const first = { id: '1', tool: 'think', runConfidence: score };
      const recovers = score < 0.85;
      const events = recovers ? [first, { id: '2', tool: 'look', recovery: true }] : [first];
      return agent.run({ events, correct: random() < (recovers ? 0.9 : score) });
    });
    const errorOf = (some: LabelledRun[]): number =>
      errorAbove(policyOf(some, { maxAcceptedError: 0.2 }).gates.recovery.reported.threshold ?? Number.NaN);
    expect(errorOf(runs)).toBeLessThanOrEqual(0.2);
    const unmarked = runs.map((run) => ({ ...run, events: run.events.slice(0, 1) }));
    expect(errorOf(unmarked)).toBeGreaterThan(0.25);
  });

  test('is certified for probability too, on runs that its model did not see', () => {
    const agent = simulatedAgent(4);
    const policy = policyOf(agent.answers(2000), { maxAcceptedError: 0.15 });
    expect(policy.gates.recovery.probability).toMatchObject({
      status: 'certified',
      bounds: 'maxAcceptedError',
      runs: 2000,
    });
    const accepted = agent.answers(3000).filter((run) => assess(policy, run).answer === 'accept');
    expect(accepted.length).toBeGreaterThan(600);
    expect(shareOf(accepted, (run) => !run.correct)).toBeLessThan(0.15);
  });

  test('that no threshold can meet gives the default, and says so', () => {
    const runs = simulatedAgent(6)
      .answers(300)
      .map((run, i) => ({ ...run, correct: i % 2 === 0 }));
    const { status, reason } = policyOf(runs, { maxAcceptedError: 0.1 }).gates.recovery.reported;
    expect([status, reason]).toEqual(['default', expect.stringContaining('no threshold')]);
  });
});
