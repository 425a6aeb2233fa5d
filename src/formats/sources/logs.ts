// Logs that are one run each, a line or a message at a time.
import { isDeepStrictEqual } from 'node:util';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { SUBSTANCE, usualFieldOf } from '../columns/fields.js';
import { asList, asObject, asText, isObject, type JsonObject, valueAt } from '../json/object.js';
import { structureIn } from '../json/parse.js';
import { readMessage } from '../transcripts/messages.js';
import type { Source, SourceFile } from './source.js';
import { answerMessage, callMessage, gather, type RawTrial, trialSource } from './trials.js';

/** A subagent's log is a run only if it `isNamed`. `session` gathers the run's fields, and what it was `forkedFrom`. */
type LineReader = (isNamed: boolean, session: JsonObject) => (line: JsonObject) => JsonObject[];

/** A fork begins with copies of its parent's messages. They count once: for the parent, if its log is read too. */
function logSource(source: Omit<Source, 'open'>, linesOf: LineReader): Source {
  async function* trials(file: SourceFile, _: unknown, all: SourceFile[]): AsyncGenerator<RawTrial> {
    const session: JsonObject = {};
    const messages = yield* gather(file.read(), linesOf(!file.found, session));
    const { forkedFrom: id, ...run } = session;
    const hasId = ({ path, first }: SourceFile): boolean =>
      path.includes(`${id}`) || first[0]?.['payload.id'] === id;
    const parent = id !== undefined && all.find((other) => other !== file && hasId(other));
    const copied = parent ? yield* gather(parent.read(), linesOf(true, {})) : [];
    const own = messages.findIndex((message, place) => !isDeepStrictEqual(message, copied[place]));
    if (own >= 0) yield { value: {}, run: { ...run, messages: messages.slice(own) } };
  }
  return trialSource({ ...source, trials });
}

/** How `calibrant hook` begins what it says, by which the calls that follow are known as recovery. */
export const HOOK_SIGNATURE = 'Calibrant:';

/** What Claude Code writes under the user's name: its own commands' output, and notices. */
const NOT_FROM_THE_USER = /^\s*(<(local-command|bash-|system-reminder|ide_)|\[Request interrupted)/;

export const claudeCodeLines: LineReader = (isNamed, session) => {
  const seen = new Set<number>();
  let isSubagent: boolean | undefined;
  let command: JsonObject[] = [];
  return (line) => {
    const { type, uuid, isMeta, isCompactSummary, isApiErrorMessage, agentId = 'subagent' } = line;
    const attached = asObject(line.attachment);
    const { content = attached.prompt ?? attached.content, model } = asObject(line.message);
    const parts = [content ?? []].flat().map((text) => (isObject(text) ? text : { type: 'text', text }));
    const isOfHook =
      attached.type === 'hook_additional_context' || /^Stop hook /.test(asText(parts[0]?.text));
    const isFeedback = isOfHook && parts.some(({ text }) => asText(text).includes(HOOK_SIGNATURE));
    if (type !== 'user' && type !== 'assistant' && !isFeedback && attached.type !== 'queued_command')
      return [];
    // A subagent's work is one call of the run that started it.
    const isAside = Boolean(line.isSidechain || line.parent_tool_use_id);
    isSubagent ??= isAside && isNamed;
    // It writes old lines again, as when the branch changes.
    const key = uuid ? fingerprint([uuid, content]) : 0;
    if (isAside !== isSubagent || isCompactSummary || isApiErrorMessage || seen.has(key)) return [];
    if (key) seen.add(key);
    // A session that was resumed begins with copies of another's lines, so the last id is its own.
    const id =
      [line.sessionId ?? line.session_id, isSubagent && agentId].filter(Boolean).join('-') || undefined;
    if (session.id !== id) session.forkedFrom = session.id;
    session.forkedFrom = valueAt(line, 'forkedFrom.sessionId') ?? session.forkedFrom;
    session.id = id;
    session.at ??= line.timestamp;
    if (model !== '<synthetic>') session.version ??= model;

    if (isFeedback) return [{ role: 'system', content: parts, recovery: true }];
    const kept = parts.filter(
      (part) => part.type !== 'thinking' && !NOT_FROM_THE_USER.test(asText(part.text)),
    );
    if (type === 'assistant') return [...command.splice(0), { role: type, content: kept }];
    if (isMeta) return [];
    // A slash command is a request if the agent answers it, as it does not answer "/model".
    const said = kept.length > 0 ? [{ role: 'user', content: kept }] : [];
    command = /^\s*<command-(name|message)>/.test(asText(parts[0]?.text)) ? said : [];
    return command === said ? [] : said;
  };
};

/** Its session logs, and what `--output-format stream-json` prints. */
export const CLAUDE_CODE = logSource({ name: 'Claude Code', recognises: isOfClaudeCode }, claudeCodeLines);

function isOfClaudeCode({ type, subtype, message, ...ids }: JsonObject): boolean {
  if (type === 'summary') return 'leafUuid' in ids;
  const isMessage = (type === 'user' || type === 'assistant') && isObject(message);
  return ('sessionId' in ids || 'session_id' in ids) && (subtype === 'init' || isMessage);
}

/** What Codex writes under the user's name: the project's instructions, and notes in tags of its own. */
const CODEX_CONTEXT = /^\s*(# AGENTS\.md instructions|<([a-z]+_\w+|skill)>.*<\/\2>\s*$)/s;

/** Its id and timings differ at every call, and would hide a repeat. */
const EXEC_HEADER =
  /^(?:Chunk ID.*\n)?(?:Wall time.*\n)?(?:(?:Exit code:|Process exited with code) (\d+)|Process running .*)\n(?:.*\n){0,2}?Output:\n/;

const codexLines: LineReader = (isNamed, session) => {
  const polls = new Map<unknown, unknown>();
  let isAside: boolean | undefined;
  return (line) => {
    // Early rollouts have their items bare.
    const item = asObject(line.payload ?? line.item ?? line);
    session.at ??= line.timestamp;
    if (line.type === 'session_meta' || line.type === undefined) session.id ??= item.id;
    if (line.type === 'session_meta' && item.id === session.id)
      session.forkedFrom = item.forked_from_id ?? undefined;
    if (line.type === 'thread.started') session.id ??= line.thread_id;
    if (line.type === 'turn_context') session.version ??= item.model;
    isAside ??= Boolean(!isNamed && (item.parent_thread_id ?? asObject(item.source).subagent));
    if (line.type === 'item.completed') return messagesOfExecItem(item);
    if (isAside || (line.type !== 'response_item' && !('role' in line || 'call_id' in line))) return [];
    if (item.type === 'reasoning' || item.role === 'developer') return [];

    // To write nothing to a process is to wait for more of its output.
    const { session_id: job, chars } = asObject(item.name === 'write_stdin' && structureIn(item.arguments));
    if (job && !chars) polls.set(item.call_id, `session ID ${job}\n`);
    const [header = '', code] = EXEC_HEADER.exec(asText(item.output)) ?? [];
    const output = asText(item.output).slice(header.length);
    const text = code ? `${output}\nExit code: ${code}` : output;
    if (polls.has(item.call_id)) return [{ type: 'job_update', job: polls.get(item.call_id), text }];
    if (code) return [answerMessage(item.call_id, output, Number(code))];
    if (item.role !== 'user') return [item];
    const content = asList(item.content).filter((part) => !CODEX_CONTEXT.test(asText(asObject(part).text)));
    return content.length > 0 ? [{ role: 'user', content }] : [];
  };
};

/** Its rollouts, and what `exec --json` prints. */
export const CODEX = logSource({ name: 'Codex', recognises: isOfCodex }, codexLines);

function isOfCodex({ type, payload, record_type }: JsonObject): boolean {
  const isItem = isObject(payload) && (type === 'session_meta' || type === 'response_item');
  return isItem || type === 'thread.started' || record_type === 'state';
}

function messagesOfExecItem(item: JsonObject): JsonObject[] {
  const { id, type, status } = item;
  if (type === 'agent_message') return [{ role: 'assistant', content: item.text }];
  if (type === 'web_search') return [callMessage(id, type, { query: item.query })];
  const call = (tool: unknown, args: unknown, output: unknown, code?: unknown): JsonObject[] => [
    callMessage(id, tool, args),
    { ...answerMessage(id, output, code), is_error: status === 'failed' && code === undefined },
  ];
  if (type === 'file_change') return call('apply_patch', asList(item.changes)[0], status);
  if (type === 'mcp_tool_call') return call(item.tool, item.arguments, item.error ?? item.result);
  if (type !== 'command_execution') return [item];
  return call('shell', { command: item.command }, item.aggregated_output, item.exit_code);
}

/** A file whose records are the messages of one conversation. */
export const TRANSCRIPT = trialSource({
  name: 'a chat',
  recognises: (_, { first, table }) =>
    !table &&
    first.some((record) => readMessage(record).entries.length > 0) &&
    first.every(
      (record) =>
        (readMessage(record).role ?? record.type) !== undefined &&
        !Object.keys(record).some((key) => SUBSTANCE.has(usualFieldOf(key) ?? key)),
    ),
  async *trials(file) {
    const messages = yield* gather(file.read(), (message) => [message]);
    yield { value: { messages }, run: { messages } };
  },
});
