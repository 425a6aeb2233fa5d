// Finds the request, the answer or a tool's result inside what a library recorded around it.

import { json } from '../../contract/fields.js';
import { asList, asObject, asText, firstOf, isObject, type JsonObject } from '../json/object.js';
import type { Answer, Entry } from '../transcripts/entries.js';
import { readMessage } from '../transcripts/messages.js';
import { inEvent, structureOf } from './attributes.js';
import { factOf } from './dialects.js';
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
  if (role) return role === 'user' ? speechOf(entries) : undefined;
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

/** What the agent said after its last call, or else its whole output, which may be a structure. */
export function resultIn(answer: unknown): string | undefined {
  const value = structureOf(answer);
  const message = lastMessageIn(value);
  if (message) {
    const lastCall = message.entries.findLastIndex(({ is }) => is !== 'speech');
    return message.role === 'agent' ? speechOf(message.entries.slice(lastCall + 1)) : undefined;
  }
  const inner = firstOf(asObject(value), AROUND_AN_ANSWER);
  return asJsonText(typeof inner === 'string' ? inner : (value ?? '')) || undefined;
}

function lastMessageIn(value: unknown): ReturnType<typeof readMessage> | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const message = readMessage(value);
  if (message.role || message.entries.length > 0) return message;
  return lastMessageIn(isObject(value) ? firstOf(value, AROUND_A_MESSAGE) : asList(value).at(-1));
}

function speechOf(entries: Entry[]): string | undefined {
  return entries.flatMap((entry) => (entry.is === 'speech' ? entry.text : [])).join('\n') || undefined;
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

function documentsIn(output: unknown): unknown[] | undefined {
  const found = structureOf(output);
  return [found, asObject(found).documents].find(Array.isArray);
}

/** What was unwrapped from JSON text may be too deep to store, and is then text again. */
function withinDepth(value: unknown): unknown {
  return typeof value !== 'object' || json.safeParse(value).success ? value : asJsonText(value);
}
