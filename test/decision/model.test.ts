// Stored policies are read for ever, so format 4 is pinned here.
import { expect, test } from 'vitest';
import { probabilityOf } from '../../src/decision/model.js';
import { defaultPolicy } from '../../src/decision/policy.js';
import { sigmoid } from '../../src/statistics/models/predictor.js';

test('a model of format 4 adds its intercept, lines, steps, words and named inputs', () => {
  const probability = {
    intercept: -1,
    scales: [{ name: 'run:judge', values: [0, 10], ranks: [-400, 400] }],
    words: [0, 0.5, 0, 1.5],
    terms: [
      { position: 0, slope: 0.002, low: 0, high: 1000, cuts: [499, 500], steps: [9, 0.25, 9] },
      { position: 1, slope: -0.1, low: -5, high: 5, cuts: [], steps: [0] },
      { position: 2, slope: 0.001, low: -500, high: 500, cuts: [], steps: [0] },
      { position: 3, slope: 0.0001, low: 0, high: 1000, cuts: [], steps: [0] },
    ],
  };
  const policy = { ...defaultPolicy('a'), model: { format: 4, probability, stopRule: null } };
  // Buckets 0 to 3, which count for a half each.
  const features = {
    values: [500, -7],
    words: '((()',
    answerWords: '(*(+',
    named: { 'run:judge': 7.5, 'run:new': 1 },
  };
  expect(probabilityOf(policy, features)).toBeCloseTo(sigmoid(-1 + 1 + 1 + 0.25 + 0.5 + 0.2 + 0.1), 12);
});

test("an earlier format's model is not read", () => {
  const probability = { intercept: 1, weights: [], words: [], trees: [] };
  const policy = { ...defaultPolicy('a'), model: { format: 3, probability, stopRule: null } };
  expect(probabilityOf(policy, { values: [], words: '' })).toBeNull();
});
