import type { Call } from '../../contract/assessment.js';
import type { RunEvent } from '../../contract/run.js';
import type { Settings } from '../../contract/settings.js';
import { EVENT_KINDS, type EventKind, type EventStatus } from '../../contract/vocabulary.js';
import type { Command } from '../commands/command.js';
import { matchesIn, type Result, resultOf } from '../results/result.js';
import { countsTests } from '../results/runners.js';
import { statusOf } from '../results/status.js';
import { CALLED_OFF } from '../results/wording.js';
import { extend, startSeries } from '../series.js';
import { type Target, type Targets, targetNamed, targetsOfHits } from '../targets/targets.js';
import {
  comparableArguments,
  endOf,
  hasArguments,
  nameInArguments,
  parsedArguments,
  withShortNames,
} from './arguments.js';
import { combine, fingerprint } from './fingerprint.js';
import { isPending } from './jobs.js';
import { isBookkeeping, isCheck, isFinder, type Purpose, purposeOf } from './kinds.js';

/** What the run state keeps of each event. */
export type ScoredCall = ReturnType<typeof scoredCall>;

/** An event with its defaults filled in and its names resolved. It lives only while it is added to the run state. */
export interface Observation {
  event: RunEvent;
  tool: string;
  kind: EventKind;
  command: Command | undefined;
  /** The arguments, without what is incidental to them. */
  request: unknown;
  status: EventStatus;
  /** It has no verdict of its own: its work goes on, or it was called off for a reason that is not its own. */
  unfinished: 'pending' | 'called off' | undefined;
  matches: number | undefined;
  /** The posted target, else the one that the arguments name. */
  target: Target | undefined;
  hits: Target[];
  /** Equal for calls with the same tool, arguments and target. */
  signature: number;
}

export interface Rating {
  score: number;
  reason: string;
  relevance?: number;
}

/** What the call is about. The folder that a search looked in is not. */
function targetOf(
  event: RunEvent,
  { kind, command }: Purpose,
  hits: Target[],
  targets: Targets,
): Target | undefined {
  const inCommand = command?.target && endOf(command.target);
  const name =
    event.target || (command ? inCommand : nameInArguments(event.args, isFinder(kind), targets.bySpelling));
  const target = name ? targetNamed(targets, name) : undefined;
  if (!target?.name.path) return undefined;
  const searchedIn = event.target && kind === 'search' && hits[0]?.name.path.includes(`${target.name.path}/`);
  return searchedIn ? undefined : target;
}

function unfinishedOf(
  event: RunEvent,
  result: Result | undefined,
  purpose: Purpose,
  isSettled: boolean,
): Observation['unfinished'] {
  // A document, or what a program printed, may open with the same words.
  const isNotice =
    result?.flag || (!purpose.shows && !event.status && result?.exitCode === undefined && !result?.hasData);
  if (result && isNotice && CALLED_OFF.test(result.text)) return 'called off';
  return !isSettled && isPending(event, result, purpose) ? 'pending' : undefined;
}

/** `isSettled`: it is a job that has ended, whose launch has already been observed. */
export function observe(
  posted: RunEvent,
  targets: Targets,
  toolKinds: Settings['toolKinds'],
  isSettled = false,
): Observation {
  const short = withShortNames(posted);
  const args = parsedArguments(short.args);
  const event = args === short.args ? short : { ...short, args };
  const tool = event.tool ?? '';
  const purpose = purposeOf(event, toolKinds);
  const { command } = purpose;
  if (command && isSettled) Object.assign(command, { edit: undefined, inBackground: false });
  const isFlagged = event.status === 'error';
  // Beside a posted status, only an error's output or a search's has more to tell.
  const tellsMore = !event.status || isFlagged || isFinder(purpose.kind) || command?.endsInSearch;
  const result =
    tellsMore && event.output !== undefined && event.output !== null
      ? resultOf(event.output, isFlagged)
      : undefined;
  // A script of any name is a test if a runner sums up in it.
  if (command?.target && command.kind === 'shell' && !event.kind && result && countsTests(result.text))
    purpose.kind = 'test';
  const { kind } = purpose;
  const unfinished = unfinishedOf(event, result, purpose, isSettled);
  const pendingStatus = isCheck(kind) ? 'empty' : 'ok';
  const status =
    unfinished === 'called off' ? 'rejected' : unfinished ? pendingStatus : statusOf(event, result, purpose);
  const found = status === 'ok' && isFinder(kind) ? result : undefined;
  const hits = status === 'ok' && event.hits ? targetsOfHits(targets, event.hits) : [];
  const target = targetOf(event, purpose, hits, targets);
  const place = event.target && (target?.text ?? event.target);
  const comparable = comparableArguments(args, kind === 'edit');
  // To a tool such as `think`, the thought is the request.
  const request = kind === 'other' && (isBookkeeping(tool) || !hasArguments(comparable)) ? args : comparable;
  const signature = combine(fingerprint(tool), combine(fingerprint(request), fingerprint(place)));
  const matches = event.matches ?? event.hits?.length ?? (found && matchesIn(found));
  return { event, tool, kind, command, request, status, unfinished, matches, target, hits, signature };
}

/** Whether a call has neither a request nor a result, as a closing `submit` has not. */
export function showsNothing({ event, target, matches }: Observation): boolean {
  return !target && !hasArguments(event.args) && event.output === undefined && matches === undefined;
}

/** What an assessment shows of a call. */
export function assessedCall({ id, status, score, reason }: ScoredCall): Call {
  return { id, status, score, reason };
}

/** Whether a call went wrong, as opposed to working and finding nothing. */
export function wentWrong(status: EventStatus): boolean {
  return status === 'failed' || status === 'error' || status === 'rejected';
}

/** The record of a call. `addEvent` sets `novel` and `converged` once the call is added. */
export function scoredCall(
  { event, kind, command, status, matches }: Observation,
  rating: Rating,
  repeated: boolean,
) {
  return {
    id: event.id,
    score: rating.score,
    reason: repeated ? 'repeats an earlier call, so it adds nothing' : rating.reason,
    /** Null for an event that carries only a confidence. */
    tool: event.tool ?? null,
    kind,
    /** Its kind was read from a command line. */
    viaShell: command !== undefined,
    status,
    confidence: event.confidence ?? null,
    /** From 0 to 1: as posted, else inferred for a read, else null. */
    relevance: rating.relevance ?? event.relevance ?? null,

    /** How many things it found, where it says. */
    matches: matches ?? null,
    cost: event.cost ?? 1,
    stage: event.stage ?? null,
    recovery: event.recovery ?? false,
    baseline: event.baseline ?? false,
    /** The same call again, with the same result and nothing changed between. */
    repeated,
    /** It succeeded, and brought something that the run did not have. */
    novel: false,
    /** It agreed with another tool on a subject. */
    converged: false,
  };
}

/** Running counts over a run's calls. */
export type CallCounts = ReturnType<typeof startCallCounts>;

const NO_KINDS = Object.fromEntries(EVENT_KINDS.map((kind) => [kind, 0])) as Record<EventKind, number>;

export function startCallCounts() {
  return {
    kinds: { ...NO_KINDS },
    statuses: { ok: 0, empty: 0, failed: 0, error: 0, rejected: 0 },
    repeated: 0,
    converged: 0,
    /** Calls since the last one that brought something new. */
    sinceNovel: 0,
    cost: 0,
    scores: startSeries(),
    confidences: startSeries(),
  };
}

export function countCall(counts: CallCounts, call: ScoredCall): void {
  counts.kinds[call.kind]++;
  counts.statuses[call.status]++;
  if (call.repeated) counts.repeated++;
  if (call.converged) counts.converged++;
  counts.sinceNovel = call.novel ? 0 : counts.sinceNovel + 1;
  counts.cost += call.cost;
  extend(counts.scores, call.score);
  if (call.confidence !== null) extend(counts.confidences, call.confidence);
}
