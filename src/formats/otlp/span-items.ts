import { z } from 'zod';
import { eventSchema } from '../../contract/event.js';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { runSchema } from '../../contract/run.js';
import { quoted } from '../../contract/text.js';
import { type Item, isRefusal, parseItem, type Refusal } from '../items.js';
import type { Warn } from '../raw-item.js';
import { fromJson, goalIn, toolCallIn } from './dialects.js';
import type { Attributes, Span } from './spans.js';

type Fields = Record<string, unknown>;

/** The AI SDK lets its users set attributes under its own prefix only. */
const RUN_PREFIX = /^(ai\.telemetry\.metadata\.)?calibrant\.run\./;
const EVENT_PREFIX = /^calibrant\.event\./;

/**
 * Gives the function that reads one request's spans: an item for each that is a tool call or
 * describes its run. An item rests on its own span alone, so spans may arrive split, late, out
 * of order or twice.
 */
export function spanReader(warn: Warn): (span: Span) => Item | Refusal | undefined {
  const resources = new Map<Attributes, { fields: Fields; size: number }>();
  let copied = 0;
  function sharedBy(resource: Attributes): Fields {
    let shared = resources.get(resource);
    if (!shared) {
      const fields = runFieldsIn(resource, warn);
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
  return (span) => itemOfSpan(span, sharedBy(span.resource), warn);
}

function itemOfSpan(span: Span, shared: Fields, warn: Warn): Item | Refusal | undefined {
  const event = eventOf(span, warn);
  const { agent, id, ...own } = runOf(span, warn);
  if (!event && Object.keys(own).length === 0) return undefined;
  if (!span.traceId)
    return { field: 'traceId', message: 'must be 16 bytes, not all zero (in JSON, 32 hex digits)' };
  if (!span.spanId)
    return { field: 'spanId', message: 'must be 8 bytes, not all zero (in JSON, 16 hex digits)' };

  const value = {
    at: span.isRoot && !event ? span.startedAt : undefined,
    ...shared,
    ...own,
    agent: agent ?? shared.agent ?? span.resource.get('service.name'),
    id: id ?? shared.id ?? span.traceId,
  };
  if (value.agent === undefined)
    return { field: 'agent', message: 'set service.name or calibrant.run.agent' };
  const run = parseItem('runs', { value }, { warn });
  if (isRefusal(run) || !event) return run;
  // On its own, not among the run's `events`, where it would take a `seq` from its place in this batch.
  const call = parseItem('events', { value: { ...event, agent: run.agent, run: run.run } }, { warn });
  return isRefusal(call) ? call : { ...run, events: [...run.events, ...call.events] };
}

function eventOf({ attributes, spanId, name, startedAt, error }: Span, warn: Warn): Fields | undefined {
  const call = toolCallIn(attributes);
  const stated = fieldsIn(attributes, EVENT_PREFIX, eventSchema, warn);
  if (!call && Object.keys(stated).length === 0) return undefined;
  return {
    id: spanId,
    at: startedAt,
    tool: call?.tool ?? name,
    args: call?.args,
    output: call?.output ?? (error || undefined),
    status: error === undefined ? undefined : 'error',
    ...stated,
  };
}

/** Only the root may imply a goal: a trace has one root, so the order of arrival cannot matter. */
function runOf({ attributes, isRoot, error }: Span, warn: Warn): Fields {
  const stated = runFieldsIn(attributes, warn);
  const goal = isRoot ? goalIn(attributes) : undefined;
  return goal ? { goal, outcome: error === undefined ? undefined : 'crashed', ...stated } : stated;
}

function runFieldsIn(attributes: Attributes, warn: Warn): Fields {
  return fieldsIn(attributes, RUN_PREFIX, runSchema, warn);
}

function fieldsIn(attributes: Attributes, prefix: RegExp, { shape }: z.ZodObject, warn: Warn): Fields {
  const fields: Fields = {};
  for (const [key, value] of attributes) {
    if (!prefix.test(key)) continue;
    const field = key.replace(prefix, '');
    if (!Object.hasOwn(shape, field)) warn(`unknown attribute ${quoted(key)} was ignored`);
    // Attributes set through the environment are all text: "0.8" and "true" mean what they would in JSON.
    else if (field !== 'metadata' && z.validate(shape[field], value)) fields[field] = value;
    else fields[field] = fromJson(value);
  }
  return fields;
}
