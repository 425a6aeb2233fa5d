// The parts of a message's content, and the items of OpenAI's Responses, which are parts on their own.
import { asObject, asText, firstOf, isObject, type JsonObject, spellingsOf } from '../json/object.js';
import { answerOf, type Call, callOf, type Entry, hasAnswer, type Speech } from './entries.js';

type PartReader = (part: JsonObject, type: string) => Entry[];

const CODE_EXECUTION = 'code_execution';

/** By a part's type. The first that matches reads it. */
const PART_READERS: [RegExp, PartReader][] = [
  // Responses asks for approval of an MCP call, and makes the call only if it is given.
  [/^mcp_approval_request$/, (part) => [callOf(part)]],
  [/^mcp_approval_response$/, (part) => (part.approve === false ? [answerOf(part)] : [])],
  // LangChain often leaves out what a provider's tool found, which is not to say that it found nothing.
  [/^server_tool_result$/, (part) => (hasAnswer(part) ? [answerOf(part)] : [])],
  // Anthropic, Responses, the AI SDK, OpenTelemetry, Pydantic AI and Gemini's Interactions.
  [
    /(tool[-_](error|return)|(?<!^search)[-_]result|_call_(output|response)|^(program|tool_search)_output|^retry-prompt)$/,
    (part) => [answerOf(part)],
  ],
  [/(tool_use|tool[-_]call|^function_call)$/, (part) => withAnswer(callOf(part), part)],
  // A provider's own tools, such as `web_search_call`.
  [/_call$|^program$/, (part, type) => withAnswer(callOf(part, type.replace(/_call$/, '')), part)],
  [/^executable_code$/, (part) => [callOf(part, CODE_EXECUTION)]],
  [/^tool-invocation$/, (part) => invocationOf(part.toolInvocation)],
  [/^job_update$/, ({ job, text }) => (text ? [{ is: 'update', job: asText(job), text: asText(text) }] : [])],
];

/** Gemini's and Bedrock's parts have no type, and a field that names it. */
const FIELD_READERS: [string[], (value: JsonObject) => Entry][] = [
  [spellingsOf('function_call tool_use tool_call'), (call) => callOf(call)],
  [spellingsOf('function_response tool_result tool_response'), (answer) => answerOf(answer)],
  [spellingsOf('executable_code'), (call) => callOf(call, CODE_EXECUTION)],
  [spellingsOf('code_execution_result'), (answer) => answerOf({ ...answer, name: CODE_EXECUTION })],
];

/** Parts that are known to hold nothing of a run. */
const SILENT =
  /think|reason|^(step-|source|cache|citation|search_result|tool-approval|mcp_list|todo_list|ghost_|compact|session$)/;

const TEXT = /^(|text|input_text|output_text|refusal|user-prompt)$/;

/** A part's type, or where it has none its one field, as in Gemini and Bedrock. */
const ATTACHMENT = /^(?:input_)?(image|audio|video|document|file|binary|blob|inline)(?:[-_]?(?:url|data))?$/i;

/** Reasoning gives nothing, and what a user attaches only its kind, as in "[image]". `by` is undefined where the words are nobody's. */
export function entriesOfPart(
  part: unknown,
  by: Speech['by'] | undefined,
  onUnknown?: (type: string) => void,
): Entry[] {
  if (typeof part === 'string') return by ? speechOf(part, by) : [];
  if (!isObject(part)) return [];
  const type = asText(part.type ?? part.part_kind);
  // In the AI SDK's UI messages, the type holds the tool's name, which may be any word.
  if (
    type === 'dynamic-tool' ||
    (type.startsWith('tool-') && !part.toolName && ('state' in part || 'input' in part))
  )
    return withAnswer(callOf(part, type.replace(/^tool-/, '')), part);
  // Pydantic AI's retry without a tool asks for another answer.
  if (type === 'system-prompt' || (type === 'retry-prompt' && !part.tool_name))
    return entriesOfPart(asText(part.content), 'system');
  const reader = PART_READERS.find(([pattern]) => pattern.test(type));
  if (reader) return reader[1](part, type);

  for (const [fields, read] of FIELD_READERS) {
    const value = firstOf(part, fields);
    if (isObject(value)) return [read(value)];
  }
  const attached = ATTACHMENT.exec(type || Object.keys(part).join())?.[1]?.replace(
    /binary|blob|inline/,
    'file',
  );
  if (attached) return by === 'user' ? speechOf(`[${attached}]`, by) : [];
  if (part.thought || SILENT.test(type)) return [];
  if (TEXT.test(type))
    return [firstOf(part, ['text', 'content', 'refusal'])]
      .flat()
      .flatMap((inner) => entriesOfPart(inner, by, onUnknown));
  // A part of no known type may still have the fields of a call, or of an answer.
  const [call, answer] = [callOf(part), answerOf(part, null)];
  if (call.tool && call.args !== undefined) return withAnswer(call, part);
  if (answer.id !== null && hasAnswer(part)) return [answer];
  onUnknown?.(type);
  return [];
}

/** What a harness writes under the user's name, such as `<environment_context>` or `<system-reminder>`. */
const PREAMBLE =
  /^\s*(?:(?:<(\w{1,20}[-_ ](?:context|instructions|reminder|details|info)|local-command-\w{1,20})>.*?<\/\1>\s*)+|# AGENTS\.md instructions.*|Caveat: The messages below.*|\[Request interrupted.*)/s;

function speechOf(text: string, by: Speech['by']): Entry[] {
  const tagged = (name: string): string => new RegExp(`<${name}>(.*?)</${name}>`, 's').exec(text)?.[1] ?? '';
  // Claude Code writes a slash command in tags, and the news that work in the background has ended.
  const opening = by === 'user' && /^\s*<(command|task)-(name|message|notification)>/.exec(text)?.[1];
  if (opening === 'task') return [{ is: 'update', job: tagged('task-id'), text: tagged('summary') }];
  const said = opening ? `${tagged('command-name')} ${tagged('command-args')}`.trim() : text;
  const preamble = (by === 'user' && PREAMBLE.exec(said)?.[0]) || '';
  const parts: Speech[] = [
    { is: 'speech', by: 'system', text: preamble.trim() },
    { is: 'speech', by, text: said.slice(preamble.length) },
  ];
  return parts.filter((part) => part.text.trim() !== '');
}

export function invocationOf(invocation: unknown): Entry[] {
  return withAnswer(callOf(asObject(invocation)), asObject(invocation));
}

function withAnswer(call: Call, part: JsonObject): Entry[] {
  return hasAnswer(part) ? [call, answerOf(part)] : [call];
}
