// One message of a transcript, in whichever shape it was saved.
import { lexicon } from '../../scoring/words.js';
import { asList, asObject, asText, firstOf, isObject, type JsonObject } from '../json/object.js';
import { answerOf, callOf, type Entry, type Speech } from './entries.js';
import { entriesOfPart, invocationOf } from './parts.js';

export type Role = Speech['by'] | 'tool';

const ROLES = lexicon<Role>({
  user: 'user human request',
  agent: 'assistant ai agent model gpt chatbot response',
  tool: 'tool function ipython observation toolresult',
  system: 'system developer',
});

/** An item of Responses has no role, and neither has something that is no message. */
export function readMessage(
  given: unknown,
  onUnknown?: (type: string) => void,
): { role: Role | undefined; entries: Entry[] } {
  const message = unwrapped(given);
  const name = asText(firstOf(message, ['role', 'from', 'type', 'source', 'kind'])).toLowerCase();
  const role = ROLES.get(name.replace(/message(chunk)?$/, ''));
  if (role === undefined) return { role, entries: entriesOfPart(message, undefined, onUnknown) };

  const content = firstOf(message, ['parts', 'content', 'message', 'value', 'text']);
  const refusal = message.refusal ?? asObject(message.additional_kwargs).refusal;
  const by = role === 'tool' ? undefined : isExample(message) ? 'system' : role;
  const parts = [
    ...entriesOfPart(asText(message.instructions), 'system'),
    ...[content, refusal].flat().flatMap((part) => entriesOfPart(part, by, by && onUnknown)),
  ];
  if (isExample(message)) return { role: 'system', entries: parts.filter(({ is }) => is === 'speech') };
  if (role === 'agent')
    return { role, entries: [...withListedCalls(parts, message), ...observationsOf(message)] };
  // In τ²-bench the user has tools too.
  if (role !== 'tool' || message.requestor === 'user') return { role, entries: parts };
  const answers = parts.filter(({ is }) => is === 'answer');
  const isApproval = asText(asObject(asList(content)[0]).type) === 'tool-approval-response';
  if (answers.length > 0 || isApproval) return { role, entries: answers };
  return { role, entries: [answerOf(message, message.requestor ? message.id : null)] };
}

export function isMessage(value: unknown): boolean {
  const { role, entries } = readMessage(value);
  return role !== undefined || entries.length > 0;
}

/** What the user says in a message. */
export function requestIn(message: unknown): string {
  const said = readMessage(message).entries.filter((entry) => entry.is === 'speech');
  return said.flatMap(({ by, text }) => (by === 'user' ? text : [])).join('\n');
}

/** A few-shot example is part of the prompt, whichever side it speaks for. */
function isExample({ example, is_demo, name }: JsonObject): boolean {
  return example === true || is_demo === true || /^example_(user|assistant)$/.test(asText(name));
}

/** LangChain saves a message in three ways besides the plain one, and session logs wrap it too. */
function unwrapped(given: unknown): JsonObject {
  if (Array.isArray(given) && typeof given[0] === 'string') return { role: given[0], content: given[1] };
  const message = asObject(given);
  if (isObject(message.kwargs)) return { ...message.kwargs, type: asList(message.id).at(-1) };
  if (isObject(message.data) && 'content' in message.data) return { ...message.data, type: message.type };
  const inner = asObject(message.message ?? message.payload);
  return (inner.role ?? inner.type) ? inner : message;
}

/** LangChain may give a call up to three times: in a list, in the content, and as the vendor sent it. */
function withListedCalls(parts: Entry[], message: JsonObject): Entry[] {
  const inContent = new Set(parts.flatMap((part) => (part.is === 'call' ? [part.id ?? null] : [])));
  if (inContent.size === 0 && message.toolInvocations)
    return [...parts, ...asList(message.toolInvocations).flatMap(invocationOf)];
  const listed = callsListedIn(message);
  const calls =
    listed.length > 0 || inContent.size > 0 ? listed : callsListedIn(asObject(message.additional_kwargs));
  if (calls.length === 0) return parts;
  // The listed copy is the whole one: in a streamed message, the content has no arguments.
  const ids = new Set(calls.map(({ id }) => id ?? null)).add(null);
  // A call whose arguments could not be parsed never ran.
  const unparsed = asList(message.invalid_tool_calls).map((call) =>
    answerOf({ ...asObject(call), is_error: true }),
  );
  return [...parts.filter((part) => part.is !== 'call' || !ids.has(part.id ?? null)), ...calls, ...unparsed];
}

function callsListedIn(message: JsonObject): ReturnType<typeof callOf>[] {
  const listed = [...asList(message.tool_calls ?? message.toolCalls), ...asList(message.invalid_tool_calls)];
  const calls = listed.length > 0 ? listed : [message.function_call];
  return calls
    .filter(isObject)
    .map((call) => callOf(isObject(call.custom) ? { ...call, ...call.custom } : call));
}

/** An ATIF step holds the answers to its own calls. */
function observationsOf({ observation }: JsonObject): Entry[] {
  return asList(asObject(observation).results).map((result) => answerOf(asObject(result), null));
}
