import { LIMITS } from '../../contract/limits.js';

/**
 * How many entries at the start of `later` repeat the end of `earlier`.
 * @example overlap(['a', 'b', 'c'], ['b', 'c', 'd']) // 2
 */
export function overlap(earlier: string[], later: string[]): number {
  for (let count = Math.min(earlier.length, later.length, LIMITS.runTurns); count > 0; count--) {
    let same = 0;
    while (same < count && earlier[earlier.length - count + same] === later[same]) same++;
    if (same === count) return count;
  }
  return 0;
}
