/** The rises that the detector bets on, as factors on the odds. */
const RISES = [2.25, 6];

/**
 * How strongly a series of events says that their rate has risen above `rate` and is still there:
 * a Shiryaev-Roberts statistic, the sum of the likelihood ratios of a rise beginning at each point.
 * A long quiet spell does not slow it, as it would a test on the whole series. While the rate is
 * at most `rate`, it grows by at most 1 an event on average, however often it is read.
 */
export function evidenceOfRise(events: readonly boolean[], rate: number): number {
  const sums = RISES.map((rise) => {
    const onMiss = 1 / (1 - rate + rise * rate);
    return events.reduce((sum, event) => Math.min(1e100, (sum + 1) * onMiss * (event ? rise : 1)), 0);
  });
  return sums.reduce((a, b) => a + b) / RISES.length;
}
