// A request and its answer, in either of OTLP's two encodings.

import type { Receipt } from '../../contract/assessment.js';
import { LIMITS } from '../../contract/limits.js';
import { Problem, quoted } from '../../contract/problem.js';
import { storableJson } from '../../contract/text.js';
import { bounded, type Item, isRefusal, parseItem, type RedactionOf, type Refusal } from '../items.js';
import { countValues, limitValues, TOO_MANY_ITEMS } from '../json/parse.js';
import { type Pause, splitJson } from '../json/split.js';
import { maskItem } from '../masking/mask.js';
import type { Warn } from '../raw-item.js';
import { encodeMessage, protobufSpans } from './protobuf.js';
import { readSpan, reconcile, type SpanRecord } from './records.js';
import { type Signal, spansOf } from './spans.js';

export const OTLP_TYPES = ['application/x-protobuf', 'application/json'] as const;
export type OtlpType = (typeof OTLP_TYPES)[number];

export type OtlpRequest = { body: Buffer; type: OtlpType; signal: Signal };

type Body = string | Uint8Array<ArrayBuffer>;

const MOST_REASONS = 5;

/** A span stands in three lists, each in an object: `resourceSpans`, `scopeSpans` and `spans`. */
const LEVELS_AROUND_A_SPAN = 6;

export function otlpTypeOf(contentType = ''): OtlpType {
  const essence = contentType.split(';')[0]?.trim().toLowerCase();
  const type = OTLP_TYPES.find((known) => known === essence);
  if (type) return type;
  throw new Problem(415, `the Content-Type is ${quoted(contentType)}: send ${OTLP_TYPES.join(' or ')}`);
}

/** The items of a request, how many spans it held, and how many of those were understood. */
export async function readRequest(
  { body, type, signal }: OtlpRequest,
  warn: Warn,
  pause: Pause,
  redactionOf: RedactionOf,
): Promise<{ items: (Item | Refusal)[]; spans: number; understood: number }> {
  const json =
    type === 'application/json' && body.length > 0 && (await splitJson(body, LEVELS_AROUND_A_SPAN, pause));
  const records: (SpanRecord | Refusal)[] = [];
  let [spans, understood, values, stated] = [0, 0, 0, 0];
  for (const span of json ? spansOf(json.outline, signal, json.whole) : protobufSpans(body, signal)) {
    if (++spans > LIMITS.requestItems) throw new Problem(413, TOO_MANY_ITEMS);
    const read = readSpan(span, warn);
    understood += Math.min(1, read.length);
    for (const record of read) {
      records.push(record);
      if (isRefusal(record)) continue;
      values += countValues(JSON.stringify([record.run, record.event]));
      stated += JSON.stringify(record.run).length;
    }
    limitValues(values);
    if (stated > LIMITS.requestBytes)
      throw new Problem(
        413,
        "run fields, with a resource's copied to each of its spans, are over the limit of 16 MiB",
      );
    if (pause.isDue()) await pause.take();
  }
  reconcile(records.filter((record): record is SpanRecord => !isRefusal(record)));
  const items: (Item | Refusal)[] = [];
  for (const record of records) {
    items.push(isRefusal(record) ? record : itemOf(record, warn, redactionOf));
    if (pause.isDue()) await pause.take();
  }
  return { items, spans, understood };
}

function itemOf(record: SpanRecord, warn: Warn, redactionOf: RedactionOf): Item | Refusal {
  const { run, event, onlyImplies } = record;
  if (run.agent === undefined) return { field: 'agent', message: 'set service.name or calibrant.run.agent' };
  const item = parseItem('runs', { value: run }, { warn, redactionOf });
  if (isRefusal(item)) return item;
  // On its own, not among the run's `events`, where it would take a `seq` from its place in this batch.
  const value = { ...event, agent: item.agent, run: item.run };
  const call = event ? parseItem('events', { value }, { warn, redactionOf }) : { events: [] };
  if (isRefusal(call)) return call;

  const span = storableJson(maskItem(record.span, redactionOf(item.agent), warn)) as SpanRecord['span'];
  const { exchange = { distance: 0 } } = span;
  exchange.goal &&= bounded('goal', exchange.goal, warn);
  exchange.result &&= bounded('result', exchange.result, warn);
  // A long system prompt is in every batch, and exporters log each warning. Its page shows the cut.
  for (const turn of exchange.turns ?? [])
    turn.text = bounded('turns', turn.text, turn.role === 'system' ? () => {} : warn);
  return { ...item, events: [...call.events, ...item.events], span, onlyImplies };
}

/** A success is empty. Rejections and warnings both travel in `partialSuccess`, which exporters log. */
export function successBody(
  { rejected, warnings }: Pick<Receipt, 'rejected' | 'warnings'>,
  type: OtlpType,
  signal: Signal,
): Body {
  const refusals = rejected.map(({ field, message }) => (field ? `${field}: ${message}` : message));
  const errorMessage = [...new Set([...refusals, ...warnings])].slice(0, MOST_REASONS).join('; ');
  const count = type === 'application/json' ? signal.rejected : 'rejected';
  const response = errorMessage ? { partialSuccess: { [count]: rejected.length, errorMessage } } : {};
  return type === 'application/json' ? JSON.stringify(response) : encodeMessage('Response', response);
}

export function failureBody(message: string, type: OtlpType): Body {
  return type === 'application/json' ? JSON.stringify({ message }) : encodeMessage('Status', { message });
}
