import { cumulativeStdNormalProbability, mean, probit } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { predictionPoweredShare, wilsonInterval } from '../../../src/statistics/bounds/intervals.js';
import { calibrationOf } from '../../../src/statistics/metrics/calibration.js';
import { sigmoid } from '../../../src/statistics/models/predictor.js';
import { seededRandom } from '../../../src/statistics/random.js';
import { times } from '../../report/fixtures.js';

const coverage = (intervals, truth) =>
  mean(intervals.map(({ low, high }) => +(low <= truth && truth <= high)));

describe("DeLong's interval for AUROC", () => {
  const intervalOf = (correct, wrong) =>
    calibrationOf([...correct, ...wrong], [...correct.map(() => 1), ...wrong.map(() => 0)]).aurocInterval;

  test('holds where a few wrong runs spread more widely than the correct ones', () => {
    const random = seededRandom(1);
    const normals = (count, centre, spread) =>
      times(count, () => sigmoid(centre + spread * probit(random())));
    const truth = cumulativeStdNormalProbability(1 / Math.hypot(1, 2.5));
    const samples = times(600, () => [normals(270, 1, 1), normals(30, 0, 2.5)]);
    const byDeLong = samples.map(([correct, wrong]) => intervalOf(correct, wrong));
    expect(coverage(byDeLong, truth)).toBeGreaterThan(0.92);

    // The variance under chance takes both verdicts to spread alike.
    const n = (3 * 270 * 30) / 301;
    const byChance = byDeLong.map(({ low, high }) => wilsonInterval({ count: ((low + high) / 2) * n, n }));
    expect(coverage(byChance, truth)).toBeLessThan(0.9);
  });

  test('does not take a perfect ranking against one wrong case for certain', () => {
    const correct = times(49, (i) => 0.5 + i / 100);
    expect(intervalOf(correct, [0.1]).low).toBeLessThan(0.96);
  });

  test('is narrow on many cases', () => {
    const scores = (from) => times(5000, (i) => from + (0.775 * i) / 5000);
    const { low, high } = intervalOf(scores(0.175), scores(0));
    expect([low, high]).toEqual([expect.closeTo(0.69, 2), expect.closeTo(0.71, 2)]);
  });
});

describe("a judge's share, corrected by an audit", () => {
  function audit(random, { audited, passesWrong, chanceOfAudit = () => 1 }) {
    const [yes, no] = times(2, () => ({ cases: 0, checked: { count: 0, n: 0 } }));
    for (let run = 0; run < 2000; run++) {
      const correct = random() < 0.6;
      const passed = random() < (correct ? 0.95 : passesWrong);
      const stratum = passed ? yes : no;
      stratum.cases++;
      if (run >= audited || random() >= chanceOfAudit(passed)) continue;
      stratum.checked.n++;
      stratum.checked.count += +correct;
    }
    return predictionPoweredShare(yes, no);
  }

  test.each([
    ['a lenient judge', { audited: 150, passesWrong: 0.5 }],
    ['a good judge and a tiny audit', { audited: 15, passesWrong: 0.05 }],
    [
      'an audit mostly of failed runs',
      { audited: 300, passesWrong: 0.3, chanceOfAudit: (passed) => (passed ? 0.2 : 1) },
    ],
  ])('holds the truth for %s', (_, setup) => {
    const random = seededRandom(2);
    expect(
      coverage(
        times(400, () => audit(random, setup)),
        0.6,
      ),
    ).toBeGreaterThan(0.93);
  });

  test('is narrower than the audit alone', () => {
    const random = seededRandom(3);
    const width = ({ low, high }) => high - low;
    const widths = times(50, () => width(audit(random, { audited: 150, passesWrong: 0.15 })));
    expect(mean(widths)).toBeLessThan(0.75 * width(wilsonInterval({ count: 90, n: 150 })));
  });
});
