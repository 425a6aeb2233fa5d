// Stored policies are read for ever, so format 3 is pinned here.
import { expect, test } from 'vitest';
import { probabilityOf } from '../../src/decision/model.js';
import { defaultPolicy } from '../../src/decision/policy.js';
import { sigmoid } from '../../src/statistics/models/predictor.js';

test('a model of format 3 adds its intercept, weights, words, trees and named inputs', () => {
  const probability = {
    intercept: -1,
    weights: [0.002, 0, 0.001, 0.0001],
    scales: [{ name: 'run:judge', values: [0, 10], ranks: [-400, 400] }],
    words: [0, 0.5, 0, 1.5],
    trees: [
      { features: [0, 1], cuts: [499, -7], leaves: [9, 9, 0.25, 9] },
      { features: [1], cuts: [-8], leaves: [9, 0.5] },
    ],
  };
  const policy = { ...defaultPolicy('a'), model: { format: 3, probability, stopRule: null } };
  // Buckets 0 to 3, which count for a half each.
  const features = {
    values: [500, -7],
    words: '((()',
    answerWords: '(*(+',
    named: { 'run:judge': 7.5, 'run:new': 1 },
  };
  expect(probabilityOf(policy, features)).toBeCloseTo(sigmoid(-1 + 1 + 1 + 0.25 + 0.5 + 0.2 + 0.1), 12);
});
