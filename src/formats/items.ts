// Validates what a reader found. Runs, events and labels all become one shape: news of one run.

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { LIMITS } from '../contract/limits.js';
import type { Policy } from '../contract/policy.js';
import { Problem, quoted } from '../contract/problem.js';
import {
  eventSchema,
  labelOf,
  labelSchema,
  loneEventSchema,
  loneLabelSchema,
  type PostedEvent,
  type PostedLabel,
  type Proposal,
  type RunFields,
  runSchema,
  TOO_MANY_EVENTS,
} from '../contract/run.js';
import { readSignals } from '../contract/signals.js';
import { startAndEnd, withinTextLimit } from '../contract/text.js';
import type { TraceSpan } from '../contract/trace.js';
import type { Redaction } from '../contract/vocabulary.js';
import { asList, asObject, asText, isObject } from './json/object.js';
import { maskItem, storedFormsOf } from './masking/mask.js';
import { describePlace, type ItemKind, objectIn, type Place, type RawItem, type Warn } from './raw-item.js';
import { fillFromTranscript, type Implied } from './transcripts/transcript.js';

export type { ItemKind };

export type Item = {
  agent: string;
  run: string;
  /** Null for labels on their own, which wait for their run instead of creating it. */
  fields: RunFields | null;
  events: PostedEvent[];
  labels: PostedLabel[];
  implied?: Implied;
  /** Only assessed, and never stored. */
  proposed?: Proposal;
  /** Its turns gave no `after`, so only their order tells them from earlier ones. */
  unplacedTurns?: true;
  /** It came from a file, so its arrival says nothing of when it ran. */
  imported?: true;
  span?: TraceSpan;
  /** Its span is no call, and states no field. */
  onlyImplies?: boolean;
  /** For a `gated` run: the policy that it is served, which fills `policy` and `control` where the run lacks them. */
  served?: Pick<Policy, 'policy' | 'controlShare'>;
};

export type Refusal = { field: string | null; message: string } & Place;

/** An agent's setting `redact`. */
export type RedactionOf = (agent: string) => readonly Redaction[];

export type ItemContext = {
  /** Fills in a missing one. */
  agent?: string | undefined;
  warn: Warn;
  redactionOf?: RedactionOf;
};

const PARSERS = { runs: parseRun, events: parseEvent, labels: parseLabel };

export function parseItem(kind: ItemKind, raw: RawItem, context: ItemContext): Item | Refusal {
  const item = 'problem' in raw ? raw.problem : PARSERS[kind](masked(raw.value, context), context);
  return isRefusal(item) ? withPlace(item, raw) : item;
}

/** An assessment goes by the id that was posted, which the caller knows, though its run is stored under a masked one. */
export function underPostedIds<Assessed extends { run: string }>(
  assessments: Assessed[],
  raw: RawItem[],
): Assessed[] {
  if (!assessments.some(({ run }) => run.includes('['))) return assessments;
  const ids = raw.map((item) => asText(objectIn(item)?.run ?? objectIn(item)?.id));
  const posted = new Map(ids.flatMap((id) => storedFormsOf(id).map((form) => [form, id])));
  return assessments.map((each) => ({ ...each, run: posted.get(each.run) ?? each.run }));
}

/** Before anything else, since a secret that was cut in half or quoted in an error would slip past. */
function masked(value: unknown, { agent, redactionOf, warn }: ItemContext): unknown {
  if (!redactionOf || !isObject(value)) return value;
  const named = value.agent ?? agent;
  return maskItem(value, redactionOf(typeof named === 'object' ? '' : `${named}`), warn);
}

export function withPlace(refusal: Refusal, { line, file }: Place = {}): Refusal {
  return { ...refusal, ...(line && { line }), ...(file && { file }) };
}

/** In one line, for a terminal or a problem document. */
export function describeRefusal(refusal: Refusal): string {
  return [describePlace(refusal), refusal.field, refusal.message].filter(Boolean).join(': ');
}

export function isRefusal(outcome: object | string): outcome is Refusal {
  return typeof outcome === 'object' && 'message' in outcome;
}

// Compiled, which makes validating an event several times as fast.
const SCHEMAS = {
  event: z.compile(eventSchema),
  label: z.compile(labelSchema),
  ownerOfEvent: z.compile(z.object({ agent: loneEventSchema.shape.agent, run: loneEventSchema.shape.run })),
  loneLabel: z.compile(loneLabelSchema),
  // A run's lists are checked an entry at a time, to stop at the first fault in a long one.
  run: z.compile(
    runSchema.extend({
      events: z
        .array(z.unknown(), 'must be a list of events')
        .max(LIMITS.runEvents, TOO_MANY_EVENTS)
        .optional(),
      messages: z.unknown().optional(),
      labels: z.array(z.unknown(), 'must be a list of labels').optional(),
    }),
  ),
};

function parseRun(value: unknown, context: ItemContext): Item | Refusal {
  const { warn } = context;
  const parsed = parseWith(SCHEMAS.run, value, context);
  if (isRefusal(parsed)) return parsed;
  const {
    agent,
    id: run = randomUUID(),
    correct,
    labelsOnly,
    proposed,
    messages,
    events: _events,
    labels: _labels,
    ...fields
  } = parsed;

  const given = parseList('events', SCHEMAS.event, parsed.events, warn);
  if (isRefusal(given)) return given;
  const { events, implied } =
    messages === undefined ? { events: given } : fillFromTranscript(fields, given, messages, warn);
  const labels = parseList('labels', SCHEMAS.label, parsed.labels, warn);
  if (isRefusal(labels)) return labels;
  if (typeof correct === 'boolean') labels.push({ correct, source: 'external' });
  if (fields.judgement && !labels.some(({ source, event }) => source === 'judge' && event === undefined))
    labels.push(labelOf(fields.judgement));
  for (const [position, event] of events.entries()) {
    event.seq ??= position + 1;
    finishEvent(event, warn);
  }
  if (fields.goal !== undefined) fields.goal = bounded('goal', fields.goal, warn);
  if (fields.result !== undefined) fields.result = bounded('result', fields.result, warn);
  for (const turn of fields.turns ?? []) turn.text = bounded('turns', turn.text, warn);

  const waiting = labelsOnly && events.length === 0 && Object.keys(fields).length === 0;
  const item: Item = { agent, run, fields: waiting ? null : fields, events, labels };
  if (implied) item.implied = implied;
  if (proposed) item.proposed = { ...proposed, args: bounded('args', proposed.args, warn) };
  if (parsed.turns && asList(asObject(value).turns).every((turn) => asObject(turn).after === undefined))
    item.unplacedTurns = true;
  return item;
}

function parseEvent(value: unknown, context: ItemContext): Item | Refusal {
  prepare(loneEventSchema, value, context.warn, context.agent);
  // In two parts, since copying the event out of one whole would cost as much as validating it.
  const event = SCHEMAS.event.safeParse(value);
  if (!event.success) return refusalOf(event.error);
  const owner = SCHEMAS.ownerOfEvent.safeParse(value);
  if (!owner.success) return refusalOf(owner.error);
  finishEvent(event.data, context.warn);
  return { agent: owner.data.agent, run: owner.data.run, fields: {}, events: [event.data], labels: [] };
}

function parseLabel(value: unknown, context: ItemContext): Item | Refusal {
  const parsed = parseWith(SCHEMAS.loneLabel, value, context);
  if (isRefusal(parsed)) return parsed;
  const { agent, run, ...label } = parsed;
  return { agent, run, fields: null, events: [], labels: [label] };
}

function finishEvent(event: PostedEvent, warn: Warn): void {
  if (event.seq !== undefined) event.id ??= String(event.seq);
  if (event.args !== undefined) event.args = bounded('args', event.args, warn);
  if (event.output !== undefined) event.output = bounded('output', event.output, warn);
  if (event.draft !== undefined) event.draft = bounded('draft', event.draft, warn);
}

export function bounded<Value>(field: string, value: Value, warn: Warn): Value | string {
  const kept = field === 'args' ? withinTextLimit(value) : startAndEnd(value);
  if (!Object.is(kept, value))
    warn(`"${field}" was cut to ${LIMITS.textCharacters.toLocaleString('en')} characters`);
  return kept;
}

function parseList<Schema extends z.ZodObject>(
  list: string,
  schema: Schema,
  values: unknown[] = [],
  warn: Warn,
): z.output<Schema>[] | Refusal {
  const entries: z.output<Schema>[] = [];
  for (const [index, value] of values.entries()) {
    const entry = parseWith(schema, value, { warn });
    if (isRefusal(entry)) {
      return { field: `${list}[${index}]${entry.field ? `.${entry.field}` : ''}`, message: entry.message };
    }
    entries.push(entry);
  }
  return entries;
}

function parseWith<Schema extends z.ZodObject>(
  schema: Schema,
  value: unknown,
  context: ItemContext,
): z.output<Schema> | Refusal {
  prepare(schema, value, context.warn, context.agent);
  const result = schema.safeParse(value);
  return result.success ? result.data : refusalOf(result.error);
}

/** For a value that is all or nothing, as a query, a form or a patch is. */
export function orRefuse<Value>(result: z.ZodSafeParseResult<Value>, status: 400 | 422 = 422): Value {
  if (result.success) return result.data;
  throw new Problem(status, describeRefusal(refusalOf(result.error)));
}

function refusalOf({ issues: [issue] }: z.ZodError): Refusal {
  return { field: z.core.toDotPath(issue?.path ?? []) || null, message: issue?.message ?? 'is not valid' };
}

// Readies a reader's value for its schema, in place, since a copy would cost as much as validating.

const LONG_LIST = 1_000;

/** Drops nulls, which mean "absent", fills in the agent, and warns of the fields that will be ignored. */
export function prepare({ shape }: z.ZodObject, value: unknown, warn: Warn, agent?: string): void {
  if (!isObject(value)) return;
  for (const field in value) {
    const given = value[field];
    if (!Object.hasOwn(shape, field)) warn(`unknown field ${quoted(field)} was ignored`);
    else if (given === undefined || (given === null && field !== 'correct')) delete value[field];
    else if (field === 'signals') {
      value.signals = readSignals(given, warn);
      if (value.signals === undefined) delete value.signals;
    } else if (Array.isArray(given) && given.length > LONG_LIST)
      value[field] = upToFirstFault(shape[field], given);
  }
  if (agent !== undefined) value.agent ??= agent;
}

/** Zod describes every fault in a list, and a million of them would exhaust memory. */
function upToFirstFault(schema: z.ZodType, list: unknown[]): unknown[] {
  const fault = z.validate(schema, list as unknown)
    ? -1
    : list.findIndex((entry) => !z.validate(schema, [entry]));
  return fault < 0 ? list : list.slice(0, fault + 1);
}
