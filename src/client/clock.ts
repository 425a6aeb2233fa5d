/** A longer delay overflows, and the timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function asDelay(milliseconds: number): number {
  return Math.min(Math.ceil(milliseconds), LONGEST_TIMER_MS);
}

let latest = { milliseconds: 0, text: '' };

/** The time as ISO 8601. Writing it out is slow, so it is done once a millisecond at most. */
export function now(): string {
  const milliseconds = Date.now();
  if (milliseconds !== latest.milliseconds)
    latest = { milliseconds, text: new Date(milliseconds).toISOString() };
  return latest.text;
}
