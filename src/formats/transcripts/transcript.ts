// Turns a chat transcript into a run's events, goal and result.

import type { PostedEvent } from '../../contract/event.js';
import { json } from '../../contract/fields.js';
import { LIMITS } from '../../contract/limits.js';
import { type RunFields, TOO_MANY_EVENTS } from '../../contract/run.js';
import { jsonIn, storable } from '../../contract/text.js';
import { asObject, firstOf, isObject } from '../json/object.js';
import { readJsonItem } from '../json/parse.js';
import type { Warn } from '../raw-item.js';
import type { Answer, Call } from './entries.js';
import { readMessage } from './messages.js';

/** `said` is what the agent said, a message at a time. The last of it is the result. */
export type Transcript = { events: PostedEvent[]; goal: string | undefined; said: string[] };

/** The calls that wait for an answer: by id, and for those of the latest turn by tool and in order. */
type Waiting = {
  byId: Map<unknown, PostedEvent[]>;
  byTool: Map<unknown, PostedEvent[]>;
  inOrder: PostedEvent[];
};

/** Calls keep their places as a transcript grows, so a longer copy repeats the events of a shorter one. */
function readTranscript(given: unknown, warn: Warn): Transcript {
  const transcript: Transcript = { events: [], goal: undefined, said: [] };
  const messages = messagesIn(given);
  if (!messages)
    warn('"messages" was ignored: give a list of chat messages, such as {"role": "user", "content": "Hi"}');

  const waiting: Waiting = { byId: new Map(), byTool: new Map(), inOrder: [] };
  for (const message of messages ?? []) {
    const { role, entries } = readMessage(message);
    if (!role && entries.length === 0 && asObject(message).type === undefined)
      warn('an entry of "messages" was ignored, since it has no known "role" or "type"');
    if (role === 'agent' && entries.some(({ is }) => is === 'call'))
      Object.assign(waiting, { byTool: new Map(), inOrder: [] });

    const text = storable(entries.flatMap((entry) => (entry.is === 'speech' ? entry.text : [])).join('\n'));
    if (text !== '' && role === 'user') transcript.goal ??= text;
    else if (text !== '') transcript.said.push(text);

    for (const entry of entries) {
      if (entry.is === 'call') transcript.events.push(startCall(waiting, entry));
      else if (entry.is === 'answer') answerCall(transcript.events, waiting, entry, warn);
    }
    if (transcript.events.length <= LIMITS.runEvents) continue;
    warn(`the end of "messages" was ignored: ${TOO_MANY_EVENTS}`);
    transcript.events.length = LIMITS.runEvents;
    break;
  }
  return transcript;
}

/** Whether a value of a file, under whatever name, is a transcript. */
export function isTranscript(value: unknown): boolean {
  return messagesIn(value)?.some((message) => readMessage(message).role !== undefined) ?? false;
}

/** The list may come as JSON text, or inside what holds it, such as an ATIF trajectory. */
function messagesIn(given: unknown): unknown[] | undefined {
  const value = typeof given === 'string' ? asObject(readJsonItem(given, 1)).value : given;
  const list = isObject(value) ? firstOf(value, ['messages', 'steps', 'contents']) : value;
  return Array.isArray(list) ? list : undefined;
}

function startCall(waiting: Waiting, { id, tool = 'tool', args }: Call): PostedEvent {
  const event: PostedEvent = { tool: storable(tool) };
  const parsed = typeof args === 'string' && args.length <= LIMITS.textCharacters ? jsonIn(args) : undefined;
  if (args !== undefined) event.args = storedForm(isObject(parsed) ? parsed : args);

  // Some models number the calls of each turn from 0, so an id that comes again in a later turn starts afresh.
  const namesakes = waiting.byId.get(id);
  if (namesakes?.length && namesakes.at(-1) === waiting.inOrder.at(-1)) namesakes.push(event);
  else if (hasId(id)) waiting.byId.set(id, [event]);
  if (!waiting.byTool.get(tool)?.push(event)) waiting.byTool.set(tool, [event]);
  waiting.inOrder.push(event);
  return event;
}

function answerCall(
  events: PostedEvent[],
  waiting: Waiting,
  { id, tool, output, status }: Answer,
  warn: Warn,
): void {
  const queue = waiting.byId.get(id) ?? waiting.byTool.get(tool) ?? waiting.inOrder;
  while (queue[0]?.output !== undefined) queue.shift();
  // An answer that names its tool stands for a call that the transcript left out.
  if (!queue[0] && (tool === undefined || waiting.byId.has(id))) {
    warn('a tool result in "messages" was ignored, since it answers no call');
    return;
  }
  const event = queue[0] ?? { tool: storable(tool ?? '') };
  if (!queue[0]) events.push(event);
  event.output = storedForm(output);
  if (status) event.status = status;
}

function hasId(id: unknown): boolean {
  return (id ?? '') !== '';
}

/** JSON that is too deep to store is kept as text. */
function storedForm(value: unknown): unknown {
  return typeof value === 'string' ? storable(value) : (json.safeParse(value).data ?? JSON.stringify(value));
}

/** What a transcript filled in. With the result come `earlierResults`: what the agent said before it. */
export type Implied = { events: boolean; goal: boolean; earlierResults: string[] | undefined };

/** Fills in the goal and the result, and gives the run's events. Whatever was given wins. */
export function fillFromTranscript(
  fields: RunFields,
  given: PostedEvent[],
  messages: unknown,
  warn: Warn,
): { events: PostedEvent[]; implied: Implied } {
  const { events, goal, said } = readTranscript(messages, warn);
  const implied = {
    events: given.length === 0 && events.length > 0,
    goal: fields.goal === undefined && goal !== undefined,
    earlierResults: fields.result === undefined && said.length > 0 ? said.slice(0, -1) : undefined,
  };
  if (implied.goal) fields.goal = goal;
  if (implied.earlierResults) fields.result = said.at(-1);
  return { events: implied.events ? events : given, implied };
}
