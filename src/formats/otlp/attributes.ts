// The ways in which a fact can be written on a span. The table of dialects is made of these.
import { asObject, isObject } from '../json/object.js';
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
    keys
      .map((key) => attributes.get(key) ?? undefined)
      .find((value) => value !== undefined && value !== HIDDEN);
}

/** The role whose list holds the attribute's value, which MLflow writes as JSON. */
export function marked<Role extends string>(key: string, roles: Partial<Record<Role, string[]>>): Read<Role> {
  return ({ attributes }) => {
    const mark = structureOf(attributes.get(key));
    if (typeof mark !== 'string') return undefined;
    return (Object.keys(roles) as Role[]).find((role) => roles[role]?.includes(mark));
  };
}

/** An attribute of the last such event that has it. */
export function inEvent(name: string, key: string): Read {
  return ({ events }) =>
    events.findLast((event) => event.name === name && event.attributes.has(key))?.attributes.get(key);
}

/** An event whose name gives the role, and whose attribute is text or a list of content blocks. */
export function eventAsMessage(name: string, key: string, message: object): Read {
  return (span) => {
    const content = inEvent(name, key)(span);
    const blocks = structureOf(content);
    return content === undefined
      ? undefined
      : { ...message, content: Array.isArray(blocks) ? blocks : content };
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

/** Google's ADK writes an empty object where content is switched off, and LangSmith for work that failed. */
export function unlessEmpty(read: Read): Read {
  return (span) => {
    const value = read(span);
    return value === '{}' ? undefined : value;
  };
}

/** A count among several in one attribute. */
export function usage(key: string, name: RegExp): Read {
  return ({ attributes }) =>
    Object.entries(asObject(structureOf(attributes.get(key)))).find(([field]) => name.test(field))?.[1];
}

const MESSAGE_FIELD =
  /^(\d+)\.(?:message\.)?(?:(role)|(tool_calls\.\d+\.(?:tool_call\.function\.)?name)|content|contents\.\d+\.message_content\.text)$/;

/** Messages spread over attributes such as `PREFIX.0.role` and `PREFIX.0.content`. */
export function flattenedMessages({ attributes }: Span, prefix: string): object[] | undefined {
  const messages = new Map<number, { role?: unknown; content: unknown[]; tool_calls: object[] }>();
  for (const [key, value] of attributes) {
    const [, position, role, call] =
      (key.startsWith(prefix) && MESSAGE_FIELD.exec(key.slice(prefix.length))) || [];
    if (position === undefined || value === HIDDEN) continue;
    const message = messages.get(+position) ?? { content: [], tool_calls: [] };
    if (role) message.role = value;
    else if (call) message.tool_calls.push({ name: value });
    else message.content.push(value);
    messages.set(+position, message);
  }
  return messages.size > 0
    ? [...messages].sort(([a], [b]) => a - b).map(([, message]) => message)
    : undefined;
}

const DOCUMENT_FIELD = /^retrieval\.documents\.(\d+)\.document\.(\w+)$/;

/** OpenInference spreads what a retriever found over attributes too. */
export function flattenedDocuments({ attributes }: Span): object[] | undefined {
  const documents: Record<string, object> = {};
  for (const [key, value] of attributes) {
    const [, position, field = ''] = DOCUMENT_FIELD.exec(key) ?? [];
    if (position)
      documents[position] = { ...documents[position], ...(value !== HIDDEN && { [field]: value }) };
  }
  return Object.keys(documents).length > 0 ? Object.values(documents) : undefined;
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
