import { LIMITS } from '../contract/limits.js';
import { storable } from '../contract/text.js';

/** Gives the text to keep. `key` is the field or property that holds it. */
export type Redact = (text: string, key: string) => string;

/** Each value takes a character at least, so any more would be cut off. */
const MOST_VALUES = LIMITS.textCharacters;

/** Leaves room for the run and the batch round it. */
const DEEPEST = LIMITS.jsonDepth - 4;

const LEFT_OUT = '…';

/**
 * Copies whatever a tool took or gave as plain JSON, with every string redacted. The agent may
 * change the original later, and it may be huge, circular or no JSON at all.
 */
export function snapshot(original: unknown, field: string, redact: Redact): unknown {
  const ancestors: object[] = [];
  let valuesLeft = MOST_VALUES;

  function copy(value: unknown, key: string): unknown {
    valuesLeft--;
    if (typeof value === 'string') return redact(value, key);
    if (typeof value === 'number') return Number.isFinite(value) ? value : null;
    if (typeof value === 'bigint') return `${value}`;
    if (typeof value === 'boolean' || value === null) return value;
    if (typeof value !== 'object') return undefined;
    if (ancestors.length >= DEEPEST || ancestors.includes(value)) return LEFT_OUT;
    ancestors.push(value);
    const copied = copyObject(value, key);
    ancestors.pop();
    return copied;
  }

  function copyObject(value: object, key: string): unknown {
    if (ArrayBuffer.isView(value)) return `${value.byteLength} bytes`;
    if (value instanceof Error) return copy(`${value.name}: ${value.message}`, key);
    if ('toJSON' in value && typeof value.toJSON === 'function') return copy(value.toJSON(), key);
    if (Array.isArray(value) || value instanceof Set) {
      const items: unknown[] = [];
      for (const item of value) {
        if (valuesLeft <= 0) break;
        items.push(copy(item, key) ?? null);
      }
      return items;
    }
    const entries: [string, unknown][] = [];
    for (const [name, item] of value instanceof Map ? value : Object.entries(value)) {
      if (valuesLeft <= 0) break;
      const copied = copy(item, String(name));
      if (copied !== undefined) entries.push([storable(String(name)), copied]);
    }
    return Object.fromEntries(entries);
  }

  return copy(original, field);
}
