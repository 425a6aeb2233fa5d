// Finds the request, the answer or a tool's result inside what a library recorded around it.

import { LIMITS } from '../../contract/limits.js';
import type { CallFacts, Exchange } from '../../contract/trace.js';
import { REDACTIONS } from '../../contract/vocabulary.js';
import { textOf } from '../../scoring/calls/arguments.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { looseJson } from '../../scoring/results/loose-json.js';
import { HANDED_OVER, PAUSED } from '../../scoring/results/wording.js';
import { asList, asObject, asText, firstOf, isObject, type JsonObject, shortened } from '../json/object.js';
import { maskJson } from '../masking/mask.js';
import type { Answer } from '../transcripts/entries.js';
import { isMessage, readMessage, requestIn } from '../transcripts/messages.js';
import { readTranscript, storedForm } from '../transcripts/transcript.js';
import { factOf, libraryOf } from './dialects.js';
import { inEvent, type Span, structureOf } from './spans.js';

const AROUND_A_PROMPT =
  'prompt messages contents input inputs question query args kwargs new_message content parts text'.split(
    ' ',
  );
const AROUND_A_MESSAGE = ['messages', 'choices', 'generations', 'message', 'output', 'outputs', 'content'];
const AROUND_AN_ANSWER = ['output', 'answer', 'result'];

/** An SDK's limit on attributes can cut JSON short, and what is left is nobody's words. */
const BROKEN_JSON = /^\s*(\[\s*)*\{\s*"/;

/** The goal is what the user last said. Earlier messages are the history of the conversation. */
export function saidIn(prompt: unknown, answer: unknown, system?: unknown): Omit<Exchange, 'distance'> {
  const asked = structureOf(prompt);
  const [goal, result] = [BROKEN_JSON.test(asText(asked)) ? undefined : wordsIn(asked), resultIn(answer)];
  if (!goal) return { result };
  const messages = messagesIn(asked, AROUND_A_PROMPT) ?? [];
  const request = messages.some(requestIn) ? [] : [{ role: 'user', content: goal }];
  const { turns } = readTranscript({ system: structureOf(system), messages: [...messages, ...request] });
  // Some libraries give the whole conversation as the input, with its answer.
  if (turns.at(-1)?.role === 'agent' && turns.at(-1)?.text === result) turns.pop();
  const earlierCalls = turns.findLast(({ role }) => role === 'user')?.after ?? 0;
  for (const turn of turns) turn.after = Math.max(0, turn.after - earlierCalls);
  return { goal, result, turns: turns.slice(-LIMITS.runTurns) };
}

function wordsIn(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null) return asText(value).trim() ? asText(value) : undefined;
  if (isMessage(value) || asObject(value).role !== undefined) return requestIn(value) || undefined;
  let inner = Object.values(value);
  // A function's arguments begin with the request, and a conversation ends with it.
  if (Array.isArray(value) && typeof value[0] !== 'string') inner.reverse();
  if (isObject(value) && inner.length > 1) inner = AROUND_A_PROMPT.map((key) => value[key]);
  return inner.reduce<string | undefined>((words, each) => words ?? wordsIn(each), undefined);
}

/** The messages of an answer that follow the last request. */
function replyIn(answer: unknown): unknown[] | undefined {
  const messages = messagesIn(structureOf(answer), AROUND_A_MESSAGE);
  return messages?.slice(messages.findLastIndex(requestIn) + 1);
}

/** What the agent said after its last call or handed in, or else its whole output, which may be a structure. */
function resultIn(answer: unknown): string | undefined {
  const [reply, value] = [replyIn(answer), structureOf(answer)];
  const inner = firstOf(asObject(value), AROUND_AN_ANSWER);
  const result = reply ? readTranscript(reply).result : typeof inner === 'string' ? inner : value;
  return (
    (typeof result === 'object' && result !== null ? JSON.stringify(result) : textOf(result)) || undefined
  );
}

/** The calls that a model's provider made itself, which have no spans. Each has the provider's id, if that gave one. */
export function hostedCallsIn(span: Span): [JsonObject, string][] {
  const { hosted } = readTranscript(replyIn(factOf(span, 'answer')) ?? []);
  return Array.from(hosted, ([event, id]) => [shortened(event), asText(id)]);
}

function messagesIn(value: unknown, wrappers: string[]): unknown[] | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  if (isMessage(value)) return [value];
  if (isObject(value)) return messagesIn(firstOf(value, wrappers), wrappers);
  return asList(value).some(isMessage) ? asList(value) : messagesIn(asList(value).at(-1), wrappers);
}

/** Where only the model was traced, or only the roots were exported, the calls stand in the longest list of messages. */
export function transcriptWithCalls(spans: Span[], result: unknown): unknown[] | undefined {
  const [messages = []] = spans
    .flatMap((span) => [factOf(span, 'prompt'), factOf(span, 'answer')])
    .map((content) => messagesIn(structureOf(content), ['messages']) ?? [])
    .sort((a, b) => b.length - a.length);
  const request = messages.findLastIndex(requestIn);
  const isTalk = (message: unknown): boolean =>
    readMessage(message).entries.every(({ is }) => is === 'speech');
  // Calls from before the request belong to an earlier trace.
  const own = messages.filter((message, place) => place >= request || isTalk(message));
  if (own.every(isTalk)) return undefined;
  return isTalk(own.at(-1)) ? own : [...own, { role: 'assistant', content: result }];
}

/** LangChain records the message that carries a result, whose call id would make every repeat look new. */
function toolResultIn(returned: unknown): Partial<Answer> {
  const value = structureOf(returned);
  const carrier = asObject(asObject(value).output ?? value);
  const isCarried = [carrier, carrier.kwargs, carrier.data].some(
    (fields) => 'tool_call_id' in asObject(fields),
  );
  const answer = isCarried ? readMessage(carrier).entries.find((entry) => entry.is === 'answer') : undefined;
  // A tool's text often arrives as a JSON string, with its line breaks escaped.
  return answer ?? { output: typeof value === 'string' ? value : returned };
}

/** What a span says of an error, the most telling words first. */
function errorWordsOf(span: Span): unknown[] {
  const thrown = ['exception.message', 'exception.type'].map((key) => inEvent('exception', key)(span));
  return [...thrown, span.statusMessage, factOf(span, 'error'), span.attributes.get('error.type')];
}

/** A call that waits for a person's approval is made again once they have given it. */
export function isPaused(span: Span): boolean {
  return errorWordsOf(span).some((words) => PAUSED.test(asText(words)));
}

/** Why the span failed, if it says. Undefined if it did not fail. */
export function errorOf(span: Span, hasOutput: boolean): string | undefined {
  const words = errorWordsOf(span);
  const [message, thrown = message, , marked, type] = words;
  // Code also records exceptions that it has dealt with.
  const escaped = thrown !== undefined && span.status === 'unset' && !hasOutput;
  if (span.status !== 'error' && !escaped && marked === undefined && !type) return undefined;
  return isPaused(span) || words.some((each) => HANDED_OVER.test(asText(each)))
    ? undefined
    : asText(words.find(asText));
}

/** Only what the span says outright. Scoring infers the rest of a status from the output. */
export function callOf(span: Span, isRetrieval: boolean): JsonObject {
  const { tool, output, status } = toolResultIn(factOf(span, 'returned'));
  const error = errorOf(span, output !== undefined);
  const found = isRetrieval && structureOf(output);
  return shortened({
    // The result's own word first, since Traceloop names a LangChain tool after its class.
    tool: tool ?? factOf(span, 'tool') ?? span.name,
    args: storedForm(factOf(span, 'args')),
    output: storedForm(output) ?? (error || undefined),
    status: error === undefined ? status : 'error',
    ...(isRetrieval && {
      kind: 'search',
      matches: [found, asObject(found).documents].find(Array.isArray)?.length,
    }),
  });
}

export function callFactsOf(call: JsonObject, span: Span): CallFacts {
  // Libraries wrap the same arguments in their own ways. A password must leave no fingerprint.
  const valuesIn = (value: unknown): string[] =>
    typeof value === 'object' ? Object.values(value ?? {}).flatMap(valuesIn) : [String(value)];
  const values = valuesIn(maskJson(looseJson(call.args ?? null), REDACTIONS)).sort();
  return {
    tool: asText(call.tool).toLowerCase().slice(-LIMITS.nameCharacters),
    callId: asText(factOf(span, 'callId')).slice(0, LIMITS.nameCharacters),
    library: libraryOf(span),
    args: values.length > 0 ? fingerprint(values) : 0,
    detail: Object.values(call).filter((value) => value !== undefined).length,
  };
}
