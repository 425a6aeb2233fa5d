// Logs that are one run each, a line or a message at a time.
import { SUBSTANCE, usualFieldOf } from '../columns/fields.js';
import { asList, asObject, asText, isObject, type JsonObject } from '../json/object.js';
import { readMessage } from '../transcripts/messages.js';
import type { SourceFile } from './source.js';
import { answerMessage, callMessage, gather, type RawTrial, trialSource } from './trials.js';

/** How `calibrant hook` begins its reason, by which the calls that follow are known as recovery. */
export const HOOK_SIGNATURE = 'Calibrant:';

const SENT_BACK = new RegExp(`^Stop hook feedback:.*${HOOK_SIGNATURE}`, 's');
/** What Claude Code writes under the user's name: its own commands, their output, and notices. */
const NOT_FROM_THE_USER =
  /^\s*(<(command-name|local-command|bash-|system-reminder|task-notification|ide_)|\[Request interrupted)/;

/** Its session logs, and what `--output-format stream-json` prints. */
export const CLAUDE_CODE = trialSource({
  name: 'Claude Code',
  recognises: ({ type, message, leafUuid, sessionId, session_id = sessionId, subtype }) =>
    type === 'summary'
      ? leafUuid !== undefined
      : session_id !== undefined &&
        (subtype === 'init' || ((type === 'user' || type === 'assistant') && isObject(message))),
  trials: claudeCodeRun,
});

export async function* claudeCodeRun(file: Pick<SourceFile, 'read' | 'found'>): AsyncGenerator<RawTrial> {
  const messages: unknown[] = [];
  const run: JsonObject = { messages };
  let isSubagent: boolean | undefined;
  yield* gather(
    file.read(),
    (line) => {
      const { type, isMeta, isCompactSummary, isApiErrorMessage, agentId } = line;
      const { content, model } = asObject(line.message);
      if (type !== 'user' && type !== 'assistant') return [];
      // A subagent's work is one call of the run that started it, unless its own log is asked for by name.
      const isAside = Boolean(line.isSidechain || line.parent_tool_use_id);
      isSubagent ??= isAside && !file.found;
      if (isAside !== isSubagent || isCompactSummary || isApiErrorMessage) return [];
      // A session that was resumed begins with copies of another's lines, so the last id is its own.
      run.id =
        [line.sessionId ?? line.session_id, isSubagent && (agentId ?? 'subagent')]
          .filter(Boolean)
          .join('-') || undefined;
      run.at ??= line.timestamp;
      if (model !== '<synthetic>') run.version ??= model;
      const parts =
        typeof content === 'string' ? [{ type: 'text', text: content }] : asList(content).map(asObject);
      if (type === 'assistant')
        return [{ role: type, content: parts.filter((part) => part.type !== 'thinking') }];
      if (SENT_BACK.test(asText(parts[0]?.text))) return [{ role: 'system', content: parts, recovery: true }];
      const kept = isMeta ? [] : parts.filter(({ text }) => !NOT_FROM_THE_USER.test(asText(text)));
      return kept.length > 0 ? [{ role: type, content: kept }] : [];
    },
    messages,
  );
  if (messages.length > 0) yield { value: {}, run };
}

/** What Codex writes under the user's name: the project's instructions, and notes in tags of its own. */
const CODEX_CONTEXT = /^\s*(# AGENTS\.md instructions|<([a-z]+_\w+|skill)>.*<\/\2>\s*$)/s;

/** Its id and timings differ at every call, and would hide a repeat. */
const EXEC_HEADER =
  /^(?:Chunk ID.*\n)?(?:Wall time.*\n)?(?:Exit code:|Process exited with code) (\d+)\n(?:.*\n){0,2}?Output:\n/;

/** Its rollouts, and what `exec --json` prints. */
export const CODEX = trialSource({
  name: 'Codex',
  recognises: ({ type, payload, record_type }) =>
    type === 'thread.started' ||
    record_type === 'state' ||
    (isObject(payload) && (type === 'session_meta' || type === 'response_item')),
  async *trials(file) {
    const messages: unknown[] = [];
    const run: JsonObject = { messages };
    yield* gather(
      file.read(),
      (line) => {
        // Early rollouts have their items bare.
        const item = asObject(line.payload ?? line.item ?? line);
        run.at ??= line.timestamp;
        if (line.type === 'session_meta' || line.type === undefined) run.id ??= item.id;
        if (line.type === 'thread.started') run.id ??= line.thread_id;
        if (line.type === 'turn_context') run.version ??= item.model;
        if (line.type === 'item.completed') return messagesOfExecItem(item);
        if (line.type !== 'response_item' && !('role' in line || 'call_id' in line)) return [];
        if (item.type === 'reasoning' || item.role === 'developer') return [];
        const [header, code] = EXEC_HEADER.exec(asText(item.output)) ?? [];
        if (header)
          return [answerMessage(item.call_id, asText(item.output).slice(header.length), Number(code))];
        if (item.role !== 'user') return [item];
        const content = asList(item.content).filter(
          (part) => !CODEX_CONTEXT.test(asText(asObject(part).text)),
        );
        return content.length > 0 ? [{ role: 'user', content }] : [];
      },
      messages,
    );
    if (messages.length > 0) yield { value: {}, run };
  },
});

function messagesOfExecItem(item: JsonObject): JsonObject[] {
  const { id, type, status } = item;
  const answer = (output: unknown): JsonObject => ({
    ...answerMessage(id, output),
    is_error: status === 'failed',
  });
  if (type === 'agent_message') return [{ role: 'assistant', content: item.text }];
  if (type === 'command_execution')
    return [
      callMessage(id, 'shell', { command: item.command }),
      answerMessage(id, item.aggregated_output, item.exit_code),
    ];
  if (type === 'file_change')
    return [callMessage(id, 'apply_patch', asList(item.changes)[0]), answer(status)];
  if (type === 'mcp_tool_call')
    return [callMessage(id, item.tool, item.arguments), answer(item.error ?? item.result)];
  return type === 'web_search' ? [callMessage(id, type, { query: item.query })] : [];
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
    const messages: unknown[] = [];
    yield* gather(file.read(), (message) => [message], messages);
    yield { value: { messages }, run: { messages } };
  },
});
