import { LIMITS } from '../contract/limits.js';

/** Gives the text to keep. `key` is the field or property that holds it. */
export type Redact = (text: string, key: string) => string;

/** How a value is copied: through `redact`, with `onCut` told when part of it is left out. */
export type Copying = { redact: Redact; onCut: (field: string) => void };

type Property = [name: unknown, value: unknown];

/** Each value takes a character at least, so any more would be cut off. */
const MOST_VALUES = LIMITS.textCharacters;
/** Leaves room for the run and the batch round it. */
const DEEPEST = LIMITS.jsonDepth - 4;
const LEFT_OUT = '…';

/**
 * Copies whatever a tool took or gave as plain JSON, with every string and key redacted. The agent may
 * change the original later, and it may be huge, circular or no JSON at all.
 */
export function snapshot(original: unknown, field: string, { redact, onCut }: Copying): unknown {
  if (typeof original === 'string') return redact(original, field);
  const whole = copyWithin(original, field, redact, 1);
  if (!whole.isCut) return whole.value;
  onCut(field);
  // A summary or a verdict stands last, so the start and the end get half of the room each.
  return copyWithin(original, field, redact, 0.5).value;
}

function copyWithin(
  original: unknown,
  field: string,
  redact: Redact,
  startShare: number,
): { value: unknown; isCut: boolean } {
  const ancestors: object[] = [];
  let copied = 0;
  let isCut = false;

  /** It stops adding entries once `limit` values have been copied in all. */
  function copy(value: unknown, key: string, limit: number): unknown {
    copied++;
    if (typeof value === 'string') return redact(value, key);
    if (typeof value === 'number') return Number.isFinite(value) ? value : null;
    if (typeof value === 'bigint') return `${value}`;
    if (typeof value === 'boolean' || value === null) return value;
    if (typeof value !== 'object') return undefined;
    isCut ||= ancestors.length >= DEEPEST;
    if (ancestors.length >= DEEPEST || ancestors.includes(value)) return LEFT_OUT;
    ancestors.push(value);
    const result = copyObject(value, key, limit);
    ancestors.pop();
    return result;
  }

  function copyObject(value: object, key: string, limit: number): unknown {
    if (ArrayBuffer.isView(value)) return `${value.byteLength} bytes`;
    if (value instanceof Error) return copy(`${value.name}: ${value.message}`, key, limit);
    if ('toJSON' in value && typeof value.toJSON === 'function') return copy(value.toJSON(), key, limit);
    if (Array.isArray(value) || value instanceof Set) {
      const items = Array.isArray(value) ? value : [...value];
      return copyEnds<unknown>(items, limit, LEFT_OUT, (item, within) => copy(item, key, within) ?? null);
    }
    const entries: Property[] = value instanceof Map ? [...value] : Object.entries(value);
    const kept = new Map<string, unknown>();
    for (const [name, item] of copyEnds<Property>(
      entries,
      limit,
      [LEFT_OUT, LEFT_OUT],
      ([name, item], within) => [name, copy(item, String(name), within)],
    )) {
      if (item === undefined) continue;
      const redacted = redact(String(name), key);
      // Two addresses may be redacted alike, and neither entry may replace the other.
      kept.set(kept.has(redacted) ? `${redacted} (${kept.size + 1})` : redacted, item);
    }
    return Object.fromEntries(kept);
  }

  /** The last entry is kept whatever the limit. */
  function copyEnds<Entry>(
    entries: Entry[],
    limit: number,
    gap: Entry,
    copyEntry: (entry: Entry, limit: number) => Entry,
  ): Entry[] {
    const startLimit = copied + (limit - copied) * startShare;
    const [start, end]: [Entry[], Entry[]] = [[], []];
    const remaining = (): number => entries.length - start.length - end.length;
    while (remaining() > 1 && copied < startLimit)
      start.push(copyEntry(entries[start.length] as Entry, startLimit));
    while (remaining() > 0 && (copied < limit || end.length === 0))
      end.push(copyEntry(entries.at(-1 - end.length) as Entry, limit));
    isCut ||= remaining() > 0;
    return start.concat(remaining() > 0 ? [gap] : [], end.reverse());
  }

  return { value: copy(original, field, MOST_VALUES), isCut };
}
