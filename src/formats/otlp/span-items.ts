import { z } from 'zod';
import { eventSchema } from '../../contract/event.js';
import type { PostedLabel } from '../../contract/label.js';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { runSchema } from '../../contract/run.js';
import { quoted } from '../../contract/text.js';
import {
  describeRefusal,
  type Item,
  type ItemContext,
  isRefusal,
  parseItem,
  type Refusal,
} from '../items.js';
import { asList, type JsonObject } from '../json/object.js';
import { countValues, limitValues } from '../json/values.js';
import { fromJson } from './attributes.js';
import { claimsOf } from './claims.js';
import { callOf, callSpanOf, hostedCallsIn } from './content.js';
import { factOf, type SpanRole, speaks, TRACE_ANSWER, TRACE_PROMPT } from './dialects.js';
import { labelsOf } from './evaluations.js';
import type { Attributes, Span } from './spans.js';

/** The AI SDK lets its users set attributes only under its own prefixes, one for each version. */
const RUN_PREFIX = /^(ai\.telemetry\.metadata\.|ai\.settings\.context\.)?calibrant\.run\./;
const EVENT_PREFIX = /^calibrant\.event\./;
/** AI SDK 7 leaves its context off tool spans, so these would part a run from its calls. */
const IDENTITY_IN_CONTEXT = /^ai\.settings\.context\.calibrant\.run\.(id|agent)$/;

/** `count` is told of each value that will be kept. */
type Reading = ItemContext & { count: (value: unknown) => void };

/**
 * Gives the function that reads one request's spans: an item for each that is a call or tells of
 * its run. An item rests on its own span alone, so spans may arrive split, late, out of order or twice.
 */
export function spanReader(context: ItemContext): (span: Span) => Item | Refusal | undefined {
  let values = 0;
  function count(value: unknown): void {
    if (typeof value === 'object') values += countValues(JSON.stringify(value));
    limitValues(values);
  }
  const reading = { ...context, count };

  const resources = new WeakMap<Attributes, { fields: JsonObject; size: number }>();
  let copied = 0;
  function sharedBy(resource: Attributes): JsonObject {
    let shared = resources.get(resource);
    if (!shared) {
      const fields = fieldsIn(resource, RUN_PREFIX, runSchema, reading);
      shared = { fields, size: JSON.stringify(fields).length };
      resources.set(resource, shared);
    }
    copied += shared.size;
    if (copied <= LIMITS.requestBytes) return shared.fields;
    throw new Problem(
      413,
      "a resource's run fields, copied to each of its spans, are over the limit of 16 MiB",
    );
  }
  return (span) => itemOfSpan(span, sharedBy(span.resource), reading);
}

function itemOfSpan(span: Span, shared: JsonObject, reading: Reading): Item | Refusal | undefined {
  const role = factOf(span, 'role');
  const stated = fieldsIn(span.attributes, EVENT_PREFIX, eventSchema, reading);
  const isCall = role === 'tool' || role === 'retrieval' || Object.keys(stated).length > 0;
  const call = isCall ? callOf(span, role === 'retrieval') : undefined;
  reading.count(call);
  const own = fieldsIn(span.attributes, RUN_PREFIX, runSchema, reading);
  const onlyImplies = !isCall && Object.keys(own).every((field) => field === 'agent' || field === 'id');
  const isUnderstood = (role && role !== 'copy') || (TRACE_PROMPT(span) ?? TRACE_ANSWER(span)) !== undefined;
  const labels = labelsOf(span, call && (stated.id ?? span.spanId), reading.warn);
  const onlyLabels = onlyImplies && !isUnderstood;
  if (onlyLabels && labels.length === 0) return undefined;

  const events = call
    ? [{ id: span.spanId, ...call, ...stated }]
    : speaks(role)
      ? hostedCallsOf(span, role)
      : [];
  const item = validItem(
    span,
    { ...shared, ...own, ...(labels.length > 0 && { labels: [...asList(own.labels), ...labels] }) },
    events,
    reading,
  );
  if (isRefusal(item)) {
    if (!onlyImplies || labels.length > 0) return item;
    reading.warn(`a span was ignored: ${describeRefusal(item)}`);
    return undefined;
  }
  const { traceId = '', spanId = '' } = span;
  const identity = { traceId, spanId, named: own.agent !== undefined || own.id !== undefined, onlyImplies };
  if (onlyLabels) return { ...item, fields: null, span: { ...identity, fields: {} } };
  // An event whose id was stated is the user's own.
  const ownEvent = call && item.events.find(({ id }) => id === spanId);
  const claims = { ...claimsOf(span, role, reading), call: ownEvent && callSpanOf(span, ownEvent) };
  return { ...item, span: { ...identity, ...claims } };
}

/** An agent's span may repeat its model's answer, so only an id of the provider's lets it add a call. */
function hostedCallsOf(span: Span, role: SpanRole): JsonObject[] {
  return hostedCallsIn(factOf(span, 'answer')).flatMap((call, place) =>
    call.id || role === 'model' ? { ...call, id: call.id ?? `${span.spanId}-${place}` } : [],
  );
}

function validItem(
  span: Span,
  fields: JsonObject,
  events: JsonObject[],
  context: ItemContext,
): Item | Refusal {
  if (!span.traceId)
    return { field: 'traceId', message: 'must be 16 bytes, not all zero (in JSON, 32 hex digits)' };
  if (!span.spanId)
    return { field: 'spanId', message: 'must be 8 bytes, not all zero (in JSON, 16 hex digits)' };
  const agent = fields.agent ?? span.resource.get('service.name');
  if (agent === undefined) return { field: 'agent', message: 'set service.name or calibrant.run.agent' };
  const run = parseItem('runs', { value: { ...fields, agent, id: fields.id ?? span.traceId } }, context);
  if (isRefusal(run)) return run;

  // On their own, not among the run's `events`, where they would take a `seq` from their place in this batch.
  for (const [place, event] of events.entries()) {
    const at = span.start && Math.floor(span.start / 1000) + place;
    const call = parseItem('events', { value: { at, ...event, agent: run.agent, run: run.run } }, context);
    if (isRefusal(call)) return call;
    run.events.push(...call.events);
  }
  return run;
}

function fieldsIn(
  attributes: Attributes,
  prefix: RegExp,
  { shape }: z.ZodObject,
  { warn, count }: Reading,
): JsonObject {
  const fields: JsonObject = {};
  for (const [key, value] of attributes) {
    if (!prefix.test(key)) continue;
    const field = key.replace(prefix, '');
    if (!Object.hasOwn(shape, field)) warn(`unknown attribute ${quoted(key)} was ignored`);
    else if (IDENTITY_IN_CONTEXT.test(key))
      warn(`${quoted(key)} was ignored, since tool spans lack it: set it on the resource, or on every span`);
    else {
      // Attributes set through the environment are all text: "0.8" and "true" mean what they would in JSON.
      fields[field] = field !== 'metadata' && z.validate(shape[field], value) ? value : fromJson(value);
      count(fields[field]);
    }
  }
  return fields;
}

/** Settles what one span cannot know alone, among the items of a batch. */
export function reconcile(outcomes: (Item | Refusal | undefined)[]): void {
  const items = outcomes.filter((item): item is Item => item !== undefined && !isRefusal(item));
  joinNamedRuns(items);
  dropOutvotedPasses(items);
}

/**
 * Users name the run on their own spans, and cannot on those that a library makes for the model.
 * Such a span joins the run that its trace names in this batch, instead of starting another.
 */
function joinNamedRuns(items: Item[]): void {
  const named = new Map(items.flatMap((item) => (item.span?.named ? [[item.span.traceId, item]] : [])));
  for (const item of items) {
    const other = item.span?.onlyImplies && !item.span.named && named.get(item.span.traceId);
    if (other) Object.assign(item, { agent: other.agent, run: other.run });
  }
}

/** A source's latest label counts, so a pass of one evaluation would hide that the run failed another. */
function dropOutvotedPasses(items: Item[]): void {
  const keyOf = ({ agent, run }: Item, { event, source }: PostedLabel): string =>
    JSON.stringify([agent, run, event, source]);
  const failed = new Map(
    items.flatMap((item) =>
      item.labels.flatMap((label) => (label.correct ? [] : [[keyOf(item, label), label.by]])),
    ),
  );
  for (const item of items)
    item.labels = item.labels.filter(
      (label) => !label.correct || (failed.get(keyOf(item, label)) ?? label.by) === label.by,
    );
}
