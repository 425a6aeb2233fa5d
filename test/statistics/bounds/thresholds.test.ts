// The bound on firing, against a known truth. Correct runs score evenly from 0 to 1, so a threshold is its own true rate.
import fc from 'fast-check';
import { quantile } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { binomialCdf } from '../../../src/statistics/bounds/binomial.js';
import { cappedByUnlabelled, neymanPearsonThreshold } from '../../../src/statistics/bounds/thresholds.js';
import { seededRandom } from '../../../src/statistics/random.js';
import { brokenTooOften, shareOf } from '../../fitting/simulation.js';
import { times } from '../../scoring/shorthand.js';

const bound = { maxRate: 0.1, guaranteeLevel: 0.95 };
const isBroken = (rates) => brokenTooOften(rates, 0.1, 0.05);
const random = seededRandom(1);

/** Wrong runs score lower, the higher the `skill`. At 1 the score is a coin, and under 1 it misleads. */
function draw(accuracy, skill) {
  const verdict = random() < accuracy;
  return { verdict, score: verdict ? random() : random() ** skill };
}

test('it is the highest order statistic that keeps the risk', () => {
  const property = fc.property(fc.nat(1500), fc.nat(300), (correct, wrong) => {
    const cases = [...times(correct, () => draw(1)), ...times(wrong, () => draw(0, 2))];
    const threshold = neymanPearsonThreshold(cases, bound);
    const below = cases.filter(({ verdict, score }) => verdict && score < threshold).length;
    expect(threshold === null).toBe(correct < 29);
    expect(binomialCdf(threshold === null ? -1 : below, correct, 0.1)).toBeLessThanOrEqual(0.05);
    expect(binomialCdf(threshold === null ? 0 : below + 1, correct, 0.1)).toBeGreaterThan(0.05);
  });
  fc.assert(property, { seed: 1 });
});

test.each([29, 100, 500])(
  'with %i runs it fails in at most 1 fit of 20, and a plain quantile more often',
  (n) => {
    const samples = times(1000, () => times(n, () => draw(1)));
    const rates = samples.map((cases) => neymanPearsonThreshold(cases, bound));
    expect(isBroken(rates)).toBe(false);
    // A rule that never fired would keep any promise.
    expect(shareOf(rates, (rate) => rate > 0.1)).toBeGreaterThan(0.01);
    expect(
      isBroken(
        samples.map((cases) =>
          quantile(
            cases.map(({ score }) => score),
            0.1,
          ),
        ),
      ),
    ).toBe(true);
  },
);

describe('with unlabelled runs', () => {
  /** For each fit that certifies: the true rate with the guard, and without. `chanceOf` favours some runs for a label. */
  function simulate({ labels, runs = 1000, accuracy = 0.7, skill = 3, chanceOf = () => 1 }) {
    const rates = times(1000, () => {
      const all = times(runs, () => draw(accuracy, skill));
      const factor = labels / all.reduce((total, run) => total + chanceOf(run), 0);
      const [cases, unlabelled] = [[], []];
      for (const run of all) (random() < factor * chanceOf(run) ? cases : unlabelled).push(run);
      const plain = neymanPearsonThreshold(cases, bound);
      const scores = unlabelled.map(({ score }) => score);
      return [plain && cappedByUnlabelled(plain, cases, scores), plain];
    }).filter(([rate]) => rate !== null);
    return { guarded: rates.map(([rate]) => rate), plain: rates.map(([, rate]) => rate) };
  }

  test.each([
    ['50 labels', { labels: 50 }],
    ['200 labels', { labels: 200 }],
    ['few runs besides', { labels: 60, runs: 120 }],
    ['an agent that is seldom right', { labels: 150, accuracy: 0.3 }],
    ['an agent that is nearly always right', { labels: 40, accuracy: 0.95 }],
    ['a score that is a coin', { labels: 60, skill: 1 }],
    ['a score that misleads', { labels: 60, skill: 0.3 }],
  ])('it keeps its bound with %s', (_, world) => {
    const { guarded } = simulate(world);
    expect(guarded.length).toBeGreaterThan(800);
    expect(isBroken(guarded)).toBe(false);
  });

  test.each([
    ['wrong runs, a little', ({ verdict }) => (verdict ? 1 : 1.5)],
    ['wrong runs, twice over', ({ verdict }) => (verdict ? 1 : 2)],
    ['wrong runs, by far', ({ verdict }) => (verdict ? 1 : 4)],
    ['correct runs', ({ verdict }) => (verdict ? 3 : 1)],
    ['low scores', ({ score }) => 1.2 - score],
  ])('it keeps its bound when labels favour %s', (_, chanceOf) => {
    expect(isBroken(simulate({ labels: 150, chanceOf }).guarded)).toBe(false);
  });

  test('it keeps its bound when labels favour high scores, which labels alone do not', () => {
    const { guarded, plain } = simulate({ labels: 150, chanceOf: ({ score }) => 0.2 + score });
    expect([guarded, plain].map(isBroken)).toEqual([false, true]);
  });
});

describe('censored runs', () => {
  test('count as correct below the threshold, and not at all above it', () => {
    const sure = times(200, () => draw(1));
    const thresholdWith = (score) =>
      neymanPearsonThreshold([...sure, ...times(10, () => ({ score, verdict: null }))], bound);
    expect(sure.filter(({ score }) => score < thresholdWith(0))).toHaveLength(3);
    expect(thresholdWith(1)).toBe(neymanPearsonThreshold(sure, bound));
  });

  test('never give a higher threshold than their hidden verdicts would, whichever runs are hidden', () => {
    const run = fc.record({ score: fc.nat(50).map((n) => n / 50), right: fc.nat(3), hidden: fc.nat(5) });
    const property = fc.property(fc.array(run, { minLength: 60, maxLength: 300 }), (runs) => {
      const [seen, censored] = [false, true].map((hides) =>
        neymanPearsonThreshold(
          runs.map(({ score, right, hidden }) => ({
            score,
            verdict: hides && hidden === 1 ? null : right > 0,
          })),
          bound,
        ),
      );
      expect(censored ?? -1).toBeLessThanOrEqual(seen ?? -1);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
