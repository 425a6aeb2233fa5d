import { describe, expect, test } from 'vitest';
import { fitAdditive } from '../../../src/statistics/models/additive.js';
import { BUCKETS, bagOf, bucketAt } from '../../../src/statistics/models/bag.js';
import { fitLogistic } from '../../../src/statistics/models/logistic.js';
import { logOddsOf, sigmoid } from '../../../src/statistics/models/predictor.js';
import { seededRandom } from '../../../src/statistics/random.js';
import { times } from '../../scoring/shorthand.js';

const random = seededRandom(1);
const PRIORS = { main: [{ penalty: 0.3 }], value: 250, step: 40, word: 1, trust: 5 };

function row(values, y, weight = 1, words = '') {
  return { x: { values, words }, y, weight };
}

function train(rows, priors = {}) {
  const folded = rows.map((each, i) => ({ fold: i % 5, ...each }));
  return fitAdditive(folded, 5, { ...PRIORS, ...priors });
}

function chance({ predictor }, values, words = '') {
  return sigmoid(logOddsOf(predictor, { values, words }));
}

describe('logistic regression', () => {
  const columnOf = (values, penalty) => ({
    rows: Int32Array.from(values.keys()),
    values: Float32Array.from(values),
    prior: 0,
    penalty,
    heavyTailed: false,
  });
  const outcomesOf = (verdicts) => ({
    verdicts: Uint8Array.from(verdicts),
    weights: Float32Array.from(verdicts, () => 1),
  });

  test('finds the true coefficients, also of features that go together', () => {
    const first = times(20_000, () => 2 * random() - 1);
    const second = first.map((value) => value + random());
    const verdicts = first.map((value, i) => random() < sigmoid(0.5 + 2 * value - second[i]));
    const columns = [columnOf(first, 0.1), columnOf(second, 0.1)];
    const { intercept, coefficients } = fitLogistic(columns, outcomesOf(verdicts), 200);
    for (const [i, found] of [intercept, ...coefficients].entries())
      expect(Math.abs(found - [0.5, 2, -1][i])).toBeLessThan(0.15);
  });

  test('settles where a verdict is rare but for one group', () => {
    const inGroup = times(5_000, (i) => Number(i < 100));
    const verdicts = inGroup.map((member, i) => (member ? i % 5 < 3 : i % 100 === 0));
    for (const sweeps of [60, 61]) {
      const { intercept, coefficients } = fitLogistic(
        [columnOf(inGroup, 0.01)],
        outcomesOf(verdicts),
        sweeps,
      );
      expect(sigmoid(intercept + coefficients[0])).toBeCloseTo(0.6, 1);
    }
  });
});

describe('an additive model', () => {
  test('gives the base rate on constant input', () => {
    expect(chance(train([true, false, true, false].map((y) => row([0], y))), [0])).toBeCloseTo(0.5, 9);
  });

  test.each([
    ['separable rows', [100, 300, 700, 900].map((value) => row([value], value > 500))],
    ['one verdict', [100, 900].map((value) => row([value], true))],
    ['no rows', []],
  ])('stays finite on %s', (_, rows) => {
    expect(Math.abs(logOddsOf(train(rows).predictor, { values: [900], words: '' }))).toBeLessThan(10);
  });

  test('honours weights', () => {
    expect(chance(train([row([0], true, 300), row([0], false, 100)]), [0])).toBeCloseTo(0.75, 2);
  });

  test('does not flatten scores that lie close together', () => {
    const fitted = train(times(100, (i) => row([i < 50 ? 562 : 617], i >= 50)));
    expect(chance(fitted, [562])).toBeLessThan(0.02);
    expect(chance(fitted, [617])).toBeGreaterThan(0.98);
  });

  test('learns a bend that a line cannot', () => {
    const fitted = train(times(900, (i) => row([0, i % 3], i % 3 !== 1)));
    expect(Math.min(chance(fitted, [0, 0]), chance(fitted, [0, 2]))).toBeGreaterThan(0.95);
    expect(chance(fitted, [0, 1])).toBeLessThan(0.05);
  });

  test('takes a wild value for no more than a high one', () => {
    const fitted = train(times(500, (i) => row([i], random() < sigmoid(i / 250 - 1))));
    expect(chance(fitted, [30_000])).toBe(chance(fitted, [1_000]));
  });

  test('finds the word that matters', () => {
    const fitted = train(
      times(600, (i) => row([], i % 3 > 0, 1, bagOf([i % 3 > 0 ? 5 : 4000, 100 + (i % 7)]))),
    );
    expect(chance(fitted, [], bagOf([4000, 101]))).toBeLessThan(0.2);
    expect(chance(fitted, [], bagOf([5, 101]))).toBeGreaterThan(0.85);
  });

  test('overrules its priors when the data are clear', () => {
    const rows = times(2000, () => {
      const values = times(2, () => Math.round(4000 * random()) - 2000);
      return row(values, random() < sigmoid(values[0] / 1000));
    });
    const { terms } = train(rows, { main: [undefined, { slope: 0.001, penalty: 3 }] }).predictor;
    const slopeAt = (position) => terms.find((term) => term.position === position).slope / 0.001;
    expect(slopeAt(0)).toBeGreaterThan(0.8);
    expect(Math.abs(slopeAt(1))).toBeLessThan(0.1);
  });

  test("gives a fold a model that knows nothing of that fold's verdicts", () => {
    // Each group has a word of its own and a coin for a verdict, and lies in one fold.
    const rows = times(200, (group) => ({
      ...row([], random() < 0.5, 1, bagOf([group])),
      fold: group % 5,
    })).flatMap((each) => times(5, () => each));
    const { withoutFold } = train(rows);
    const scores = rows.filter(({ fold }) => fold === 0).map(({ x }) => logOddsOf(withoutFold[0], x));
    expect(new Set(scores).size).toBe(1);
  });
});

test('a bag gives back every bucket', () => {
  const buckets = times(BUCKETS, (i) => i);
  const bag = bagOf(buckets);
  expect(buckets.map((i) => bucketAt(bag, i))).toEqual(buckets);
});
