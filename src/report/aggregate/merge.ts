// Adds one tally to another, so that a report tallies anew only the runs that have changed. It goes by
// what each part is, and so holds for any part that is added: counts add up, and columns are joined.
import { NumberList } from './counting.js';

/** `total` is changed and returned. It shares nothing with `part` that either would change. */
export function addTo<Value>(total: Value | undefined, part: Value, name = ''): Value {
  if (typeof part === 'number' && typeof total === 'number')
    return (
      name === 'lowest' ? Math.min(total, part) : name === 'highest' ? Math.max(total, part) : total + part
    ) as Value;
  if (typeof part !== 'object' || part === null) return total ?? part;
  if (part instanceof Set) return new Set([...((total as Set<unknown> | undefined) ?? []), ...part]) as Value;
  if (part instanceof Float64Array) {
    const sums = (total as Float64Array | undefined) ?? new Float64Array(part.length);
    for (let at = 0; at < part.length; at++) sums[at] = (sums[at] ?? 0) + (part[at] ?? 0);
    return sums as Value;
  }
  if (part instanceof Map) {
    const entries = (total as Map<unknown, unknown> | undefined) ?? new Map();
    for (const [key, value] of part) entries.set(key, addTo(entries.get(key), value));
    return entries as Value;
  }
  if (part instanceof NumberList)
    return ((total as NumberList | undefined) ?? part.emptied()).absorb(part) as Value;
  const parts = (total ?? {}) as Value & object;
  for (const key in part) parts[key] = addTo(parts[key], part[key], key);
  return parts;
}
