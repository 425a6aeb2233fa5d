// A request and its answer, in either of OTLP's two encodings.

import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import type { Receipt } from '../../contract/receipt.js';
import { quoted } from '../../contract/text.js';
import type { RedactionOf } from '../items.js';
import { type Item, isRefusal, type Refusal } from '../items.js';
import { TOO_MANY_ITEMS } from '../json/parse.js';
import { maskItem, maskJson } from '../masking/mask.js';
import type { Warn } from '../raw-item.js';
import { jsonSpans, type Pause } from './json.js';
import { encodeMessage, protobufSpans } from './protobuf.js';
import { reconcile, spanReader } from './span-items.js';
import { type Attributes, SIGNALS, type Signal, type Span } from './spans.js';

export const OTLP_TYPES = ['application/x-protobuf', 'application/json'] as const;
export type OtlpType = (typeof OTLP_TYPES)[number];

type Body = string | Uint8Array<ArrayBuffer>;

const MOST_REASONS = 5;

export function otlpTypeOf(contentType = ''): OtlpType {
  const essence = contentType.split(';')[0]?.trim().toLowerCase();
  const type = OTLP_TYPES.find((known) => known === essence);
  if (type) return type;
  throw new Problem(415, `the Content-Type is ${quoted(contentType)}: send ${OTLP_TYPES.join(' or ')}`);
}

/** An item for each span that was understood, and how many spans there were. */
export async function readRequest(
  body: Buffer,
  type: OtlpType,
  warn: Warn,
  pause: Pause,
  redactionOf: RedactionOf = () => [],
  signal: Signal = SIGNALS.traces,
): Promise<{ items: (Item | Refusal)[]; spans: number }> {
  const items: (Item | Refusal)[] = [];
  const read = spanReader({ warn });
  let spans = 0;
  const isJson = type === 'application/json' && body.length > 0;
  for (const span of isJson ? await jsonSpans(body, signal, pause) : protobufSpans(body, signal)) {
    if (++spans > LIMITS.requestItems) throw new Problem(413, TOO_MANY_ITEMS);
    const item = read(withLongTextsMasked(span, redactionOf));
    if (item) items.push(item);
    if (pause.isDue()) await pause.take();
  }
  reconcile(items);
  const mask = (item: Item): Item => maskItem(item, redactionOf(item.agent), warn);
  return { items: items.map((item) => (isRefusal(item) ? item : mask(item))), spans };
}

/** A span's agent is certain only once its run is known. But by then its texts are cut, perhaps through a secret. */
function withLongTextsMasked(span: Span, redactionOf: RedactionOf): Span {
  const { attributes, resource, events } = span;
  const agent =
    attributes.get('calibrant.run.agent') ??
    resource.get('calibrant.run.agent') ??
    resource.get('service.name');
  const kinds = redactionOf(typeof agent === 'string' ? agent : '');
  const isName = (value: unknown): boolean =>
    typeof value === 'string' && value.length <= LIMITS.nameCharacters;
  const mask = (given: Attributes): Attributes =>
    new Map(Array.from(given, ([key, value]) => [key, isName(value) ? value : maskJson(value, kinds)]));
  return {
    ...span,
    statusMessage: maskJson(span.statusMessage, kinds),
    attributes: mask(attributes),
    events: events.map((event) => ({ ...event, attributes: mask(event.attributes) })),
  };
}

/** A success is empty. Rejections and warnings both travel in `partialSuccess`, which exporters log. */
export function successBody(
  { rejected, warnings }: Pick<Receipt, 'rejected' | 'warnings'>,
  type: OtlpType,
  signal: Signal = SIGNALS.traces,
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
