// Turns a chat transcript into a run's events, turns, goal and result.

import { json } from '../../contract/fields.js';
import { LIMITS } from '../../contract/limits.js';
import { type PostedEvent, type RunFields, TOO_MANY_EVENTS } from '../../contract/run.js';
import { jsonIn, storable } from '../../contract/text.js';
import type { Turn } from '../../contract/turns.js';
import { RUNNING } from '../../scoring/results/wording.js';
import { asObject, asText, firstOf, isObject } from '../json/object.js';
import { readJsonItem } from '../json/parse.js';
import { listed, type Warn } from '../raw-item.js';
import type { Answer, Call, Entry, Speech, Update } from './entries.js';
import { readMessage } from './messages.js';

export type Transcript = {
  events: PostedEvent[];
  /** The calls that the model's provider ran, with its ids for them. */
  hosted: Map<PostedEvent, unknown>;
  turns: Turn[];
  result?: unknown;
  /** What shorter copies of the transcript may have had for their result. */
  earlierResults: unknown[];
};

/** The calls that wait for an answer: by id, and for those of the latest turn by tool and in order. */
type Waiting = {
  byId: Map<unknown, PostedEvent[]>;
  byTool: Map<unknown, PostedEvent[]>;
  inOrder: PostedEvent[];
};

/** How a warning begins when the stored run lacks some of a transcript's calls. */
export const CALLS_IGNORED = 'the calls in "messages" were ignored';

/** Calls keep their places as a transcript grows, so a longer copy repeats the events of a shorter one. */
export function readTranscript(given: unknown, warn: Warn = () => {}): Transcript {
  const transcript: Transcript = { events: [], hosted: new Map(), turns: [], earlierResults: [] };
  const messages = messagesIn(given);
  if (!messages)
    warn('"messages" was ignored: give a list of chat messages, such as {"role": "user", "content": "Hi"}');
  const waiting: Waiting = { byId: new Map(), byTool: new Map(), inOrder: [] };
  const prompts = new Set<string>();
  const unknown: string[] = [];
  let [isSubmitted, isRecovering] = [false, false];
  function setResult(result: unknown): void {
    if (transcript.result !== undefined) transcript.earlierResults.push(transcript.result);
    transcript.result = result;
  }

  function takeSpeech({ by: role, text: said }: Speech): void {
    const text = storable(said);
    // Some frameworks repeat their instructions in every request.
    if (role === 'system' && prompts.has(text)) return;
    transcript.turns.push({ role, text, after: transcript.events.length });
    if (role === 'system') prompts.add(text);
    else if (role === 'user') isSubmitted = isRecovering = false;
    else if (!isSubmitted) setResult(text);
  }

  function takeCall(call: Call): void {
    if (call.wasApproved && waiting.byId.has(call.id)) return;
    const event = startCall(waiting, call);
    if (call.isHosted) transcript.hosted.set(event, call.id);
    if (isRecovering) event.recovery = true;
    transcript.events.push(event);
    const submitted = submittedBy(event);
    isSubmitted = submitted !== undefined;
    // What was said before a call is no answer, unless the call only says that the work is done.
    if (isSubmitted || !endsRun(event)) setResult(submitted);
  }

  for (const message of messages ?? []) {
    const { role, entries } = readMessage(message, (type) => unknown.push(type));
    if (!role && entries.length === 0 && asObject(message).type === undefined)
      unknown.push(asText(asObject(message).role));
    if (role === 'system' && asObject(message).recovery === true) {
      noteDraft(transcript);
      [isSubmitted, isRecovering] = [false, true];
    }
    if (role === 'agent' && entries.some(({ is }) => is === 'call'))
      Object.assign(waiting, { byTool: new Map(), inOrder: [] });

    for (const entry of withSpeechJoined(entries)) {
      if (entry.is === 'speech') takeSpeech(entry);
      else if (entry.is === 'call') takeCall(entry);
      else if (entry.is === 'update') updateCall(transcript.events, entry);
      else answerCall(transcript.events, waiting, entry, warn);
    }
    if (transcript.events.length <= LIMITS.runEvents) continue;
    warn(`${CALLS_IGNORED} past the last that fits: ${TOO_MANY_EVENTS}`);
    transcript.events.length = LIMITS.runEvents;
    break;
  }
  const names = listed([...new Set(unknown)].filter(Boolean));
  if (unknown.length > 0)
    warn(
      `passed over ${unknown.length} of the entries and parts in a run's "messages", which have no known "role" or "type"${names && `: ${names}`}`,
      `unknown ${names}`,
    );
  return transcript;
}

/** A gate sent the agent back to work, so what it had answered is a draft. */
function noteDraft({ events, result: draft }: Transcript): void {
  const last = events.at(-1);
  if (draft === undefined) return;
  if (last) last.draft = draft;
  else events.push({ draft });
}

/** The parts that one side says in a row are one turn. */
function withSpeechJoined(entries: Entry[]): Entry[] {
  const joined: Entry[] = [];
  for (const entry of entries) {
    const last = joined.at(-1);
    if (entry.is === 'speech' && last?.is === 'speech' && last.by === entry.by)
      // A provider cuts a sentence at each citation.
      last.text += /\s$/.test(last.text) || /^[\s.,;:!?)]/.test(entry.text) ? entry.text : `\n${entry.text}`;
    else joined.push(entry);
  }
  return joined;
}

/** Tools whose arguments are the structured answer, as in Pydantic AI and the Claude Agent SDK. */
const OUTPUT_TOOL = /^(final_?(result|output)(_\w+)?|structured_?output|set_model_response)$/i;
const ENDING_TOOL =
  /^((submit|final|give|provide|return)_?(final_?)?(answer|response)|answer|submit|finish|done|terminate|attempt_completion|(mark_)?task_complete|complete_task|end_conversation)$/i;
const ANSWER_FIELDS = 'answer final_answer result response output message text summary'.split(' ');

/** An agent that has only a shell, such as mini-swe-agent, ends by echoing a marker. */
const ENDING_COMMAND = /COMPLETE_TASK_AND_SUBMIT|MINI_SWE_AGENT_FINAL_OUTPUT/;

function endsRun({ tool = '', args }: PostedEvent): boolean {
  const values = isObject(args) ? Object.values(args) : [args];
  return ENDING_TOOL.test(tool) || values.some((value) => ENDING_COMMAND.test(asText(value)));
}

/** The answer that a call hands in, if it does. */
function submittedBy({ tool = '', args }: PostedEvent): unknown {
  if (OUTPUT_TOOL.test(tool)) return args;
  if (!ENDING_TOOL.test(tool)) return undefined;
  if (!isObject(args)) return args === '' ? undefined : args;
  return (
    firstOf(args, ANSWER_FIELDS) ?? (/answer/i.test(tool) && Object.keys(args).length > 0 ? args : undefined)
  );
}

/** Of a prompt that is text or a list of messages. */
export function lastRequestIn(prompt: unknown): string | undefined {
  if (typeof prompt === 'string') return prompt;
  return readTranscript(prompt).turns.findLast(isRequest)?.text;
}

/** An attachment alone asks for nothing. */
function isRequest({ role, text }: Turn): boolean {
  return role === 'user' && !/^(\[[a-z]+\]\n?)+$/.test(text);
}

/** Whether a value of a file, under whatever name, is a transcript. */
export function isTranscript(value: unknown): boolean {
  return messagesIn(value)?.some((message) => readMessage(message).role !== undefined) ?? false;
}

/** The list may come as JSON text, or inside what holds it, such as an ATIF trajectory. */
function messagesIn(given: unknown): unknown[] | undefined {
  const value = typeof given === 'string' ? asObject(readJsonItem(given, 1)).value : given;
  const list = isObject(value) ? firstOf(value, ['messages', 'steps', 'contents']) : value;
  if (!Array.isArray(list)) return undefined;
  const system = firstOf(asObject(value), ['system', 'systemInstruction', 'system_instruction']);
  return system ? [{ role: 'system', content: asObject(system).parts ?? system }, ...list] : list;
}

function startCall(waiting: Waiting, { id, tool = 'tool', args }: Call): PostedEvent {
  const event: PostedEvent = { tool: storable(tool) };
  const parsed = typeof args === 'string' && args.length <= LIMITS.textCharacters ? jsonIn(args) : undefined;
  if (args !== undefined) event.args = storedForm(isObject(parsed) ? parsed : args);

  // Some models number the calls of each turn from 0, so an id that comes again in a later turn starts afresh.
  const namesakes = waiting.byId.get(id);
  if (namesakes?.length && namesakes.at(-1) === waiting.inOrder.at(-1)) namesakes.push(event);
  else if ((id ?? '') !== '') waiting.byId.set(id, [event]);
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

const MOST_CALLS_DURING_A_JOB = 500;

function updateCall(events: PostedEvent[], { job, text }: Update): void {
  const event =
    job &&
    events
      .slice(-MOST_CALLS_DURING_A_JOB)
      .findLast(({ output }) => typeof output === 'string' && output.includes(job) && RUNNING.test(output));
  if (event) event.output += `\n${storable(text)}`;
}

/** JSON that is too deep to store is kept as text. */
export function storedForm(value: unknown): unknown {
  if (value === undefined) return value;
  return typeof value === 'string' ? storable(value) : (json.safeParse(value).data ?? JSON.stringify(value));
}

/** What a transcript filled in. */
export type Implied = { events: boolean; goal: boolean; earlierResults: unknown[] | undefined };

/** Fills in the turns, the goal and the result, and gives the run's events. Whatever was given wins. */
export function fillFromTranscript(
  fields: RunFields,
  given: PostedEvent[],
  messages: unknown,
  warn: Warn,
): { events: PostedEvent[]; implied: Implied } {
  const { events, turns, result, earlierResults } = readTranscript(messages, warn);
  const goal = turns.find(isRequest)?.text;
  const implied = {
    events: given.length === 0 && events.length > 0,
    goal: fields.goal === undefined && goal !== undefined,
    earlierResults: fields.result === undefined ? earlierResults : undefined,
  };
  if (turns.length > 0) fields.turns ??= turns;
  if (implied.goal) fields.goal = goal;
  if (result !== undefined) fields.result ??= result;
  return { events: implied.events ? events : given, implied };
}
