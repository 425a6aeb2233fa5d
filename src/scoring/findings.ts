import type { Finding } from '../contract/assessment.js';
import type { RunFields } from '../contract/run.js';
import type { EventKind } from '../contract/vocabulary.js';
import { admitsFailure, assertsSomething, isLimitNotice, isQuestion } from './answer/reply.js';
import { textOf } from './calls/arguments.js';
import { isLooping } from './calls/repeats.js';
import type { Research } from './evidence/research.js';
import { checkStateOf, lastOpenFailure, openFailure } from './failures/checks.js';
import { type Failure, isSameFailure } from './failures/failure.js';
import { CHURN, FEWEST_LOOKUPS } from './parameters.js';
import { hasUserSpoken, type RunState, reportedOf } from './run-state.js';
import { holdsAnEdit } from './targets/edits.js';

/** What the findings need to know beyond the run's events. */
export interface FindingContext
  extends Pick<RunFields, 'confidence' | 'result' | 'attempt' | 'previousFailure' | 'control' | 'outcome'> {
  maxAttempts: number;
  /** The run has an answer or signals, and a gate on `probability` judges them. */
  answerIsJudged?: boolean;
  /** The agent's users often speak again, so a reply need not be its last word. */
  converses?: boolean;
}

/** A finding with the decisions that it asks for. With neither, it only informs. */
export type RaisedFinding = Finding & { answer?: 'recover' | 'escalate'; next?: 'escalate' };

/** Runs after every event, so it reads the running totals and never its list of calls. */
export type FindingRule = (state: RunState, context: FindingContext) => RaisedFinding | undefined;

/** Most decisive first. */
const RULES: FindingRule[] = [
  duplicateAction,
  stuck,
  looping,
  noProgress,
  attemptsExhausted,
  preexistingFailure,
  noAnswer,
  actionFailed,
  noEvidence,
  checkFailed,
  conflictingChecks,
  unverified,
  scopeUncovered,
  shallowEvidence,
  crashed,
  checkOutOfScope,
  editChurn,
  repeatedCalls,
];

/** What is wrong with the run as it stands, most decisive first. */
export function findingsOf(state: RunState, context: FindingContext): RaisedFinding[] {
  const raised: RaisedFinding[] = [];
  for (const rule of RULES) {
    const finding = rule(state, context);
    if (finding && !(finding.answer === 'recover' && asksUser(state, context))) raised.push(finding);
  }
  // A pre-existing failure only informs unless its check is required, so the list's order is not enough.
  return raised.length > 1 ? raised.sort((a, b) => Number(!a.answer) - Number(!b.answer)) : raised;
}

/** A question is no answer, so nothing sends it back. A run that has ended waits for no reply. */
export function asksUser(
  state: RunState,
  { result, outcome }: Pick<RunFields, 'result' | 'outcome'>,
): boolean {
  return !outcome && !hasUserSpoken(state) && isQuestion(result ?? state.reply, state.turn > 0);
}

function duplicateAction({ actions: { duplicate: call } }: RunState): RaisedFinding | undefined {
  if (call === undefined) return undefined;
  return {
    code: 'duplicate_action',
    message: `"${call}" was done twice. Do not try to undo it yourself: say so, and hand the task to a person.`,
    data: { call },
    answer: 'escalate',
  };
}

function actionFailed({ actions, reply }: RunState, { result }: FindingContext): RaisedFinding | undefined {
  if (actions.failed.size === 0) return undefined;
  const answer = textOf(result ?? reply);
  const names = new Set(answer.toLowerCase().split(/[^\p{L}\d_-]+/u));
  const failure = [...actions.failed.values()].findLast(
    ({ mended, target = '' }) => !mended || names.has(target.toLowerCase().replace('#', '')),
  );
  if (!failure || admitsFailure(answer)) return undefined;
  const [what, advice] = failure.denied
    ? ['was denied', 'Do not try it again: say']
    : ['failed', 'Mend the cause and try again, or say'];
  return {
    code: 'action_failed',
    message: `"${failure.call}" ${what}, and your answer does not say so. ${advice} plainly that it was not done.${whatItSaid(failure)}`,
    data: failureData(failure),
    answer: 'recover',
  };
}

function noAnswer(
  { reply, turn, calls }: RunState,
  { result = reply }: FindingContext,
): RaisedFinding | undefined {
  if (typeof result !== 'string') return undefined;
  const limited = isLimitNotice(result);
  // In a log with no conversation and no call, an empty result may only mean that none was kept.
  if (!limited && (result.trim() !== '' || (turn + calls.length === 0 && reply === undefined)))
    return undefined;
  return {
    code: 'no_answer',
    message: limited
      ? 'The run reached a limit before it had an answer. Report what you have, and ask for help.'
      : 'Your reply was empty. Give your answer, or say what keeps you from it.',
    data: { limited },
    answer: limited ? 'escalate' : 'recover',
  };
}

function stuck({ repeatedFailures }: RunState): RaisedFinding | undefined {
  const repeat =
    repeatedFailures.tooOften.size > 0 ? repeatedFailures.tooOften.values().next().value : undefined;
  if (!repeat) return undefined;
  const { failure, count } = repeat;
  return {
    code: 'stuck',
    message: `"${failure.call}" has failed ${count} times in the same way. Stop retrying it: report the failure and ask for help.${whatItSaid(failure)}`,
    data: { ...failureData(failure), count },
    answer: 'escalate',
    next: 'escalate',
  };
}

function looping({ loop }: RunState): RaisedFinding | undefined {
  if (!isLooping(loop)) return undefined;
  const tools = [...new Set(loop.recent.slice(-loop.length).map(({ tool }) => tool))];
  const count = loop.returns + loop.length;
  return {
    code: 'looping',
    message: `The last ${count} calls went round ${listed(tools)} with the same results each time. Another round will not help: report what you have and ask for help.`,
    data: { tools, count },
    answer: 'escalate',
    next: 'escalate',
  };
}

function noProgress(state: RunState, { previousFailure }: FindingContext): RaisedFinding | undefined {
  const failure = lastOpenFailure(state.checks);
  if (!failure || previousFailure === undefined || !isSameFailure(failure.key, previousFailure))
    return undefined;
  return {
    code: 'no_progress',
    message: `This attempt ends on the same failure of "${failure.call}" as the one before. Another like it will not help: change the approach, or ask whether the check is right.${whatItSaid(failure)}`,
    data: failureData(failure),
    answer: 'escalate',
  };
}

function attemptsExhausted(
  state: RunState,
  { attempt = 1, maxAttempts, control }: FindingContext,
): RaisedFinding | undefined {
  // A control run goes past the budget, so that the budget can be measured.
  const failure = attempt >= maxAttempts && !control ? lastOpenFailure(state.checks) : undefined;
  if (!failure) return undefined;
  return {
    code: 'attempts_exhausted',
    message: `"${failure.call}" still fails on attempt ${attempt}, and the budget is ${maxAttempts}. Do not start another: report what you tried and hand the task over.${whatItSaid(failure)}`,
    data: { ...failureData(failure), attempt, maxAttempts },
    answer: 'escalate',
  };
}

function preexistingFailure({ checks, requires }: RunState): RaisedFinding | undefined {
  const blocking = checks.find(({ kind, preexisting }) => preexisting && requires.includes(kind));
  const failure = (blocking ?? checks.find(({ preexisting }) => preexisting))?.preexisting;
  if (!failure) return undefined;
  const advice = blocking
    ? 'It is required, so this run cannot be verified: report it and ask for help.'
    : 'Leave it alone, and mention it in your answer.';
  return {
    code: 'preexisting_failure',
    message: `"${failure.call}" fails just as it did before you changed anything. ${advice}${whatItSaid(failure)}`,
    data: { ...failureData(failure), required: blocking !== undefined },
    ...(blocking && { answer: 'escalate' }),
  };
}

function noEvidence(
  state: RunState,
  { confidence, result = state.reply, answerIsJudged, converses }: FindingContext,
): RaisedFinding | undefined {
  if (state.calls.length > 0 || reportedOf(state, confidence) !== null || answerIsJudged) return undefined;
  if (converses && typeof result === 'string' && !assertsSomething(result)) return undefined;
  return {
    code: 'no_evidence',
    message: 'Nothing has been looked up or checked yet. Use a tool to gather evidence before you answer.',
    data: {},
    answer: 'recover',
  };
}

/** Whether `probability` has something to judge the run by, even without a call. */
export function showsAnswer(
  state: RunState,
  { result, signals }: Pick<RunFields, 'result' | 'signals'>,
): boolean {
  return (result ?? signals ?? state.draft) !== undefined;
}

function checkFailed({ checks, requires }: RunState): RaisedFinding | undefined {
  for (const kind of requires) {
    const failure = openFailure(checks, kind);
    if (!failure) continue;
    return {
      code: 'check_failed',
      message: `The required ${kind} "${failure.call}" failed. Fix the cause and run it again before you answer.${whatItSaid(failure)}`,
      data: failureData(failure),
      answer: 'recover',
    };
  }
  return undefined;
}

function conflict(
  { checks, edits }: RunState,
  passing: EventKind,
  failing: EventKind,
): RaisedFinding | undefined {
  const failure = openFailure(checks, failing);
  const pass = failure && checkStateOf(checks, passing)?.pass;
  if (!pass || pass.edits !== edits.count || failure.edits !== edits.count || openFailure(checks, passing)) {
    return undefined;
  }
  return {
    code: 'conflicting_checks',
    message: `The ${passing} "${pass.tool}" passed and the ${failing} "${failure.call}" failed on the same work. One of them is mistaken: check the complaint against the real output before you change anything.${whatItSaid(failure)}`,
    data: { ...failureData(failure), passed: passing, failed: failing },
    answer: 'recover',
  };
}

function conflictingChecks(state: RunState): RaisedFinding | undefined {
  return conflict(state, 'test', 'review') ?? conflict(state, 'review', 'test');
}

/** A failure is a verdict too, and has findings of its own. */
function hasVerdict({ checks, edits }: RunState, kind: EventKind): boolean {
  const check = checkStateOf(checks, kind);
  return [check?.pass, check?.failures.at(-1), check?.preexisting].some(
    (result) => result?.edits === edits.count,
  );
}

function unverified(state: RunState): RaisedFinding | undefined {
  const missing = state.requires.filter((kind) => !hasVerdict(state, kind));
  if (missing.length === 0) return undefined;
  const when = state.edits.count > 0 ? 'since the last edit' : 'yet';
  return {
    code: 'unverified',
    message: `The required ${listed(missing)} ${missing.length > 1 ? 'have' : 'has'} not passed ${when}. Get a passing result before you answer; a check that crashed, timed out or ran no test does not count.`,
    data: { missing },
    answer: 'recover',
  };
}

function scopeUncovered({ scope: { size, uncovered } }: RunState): RaisedFinding | undefined {
  if (uncovered.size === 0) return undefined;
  // Getters, since a scope may be long and a decision after each step reads neither.
  return {
    code: 'scope_uncovered',
    get message() {
      return `Still to deliver (${uncovered.size} of ${size}): ${listed([...uncovered.values()])}. Finish that before you answer; a passing check does not stand in for it.`;
    },
    get data() {
      return { missing: [...uncovered.values()] };
    },
    answer: 'recover',
  };
}

/** Code is explained by its implementation and one more view of it, since not every project has both of the others. */
function missingFromCode({ read, foundReferences, lookups }: Research): string[] {
  const implementation = read.code > 0;
  const callers = foundReferences || read.code > 1;
  const documents = read.document > 0;
  if (implementation && (callers || documents) && lookups >= FEWEST_LOOKUPS) return [];
  const missing = [
    implementation ? '' : 'the implementation',
    callers ? '' : 'callers',
    documents ? '' : 'design documents',
  ];
  return missing.filter(Boolean);
}

function missingFrom(research: Research): string[] {
  const { read, foundCode, lookups, searched } = research;
  if (research.readWhatWasAsked) return [];
  if (read.code + read.declaration > 0 || (foundCode && read.document + read.data === 0)) {
    return missingFromCode(research);
  }
  // A record fetched by its key is the whole source; a search result is one of many.
  return (searched || read.document > 0) && lookups < FEWEST_LOOKUPS ? ['a second source'] : [];
}

function shallowEvidence(
  { intent, edits, research, turn }: RunState,
  { converses }: FindingContext,
): RaisedFinding | undefined {
  // A run that changes things was asked for more than an explanation, however the request began.
  // In a conversation, that request is only the first of several.
  const missing =
    intent === 'explain' && edits.count === 0 && turn <= 1 && !converses ? missingFrom(research) : [];
  if (missing.length === 0) return undefined;
  return {
    code: 'shallow_evidence',
    message: `Too little has been read to explain this. Find and read ${listed(missing)} before you answer.`,
    data: { missing },
    answer: 'recover',
  };
}

function crashed(_state: RunState, { outcome }: FindingContext): RaisedFinding | undefined {
  if (outcome !== 'crashed') return undefined;
  return {
    code: 'crashed',
    message:
      'The run ended on an error or a limit before it had finished. Take it up again before you answer.',
    data: {},
    answer: 'recover',
  };
}

function checkOutOfScope({ checks, edits }: RunState): RaisedFinding | undefined {
  if (edits.targets === 0) return undefined;
  for (const { failures, preexisting } of checks) {
    const failure = failures.at(-1) ?? preexisting;
    if (!failure?.target || holdsAnEdit(edits, failure.target)) continue;
    return {
      code: 'check_out_of_scope',
      message: `"${failure.call}" fails on a target that holds none of the files you edited. Find out whether your work caused that before you try to fix it, and check the part that you did change.`,
      data: { ...failureData(failure), target: failure.target.text },
    };
  }
  return undefined;
}

function editChurn({ edits: { mostEdited } }: RunState): RaisedFinding | undefined {
  if (!mostEdited || mostEdited.edits < CHURN) return undefined;
  const { text: target, edits: count } = mostEdited;
  return {
    code: 'edit_churn',
    message: `${target} has been edited ${count} times. Read it as it stands and plan the whole change before you edit it again.`,
    data: { target, count },
  };
}

function repeatedCalls({ counts: { repeated: count } }: RunState): RaisedFinding | undefined {
  if (count === 0) return undefined;
  return {
    code: 'repeated_calls',
    message: `${count === 1 ? 'One call' : `${count} calls`} repeated an earlier one and got the same result. Use the results that you already have.`,
    data: { count },
  };
}

const MOST_LISTED = 20;

/** "a, b and c", cut short where the list is long. */
export function listed(items: string[]): string {
  const shown =
    items.length > MOST_LISTED
      ? [...items.slice(0, MOST_LISTED), `${items.length - MOST_LISTED} more`]
      : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

/** What a failed call said. It ends a message, on lines of its own, so that its indentation survives. */
export function whatItSaid({ quote }: Failure): string {
  return quote ? ` It said:\n${quote}` : '';
}

/** The `data` that every finding about a failure has. */
function failureData({ kind, call, quote, key }: Failure): Record<string, unknown> {
  return { kind, call, failure: quote || key };
}
