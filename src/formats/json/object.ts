import { LIMITS } from '../../contract/limits.js';
import { forSending } from '../../contract/text.js';

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** For reading a field that may be missing, or of another type. */
export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** The first of these fields that has a value. Python writes the absent ones as null. */
export function firstOf(object: JsonObject, fields: readonly string[]): unknown {
  for (const field of fields) if ((object[field] ?? null) !== null) return object[field];
  return undefined;
}

/** By a dotted path, such as `eval.reward` or `choices.0.text`. A field whose own name holds dots is found too. */
export function valueAt(value: unknown, path: string): unknown {
  if (typeof value !== 'object' || value === null) return undefined;
  if (Object.hasOwn(value, path)) return (value as JsonObject)[path];
  for (let dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
    const found = valueAt(valueAt(value, path.slice(0, dot)), path.slice(dot + 1));
    if (found !== undefined) return found;
  }
  return undefined;
}

/** The record's values by their paths, down to this many levels. */
export function leavesOf(record: JsonObject, levels = 3): [path: string, value: unknown][] {
  return Object.entries(record).flatMap(([key, value]): [string, unknown][] =>
    levels > 1 && isObject(value) && Object.keys(value).length > 0
      ? leavesOf(value, levels - 1).map(([path, leaf]) => [`${key}.${path}`, leaf])
      : [[key, value]],
  );
}

/** Without the middle of long texts, such as images, so that a day's session still fits in a request. */
export function shortened<Value>(value: Value): Value {
  if (typeof value === 'string')
    return value.length > LIMITS.sentCharacters ? (structuredClone(forSending(value)) as Value) : value;
  if (Array.isArray(value)) return value.map(shortened) as Value;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, shortened(inner)])) as Value;
}

export function camelCase(name: string): string {
  return name.includes('_') ? name.replace(/_(\w)/g, (_, letter) => letter.toUpperCase()) : name;
}

/** Each of these names in snake case and in camel case. */
export function spellingsOf(names: string): string[] {
  return [...new Set(names.split(' ').flatMap((name) => [name, camelCase(name)]))];
}
