import { Problem, quoted } from '../../contract/problem.js';
import { readTime } from '../../contract/time.js';
import { asText, camelCase, isObject, type JsonObject as Message } from '../json/object.js';
import { readJsonItem } from '../json/parse.js';

export type Attributes = ReadonlyMap<string, unknown>;

const STATUSES = ['unset', 'ok', 'error'] as const;

export type Span = {
  /** In lower-case hex. Undefined where they are missing or malformed, as the root's `parent` is. */
  trace: string | undefined;
  id: string | undefined;
  parent: string | undefined;
  name: unknown;
  isServer?: boolean;
  /** In Unix microseconds. */
  start: number | undefined;
  end: number | undefined;
  status: (typeof STATUSES)[number];
  statusMessage: unknown;
  attributes: Attributes;
  events?: { name: unknown; attributes: Attributes }[];
  resource: Attributes;
};

/** Traces and logs have one shape under different names. A log record is read as a span that has one event. */
export const SIGNALS = {
  traces: {
    lists: ['resourceSpans', 'scopeSpans', 'spans'],
    message: 'Span',
    rejected: 'rejectedSpans',
    read: spanOf,
  },
  logs: {
    lists: ['resourceLogs', 'scopeLogs', 'logRecords'],
    message: 'LogRecord',
    rejected: 'rejectedLogRecords',
    read: spanOfLog,
  },
} as const;

export type Signal = (typeof SIGNALS)[keyof typeof SIGNALS];

/** The spans of an export request in its JSON form. `whole` gives a span that was left out of it. */
export function* spansOf(
  request: unknown,
  { lists: [resources, scopes, records], read }: Signal = SIGNALS.traces,
  whole: (span: Message) => unknown = (span) => span,
): Generator<Span> {
  for (const group of messages(message(request, 'the body'), resources)) {
    const resource = resourceOf(group.resource);
    for (const scope of messages(group, scopes)) {
      for (const record of messages(scope, records)) yield read(whole(record), resource);
    }
  }
}

function spanOfLog(given: unknown, resource: Attributes): Span {
  const { timeUnixNano, observedTimeUnixNano, eventName, ...record } = message(given, 'each of "logRecords"');
  const span = spanOf(record, resource);
  return {
    ...span,
    // The label is on the run, so any id will do.
    id: span.id ?? 'log',
    end: microsecondsOf(timeUnixNano) ?? microsecondsOf(observedTimeUnixNano),
    attributes: new Map([...span.attributes].filter(([key]) => /^calibrant\.run\.(agent|id)$/.test(key))),
    events: [{ name: eventName || span.attributes.get('event.name'), attributes: span.attributes }],
  };
}

export function resourceOf(resource: unknown): Attributes {
  return attributesOf(message(resource ?? {}, '"resource"'), 'attributes');
}

function spanOf(given: unknown, resource: Attributes): Span {
  const span = message(given, 'each of "spans"');
  const status = message(span.status ?? {}, '"status"');
  return {
    trace: idOf(span.traceId, 16),
    id: idOf(span.spanId, 8),
    parent: idOf(span.parentSpanId, 8),
    name: span.name,
    isServer: isEnum(span.kind, 2, 'server'),
    start: microsecondsOf(span.startTimeUnixNano),
    end: microsecondsOf(span.endTimeUnixNano),
    status: STATUSES.find((name, number) => isEnum(status.code, number, name)) ?? 'unset',
    statusMessage: status.message,
    attributes: attributesOf(span, 'attributes'),
    events: messages(span, 'events').map((event) => ({
      name: event.name,
      attributes: attributesOf(event, 'attributes'),
    })),
    resource,
  };
}

/** JSON may give an enum's number or its name. */
function isEnum(given: unknown, number: number, name: string): boolean {
  return given === number || asText(given).endsWith(`_${name.toUpperCase()}`);
}

function idOf(id: unknown, bytes: number): string | undefined {
  // Protobuf's own printer writes base64, where OTLP asks for hex.
  const given = typeof id === 'string' && /^[\w+/-]+=$|==$/.test(id) ? Buffer.from(id, 'base64') : id;
  const hex = given instanceof Uint8Array ? Buffer.from(given).toString('hex') : given;
  const valid = typeof hex === 'string' && hex.length === 2 * bytes && /^(?!0+$)[\da-f]+$/i.test(hex);
  return valid ? hex.toLowerCase() : undefined;
}

/** Cuts digits off, since a count of nanoseconds is too large for a double to hold exactly. */
function microsecondsOf(nanoseconds: unknown): number | undefined {
  if (typeof nanoseconds !== 'string' && typeof nanoseconds !== 'number') return undefined;
  const microseconds = Number(`${nanoseconds}`.slice(0, -3));
  return readTime(Math.floor(microseconds / 1000)) && microseconds >= 1000 ? microseconds : undefined;
}

function attributesOf(parent: Message, list: string): Map<string, unknown> {
  const plain = (value: unknown): unknown => plainValue(message(value ?? {}, "an attribute's value"));
  return new Map(messages(parent, list).map(({ key, value }) => [asText(key), plain(value)]));
}

function plainValue(value: Message): unknown {
  if (value.arrayValue) return messages(message(value.arrayValue, '"arrayValue"'), 'values').map(plainValue);
  if (value.kvlistValue)
    return Object.fromEntries(attributesOf(message(value.kvlistValue, '"kvlistValue"'), 'values'));
  // Python's libraries hand over JSON as bytes, which the JSON encoding writes in base64.
  if (typeof value.bytesValue === 'string') return Buffer.from(value.bytesValue, 'base64').toString();
  if (value.bytesValue instanceof Uint8Array) return new TextDecoder().decode(value.bytesValue);
  const number = value.intValue ?? value.doubleValue;
  // A whole number that a double cannot hold, such as a 64-bit id, keeps its digits as text.
  const exact = value.doubleValue === number || Number.isSafeInteger(typeof number === 'string' && +number);
  if (typeof number === 'string' && exact) return Number(number);
  return number ?? value.stringValue ?? value.boolValue ?? null;
}

/** What Tempo and early releases of OTLP call its lists. Others write every name in snake case. */
const OTHER_NAMES = new Map([
  ['batches', 'resourceSpans'],
  ['instrumentationLibrarySpans', 'scopeSpans'],
]);

const nameInOtlp = (key: string): string => OTHER_NAMES.get(camelCase(key)) ?? camelCase(key);

function message(value: unknown, what: string): Message {
  if (isObject(value) && Object.keys(value).every((key) => nameInOtlp(key) === key)) return value;
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [nameInOtlp(key), inner]));
  throw new Problem(400, `this is not an OTLP request: ${what} must be an object, not ${quoted(value)}`);
}

function messages(parent: Message, field: string): Message[] {
  const list = parent[field] ?? [];
  if (Array.isArray(list)) return list.map((entry) => message(entry, `each of "${field}"`));
  throw new Problem(400, `this is not an OTLP request: "${field}" must be a list, not ${quoted(list)}`);
}

// Reading a span's attributes.

export type Read<Value = unknown> = (span: Span) => Value | undefined;

/** What OpenInference writes in place of content that it was told to hide. */
export const HIDDEN = '__REDACTED__';

/** Attributes cannot nest in most SDKs, so structures travel as JSON text. Other values stay as they are. */
export function fromJson(value: unknown): unknown {
  const item = typeof value === 'string' ? readJsonItem(value, 1) : { value };
  return 'value' in item ? item.value : value;
}

/** The same for content, which is often plain text: "1.10" is no number there. */
export function structureOf(value: unknown): unknown {
  return typeof value === 'string' && /^\s*["[{]/.test(value) ? fromJson(value) : value;
}

/** An attribute of the last such event that has it. */
export function inEvent(name: string, key: string): Read {
  return ({ events }) =>
    events?.findLast((event) => event.name === name && event.attributes.has(key))?.attributes.get(key);
}

/** A list of objects that is spread over attributes. The pattern captures an object's position, and the field's name. */
export function spreadList({ attributes }: Span, pattern: RegExp): Message[] | undefined {
  const objects: Record<string, Message> = Object.create(null);
  for (const [key, value] of attributes) {
    const [, position, field = ''] = pattern.exec(key) ?? [];
    if (position)
      objects[position] = Object.assign(objects[position] ?? {}, value !== HIDDEN && { [field]: value });
  }
  return Object.keys(objects).length > 0 ? Object.values(objects) : undefined;
}
