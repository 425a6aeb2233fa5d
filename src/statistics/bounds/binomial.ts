import { bisect, gammaln } from 'simple-statistics';

/** The chance that a Beta(`a`, `b`) variable is at most `x`: the regularised incomplete beta function. */
export function betaCdf(x: number, a: number, b: number): number {
  if (x <= 0 || x >= 1) return Number(x >= 1);
  // The continued fraction (DLMF 8.17.22) converges quickly only below this point.
  if (x > (a + 1) / (a + b + 2) && 1 - x < (b + 1) / (a + b + 2)) return 1 - betaCdf(1 - x, b, a);
  let [fraction, upper, lower] = [1, 1, 0];
  for (let step = 1; Math.abs(upper * lower - 1) > 1e-14; step++) {
    const m = Math.floor(step / 2);
    const term = (x * (step % 2 ? -(a + m) * (a + b + m) : m * (b - m))) / ((a + step - 1) * (a + step));
    [upper, lower] = [1 + term / upper, 1 / (1 + term * lower)];
    fraction *= upper * lower;
  }
  const logScale = gammaln(a + b) - gammaln(a) - gammaln(b) + a * Math.log(x) + b * Math.log1p(-x);
  return Math.min(1, Math.exp(logScale) / (a * fraction));
}

/** The chance of at most `successes` in `trials`, each with chance `rate`. */
export function binomialCdf(successes: number, trials: number, rate: number): number {
  if (successes < 0 || successes >= trials) return Number(successes >= 0);
  return betaCdf(1 - rate, trials - successes, successes + 1);
}

/** The exact (Clopper-Pearson) one-sided bound: the true rate is above it with chance at most `risk`. */
export function upperBound(successes: number, trials: number, risk: number): number {
  if (successes >= trials) return 1;
  return bisect((rate) => binomialCdf(successes, trials, rate) - risk, 0, 1, 100, 1e-12);
}

/** The fewest trials without a success that show the rate to be under `rate`. */
export function fewestTrials(rate: number, risk: number): number {
  const trials = Math.max(1, Math.floor(Math.log(risk) / Math.log1p(-rate)));
  return binomialCdf(0, trials, rate) <= risk ? trials : trials + 1;
}
