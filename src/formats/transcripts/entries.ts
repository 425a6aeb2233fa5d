// What every transcript comes down to: speech, calls and answers. Vendors differ mostly in the
// names of the fields, so each is looked up under all of its names.
import type { Turn } from '../../contract/turns.js';
import { asObject, asText, firstOf, isObject, type JsonObject, spellingsOf } from '../json/object.js';

export type Speech = { is: 'speech'; by: Turn['role']; text: string };
/** `isHosted`: the model's provider ran it. `wasApproved`: the transcript may hold it already, as a request for approval. */
export type Call = OfCall & { is: 'call'; args: unknown; isHosted: boolean; wasApproved: boolean };
export type Answer = OfCall & { is: 'answer'; output: unknown; status: 'error' | 'rejected' | undefined };
type OfCall = { id: unknown; tool: string | undefined };
/** More output of a call that went on in the background. `job` is what its first output named it. */
export type Update = { is: 'update'; job: string; text: string };
export type Entry = Speech | Call | Answer | Update;

const CALL_ID = spellingsOf('tool_call_id call_id tool_use_id source_call_id approval_request_id');
const TOOL = spellingsOf('name tool_name function_name function tool tool_type');
const ARGS = spellingsOf(
  'arguments args input parameters action operation queries code executable_code server_tool_call',
);
const OUTPUT = spellingsOf(
  'output content result response results outputs value code_execution_result server_tool_call_response',
);

const HOSTED =
  /^(server_tool|builtin-tool|mcp_(call|tool)|web_search|file_search|code_(interpreter|execution)|executable_code|image_generation)/;

/** `tool` names a built-in tool, whose calls have a type and no name. */
export function callOf(call: JsonObject, tool?: string): Call {
  const named = isObject(call.function) ? call.function : call;
  const id = firstOf(call, CALL_ID) ?? call.id;
  return {
    is: 'call',
    id,
    tool: toolOf(named) ?? tool,
    args: firstOf(named, ARGS),
    isHosted: HOSTED.test(asText(call.type ?? call.part_kind ?? tool)) || call.providerExecuted === true,
    wasApproved: Boolean(call.approval_request_id),
  };
}

/** `id` is the call's, in the formats where an answer has none of its own. */
export function answerOf(answer: JsonObject, id: unknown = answer.id): Answer {
  const given = firstOf(answer, OUTPUT);
  const error = firstOf(answer, ['error', 'errorText']);
  const reason = error === true ? undefined : (asObject(error).message ?? error);
  return {
    is: 'answer',
    id: firstOf(answer, CALL_ID) ?? id,
    tool: toolOf(answer),
    output: reason && !given ? reason : outputOf(given ?? ''),
    status: statusOf(answer),
  };
}

/** For a part that holds a call and, once there is one, its answer. */
export function hasAnswer(part: JsonObject): boolean {
  return firstOf(part, [...OUTPUT, 'error', 'errorText']) !== undefined || statusOf(part) !== undefined;
}

function toolOf(object: JsonObject): string | undefined {
  return asText(firstOf(object, TOOL)) || undefined;
}

/** The words in which formats say how a call ended, under `status`, `state`, `outcome`, or an output's or error's `type`. */
const REJECTED = /^((output-|execution-)?denied|skipped|approval)$/;
const FAILED =
  /^((output-)?error(-text|-json)?|failed|interrupted|retried|retry-prompt|OUTCOME_(FAILED|DEADLINE_EXCEEDED))$/;

/** Only what the transcript says outright. Scoring infers the rest from the output. */
function statusOf(answer: JsonObject): Answer['status'] {
  const { status, state, outcome, part_kind, error, approve, approval, extra } = answer;
  const outputType = asText(asObject(firstOf(answer, OUTPUT)).type);
  // A tool's own data may have a `type` too.
  const types = [asObject(error).type, outputType.includes('-') && outputType];
  const words = [status, state, outcome, part_kind, ...types].map(asText);
  if ((approve ?? asObject(approval).approved) === false || words.some((word) => REJECTED.test(word)))
    return 'rejected';
  const flagged = (answer.is_error ?? answer.isError ?? asObject(extra).is_error) === true;
  // A call that the agent runs is `incomplete` when its request was cut off, and its answer may still come.
  const unfinished = status === 'incomplete' && !(answer.call_id && asText(answer.type).endsWith('_call'));
  return error || answer.errorText || flagged || unfinished || words.some((word) => FAILED.test(word))
    ? 'error'
    : undefined;
}

const WRAPPER = /^((error-)?(text|json)|content)$/;
const MEDIA = /^(input_)?(image|image_url|audio|video|file|document|media)(-data|-url)?$/;

/** What the tool gave, without the blocks that carried it. A list of the tool's own data stays as it is. */
function outputOf(content: unknown): unknown {
  if (isObject(content) && WRAPPER.test(asText(content.type)) && Object.keys(content).length === 2)
    return outputOf(content.value ?? content.text ?? content.type);
  if (!Array.isArray(content) || content.length === 0) return content;
  const blocks = content.map(blockOf);
  if (blocks.includes(undefined)) return content;
  if (blocks.length === 1) return blocks[0];
  return blocks.map((block) => (typeof block === 'string' ? block : JSON.stringify(block))).join('\n');
}

function blockOf(block: unknown): unknown {
  if (!isObject(block)) return undefined;
  // Bedrock's blocks have no type, and one field that names it.
  const keys = Object.keys(block);
  const type = asText(block.type ?? (keys.length === 1 && keys[0]));
  if (/^((in|out)put_)?text$/.test(type)) return block.text ?? block.content;
  if (type === 'json') return block.json;
  if (type === 'document' && asObject(block.source).type === 'text') return asObject(block.source).data;
  // A listing of files has such types too, and names or paths beside them.
  return MEDIA.test(type) && !('name' in block || 'path' in block || 'id' in block) ? `[${type}]` : undefined;
}

/** A command's output as it is stored. A code of 0 counts too, since the output may only speak of a failure. */
export function withExitCode(output: unknown, code: unknown): unknown {
  if (typeof code !== 'number') return output;
  // OpenHands gives -1 for a command that is still running.
  const ending = code === -1 ? { status: 'running' } : { exit_code: code };
  return 'exit_code' in asObject(output) ? { ...asObject(output), ...ending } : { ...ending, output };
}
