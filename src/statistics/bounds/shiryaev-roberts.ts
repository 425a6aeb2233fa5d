import { mean } from 'simple-statistics';

/** The rises that the detector bets on, as factors on the odds. */
const RISES = [2.25, 6];

/**
 * Watches a series of events for a rise in their rate above `rate`. Returns the index at which the
 * alarm that is still on at the end went off, or null.
 *
 * The statistic is Shiryaev and Roberts': the sum of the likelihood ratios of a rise beginning at
 * each point. A long quiet spell does not slow it, as it would a test on the whole series. While
 * the rate is at most `rate`, a false alarm takes `odds` events or more on average, however often
 * it is read.
 */
export function shiryaevRobertsAlarm(events: readonly boolean[], rate: number, odds: number): number | null {
  let sums = RISES.map(() => 0);
  let alarm: number | null = null;
  for (const [index, event] of events.entries()) {
    sums = RISES.map((rise, i) => {
      const ratio = (event ? rise : 1) / (1 - rate + rise * rate);
      return Math.min(1e100, ((sums[i] ?? 0) + 1) * ratio);
    });
    alarm = mean(sums) >= odds ? (alarm ?? index) : null;
  }
  return alarm;
}
