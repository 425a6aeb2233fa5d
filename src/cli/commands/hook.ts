// A Stop hook for Claude Code: https://code.claude.com/docs/en/hooks#stop
import { json } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import type { Command } from 'commander';
import type { Assessment, Receipt } from '../../contract/assessment.js';
import { name } from '../../contract/fields.js';
import { quoted } from '../../contract/problem.js';
import type { PostedEvent, RecordedDecision } from '../../contract/run.js';
import { withoutHalfWords } from '../../contract/text.js';
import { inParts } from '../../formats/batches.js';
import { asList, asObject, asText, type JsonObject } from '../../formats/json/object.js';
import { maskText } from '../../formats/masking/mask.js';
import { HOOK_SIGNATURE } from '../../formats/sources/logs.js';
import { CALLS_IGNORED, readTranscript } from '../../formats/transcripts/transcript.js';
import { textOf } from '../../scoring/calls/arguments.js';
import { isCheck } from '../../scoring/calls/kinds.js';
import { commandIn } from '../../scoring/commands/command.js';
import { lastOpenFailure } from '../../scoring/failures/checks.js';
import { addEvent, failureOf, startRunState } from '../../scoring/run-state.js';
import { parsedBy } from '../options.js';
import { note, print, printableLines } from '../output.js';
import { addRemoteFlags, callForJson, type Remote } from '../remote.js';
import { readSessionLog, type SessionLog } from '../session-log.js';

type HookFlags = Remote & { agent: string; judge?: boolean; timer: NodeJS.Timeout };

/** For each answer of the service, which itself waits 20 seconds for its judge. The person at the terminal waits too. */
const PATIENCE_MS = { plain: 10_000, judged: 30_000 };

/** The first release that takes guidance from a Stop hook without showing it as the hook's error. */
const TAKES_GUIDANCE = '2.1.163';

export function defineHook(command: Command): void {
  addRemoteFlags(command.requiredOption('--agent <name>', 'whose run this is', parsedBy(name)))
    .option('--judge', "ask the service's judge before the agent may stop")
    // No fault of ours may hold the agent up or look like its own, not even a mistyped flag.
    .exitOverride(() => process.exit(0))
    .action((flags: HookFlags) => {
      const patience = flags.judge ? PATIENCE_MS.judged : PATIENCE_MS.plain;
      const timer = setTimeout(() => giveUp(new Error('the service did not answer in time')), patience);
      return hook({ ...flags, timer: timer.unref() }).catch(giveUp);
    });
}

function giveUp({ message }: Error): never {
  note(`calibrant let the agent stop, and may not have recorded its run: ${message}`);
  process.exit(0);
}

async function hook(flags: HookFlags): Promise<void> {
  const input = asObject(await json(process.stdin));
  const log = await readSessionLog(asText(input.transcript_path), asText(input.last_assistant_message));
  const { id = input.session_id } = log.fields;
  const run = { ...log.fields, id, messages: log.messages, gated: true };
  const turn = lastTurnOf(log);
  const isJudged =
    turn.canBeJudged && !input.stop_hook_active && !asList(input.background_tasks).some(isAwaited);
  const judge = isJudged && flags.judge ? 'true' : undefined;
  const assessment = await record(flags, run, judge);
  if (!isJudged || (turn.endsOnKnownFailure && assessment.decidedBy !== 'judge')) return;

  // Without a key, the service quotes only a run that it is sent whole.
  if (assessment.withheld && assessment.feedback) {
    const whole = await post<Assessment>(flags, '/v1/assess', JSON.stringify(run), { judge }).catch(
      () => assessment,
    );
    assessment.feedback = whole.feedback ?? assessment.feedback;
  }
  const reason = reasonToGoOn(assessment, turn.failed);
  // A fit reads no decision past the first that held the run back, so that one stays.
  const isFirst = assessment.decidedBy !== 'question' && !log.messages.some(({ recovery }) => recovery);
  const decisions = isFirst ? [decisionOf(assessment, turn.calls, reason !== '')] : undefined;
  const outcome = assessment.answer === 'escalate' ? 'stopped' : undefined;
  if (decisions ?? outcome) await post(flags, '/v1/runs', JSON.stringify({ id, decisions, outcome }));
  if (reason) await print(JSON.stringify(outputOf(reason, log.release, input)));
}

/** While such work goes on in the background, the agent is pausing and not finishing. A server may run for ever. */
function isAwaited(task: unknown): boolean {
  const { type, command } = asObject(task);
  return (
    /^(subagent|workflow|teammate)$/.test(asText(type)) || isCheck(commandIn(command, true)?.kind ?? 'other')
  );
}

function lastTurnOf({ messages, lags }: SessionLog) {
  const { events, turns } = readTranscript(messages);
  const request = turns.findLastIndex(({ role }) => role === 'user');
  const start = turns[request]?.after ?? 0;
  const state = startRunState({}, {});
  let earlier: string | null = null;
  for (const [place, event] of events.entries()) {
    if (place === start) earlier = failureOf(state);
    addEvent(state, { ...event, id: `${place}` });
  }
  const failure = lastOpenFailure(state.checks);
  const failed = events.find((_, place) => `${place}` === state.calls[failure?.position ?? -1]?.id);
  // A later turn without calls adds no work to judge, and the turn that did the work has been judged.
  const isOnlyTalk = start === events.length && turns.slice(0, request).some(({ role }) => role === 'agent');
  // If the log stops inside a call, or between a failure and its check's next run, more than the answer is missing.
  const last = events.at(-1);
  const isCutShort = lags && last && (last.output === undefined || (failed !== undefined && failed !== last));
  // The user has seen such a failure, and may well have said to leave it.
  const endsOnKnownFailure = failure !== undefined && failure.position >= start && failure.key === earlier;
  return { calls: events.length, failed, canBeJudged: !isOnlyTalk && !isCutShort, endsOnKnownFailure };
}

function post<Result>(flags: HookFlags, path: string, body: string, query = {}): Promise<Result> {
  flags.timer.refresh();
  return callForJson(flags, { method: 'POST', path, query: { agent: flags.agent, ...query }, body });
}

/** Throws unless the service has all of the run's calls, since it would judge the run as it stood some time ago. */
async function record(flags: HookFlags, run: JsonObject, judge: string | undefined): Promise<Assessment> {
  const warnings: string[] = [];
  const parts: string[] = [];
  for await (const part of inParts(run, (warning) => warnings.push(warning))) parts.push(part);
  let assessment: Assessment | undefined;
  for (const [index, part] of parts.entries()) {
    const query = index === parts.length - 1 ? { assess: 'true', judge } : {};
    const receipt = await post<Receipt>(flags, '/v1/runs', part, query);
    if (receipt.rejected[0]) throw new Error(receipt.rejected[0].message);
    warnings.push(...receipt.warnings);
    assessment = receipt.assessments?.[0];
  }
  const loss = warnings.find((warning) => warning.startsWith(CALLS_IGNORED));
  if (loss || !assessment) throw new Error(loss);
  return assessment;
}

const FAILING =
  'You are about to finish on a check that failed. Fix the cause and run it again, or say plainly that it still fails.';
const OUTPUT_CHARACTERS = 1_500;

/** Empty if the agent may stop. A session requires no check, so one that failed is for the hook to hold against it. */
function reasonToGoOn({ feedback, decidedBy, failure, findings }: Assessment, failed?: PostedEvent): string {
  const excuses = [decidedBy, 'preexisting_failure', 'check_out_of_scope'];
  if (failure === null || decidedBy === 'question' || findings.some(({ code }) => excuses.includes(code)))
    return feedback ?? '';
  // A runner sums up at the end. It is masked before the cut, which could part a secret from its name.
  const output = maskText(textOf(failed?.output), ['credentials']);
  const end = output.length > OUTPUT_CHARACTERS ? `…${output.slice(-OUTPUT_CHARACTERS)}` : output;
  const quote = [quoted(asObject(failed?.args).command ?? failed?.tool), end]
    .map(withoutHalfWords)
    .join(': ');
  return [feedback, FAILING, !feedback?.includes(end.trim()) && quote].filter(Boolean).join('\n');
}

function decisionOf(assessment: Assessment, after: number, isHeld: boolean): RecordedDecision {
  const { answer: action, decidedBy, gate, judgement } = assessment;
  const known: RecordedDecision['known'] = judgement ? ['result', 'judgement'] : ['result'];
  const decision: RecordedDecision = { question: 'answer', after, action, decidedBy, gate, known };
  return isHeld && action === 'accept'
    ? { ...decision, action: 'recover', decidedBy: 'check_failed' }
    : decision;
}

function outputOf(reason: string, release: string, input: JsonObject): object {
  // Claude Code shows it in the terminal.
  const said = `${HOOK_SIGNATURE} ${printableLines(stripVTControlCharacters(reason).replaceAll('\r\n', '\n'))}`;
  // Where the log names no release, the input tells an old one by what it lacks.
  const takesGuidance = release
    ? release.localeCompare(TAKES_GUIDANCE, 'en', { numeric: true }) >= 0
    : 'background_tasks' in input;
  return takesGuidance
    ? { hookSpecificOutput: { hookEventName: 'Stop', additionalContext: said } }
    : { decision: 'block', reason: said };
}
