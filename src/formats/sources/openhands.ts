// OpenHands keeps a run as events: in one list, in a file each, or as the `history` on a line of `output.jsonl`.
// Its SDK's events have a `kind`, and the earlier ones an `action` or an `observation`.
import { readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { asList, asObject, asText, type JsonObject, shortened, valueAt } from '../json/object.js';
import type { RawItem } from '../raw-item.js';
import { type Context, openIfThere, type SourceFile } from './source.js';
import { answerMessage, callMessage, gather, type Trial, trialEach, trialSource } from './trials.js';

/** Events that are the framework's own housekeeping, and arguments that are not the call's. */
const HOUSEKEEPING = /^(null|recall|change_agent_state|agent_state_changed|condens\w+)$/;
const NO_ARGUMENT =
  /^(thought|kind|hidden|blocking|is_\w+|confirmation_state|security_risk|impl_source|translated_ipython_code)$/;

/** Where its benchmarks put their verdicts. */
const RESULTS = ['report.resolved', 'resolved', 'success', 'score'];

export const OPENHANDS = trialSource({
  name: 'OpenHands',
  recognises: (record) =>
    isEvent(record) || ('instance_id' in record && 'test_result' in record && 'history' in record),
  folderOf: ({ path, found, document }) =>
    found && document && basename(dirname(path)) === 'events' ? resolve(path, '..') : undefined,
  async *trials(file, context) {
    if (!file.first.some(isEvent)) return yield* trialEach(file.read(), trialOfOutput);
    const run: JsonObject = {};
    const events = OPENHANDS.folderOf?.(file) ? eventFiles(file, context) : file.read();
    const messages = yield* gather(events, (event) => messagesOf(event, run));
    if (messages.length > 0) yield { value: {}, run: { ...run, messages } };
  },
});

function isEvent({ source, timestamp, kind, action, observation }: JsonObject): boolean {
  const hasKind = asText(kind).endsWith('Event') || typeof (action ?? observation) === 'string';
  return hasKind && timestamp !== undefined && /^(user|agent|environment)$/.test(asText(source));
}

async function* eventFiles({ path }: SourceFile, context: Context): AsyncGenerator<RawItem> {
  const names = (await readdir(dirname(path))).filter((name) => /^[^.].*\.json$/.test(name));
  for (const name of names.sort(new Intl.Collator('en', { numeric: true }).compare))
    yield* (await openIfThere(join(dirname(path), name), context))?.read() ?? [];
}

function trialOfOutput(record: JsonObject): Trial {
  const { instance_id: task, instruction: goal, history, error, attempt } = record;
  const version = valueAt(record, 'metadata.llm_config.model') ?? valueAt(record, 'metadata.llm.model');
  const outcome = error ? 'crashed' : undefined;
  const run: JsonObject = { task, goal, attempt, version, outcome, source: 'test' };
  const events = asList(history).flat().map(asObject);
  run.messages = shortened(events.flatMap((event) => messagesOf(event, run)));
  // Only a UUID tells one line's events from another's.
  if (asText(run.id).length < 32) run.id = undefined;
  const paths = ['report.resolved', ...RESULTS.map((name) => `test_result.${name}`)];
  const path = paths.find((each) => valueAt(record, each) !== undefined);
  return { run, scores: path ? { [path]: valueAt(record, path) } : {} };
}

/** It also gives the run the time of its first event, and in the SDK that event's id. */
function messagesOf(event: JsonObject, run: JsonObject): JsonObject[] {
  const { id, source, kind, action, observation } = event;
  run.at ??= event.timestamp;
  if (kind) run.id ??= id;
  if (kind) return messagesOfSdkEvent(event);
  if (HOUSEKEEPING.test(asText(action ?? observation))) return [];
  if (observation) {
    const exitCode = valueAt(event, 'extras.metadata.exit_code') ?? valueAt(event, 'extras.exit_code');
    const status =
      observation === 'user_rejected' ? { state: 'output-denied' } : { is_error: observation === 'error' };
    return (event.cause ?? null) === null
      ? []
      : [{ ...answerMessage(event.cause, event.content, exitCode), ...status }];
  }
  const args = asObject(event.args);
  if (action === 'system') return [{ role: action, content: args.content }];
  if (action === 'message') return [{ role: source, content: args.content ?? event.message }];
  const answer = args.final_thought || valueAt(args, 'outputs.content') || args.thought;
  if (action === 'finish') return [{ role: 'assistant', content: answer }];
  const tool = valueAt(event, 'tool_call_metadata.function_name') ?? action;
  return [callMessage(id, tool, argumentsIn(args), args.thought)];
}

function messagesOfSdkEvent(event: JsonObject): JsonObject[] {
  const { kind, tool_call_id: id, tool_name: tool } = event;
  const action = asObject(event.action);
  if (kind === 'MessageEvent') return [asObject(event.llm_message)];
  if (tool === 'finish')
    return kind === 'ActionEvent' ? [{ role: 'assistant', content: action.message }] : [];
  const args = event.action ? argumentsIn(action) : valueAt(event, 'tool_call.arguments');
  if (kind === 'ActionEvent') return [callMessage(id, tool, args, event.thought)];
  if (kind === 'AgentErrorEvent') return [{ ...answerMessage(id, event.error), is_error: true }];
  if (kind === 'UserRejectObservation')
    return [{ ...answerMessage(id, event.rejection_reason), state: 'output-denied' }];
  if (kind !== 'ObservationEvent') return [];
  const { content, output, exit_code, is_error } = asObject(event.observation);
  const lines = asList(content).map((part) => asText(asObject(part).text));
  return [{ ...answerMessage(id, output ?? lines.join('\n'), exit_code), is_error }];
}

function argumentsIn(args: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(args).filter(
      ([name, value]) => !NO_ARGUMENT.test(name) && value !== null && value !== false,
    ),
  );
}
