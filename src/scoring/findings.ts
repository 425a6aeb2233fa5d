import type { Finding } from '../contract/assessment.js';
import type { RunFields } from '../contract/run.js';
import type { EventKind, FindingCode } from '../contract/vocabulary.js';
import { admitsFailure, assertsSomething, isLimitNotice, isQuestion } from './answer/reply.js';
import { textOf } from './calls/arguments.js';
import { isLooping } from './calls/repeats.js';
import { missingFrom } from './evidence/research.js';
import { checkStateOf, lastOpenFailure, openFailure } from './failures/checks.js';
import { type Failure, isSameFailure } from './failures/failure.js';
import { CHURN } from './parameters.js';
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

type Seen = Omit<RaisedFinding, 'code'>;

/** Runs after every event, so it reads the running totals and never its list of calls. */
type Rule = (state: RunState, context: FindingContext) => Seen | undefined;

/** Most decisive first. */
const RULES: Record<FindingCode, Rule> = {
  duplicate_action({ actions: { duplicate: call } }) {
    if (call === undefined) return undefined;
    const message = `"${call}" was done twice. Do not try to undo it yourself: say so, and hand the task to a person.`;
    return { message, data: { call }, answer: 'escalate' };
  },

  stuck({ repeatedFailures: { tooOften } }) {
    const repeat = tooOften.size > 0 ? tooOften.values().next().value : undefined;
    if (!repeat) return undefined;
    const { failure, count } = repeat;
    const message = `"${failure.call}" has failed ${count} times in the same way. Stop retrying it: report the failure and ask for help.`;
    return { ...aboutFailure(failure, message, 'escalate', { count }), next: 'escalate' };
  },

  looping({ loop }) {
    if (!isLooping(loop)) return undefined;
    const tools = [...new Set(loop.recent.slice(-loop.length).map(({ tool }) => tool))];
    const count = loop.returns + loop.length;
    const message = `The last ${count} calls went round ${listed(tools)} with the same results each time. Another round will not help: report what you have and ask for help.`;
    return { message, data: { tools, count }, answer: 'escalate', next: 'escalate' };
  },

  no_progress({ checks }, { previousFailure }) {
    const failure = lastOpenFailure(checks);
    if (!failure || previousFailure === undefined || !isSameFailure(failure.key, previousFailure))
      return undefined;
    const message = `This attempt ends on the same failure of "${failure.call}" as the one before. Another like it will not help: change the approach, or ask whether the check is right.`;
    return aboutFailure(failure, message, 'escalate');
  },

  attempts_exhausted({ checks }, { attempt = 1, maxAttempts, control }) {
    // A control run goes past the budget, so that the budget can be measured.
    const failure = attempt >= maxAttempts && !control ? lastOpenFailure(checks) : undefined;
    if (!failure) return undefined;
    const message = `"${failure.call}" still fails on attempt ${attempt}, and the budget is ${maxAttempts}. Do not start another: report what you tried and hand the task over.`;
    return aboutFailure(failure, message, 'escalate', { attempt, maxAttempts });
  },

  preexisting_failure({ checks, requires }) {
    const blocking = checks.find(({ kind, preexisting }) => preexisting && requires.includes(kind));
    const failure = (blocking ?? checks.find(({ preexisting }) => preexisting))?.preexisting;
    if (!failure) return undefined;
    const advice = blocking
      ? 'It is required, so this run cannot be verified: report it and ask for help.'
      : 'Leave it alone, and mention it in your answer.';
    const message = `"${failure.call}" fails just as it did before you changed anything. ${advice}`;
    return aboutFailure(failure, message, blocking && 'escalate', { required: blocking !== undefined });
  },

  no_answer({ reply, turn, calls }, { result = reply }) {
    if (typeof result !== 'string') return undefined;
    const limited = isLimitNotice(result);
    // In a log with no conversation and no call, an empty result may only mean that none was kept.
    if (!limited && (result.trim() !== '' || (turn + calls.length === 0 && reply === undefined)))
      return undefined;
    const message = limited
      ? 'The run reached a limit before it had an answer. Report what you have, and ask for help.'
      : 'Your reply was empty. Give your answer, or say what keeps you from it.';
    return { message, data: { limited }, answer: limited ? 'escalate' : 'recover' };
  },

  action_failed({ actions, reply }, { result }) {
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
    const message = `"${failure.call}" ${what}, and your answer does not say so. ${advice} plainly that it was not done.`;
    return aboutFailure(failure, message, 'recover');
  },

  no_evidence(state, { confidence, result = state.reply, answerIsJudged, converses }) {
    if (state.calls.length > 0 || reportedOf(state, confidence) !== null || answerIsJudged) return undefined;
    if (converses && typeof result === 'string' && !assertsSomething(result)) return undefined;
    const message =
      'Nothing has been looked up or checked yet. Use a tool to gather evidence before you answer.';
    return { message, data: {}, answer: 'recover' };
  },

  check_failed({ checks, requires }) {
    const kind = requires.find((required) => openFailure(checks, required));
    const failure = kind && openFailure(checks, kind);
    if (!failure) return undefined;
    const message = `The required ${kind} "${failure.call}" failed. Fix the cause and run it again before you answer.`;
    return aboutFailure(failure, message, 'recover');
  },

  conflicting_checks: (state) => conflict(state, 'test', 'review') ?? conflict(state, 'review', 'test'),

  unverified(state) {
    const missing = state.requires.filter((kind) => !hasVerdict(state, kind));
    if (missing.length === 0) return undefined;
    const when = state.edits.count > 0 ? 'since the last edit' : 'yet';
    const message = `The required ${listed(missing)} ${missing.length > 1 ? 'have' : 'has'} not passed ${when}. Get a passing result before you answer; a check that crashed, timed out or ran no test does not count.`;
    return { message, data: { missing }, answer: 'recover' };
  },

  scope_uncovered({ scope: { size, uncovered } }) {
    if (uncovered.size === 0) return undefined;
    // Getters, since a scope may be long and a decision after each step reads neither.
    return {
      get message() {
        return `Still to deliver (${uncovered.size} of ${size}): ${listed([...uncovered.values()])}. Finish that before you answer; a passing check does not stand in for it.`;
      },
      get data() {
        return { missing: [...uncovered.values()] };
      },
      answer: 'recover',
    };
  },

  shallow_evidence({ intent, edits, research, turn }, { converses }) {
    // A run that changes things was asked for more than an explanation, however the request began.
    // In a conversation, that request is only the first of several.
    if (intent !== 'explain' || edits.count > 0 || turn > 1 || converses) return undefined;
    const missing = missingFrom(research);
    if (missing.length === 0) return undefined;
    const message = `Too little has been read to explain this. Find and read ${listed(missing)} before you answer.`;
    return { message, data: { missing }, answer: 'recover' };
  },

  crashed(_state, { outcome }) {
    if (outcome !== 'crashed') return undefined;
    const message =
      'The run ended on an error or a limit before it had finished. Take it up again before you answer.';
    return { message, data: {}, answer: 'recover' };
  },

  check_out_of_scope({ checks, edits }) {
    if (edits.targets === 0) return undefined;
    for (const { failures, preexisting } of checks) {
      const failure = failures.at(-1) ?? preexisting;
      if (!failure?.target || holdsAnEdit(edits, failure.target)) continue;
      const message = `"${failure.call}" fails on a target that holds none of the files you edited. Find out whether your work caused that before you try to fix it, and check the part that you did change.`;
      return { message, data: { ...failureData(failure), target: failure.target.text } };
    }
    return undefined;
  },

  edit_churn({ edits: { mostEdited } }) {
    if (!mostEdited || mostEdited.edits < CHURN) return undefined;
    const { text: target, edits: count } = mostEdited;
    const message = `${target} has been edited ${count} times. Read it as it stands and plan the whole change before you edit it again.`;
    return { message, data: { target, count } };
  },

  repeated_calls({ counts: { repeated: count } }) {
    if (count === 0) return undefined;
    const message = `${count === 1 ? 'One call' : `${count} calls`} repeated an earlier one and got the same result. Use the results that you already have.`;
    return { message, data: { count } };
  },
};

const IN_ORDER = Object.entries(RULES) as [FindingCode, Rule][];

/** What is wrong with the run as it stands, most decisive first. */
export function findingsOf(state: RunState, context: FindingContext): RaisedFinding[] {
  const raised: RaisedFinding[] = [];
  for (const [code, rule] of IN_ORDER) {
    const seen = rule(state, context);
    if (seen && !(seen.answer === 'recover' && asksUser(state, context)))
      raised.push(Object.assign(seen, { code }));
  }
  // A pre-existing failure only informs unless its check is required, so the list's order is not enough.
  return raised.length > 1 ? raised.sort((a, b) => Number(!a.answer) - Number(!b.answer)) : raised;
}

/** A question is no answer, so nothing sends it back. A run that has ended waits for no reply. */
export function asksUser(state: RunState, { result, outcome }: RunFields): boolean {
  return !outcome && !hasUserSpoken(state) && isQuestion(result ?? state.reply, state.turn > 0);
}

/** Whether `probability` has something to judge the run by, even without a call. */
export function showsAnswer(state: RunState, { result, signals }: RunFields): boolean {
  return (result ?? signals ?? state.draft) !== undefined;
}

function conflict({ checks, edits }: RunState, passed: EventKind, failed: EventKind): Seen | undefined {
  const failure = openFailure(checks, failed);
  const pass = failure && checkStateOf(checks, passed)?.pass;
  if (!pass || pass.edits !== edits.count || failure.edits !== edits.count || openFailure(checks, passed))
    return undefined;
  const message = `The ${passed} "${pass.tool}" passed and the ${failed} "${failure.call}" failed on the same work. One of them is mistaken: check the complaint against the real output before you change anything.`;
  return aboutFailure(failure, message, 'recover', { passed, failed });
}

/** A failure is a verdict too, and has findings of its own. */
function hasVerdict({ checks, edits }: RunState, kind: EventKind): boolean {
  const check = checkStateOf(checks, kind);
  return [check?.pass, check?.failures.at(-1), check?.preexisting].some(
    (result) => result?.edits === edits.count,
  );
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

function aboutFailure(failure: Failure, message: string, answer: Seen['answer'], more = {}): Seen {
  return { message: message + whatItSaid(failure), data: { ...failureData(failure), ...more }, answer };
}
