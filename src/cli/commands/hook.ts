// A Stop hook for Claude Code: https://code.claude.com/docs/en/hooks#stop
import { createReadStream } from 'node:fs';
import { homedir } from 'node:os';
import { json } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import type { Command } from 'commander';
import type { Assessment } from '../../contract/assessment.js';
import { name } from '../../contract/fields.js';
import type { Receipt } from '../../contract/receipt.js';
import { quoted, withoutHalfWords } from '../../contract/text.js';
import { inParts } from '../../formats/batches.js';
import { asList, asObject, asText, type JsonObject } from '../../formats/json/object.js';
import { streamNdjson } from '../../formats/json/stream.js';
import { maskText } from '../../formats/masking/mask.js';
import { claudeCodeLines, HOOK_SIGNATURE } from '../../formats/sources/logs.js';
import { gather } from '../../formats/sources/trials.js';
import { CALLS_IGNORED } from '../../formats/transcripts/transcript.js';
import { parsedBy } from '../options.js';
import { note, print, printableLines } from '../output.js';
import { addRemoteFlags, callForJson, type Remote } from '../remote.js';

type HookFlags = Remote & { agent: string; timer: NodeJS.Timeout };

/** For each answer of the service. The person at the terminal waits for the hook. */
const PATIENCE_MS = 10_000;

/** While such work goes on in the background, the agent is pausing and not finishing. */
const AWAITED = /^(subagent|workflow|teammate)$/;

export function defineHook(command: Command): void {
  addRemoteFlags(command.requiredOption('--agent <name>', 'whose run this is', parsedBy(name)))
    // No fault of ours may hold the agent up or look like its own, not even a mistyped flag.
    .exitOverride(() => process.exit(0))
    .action((flags: HookFlags) => {
      const timer = setTimeout(() => giveUp(new Error('the service did not answer in time')), PATIENCE_MS);
      return hook({ ...flags, timer: timer.unref() }).catch(giveUp);
    });
}

function giveUp({ message }: Error): never {
  note(`calibrant let the agent stop, and may not have recorded its run: ${message}`);
  process.exit(0);
}

async function hook(flags: HookFlags): Promise<void> {
  const input = asObject(await json(process.stdin));
  const { id = input.session_id, messages, ...fields } = await runIn(asText(input.transcript_path));
  const log = asList(messages).map(asObject);
  // The log is written in the background, and may lack the last message.
  const answer = asText(input.last_assistant_message);
  if (answer !== '' && log.at(-1)?.role !== 'assistant') log.push({ role: 'assistant', content: answer });

  const run = { id, ...fields, messages: log, gated: true };
  const assessment = await record(flags, run);

  const isWaiting = asList(input.background_tasks).some((task) => AWAITED.test(asText(asObject(task).type)));
  if (input.stop_hook_active || isWaiting || isOnlyTalk(log)) return;
  // Without a key, the service quotes only a run that it is sent whole.
  if (assessment.findings.some(({ data }) => data.withheld)) {
    const whole = await post<Assessment>(flags, '/v1/assess', JSON.stringify(run)).catch(() => assessment);
    assessment.findings = whole.findings;
  }
  const reason = reasonToGoOn(assessment, log);
  if (!reason) return;
  if (assessment.answer === 'escalate')
    await post(flags, '/v1/runs', JSON.stringify({ id, outcome: 'stopped' }));
  // Claude Code shows the reason in the terminal.
  const shown = printableLines(stripVTControlCharacters(reason).replaceAll('\r\n', '\n'));
  await print(JSON.stringify({ decision: 'block', reason: `${HOOK_SIGNATURE} ${shown}` }));
}

function post<Result>(flags: HookFlags, path: string, body: string, assess?: 'true'): Promise<Result> {
  flags.timer.refresh();
  return callForJson(flags, { method: 'POST', path, query: { agent: flags.agent, assess }, body });
}

/** Throws unless the service has all of the run's calls, since it would judge the run as it stood some time ago. */
async function record(flags: HookFlags, run: JsonObject): Promise<Assessment> {
  const warnings: string[] = [];
  const parts: string[] = [];
  for await (const part of inParts(run, (warning) => warnings.push(warning))) parts.push(part);
  let assessment: Assessment | undefined;
  for (const [index, part] of parts.entries()) {
    const receipt = await post<Receipt>(
      flags,
      '/v1/runs',
      part,
      index === parts.length - 1 ? 'true' : undefined,
    );
    if (receipt.rejected[0]) throw new Error(receipt.rejected[0].message);
    warnings.push(...receipt.warnings);
    assessment = receipt.assessments?.[0];
  }
  const loss = warnings.find((warning) => warning.startsWith(CALLS_IGNORED));
  if (loss || !assessment) throw new Error(loss);
  return assessment;
}

async function runIn(path: string): Promise<JsonObject> {
  const lines = createReadStream(path.replace(/^~/, homedir()), 'utf8');
  const session: JsonObject = {};
  const reading = gather(
    streamNdjson(lines, () => {}),
    claudeCodeLines({ found: undefined }, session),
  );
  // A line that cannot be read is one that is still being written.
  let step = await reading.next();
  while (!step.done) step = await reading.next();
  if (step.value.length === 0) throw new Error(`${path} holds no message`);
  return { id: session.id, at: session.at, version: session.version, messages: step.value };
}

/** A later turn without calls adds no work to judge, and the turn that did the work has been judged. */
function isOnlyTalk(log: JsonObject[]): boolean {
  const has = ({ content }: JsonObject, type: string): boolean =>
    asList(content).some((part) => asObject(part).type === type);
  const turn = log.findLastIndex((message) => message.role === 'user' && !has(message, 'tool_result'));
  const hasAnswered = log.slice(0, turn).some(({ role }) => role === 'assistant');
  return turn > 0 && hasAnswered && !log.slice(turn).some((message) => has(message, 'tool_use'));
}

function reasonToGoOn(
  { answer, decidedBy, failure, findings, calls }: Assessment,
  log: JsonObject[],
): string | undefined {
  const finding = findings.find(({ code }) => code === decidedBy);
  if (finding) return finding.message;
  const isOthers = findings.some(
    ({ code }) => code === 'preexisting_failure' || code === 'check_out_of_scope',
  );
  if (failure !== null && !isOthers)
    return `You are about to finish on a check that failed. Fix the cause and run it again, or say plainly that it still fails.\n${lastFailureIn(log, calls) ?? failure}`;
  if (answer === 'accept') return undefined;
  const advice =
    answer === 'recover'
      ? 'Check your answer against the code and its tests before you finish.'
      : 'Do not present the work as done: say what you are unsure of, and ask the user to review it.';
  return `This run's ${decidedBy} score is under its threshold, so it may well be wrong. ${advice}`;
}

const OUTPUT_CHARACTERS = 1_500;

/** The call, and the end of its output, where a runner sums up. They go into the log, and so are posted later. */
function lastFailureIn(log: JsonObject[], calls: Assessment['calls']): string | undefined {
  const parts = log.flatMap(({ content }) => asList(content)).map(asObject);
  const failed = calls.findLastIndex(({ status }) => status === 'failed');
  const call =
    failed < 0 ? undefined : parts.filter(({ type }) => type === 'tool_use').at(failed - calls.length);
  // Masked before the cut, which could part a secret from its name.
  const said = asText(parts.find(({ tool_use_id }) => call && tool_use_id === call.id)?.content);
  const output = maskText(said, ['credentials']);
  if (!output) return undefined;
  const end = output.length > OUTPUT_CHARACTERS ? `…${output.slice(-OUTPUT_CHARACTERS)}` : output;
  return [quoted(asObject(call?.input).command ?? call?.name), end].map(withoutHalfWords).join(': ');
}
