import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { differenceInterval, wilsonInterval } from '../../../src/statistics/bounds/intervals.js';
import { auroc } from '../../../src/statistics/metrics/auroc.js';
import { binIndex } from '../../../src/statistics/metrics/bins.js';
import { type BinOptions, calibrationOf } from '../../../src/statistics/metrics/calibration.js';
import { levelsOf } from '../../../src/statistics/metrics/levels.js';
import { isotonicBlocks } from '../../../src/statistics/models/isotonic.js';

const SEEDED = { seed: 20_210, numRuns: 200 };

function figures(scores: number[], verdicts: (number | boolean)[], options?: BinOptions) {
  const calibration = calibrationOf(scores, verdicts, options);
  if (!calibration) throw new Error('no figures');
  return calibration;
}

describe('cases that can be checked by hand', () => {
  test('1 shares the last bin', () => {
    expect(figures([0.92, 1], [1, 0]).ece).toBeCloseTo(0.46, 12);
  });

  test('0 is in the first bin, and a sure mistake has a finite log loss', () => {
    const { ece, logLoss } = figures([0, 0, 1, 1], [0, 1, 1, 1]);
    expect(ece).toBe(0.25);
    expect(logLoss).toBeCloseTo(-Math.log(Number.EPSILON) / 4, 12);
  });

  test('one class has a Brier score, and neither AUROC nor skill', () => {
    expect(figures([0.9, 0.7], [1, 1])).toMatchObject({
      brier: expect.closeTo(0.05, 12),
      auroc: null,
      skill: null,
    });
  });

  test.each([0.3, 0.1 + 0.2])('a score of %d stays below the edge that it is on', (edge) => {
    expect(figures([edge, 0.35], [1, 0])).toMatchObject({ ece: expect.closeTo(0.525, 12), mce: 0.7 });
  });

  test('equal-mass bins keep ties together', () => {
    const { ece, bins } = figures([0.6, 0.6, 0.6, 0.6], [1, 1, 1, 0], { bins: 10, binning: 'mass' });
    expect(ece).toBeCloseTo(0.15, 12);
    expect(bins).toHaveLength(1);
  });

  test('equal-mass bins hold as many pairs each', () => {
    const scores = [0.01, 0.02, 0.03, 0.04, 0.05, 0.9];
    const { bins } = figures(scores, [0, 0, 1, 0, 1, 1], { bins: 3, binning: 'mass' });
    expect(bins.map(({ n }) => n)).toEqual([2, 2, 2]);
  });

  test('ties keep their weight in the isotonic fit', () => {
    expect(figures([0.2, 0.2, 0.2, 0.7], [1, 1, 1, 0]).curve).toEqual([
      { score: 0.2, accuracy: 0.75 },
      { score: 0.7, accuracy: 0.75 },
    ]);
  });

  test('a constant score is calibrated to the base rate', () => {
    expect(figures([0, 0, 0, 0], [1, 0, 1, 0]).curve).toEqual([{ score: 0, accuracy: 0.5 }]);
  });

  test('separable data gives a fit from 0 to 1', () => {
    const { curve } = figures([0.1, 0.3, 0.7, 0.9], [0, 0, 1, 1]);
    expect(curve.map(({ accuracy }) => accuracy)).toEqual([0, 0, 1, 1]);
  });

  test('scores that agree to 9 decimals tie', () => {
    expect(auroc([0.7, 0.7000000000000001], [0, 1])).toBe(0.5);
  });

  test('no pairs give no figures', () => {
    expect([calibrationOf([], []), auroc([], [])]).toEqual([null, null]);
  });

  test('a score outside 0 to 1 is refused rather than misplaced', () => {
    for (const score of [-0.1, 85, Number.NaN]) expect(() => levelsOf([score], [1])).toThrow(RangeError);
  });

  test('the noise floor is the mean ECE over every way that the verdicts could fall', () => {
    const scores = [0.25, 0.25, 0.25, 0.8, 0.8, 1];
    let expected = 0;
    for (let outcome = 0; outcome < 2 ** scores.length; outcome++) {
      const verdicts = scores.map((_, i) => (outcome >> i) & 1);
      const chance = scores.reduce((product, score, i) => product * (verdicts[i] ? score : 1 - score), 1);
      expected += chance * figures(scores, verdicts).ece;
    }
    expect(figures(scores, [0, 0, 0, 0, 0, 0]).eceFloor).toBeCloseTo(expected, 9);
  });

  test('intervals match the worked examples of Newcombe (1998)', () => {
    const near = (low: number, high: number) => ({
      low: expect.closeTo(low, 4),
      high: expect.closeTo(high, 4),
    });
    expect(wilsonInterval({ count: 81, n: 263 })).toEqual(near(0.2553, 0.3662));
    expect(wilsonInterval({ count: 0, n: 20 })).toEqual(near(0, 0.1611));
    expect(differenceInterval({ count: 56, n: 70 }, { count: 48, n: 80 })).toEqual(near(0.0524, 0.3339));
  });
});

describe('for any pairs', () => {
  const score = fc.oneof(
    fc.nat(20).map((n) => n / 20),
    fc.nat(1e6).map((n) => n / 1e6),
  );
  const pairs = fc
    .array(fc.tuple(score, fc.boolean()), { minLength: 1, maxLength: 80, size: 'max' })
    .map((list) => ({ scores: list.map(([s]) => s), verdicts: list.map(([, v]) => v) }));
  const options = fc.record({
    bins: fc.integer({ min: 1, max: 30 }),
    binning: fc.constantFrom('width', 'mass'),
  });

  test('the order of the pairs changes nothing', () => {
    const property = fc.property(pairs, options, ({ scores, verdicts }, how) => {
      expect(figures(scores.toReversed(), verdicts.toReversed(), how)).toEqual(
        figures(scores, verdicts, how),
      );
    });
    fc.assert(property, SEEDED);
  });

  test('every pair is in the one bin whose edges hold it, and no figure is lost in JSON', () => {
    const property = fc.property(pairs, options, ({ scores, verdicts }, how) => {
      const all = figures(scores, verdicts, how);
      for (const [index, { lo, hi, n }] of all.bins.entries()) {
        expect(n).toBe(scores.filter((s) => (s > lo || index === 0) && s <= hi).length);
        if (how.binning === 'width')
          expect(n).toBe(scores.filter((s) => binIndex(s, how.bins) === index).length);
      }
      expect(all.bins.reduce((sum, { n }) => sum + n, 0)).toBe(scores.length);
      expect(JSON.parse(JSON.stringify(all))).toEqual(all);
    });
    fc.assert(property, SEEDED);
  });

  test('the Brier score is the mean squared gap, and the sum of its parts', () => {
    const property = fc.property(pairs, ({ scores, verdicts }) => {
      const { brier, decomposition: parts } = figures(scores, verdicts);
      const squares = scores.reduce((sum, s, i) => sum + (s - Number(verdicts[i])) ** 2, 0);
      expect(brier).toBeCloseTo(squares / scores.length, 12);
      expect(parts.miscalibration - parts.discrimination + parts.uncertainty).toBeCloseTo(brier, 12);
    });
    fc.assert(property, SEEDED);
  });

  test('AUROC counts the pairs in the right order, on any scale', () => {
    const property = fc.property(pairs, ({ scores, verdicts }) => {
      const wrong = scores.filter((_, i) => !verdicts[i]);
      const wins = scores.flatMap((s, i) =>
        verdicts[i] ? wrong.map((w) => (Math.sign(s - w) + 1) / 2) : [],
      );
      const expected = wins.length === 0 ? null : wins.reduce((a, b) => a + b) / wins.length;
      const stretched = scores.map((s) => 300 * s - 100);
      expect([auroc(scores, verdicts), auroc(stretched, verdicts)]).toEqual([expected, expected]);
    });
    fc.assert(property, SEEDED);
  });

  test('the isotonic curve rises, and keeps the count of correct pairs', () => {
    const property = fc.property(pairs, ({ scores, verdicts }) => {
      const { curve } = figures(scores, verdicts);
      const fitted = scores
        .toSorted((a, b) => a - b)
        .map((s) => curve.find(({ score }) => score >= s)?.accuracy ?? Number.NaN);
      expect(fitted.every((value, i) => value >= (fitted[i - 1] ?? 0) - 1e-12)).toBe(true);
      expect(fitted.reduce((a, b) => a + b)).toBeCloseTo(verdicts.filter(Boolean).length, 9);
    });
    fc.assert(property, SEEDED);
  });
});

test('300,000 calibrated pairs are sorted right, and served with a small curve', () => {
  const scores = Array.from({ length: 300_000 }, (_, i) => (i * Math.SQRT2) % 1);
  const verdicts = scores.map((score, i) => (i * Math.PI) % 1 < score);
  const levels = levelsOf(scores, verdicts);
  expect(levels.scores.every((score, i) => score > (levels.scores[i - 1] ?? -1))).toBe(true);
  const { auroc, ece, curve } = figures(scores, verdicts);
  expect(auroc).toBeCloseTo(5 / 6, 2);
  expect(ece).toBeLessThan(0.005);
  expect(curve.length).toBeLessThanOrEqual(80);
  expect(isotonicBlocks(levels).length).toBeGreaterThan(40);
});
