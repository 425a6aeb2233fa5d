/** Verdicts, one for each score. Booleans, or 1 and 0 in a typed array. */
export type Verdicts = ArrayLike<boolean | number>;

/**
 * Pairs of score and verdict, grouped by score. Every calibration figure is one pass over these,
 * so a set of pairs is sorted once however many figures are wanted.
 */
export type Levels = ReturnType<typeof levelsOf>;

/** Scores that agree to 9 decimals are one score: real files hold 0.7 and 0.7000000000000001. */
const UNITS = 1e9;

export function roundScore(score: number): number {
  return Math.round(score * UNITS) / UNITS;
}

/** Groups scores from 0 to 1. */
export function levelsOf(scores: ArrayLike<number>, verdicts: Verdicts) {
  const keys = sorted(keysOf(scores, verdicts));
  const distinct = new Float64Array(keys.length);
  const counts = new Uint32Array(keys.length);
  const corrects = new Uint32Array(keys.length);
  let level = -1;
  let previous = -1;
  let correct = 0;
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i] ?? 0;
    if (key >>> 1 !== previous) {
      previous = key >>> 1;
      distinct[++level] = previous / UNITS;
    }
    counts[level] = (counts[level] ?? 0) + 1;
    corrects[level] = (corrects[level] ?? 0) + (key & 1);
    correct += key & 1;
  }
  return {
    /** The distinct scores, ascending. */
    scores: distinct.subarray(0, level + 1),
    /** For each score, how many pairs have it, and how many of those are correct. */
    counts: counts.subarray(0, level + 1),
    corrects: corrects.subarray(0, level + 1),
    n: keys.length,
    correct,
  };
}

/** A rounded score takes 30 bits, so a pair fits one integer with its verdict in the lowest bit. */
function keysOf(scores: ArrayLike<number>, verdicts: Verdicts): Uint32Array {
  if (scores.length !== verdicts.length) throw new RangeError('each score needs one verdict');
  const keys = new Uint32Array(scores.length);
  for (let i = 0; i < keys.length; i++) {
    const units = Math.round((scores[i] ?? Number.NaN) * UNITS);
    if (!(units >= 0 && units <= UNITS)) throw new RangeError(`score ${scores[i]} is not from 0 to 1`);
    keys[i] = units * 2 + Number(verdicts[i]);
  }
  return keys;
}

const DIGIT_BITS = 11;
const DIGITS = 1 << DIGIT_BITS;

/** A radix sort, which on long arrays is several times faster than the built-in one. */
function sorted(keys: Uint32Array): Uint32Array {
  if (keys.length < DIGITS) return keys.sort();
  const spare = new Uint32Array(keys.length);
  sortByDigit(keys, spare, 0);
  sortByDigit(spare, keys, DIGIT_BITS);
  sortByDigit(keys, spare, 2 * DIGIT_BITS);
  return spare;
}

function sortByDigit(from: Uint32Array, to: Uint32Array, shift: number): void {
  const starts = new Uint32Array(DIGITS + 1);
  for (let i = 0; i < from.length; i++) {
    const next = (((from[i] ?? 0) >>> shift) & (DIGITS - 1)) + 1;
    starts[next] = (starts[next] ?? 0) + 1;
  }
  for (let digit = 1; digit < DIGITS; digit++)
    starts[digit] = (starts[digit] ?? 0) + (starts[digit - 1] ?? 0);
  for (let i = 0; i < from.length; i++) {
    const key = from[i] ?? 0;
    const digit = (key >>> shift) & (DIGITS - 1);
    const place = starts[digit] ?? 0;
    to[place] = key;
    starts[digit] = place + 1;
  }
}
