// A command may outlast its call. The call is then pending, and a later one that asks after it brings its verdict.
import type { RunEvent } from '../../contract/run.js';
import type { Settings } from '../../contract/settings.js';
import { type Result, resultOf } from '../results/result.js';
import { summaryOf } from '../results/runners.js';
import { RUNNING } from '../results/wording.js';
import { textOf } from './arguments.js';
import { isChange, isCheck, type Purpose, purposeOf } from './kinds.js';

/** `names` are what a later call may know it by: its ids, and the file that it writes to. */
export interface Job {
  launch: RunEvent;
  names: string[];
  /** How many calls, and how many edits, came before it. */
  position: number;
  edits: number;
}

const MOST_JOBS = 16;
/** A tool says this near an end of its output. */
const EDGE_CHARACTERS = 400;

const STATE = String.raw`\b(?:status|state|conclusion)\W{1,5}`;
const UNDER_WAY = new RegExp(`${STATE}(?:running|queued|pending|in.?progress|started)\\b`, 'i');
const ENDED = new RegExp(`${STATE}(?:fail|succe|pass|complet)`, 'i');
const IN_BACKGROUND = /"(?:run_?in_?|is_?)?(?:background|async|detach(?:ed)?)":"?true/i;
const JOB_ID =
  /(?:\b(?:p?id|job(?= #?\d))|_id|(?<=job|task|run)id)\\?["']?[ :=#>]{1,3}\\?["']?([\w-]{1,64})/gi;
const ENDS_A_JOB = /kill|stop|cancel|abort|terminate/i;

function edgesOf(output: unknown): string {
  const text = textOf(output);
  return text.length > 2 * EDGE_CHARACTERS
    ? `${text.slice(0, EDGE_CHARACTERS)}\n${text.slice(-EDGE_CHARACTERS)}`
    : text;
}

function isRunning(output: unknown, { exitCode, text }: Result): boolean {
  if (exitCode !== undefined) return false;
  const edges = edgesOf(output);
  return (RUNNING.test(edges) || UNDER_WAY.test(edges)) && summaryOf(text) !== 'failed';
}

/** Whether a call only started its work. Then an exit code of 0 is that of the start. */
export function isPending(
  { args, output }: RunEvent,
  result: Result | undefined,
  { kind, command }: Purpose,
): boolean {
  if (!result || (kind !== 'shell' && !isCheck(kind))) return false;
  if (isRunning(output, result)) return true;
  const isDetached =
    command?.inBackground ||
    (typeof args === 'object' && IN_BACKGROUND.test(JSON.stringify(args)) && !result.codeIsInText);
  return Boolean(isDetached) && !result.exitCode && !result.flag && summaryOf(result.text) === undefined;
}

export function startJob(jobs: Job[], job: Omit<Job, 'names'>, log: string | undefined): void {
  const ids = Array.from(edgesOf(job.launch.output).matchAll(JOB_ID), ([, id = '']) => id);
  const names = log ? [...ids, log.slice(log.lastIndexOf('/') + 1)] : ids;
  if (jobs.push({ ...job, launch: { ...job.launch, output: undefined }, names }) > MOST_JOBS) jobs.shift();
}

/** If the event shows how a job ended: that job, and the event as its launch would have been had it waited. */
export function settle(
  jobs: Job[],
  event: RunEvent,
  toolKinds: Settings['toolKinds'],
): { job: Job; event: RunEvent } | undefined {
  if (jobs.length === 0 || event.status === 'rejected' || ENDS_A_JOB.test(event.tool ?? '')) return undefined;
  const { kind, command } = purposeOf(event, toolKinds);
  const asked = textOf(event.args);
  const words = new Set([
    ...asked.split(/[^\w-]+/),
    ...asked.split(/[^\w.-]+/),
    event.target?.split('/').at(-1),
  ]);
  // A shell that is given no command shows more of its last.
  const goesOn = ({ launch }: Job): boolean => launch.tool === event.tool && kind === 'shell' && !command;
  const job = jobs.findLast(({ names }) => names.some((name) => words.has(name))) ?? jobs.findLast(goesOn);
  if (!job || (command && (isCheck(kind) || isChange(kind)))) return undefined;

  const result = resultOf(event.output);
  const summary = summaryOf(result.text);
  // The exit code of a command that shows a log is not the job's.
  const saysEnded = !command && (result.exitCode !== undefined || ENDED.test(edgesOf(event.output)));
  if (isRunning(event.output, result) || !(saysEnded || summary)) return undefined;
  jobs.splice(jobs.indexOf(job), 1);
  const { tool, args, kind: given, target, baseline, covers, failureKey } = job.launch;
  const [output, status] = command
    ? [result.text]
    : [event.output, event.status === 'error' ? event.status : undefined];
  return {
    job,
    event: { ...event, tool, args, kind: given, target, baseline, covers, failureKey, output, status },
  };
}
