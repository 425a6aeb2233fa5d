// The ways in which a fact can be written on a span. The table of dialects is made of these.
import { lexicon } from '../../scoring/words.js';
import { asObject, asText, isObject, type JsonObject } from '../json/object.js';
import { readJsonItem } from '../json/parse.js';
import type { Span } from './spans.js';

export type Read<Value = unknown> = (span: Span) => Value | undefined;

/** What OpenInference writes in place of content that it was told to hide. */
const HIDDEN = '__REDACTED__';

/** Attributes cannot nest in most SDKs, so structures travel as JSON text. Other values stay as they are. */
export function fromJson(value: unknown): unknown {
  const item = typeof value === 'string' ? readJsonItem(value, 1) : { value };
  return 'value' in item ? item.value : value;
}

/** The same for content, which is often plain text: "1.10" is no number there. */
export function structureOf(value: unknown): unknown {
  return typeof value === 'string' && /^\s*["[{]/.test(value) ? fromJson(value) : value;
}

/** The first of these attributes that has a value. */
export function attribute(...keys: string[]): Read {
  return ({ attributes }) =>
    keys.map((key) => attributes.get(key) ?? HIDDEN).find((value) => value !== HIDDEN);
}

/** The same for one that the span's resource may have instead. */
export function setting(...keys: string[]): Read {
  return (span) => attribute(...keys)(span) ?? attribute(...keys)({ ...span, attributes: span.resource });
}

/** Google's ADK writes an empty object where content is switched off, and LangSmith for work that failed. */
export function unlessEmpty(read: Read): Read {
  return (span) => [read(span)].find((value) => value !== '{}');
}

/** The role among whose words the attribute's value is, which MLflow writes as JSON. */
export function marked<Role extends string>(key: string, roles: Partial<Record<Role, string>>): Read<Role> {
  const byMark = lexicon(roles);
  return ({ attributes }) => byMark.get(asText(structureOf(attributes.get(key))));
}

/** An attribute of the last such event that has it. */
export function inEvent(name: string, key: string): Read {
  return ({ events }) =>
    events?.findLast((event) => event.name === name && event.attributes.has(key))?.attributes.get(key);
}

/** An event whose name gives the role, and whose attribute is text or a list of content blocks. */
export function eventAsMessage(name: string, key: string, message: object): Read {
  return (span) => {
    const content = inEvent(name, key)(span);
    const blocks = structureOf(content);
    return content ? { ...message, content: Array.isArray(blocks) ? blocks : content } : undefined;
  };
}

/** The `field` of an object that holds nothing else but `beside`. Any other value stays as it is. */
export function unwrapped(key: string, field: string, beside?: string): Read {
  return (span) => {
    const value = attribute(key)(span);
    const wrapper = asObject(structureOf(value));
    const wraps = field in wrapper && Object.keys(wrapper).every((name) => name === field || name === beside);
    return wraps ? wrapper[field] : value;
  };
}

/** A count among several in one attribute. */
export function usage(key: string, name: RegExp): Read {
  return ({ attributes }) =>
    Object.entries(asObject(structureOf(attributes.get(key)))).find(([field]) => name.test(field))?.[1];
}

/** A list of objects that is spread over attributes. The pattern captures an object's position, and the field's name. */
export function spreadList({ attributes }: Span, pattern: RegExp): JsonObject[] | undefined {
  const objects: Record<string, JsonObject> = Object.create(null);
  for (const [key, value] of attributes) {
    const [, position, field = ''] = pattern.exec(key) ?? [];
    if (position)
      objects[position] = Object.assign(objects[position] ?? {}, value !== HIDDEN && { [field]: value });
  }
  return Object.keys(objects).length > 0 ? Object.values(objects) : undefined;
}

/** Messages spread over attributes such as `PREFIX.0.role` and `PREFIX.0.content`. */
export function spreadMessages(prefix: string): Read {
  const pattern = new RegExp(String.raw`^${prefix}\.(\d+)\.(?:message\.)?(.+)`);
  return (span) =>
    spreadList(span, pattern)?.map((fields) => {
      const named = (name: RegExp): unknown[] =>
        Object.keys(fields).flatMap((key) => (name.test(key) ? [fields[key]] : []));
      const content = named(/^content(s\.\d+\.message_content\.text)?$/);
      const calls = named(/^tool_calls\.\d+\.(tool_call\.function\.)?name$/).map((name) => ({ name }));
      return { role: fields.role, content, tool_calls: calls };
    });
}

/** Without what Traceloop wraps around them. In LangChain that changes with every step, and would hide a repeat. */
export function traceloopArguments(given: unknown): unknown {
  const input = structureOf(given);
  if (!isObject(input)) return given;
  if ('input_str' in input) return input.inputs ?? input.input_str;
  if (!Array.isArray(input.args)) return given;
  if (input.args.length === 0) return input.kwargs;
  return input.args.length === 1 && Object.keys(asObject(input.kwargs)).length === 0 ? input.args[0] : given;
}
