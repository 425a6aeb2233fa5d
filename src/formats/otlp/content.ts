// Finds the request, the answer or a tool's result inside what a library recorded around it.

import type { PostedEvent } from '../../contract/event.js';
import { json } from '../../contract/fields.js';
import { LIMITS } from '../../contract/limits.js';
import type { CallSpan } from '../../contract/span-claims.js';
import type { Turn } from '../../contract/turns.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { looseJson } from '../../scoring/results/loose-json.js';
import { asList, asObject, asText, firstOf, isObject, type JsonObject } from '../json/object.js';
import type { Answer } from '../transcripts/entries.js';
import { readMessage } from '../transcripts/messages.js';
import { readTranscript, type Transcript } from '../transcripts/transcript.js';
import { inEvent, structureOf } from './attributes.js';
import { factOf, sourceOf } from './dialects.js';
import type { Span } from './spans.js';

const AROUND_A_PROMPT = [
  'prompt',
  'messages',
  'contents',
  'input',
  'inputs',
  'question',
  'query',
  'args',
  'kwargs',
  'new_message',
  'content',
  'parts',
  'text',
];
const AROUND_A_MESSAGE = ['messages', 'choices', 'generations', 'message', 'output', 'outputs', 'content'];
const AROUND_AN_ANSWER = ['output', 'answer', 'result'];

/** An SDK's limit on attributes can cut JSON short, and what is left is nobody's words. */
const BROKEN_JSON = /^\s*(\[\s*)*\{\s*"/;

/** What the user last said. Earlier messages are the history of the conversation. */
export function goalIn(prompt: unknown): string | undefined {
  const value = structureOf(prompt);
  return typeof value === 'string' && BROKEN_JSON.test(value) ? undefined : wordsIn(value);
}

function wordsIn(value: unknown): string | undefined {
  if (typeof value === 'string') return value.trim() === '' ? undefined : value;
  const { role, entries } = readMessage(value);
  if (role)
    return (
      entries
        .flatMap((entry) => (entry.is === 'speech' && entry.by === 'user' ? entry.text : []))
        .join('\n') || undefined
    );
  if (Array.isArray(value)) {
    // A function's arguments begin with the request, and a conversation ends with it.
    return firstWordsIn(typeof value[0] === 'string' ? value : value.toReversed());
  }
  if (!isObject(value) || value.role !== undefined || entries.length > 0) return undefined;
  const fields = Object.values(value);
  return firstWordsIn(fields.length === 1 ? fields : AROUND_A_PROMPT.map((key) => value[key]));
}

function firstWordsIn(values: unknown[]): string | undefined {
  for (const value of values) {
    const words = value === undefined ? undefined : wordsIn(value);
    if (words) return words;
  }
  return undefined;
}

/** What the agent said after its last call or handed in, or else its whole output, which may be a structure. */
export function resultIn(answer: unknown): string | undefined {
  const value = structureOf(answer);
  const messages = messagesIn(value, AROUND_A_MESSAGE);
  if (messages) return asJsonText(transcriptOf(messages.slice(messages.findLastIndex(isRequest) + 1)).result);
  const inner = firstOf(asObject(value), AROUND_AN_ANSWER);
  return asJsonText(typeof inner === 'string' ? inner : (value ?? '')) || undefined;
}

/** The turns of a prompt. One that is no list of messages has only its `request`. */
export function turnsIn(prompt: unknown, instructions: unknown, request: string): Turn[] {
  const messages = messagesIn(structureOf(prompt), AROUND_A_PROMPT) ?? [];
  const system = { role: 'system', content: structureOf(instructions) };
  return transcriptOf([
    system,
    ...messages,
    ...(messages.some(isRequest) ? [] : [{ role: 'user', content: request }]),
  ]).turns;
}

/** The calls that a model's provider made itself, which have no spans. Each has the provider's id, if that gave one. */
export function hostedCallsIn(answer: unknown): PostedEvent[] {
  const messages = messagesIn(structureOf(answer), AROUND_A_MESSAGE) ?? [];
  const { hosted } = transcriptOf(messages.slice(messages.findLastIndex(isRequest) + 1));
  return Array.from(hosted, ([event, id]) => ({ ...event, id: asText(id) || undefined }));
}

function transcriptOf(messages: unknown[]): Transcript {
  return readTranscript(messages, () => {});
}

function isRequest(message: unknown): boolean {
  return readMessage(message).entries.some((entry) => entry.is === 'speech' && entry.by === 'user');
}

function isMessage(value: unknown): boolean {
  const { role, entries } = readMessage(value);
  return role !== undefined || entries.length > 0;
}

function messagesIn(value: unknown, wrappers: string[]): unknown[] | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  if (isMessage(value)) return [value];
  if (isObject(value)) return messagesIn(firstOf(value, wrappers), wrappers);
  return asList(value).some(isMessage) ? asList(value) : messagesIn(asList(value).at(-1), wrappers);
}

/** LangChain records the message that carries a result, whose call id would make every repeat look new. */
function toolResultIn(returned: unknown): Partial<Answer> {
  const value = structureOf(returned);
  const carrier = asObject(value).output ?? value;
  const isMessage = [carrier, asObject(carrier).kwargs, asObject(carrier).data].some(
    (fields) => isObject(fields) && 'tool_call_id' in fields,
  );
  const answer = isMessage ? readMessage(carrier).entries.find((entry) => entry.is === 'answer') : undefined;
  // A tool's text often arrives as a JSON string, with its line breaks escaped.
  return answer ?? { output: typeof value === 'string' ? value : returned };
}

function asJsonText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

// A span's failure, and the event for a span that is a call.

/** Why the span failed, in the most telling words that it has, if any. Undefined if it did not fail. */
export function errorOf(span: Span, hasOutput: boolean): string | undefined {
  const thrown =
    inEvent('exception', 'exception.message')(span) ?? inEvent('exception', 'exception.type')(span);
  const marked = factOf(span, 'error');
  const type = span.attributes.get('error.type');
  // Code also records exceptions that it has dealt with.
  const escaped = thrown !== undefined && span.status === 'unset' && !hasOutput;
  if (span.status !== 'error' && !escaped && marked === undefined && !type) return undefined;
  return asText([thrown, span.statusMessage, marked, type].find(asText));
}

/** Only what the span says outright. Scoring infers the rest of a status from the output. */
export function callOf(span: Span, isRetrieval: boolean): JsonObject {
  const { tool, output, status } = toolResultIn(factOf(span, 'returned'));
  const error = errorOf(span, output !== undefined);
  return {
    // The result's own word first, since Traceloop names a LangChain tool after its class.
    tool: tool ?? factOf(span, 'tool') ?? span.name,
    args: withinDepth(factOf(span, 'args')),
    output: withinDepth(output) ?? (error || undefined),
    status: error === undefined ? status : 'error',
    ...(isRetrieval && { kind: 'search', matches: documentsIn(output)?.length }),
  };
}

/** What tells whether another span is of the same call. */
export function callSpanOf(span: Span, event: PostedEvent): CallSpan {
  const { spanId: id = '', parentId: parent = '', start = 0, end = start } = span;
  // Libraries wrap the same arguments in their own ways.
  const values = (value: unknown): string[] =>
    typeof value === 'object'
      ? Object.values(value ?? {}).flatMap(values)
      : value === undefined
        ? []
        : [String(value)];
  const args = values(looseJson(event.args)).sort();
  return {
    ...{ id, parent, start, end, source: sourceOf(span) },
    tool: (event.tool ?? '').toLowerCase().slice(-LIMITS.nameCharacters),
    callId: asText(factOf(span, 'callId')).slice(0, LIMITS.nameCharacters),
    args: args.length > 0 ? fingerprint(args) : 0,
    detail: Object.values(event).filter((value) => value !== undefined).length,
  };
}

function documentsIn(output: unknown): unknown[] | undefined {
  const found = structureOf(output);
  return [found, asObject(found).documents].find(Array.isArray);
}

/** What was unwrapped from JSON text may be too deep to store, and is then text again. */
function withinDepth(value: unknown): unknown {
  return typeof value !== 'object' || json.safeParse(value).success ? value : asJsonText(value);
}
