// Randomness that can be repeated, so that the same runs always give the same policy.

/** A source of numbers in [0, 1), as `Math.random` is. */
export type Random = () => number;

/** Mulberry32. */
export function seededRandom(seed: number): Random {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

const utf8 = new TextEncoder();

/**
 * A number in [0, 1) that depends on the text alone and is spread evenly over texts: 32-bit FNV-1a
 * of its UTF-8 bytes, then MurmurHash3's finaliser, without which `task-1` and `task-2` land together.
 */
export function unitHash(text: string): number {
  let hash = 0x811c9dc5;
  for (const byte of utf8.encode(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}
