import fc from 'fast-check';
import { expect, test } from 'vitest';
import { betaCdf, binomialCdf, fewestTrials, upperBound } from '../../../src/statistics/bounds/binomial.js';

test('the distribution agrees with adding up the trials one at a time', () => {
  const property = fc.property(fc.nat(120), fc.integer({ min: 0, max: 100 }), (trials, percent) => {
    const rate = percent / 100;
    let chances = [1];
    for (let trial = 0; trial < trials; trial++) {
      chances = [...chances, 0].map((chance, k, all) => chance * (1 - rate) + (all[k - 1] ?? 0) * rate);
    }
    let total = 0;
    chances.forEach((chance, successes) => {
      total += chance;
      expect(binomialCdf(successes, trials, rate)).toBeCloseTo(total, 9);
    });
  });
  fc.assert(property, { seed: 1 });
});

test('it does not underflow on a million trials', () => {
  expect(binomialCdf(500_000, 1_000_001, 0.5)).toBeCloseTo(0.5, 6);
});

test('with no successes, the upper bound solves (1 - p)^n = risk', () => {
  expect(upperBound(0, 66, 0.05)).toBeCloseTo(1 - 0.05 ** (1 / 66), 9);
  expect(upperBound(5, 5, 0.05)).toBe(1);
});

test.each([
  [0.1, 0.05, 29],
  [0.05, 0.05, 59],
  [0.01, 0.01, 459],
  [0.9, 0.5, 1],
])('a rate of %d at risk %d is first shown by %i trials', (rate, risk, draws) => {
  expect(fewestTrials(rate, risk)).toBe(draws);
});

test.each([
  // The arcsine law, and the two laws whose distribution is a power.
  [0.3, 0.5, 0.5, (2 / Math.PI) * Math.asin(Math.sqrt(0.3))],
  [0.9, 2.5, 1, 0.9 ** 2.5],
  [0.02, 1, 70.3, 1 - 0.98 ** 70.3],
])('the beta distribution at %d, with shapes %d and %d, is as its closed form', (x, a, b, chance) => {
  expect(betaCdf(x, a, b)).toBeCloseTo(chance, 9);
});
