import { sum } from 'simple-statistics';

export type Interval = { low: number; high: number };

/** `count` cases out of `n`. */
export type Proportion = { count: number; n: number };

/** The normal quantile of a two-sided 95% interval. */
const Z_95 = 1.959963984540054;

/** Wilson's interval for a proportion, which stays honest near 0 and 1. It is [0, 1] for no cases. */
export function wilsonInterval({ count, n }: Proportion, z = Z_95): Interval {
  if (n === 0) return { low: 0, high: 1 };
  const centre = (count + z ** 2 / 2) / (n + z ** 2);
  const reach = (z / (n + z ** 2)) * Math.sqrt((count * (n - count)) / n + z ** 2 / 4);
  return { low: count === 0 ? 0 : centre - reach, high: count === n ? 1 : centre + reach };
}

/** The 95% interval for proportion `a` less proportion `b`: Newcombe's, from two Wilson intervals. */
export function differenceInterval(a: Proportion, b: Proportion, z = Z_95): Interval {
  const { low, high } = wilsonInterval(b, z);
  return sumInterval([
    { estimate: a.count / a.n, ...wilsonInterval(a, z) },
    { estimate: -b.count / b.n, low: -high, high: -low },
  ]);
}

/** The 95% interval for a sum of independent estimates, from each one's own interval (Zou and Donner's MOVER). */
function sumInterval(terms: readonly (Interval & { estimate: number })[]): Interval {
  const total = sum(terms.map(({ estimate }) => estimate));
  return {
    low: total - Math.hypot(...terms.map(({ estimate, low }) => estimate - low)),
    high: total + Math.hypot(...terms.map(({ estimate, high }) => high - estimate)),
  };
}

export function normalInterval(estimate: number, variance: number): Interval {
  const reach = Z_95 * Math.sqrt(variance);
  return { low: estimate - reach, high: estimate + reach };
}

/** The cases that a predictor gave one answer: how many, and how many of those that were checked are truly positive. */
export type Stratum = { cases: number; checked: Proportion };

/**
 * The true share of positives, from a predictor's word on every case and the truth of a random few. This is
 * prediction-powered inference with power tuning (arXiv 2311.01453), which for a yes-or-no predictor comes to
 * weighing the truth within its yeses and within its noes. So either may be checked more often than the other.
 * Each part gets Wilson's interval, which holds on small samples too.
 */
export function predictionPoweredShare(yes: Stratum, no: Stratum): Interval & { estimate: number } {
  const cases = yes.cases + no.cases;
  const share = yes.cases / cases;
  const ofYes = yes.checked.n > 0 ? yes.checked.count / yes.checked.n : 1;
  const ofNo = no.checked.n > 0 ? no.checked.count / no.checked.n : 0;
  const scaled = (weight: number, estimate: number, { low, high }: Interval) => ({
    estimate: weight * estimate,
    low: Math.min(weight * low, weight * high),
    high: Math.max(weight * low, weight * high),
  });
  const ofShare = wilsonInterval({ count: yes.cases, n: cases });
  const { low, high } = sumInterval([
    scaled(share, ofYes, wilsonInterval(yes.checked)),
    scaled(1 - share, ofNo, wilsonInterval(no.checked)),
    // The share of yeses is a sample too.
    scaled(ofYes - ofNo, 0, { low: ofShare.low - share, high: ofShare.high - share }),
  ]);
  return { estimate: share * ofYes + (1 - share) * ofNo, low: Math.max(0, low), high: Math.min(1, high) };
}
