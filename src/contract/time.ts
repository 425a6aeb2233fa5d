const ISO_8601 = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const UNIX_TIME = /^\d{9,}(\.\d+)?$/;

/** As seconds this is the year 5138, and as milliseconds 1973, so the two never meet. */
const SMALLEST_MILLISECONDS = 1e11;

/** Later times are placeholders or a wrong unit, and would pass for the newest run for ever. */
const END_OF_TIME = Date.UTC(2100, 0, 1);

/**
 * Reads ISO 8601 (UTC unless it names a zone), or Unix seconds or milliseconds. The result is
 * UTC in one fixed form, so times sort as text. Null when it is no time from 1970 to 2099.
 */
export function readTime(value: string | number): string | null {
  const unix = typeof value === 'number' || UNIX_TIME.test(value);
  const milliseconds = unix ? fromUnix(Number(value)) : fromIso(value);
  return milliseconds >= 0 && milliseconds < END_OF_TIME ? new Date(milliseconds).toISOString() : null;
}

function fromUnix(time: number): number {
  return Math.round(time < SMALLEST_MILLISECONDS ? time * 1000 : time);
}

function fromIso(text: string): number {
  const [, day, clock = '00:00', zone = 'Z'] = ISO_8601.exec(text) ?? [];
  // Date.parse would turn 30 February into a day in March.
  if (!day || new Date(day).getUTCDate() !== Number(day.slice(8))) return Number.NaN;
  return Date.parse(`${day}T${clock}${zone.length === 3 ? `${zone}:00` : zone.toUpperCase()}`);
}

/** A run that is dated further ahead than this has a wrong date, and not a clock that runs fast. */
export const CLOCK_SKEW_MS = 5_000;
