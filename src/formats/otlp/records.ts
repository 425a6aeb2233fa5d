// What one span says, in our own terms. It rests on that span alone, and is not yet validated.
import { z } from 'zod';
import { nameProblem, quoted } from '../../contract/problem.js';
import { eventSchema, runSchema } from '../../contract/run.js';
import type { Exchange, TraceSpan } from '../../contract/trace.js';
import { textOf } from '../../scoring/calls/arguments.js';
import type { Refusal } from '../items.js';
import { asList, type JsonObject, shortened } from '../json/object.js';
import type { Warn } from '../raw-item.js';
import { callFactsOf, callOf, errorOf, hostedCallsIn, isPaused, saidIn } from './content.js';
import { type Fact, factOf, type SpanRole } from './dialects.js';
import { labelsOf } from './evaluations.js';
import { type Attributes, fromJson, type Span } from './spans.js';

/** `run` holds the fields that it states. `named`: these name its run or agent. `onlyImplies`: it is no call, and states no other. */
type Stated = { run: JsonObject; labels: JsonObject[]; named: boolean; onlyImplies: boolean };
export type SpanRecord = Stated & { span: TraceSpan; event?: JsonObject };

const BAD_TRACE_ID = { field: 'traceId', message: 'must be 16 bytes, not all zero (in JSON, 32 hex digits)' };
const BAD_SPAN_ID = { field: 'spanId', message: 'must be 8 bytes, not all zero (in JSON, 16 hex digits)' };

/** The AI SDK lets its users set attributes only under its own prefixes, one for each version. */
const RUN_PREFIX = /^(ai\.telemetry\.metadata\.|ai\.settings\.context\.)?calibrant\.run\./;
const EVENT_PREFIX = /^calibrant\.event\./;
/** AI SDK 7 leaves its context off tool spans, so these would part a run from its calls. */
const IDENTITY_IN_CONTEXT = /^ai\.settings\.context\.calibrant\.run\.(id|agent)$/;

/** Many spans share a resource. */
const resourceFields = new WeakMap<Attributes, JsonObject>();

/** None for a span that says nothing of a run. Further ones are for what it tells of besides its own work. */
export function readSpan(given: Span, warn: Warn): (SpanRecord | Refusal)[] {
  const { trace, id, parent, start = 0, end = start, attributes, resource } = given;
  const role = factOf(given, 'role');
  const event = fieldsIn(attributes, EVENT_PREFIX, eventSchema, warn);
  const own = fieldsIn(attributes, RUN_PREFIX, runSchema, warn);
  const isCall =
    (role === 'tool' || role === 'retrieval' || Object.keys(event).length > 0) && !isPaused(given);
  const labels = labelsOf(given, isCall ? (event.id ?? id) : undefined, warn);
  const [exchange, whole] = [exchangeOf(given, role), exchangeOfTrace(given)];
  const exitCode = integerOf(factOf(given, 'exitCode'));
  const onlyImplies = !isCall && Object.keys(own).every((field) => field === 'agent' || field === 'id');
  // A label, or a process's exit code, waits for its run.
  const waits = onlyImplies && !exchange && !whole;
  if (waits && labels.length === 0 && (exitCode === undefined || !parent)) return [];
  if (!trace || !id) return [trace ? BAD_SPAN_ID : BAD_TRACE_ID];

  const shared = resourceFields.get(resource) ?? fieldsIn(resource, RUN_PREFIX, runSchema, warn);
  resourceFields.set(resource, shared);
  const all: JsonObject = { agent: resource.get('service.name'), id: trace, ...shared, ...own };
  const run = waits ? { agent: all.agent, id: all.id, labelsOnly: true } : all;
  const stated: Stated = { run, labels: [], named: 'agent' in own || 'id' in own, onlyImplies };
  const [version, environment] = [nameIn(given, 'version', warn), nameIn(given, 'environment', warn)];
  const span: TraceSpan = { trace, id, parent, start, end, version, environment, exitCode, exchange };
  const countOf = (fact: Fact): number => Math.max(0, integerOf(factOf(given, fact)) ?? 0);
  const tokens: TraceSpan['tokens'] = [countOf('inputTokens'), countOf('outputTokens')];
  if (exchange && tokens.some(Boolean)) span.tokens = tokens;
  if (role === 'model') span.isModel = true;

  const call = isCall && withCall(span, { ...callOf(given, role === 'retrieval'), ...event }, given);
  const records: SpanRecord[] = [{ ...stated, labels, span, ...call }];
  if (whole) records.push({ ...stated, span: { trace, id: `${id} trace`, start, end, exchange: whole } });
  for (const [place, [hosted, ownId]] of (exchange ? hostedCallsIn(given) : []).entries()) {
    const own = { trace, id: ownId || `${id}-${place}`, start: start && start + 1000 * place, end };
    // An agent's span may repeat its model's answer, so only an id of the provider's lets it add a call.
    if (ownId || span.isModel) records.push({ ...stated, ...withCall(own, hosted, given) });
  }
  return records;
}

function withCall(span: TraceSpan, call: JsonObject, given: Span): Pick<SpanRecord, 'span' | 'event'> {
  const event = { id: span.id, at: Math.floor(span.start / 1000) || undefined, ...call };
  return { span: { ...span, call: callFactsOf(call, given) }, event };
}

function exchangeOf(span: Span, role: SpanRole | undefined): Exchange | undefined {
  if (role !== 'agent' && role !== 'step' && role !== 'model') return undefined;
  const [prompt, answer] = [factOf(span, 'prompt'), factOf(span, 'answer')];
  const failed = errorOf(span, answer !== undefined) !== undefined;
  const distance = !span.parent ? 1 : role === 'agent' ? 2 : 3;
  const exchange: Exchange = { distance, ...saidIn(prompt, answer, factOf(span, 'instructions')) };
  // Work that ended without an answer says so, or something said on the way would pass for one.
  if (answer !== undefined || (failed && prompt !== undefined)) exchange.result ??= '';
  // Some libraries close a trace with status OK whatever happened, so only further work undoes a crash.
  if (failed ? role !== 'model' || !span.parent : role === 'model' || answer !== undefined)
    exchange.crashed = failed;
  return shortened(exchange);
}

/** Langfuse lets any span speak for its whole trace. */
function exchangeOfTrace({ attributes }: Span): Exchange | undefined {
  const said = saidIn(attributes.get('langfuse.trace.input'), attributes.get('langfuse.trace.output'));
  if (!said.result) return said.goal ? { distance: 0, goal: shortened(said.goal) } : undefined;
  return { distance: 0, ...shortened(said) };
}

function nameIn(span: Span, fact: Fact, warn: Warn): string | undefined {
  const name = textOf(factOf(span, fact));
  if (name && nameProblem(name)) warn(`a span's ${fact} was ignored: ${nameProblem(name)}`);
  return nameProblem(name) ? undefined : name;
}

function integerOf(given: unknown): number | undefined {
  const number = typeof given === 'string' && given !== '' ? Number(given) : given;
  return Number.isSafeInteger(number) ? (number as number) : undefined;
}

function fieldsIn(attributes: Attributes, prefix: RegExp, { shape }: z.ZodObject, warn: Warn): JsonObject {
  const fields: JsonObject = {};
  for (const [key, value] of attributes) {
    if (!prefix.test(key)) continue;
    const field = key.replace(prefix, '');
    if (!Object.hasOwn(shape, field)) warn(`unknown attribute ${quoted(key)} was ignored`);
    else if (IDENTITY_IN_CONTEXT.test(key))
      warn(`${quoted(key)} was ignored, since tool spans lack it: set it on the resource, or on every span`);
    // Attributes set through the environment are all text: "0.8" and "true" mean what they would in JSON.
    else fields[field] = field !== 'metadata' && z.validate(shape[field], value) ? value : fromJson(value);
  }
  return fields;
}

/** Settles what one span cannot know alone, among those that came together. */
export function reconcile(records: SpanRecord[]): void {
  const named = new Map(records.flatMap(({ named, span, run }) => (named ? [[span.trace, run]] : [])));
  const subjectOf = ({ span }: SpanRecord, { event }: JsonObject): string => `${span.trace} ${event}`;
  const failed = new Map<string, unknown>();
  for (const record of records)
    for (const label of record.labels) if (!label.correct) failed.set(subjectOf(record, label), label.by);
  for (const record of records) {
    // Users name the run on their own spans, and cannot on those that a library makes for the model.
    const { agent, id } = (record.onlyImplies && !record.named && named.get(record.span.trace)) || record.run;
    // A source's latest label counts, so a pass of one evaluation would hide that the run failed another.
    const labels = record.labels.filter(
      (label) => !label.correct || (failed.get(subjectOf(record, label)) ?? label.by) === label.by,
    );
    record.run = { ...record.run, agent, id };
    if (labels.length > 0) record.run.labels = [...asList(record.run.labels), ...labels];
  }
}
