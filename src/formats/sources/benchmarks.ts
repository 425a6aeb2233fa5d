// Benchmarks of coding agents, where a run is one trial of a task.

import { readFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { asList, asObject, asText, isObject, type JsonObject, shortened, valueAt } from '../json/object.js';
import { objectIn } from '../raw-item.js';
import { type Context, inFile, openIfThere, type SourceFile } from './source.js';
import { answerMessage, callMessage, gather, type RawTrial, trialSource } from './trials.js';

/** A trial's config has its name too, and none of these. The last is Terminal-Bench's, from before Harbor. */
const RESULT_FIELDS = ['verifier_result', 'agent_info', 'is_resolved'];

/** A trial is a folder, with its verdict in `result.json` and its steps in `agent/trajectory.json`. */
export const HARBOR = trialSource({
  name: 'Harbor',
  recognises: (record, { path, document }) =>
    document?.isOneRecord === true &&
    (('trial_name' in record && RESULT_FIELDS.some((field) => field in record)) ||
      /[/\\]agent[/\\]trajectory\.json$/.test(resolve(path))),
  folderOf: trialFolderOf,
  async *trials(file, context) {
    const folder = trialFolderOf(file);
    const result = isHarborResult(file) ? file : await openIfThere(join(folder, 'result.json'), context);
    let record: JsonObject = {};
    for await (const raw of result?.read() ?? []) record = objectIn(raw) ?? {};

    const actor = asText(valueAt(record, 'agent_info.name') ?? valueAt(record, 'config.agent.name'));
    if (/^(oracle|nop)$/.test(actor))
      return context.warn(`trials of "${actor}" only check their task, and are no runs of an agent`);

    const messages: unknown[] = [];
    const stages = asList(record.step_results).map((step) => join('steps', asText(asObject(step).step_name)));
    for (const stage of ['', ...stages]) yield* stepsIn(join(folder, stage, 'agent'), messages, context);
    if (messages.length === 0) context.warn('trials without an agent/trajectory.json have no calls');

    const written = await readFile(join(folder, 'verifier', 'reward.txt'), 'utf8').catch(() => undefined);
    const { reward = record.is_resolved ?? written, ...others } = asObject(
      valueAt(record, 'verifier_result.rewards'),
    );
    const rewards = Object.entries(reward === undefined ? others : { reward, ...others });
    const run = {
      id: record.trial_name,
      task: record.task_name ?? record.task_id,
      goal: record.instruction,
      at: record.started_at,
      version: valueAt(record, 'agent_info.model_info.name'),
      outcome: record.exception_info ? 'crashed' : undefined,
      source: 'test',
      messages,
    };
    const scores = Object.fromEntries(
      rewards.map(([name, value]) => [`verifier_result.rewards.${name}`, value]),
    );
    yield { value: record, run, scores };
  },
});

function isHarborResult({ first }: SourceFile): boolean {
  return first.some((record) => 'trial_name' in record);
}

function trialFolderOf(file: SourceFile): string {
  return resolve(file.path, isHarborResult(file) ? '..' : '../..');
}

/** A trajectory that outgrew the model's context goes on in another file, which begins with copies. */
async function* stepsIn(folder: string, messages: unknown[], context: Context): AsyncGenerator<RawTrial> {
  const names = new Set(['trajectory.json']);
  for (const name of names) {
    const path = join(folder, basename(name));
    const trajectory = await openIfThere(path, context);
    if (!trajectory) return;
    const steps = trajectory.document?.list('steps') ?? trajectory.read();
    for await (const raw of inFile(path, steps)) {
      const { metrics: _, ...step } = objectIn(raw) ?? {};
      if ('problem' in raw) yield raw;
      else if (!step.is_copied_context) messages.push(shortened(step));
    }
    names.add(asText(trajectory.document?.outline.continued_trajectory_ref) || name);
  }
}

/** SWE-agent's own commands. Any other action is a line for the shell. */
const OWN_COMMAND =
  /^(open|goto|scroll_\w+|create|edit|insert|search_\w+|find_file|filemap|str_replace_editor|submit)\b\s*(.*)/s;

/** Its `.traj` files, and those of mini-SWE-agent. SWE-bench gives the verdict later, in a report. */
export const SWE_AGENT = trialSource({
  name: 'SWE-agent',
  recognises: ({ trajectory, history, info, trajectory_format }, { document }) =>
    document !== undefined &&
    (asText(trajectory_format).startsWith('mini-swe-agent') ||
      (Array.isArray(trajectory) && Array.isArray(history) && isObject(info))),
  async *trials({ path, document }) {
    const { outline = {}, list } = document ?? {};
    const isTask = ({ role, is_demo }: JsonObject): boolean => role === 'user' && !is_demo;
    const task = yield* gather(list?.('history'), (message, [first]) =>
      !first && isTask(message) ? [message] : [],
    );
    const [steps, messagesOf] = outline.trajectory_format
      ? ['messages', fromMiniMessage]
      : ['trajectory', fromStep];
    const messages = task.concat(yield* gather(list?.(steps), messagesOf));
    const { exit_status, submission } = asObject(outline.info);
    const run = {
      task: outline.instance_id ?? basename(path).replace(/\.(traj|json).*/, ''),
      result: submission || undefined,
      cost: valueAt(outline, 'info.model_stats.instance_cost') || undefined,
      version: valueAt(outline, 'info.config.model.model_name'),
      outcome: /error|exception/i.test(asText(exit_status)) ? 'crashed' : undefined,
      messages,
    };
    yield { value: outline, run };
  },
});

function fromStep({ action, observation, thought }: JsonObject): JsonObject[] {
  const command = asText(action).trim();
  const [, tool = 'bash', args = command] = OWN_COMMAND.exec(command) ?? [];
  // The editor's first word tells a view from an edit.
  const [verb, path, ...rest] = args.split(' ');
  const given = tool === 'str_replace_editor' ? { command: verb, path, options: rest.join(' ') } : args;
  return command === '' ? [] : [callMessage(null, tool, given, thought), answerMessage(null, observation)];
}

/** A model without tool calls writes its command in a code block, and is answered as if by the user. */
function fromMiniMessage({ extra, ...message }: JsonObject, earlier: JsonObject[]): JsonObject[] {
  const text = asText(message.content) || asText(valueAt(message, 'content.0.text'));
  const [block, command] = /```\w*bash\w*\s*\n(.*?)\n```/s.exec(text) ?? [];
  if (message.role === 'exit') return [];
  if (message.role === 'assistant' && block && !message.tool_calls)
    return [callMessage(null, 'bash', command, text.replace(block, ''))];
  if (message.role === 'assistant' || !(earlier.at(-1)?.tool_calls || message.role === 'tool'))
    return [message];
  const [, code, output = text] =
    /^<returncode>(\d+)<\/returncode>\s*(?:<output>\n?)?(.*?)(?:<\/output>)?$/s.exec(text) ?? [];
  const { returncode = Number(code), raw_output = output } = asObject(extra);
  return [answerMessage(message.tool_call_id, raw_output, returncode)];
}
