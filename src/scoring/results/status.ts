import type { RunEvent } from '../../contract/run.js';
import type { EventStatus } from '../../contract/vocabulary.js';
import { textOf } from '../calls/arguments.js';
import { isChange, isCheck, isFinder, isLookup, type Purpose } from '../calls/kinds.js';
import { LONGEST_ERROR, MOST_ERROR_LINES } from '../parameters.js';
import { type Result, resultOf } from './result.js';
import * as runners from './runners.js';
import * as says from './wording.js';

const LOG_FIELDS = ['level', 'severity', 'timestamp'];

/** Timed out, could not start, was not found, or was killed. */
function wasInterrupted(exitCode: number): boolean {
  return exitCode < 0 || [124, 126, 127, 130, 137, 143].includes(exitCode);
}

/** `grep` and its kin exit with 1, and print nothing, when nothing matches. */
function isSearchWithoutMatch({ exitCode, text }: Result, { kind, command }: Purpose): boolean {
  return exitCode === 1 && (isFinder(kind) || command?.endsInSearch === true) && /^0?$/.test(text);
}

/** `diff` and its kin exit with 1 to say no. An error of theirs, or of a program before them, says what went wrong. */
function isAnswerOfNo({ exitCode, text }: Result, { kind, command }: Purpose): boolean {
  if (exitCode !== 1 || !command?.endsInQuestion || isCheck(kind) || isChange(kind)) return false;
  return (
    text === '' ||
    /^(?:\d[\d,]*[acd]\d|--- |diff |@@ |Only in |.{0,600} differ\b|[<>] |.{1,300} [|<>](?:\s|$))/m.test(text)
  );
}

function isShort(text: string): boolean {
  return text.length <= LONGEST_ERROR && text.split('\n').length <= MOST_ERROR_LINES;
}

function firstLine(text: string): string {
  const end = text.indexOf('\n');
  return text.slice(0, end < 0 ? LONGEST_ERROR : Math.min(end, LONGEST_ERROR));
}

/** Whether the text is an error and no result. A document may open like an error, but it goes on. */
function isErrorMessage({ text, hasData, items }: Result, { kind, command, shows }: Purpose): boolean {
  if (hasData || items?.length) return false;
  const opening = firstLine(text);
  if (command && says.FROM_PROGRAM.test(opening) && says.NO_ACCESS.test(opening)) return isShort(text);
  if (!says.ERROR_OPENING.test(opening)) return false;
  if (shows === 'log') return isShort(text) && (says.NO_ACCESS.test(opening) || says.NEVER_RAN.test(opening));
  return kind !== 'read' || isShort(text) || says.STACK.test(text);
}

/** A review is prose about faults, so only its opening is a verdict. */
function reviewStatus(result: Result, purpose: Purpose): EventStatus {
  const { text, exitCode, flag } = result;
  if (flag === 'error' || (exitCode && wasInterrupted(exitCode))) return 'error';
  if (flag || exitCode || says.DISAPPROVAL.test(text)) return 'failed';
  return exitCode !== 0 && isErrorMessage(result, purpose) ? 'error' : 'ok';
}

/** The check's own. In `pytest | tail` a 0 is the tail's, and `pytest; echo $?` prints the code last. */
function exitCodeOf({ text, exitCode, codeIsInText }: Result, { command }: Purpose): number | undefined {
  if (!command?.hidesExitCode || exitCode) return exitCode;
  if (!command.printsExitCode) return undefined;
  const printed = /(?:^|exit|code|status|rc)\W{0,3}(\d{1,3})\W{0,4}$/i.exec(
    text.slice(text.lastIndexOf('\n') + 1),
  );
  return printed ? Number(printed[1]) : codeIsInText ? exitCode : undefined;
}

/** The strongest sign decides: the runner's summary, then the exit code, then the words around them. */
function checkStatus(result: Result, purpose: Purpose, output: unknown): EventStatus {
  const { text, flag } = result;
  const { kind, command } = purpose;
  const exitCode = exitCodeOf(result, purpose);
  const summary = runners.summaryOf(text);
  if (summary === 'failed' || flag === 'failed') return 'failed';
  const passed = summary === 'ok' || (kind === 'build' && runners.BUILD_PASSED.test(text));
  if ((exitCode && wasInterrupted(exitCode)) || (!passed && says.NEVER_RAN.test(text))) return 'error';

  const data = typeof output === 'string' && !result.hasData && !result.items ? '' : textOf(output);
  const words = passed ? '' : `${text}\n${data}`.trim();
  const notPassing = words.replace(runners.PASSED_TEST_LINE, '');
  if (runners.FAILED_TEST.test(notPassing)) return 'failed';
  const ranNone = summary === 'empty' || (!exitCode && (command?.runsNoTest || runners.countsNoPass(words)));
  if (kind === 'test' && ranNone) return 'empty';
  // In `pytest && grep …` the 1 is the search's.
  if (flag === 'refused' || (exitCode && !(passed && exitCode === 1 && command?.endsInSearch)))
    return 'failed';
  if (!flag && (passed || exitCode === 0)) return 'ok';

  if (runners.FAILURE_WORDS.test(notPassing)) return 'failed';
  // From a flagged tool that runs no command, a stack trace may be the tool's own.
  if (says.STACK.test(text) && (command || !flag)) return 'failed';
  if (flag || isErrorMessage(result, purpose)) return 'error';
  if (says.CRASH.test(notPassing) || /^error: /m.test(text)) return 'failed';
  // A compiler that has nothing to report says nothing. A test has to show that it passed.
  return kind === 'build' || runners.SUCCESS_WORDS.test(words) ? 'ok' : 'empty';
}

function passedOnRetry(result: Result, purpose: Purpose): boolean {
  const text = runners.lastTry(result.text, purpose.command?.retries);
  // Only what the last try says outright: a build that says nothing more has not passed.
  const passed = text && (runners.summaryOf(text) === 'ok' || /^.{0,40}\bpassed\b/i.test(text));
  return Boolean(passed) && checkStatus({ ...result, text: text ?? '' }, purpose, '') === 'ok';
}

/** As from a tool that fetches several pages and got none. The lines of a log, and a query's rows, are data. */
function isListOfErrors({ items }: Result, purpose: Purpose): boolean {
  if (!items?.length || purpose.shows || purpose.command) return false;
  return items.every(
    (item) =>
      !LOG_FIELDS.some((field) => field in Object(item)) && faultOf(resultOf(item), purpose) === 'error',
  );
}

function faultOf(result: Result, purpose: Purpose): EventStatus | undefined {
  const { text, exitCode, flag } = result;
  const { kind, command, shows } = purpose;
  // A JSON file may have any fields, and a page that was fetched may speak of exit codes.
  if (shows && !command && result.hasData && result.wasText && flag !== 'refused') return undefined;
  const showsLines = command
    ? shows && !flag && !says.FROM_PROGRAM.test(text) && !says.ERROR_OPENING.test(text)
    : isLookup(kind);
  const isQuoted =
    result.codeIsInText &&
    !(command && result.codeIsInFrame) &&
    showsLines &&
    text &&
    !says.NO_ACCESS.test(text);
  const code = isQuoted ? undefined : exitCode;
  if (code) return kind === 'shell' && !wasInterrupted(code) ? 'failed' : 'error';
  if (flag === 'error' || flag === 'refused') return 'error';
  if (flag === 'failed' && !(isLookup(kind) && result.hasData)) return 'failed';
  if (code === 0 && !command?.hidesExitCode) return undefined;
  if (kind === 'shell' && code === undefined && says.NEVER_RAN.test(text)) return 'error';
  if (kind === 'shell' && says.CRASH.test(text)) return 'failed';
  return isErrorMessage(result, purpose) || isListOfErrors(result, purpose) ? 'error' : undefined;
}

function foundNothing({ text, items, hasData }: Result, { kind }: Purpose): boolean {
  if (hasData || isChange(kind)) return false;
  if (items) return items.length === 0 && (isLookup(kind) ? isShort(text) : !text);
  return (
    isLookup(kind) && (!text || text.endsWith('(0 rows)') || (says.NOTHING_FOUND.test(text) && isShort(text)))
  );
}

function statusIn(result: Result, purpose: Purpose, output: unknown): EventStatus {
  if (says.REJECTION.test(result.text)) return 'rejected';
  if (purpose.kind === 'review') return reviewStatus(result, purpose);
  if (says.HANDED_OVER.test(result.text)) return 'ok';
  if (isCheck(purpose.kind))
    return passedOnRetry(result, purpose) ? 'ok' : checkStatus(result, purpose, output);
  if (foundNothing(result, purpose) && !result.flag && !result.exitCode) return 'empty';
  return faultOf(result, purpose) ?? 'ok';
}

/** A posted `error` says that something went wrong, and the output may still say what. Any other status is final. */
function settled({ status, output }: RunEvent, result: Result | undefined, purpose: Purpose): EventStatus {
  if (status && (status !== 'error' || !result)) return status;
  // A runner always prints something, so such a command has not been answered.
  if (!result) return purpose.kind === 'test' && purpose.command?.kind === 'test' ? 'empty' : 'ok';
  const shown = statusIn(result, purpose, output);
  return status && shown === 'ok' && !says.HANDED_OVER.test(result.text) ? status : shown;
}

/** `result` is undefined where there is no output. */
export function statusOf(event: RunEvent, result: Result | undefined, purpose: Purpose): EventStatus {
  if (result && event.status !== 'rejected' && isSearchWithoutMatch(result, purpose)) return 'empty';
  if (result && event.status !== 'rejected' && isAnswerOfNo(result, purpose))
    return result.text ? 'ok' : 'empty';
  const status = settled(event, result, purpose);
  // A check that counts no faults has passed.
  if (isCheck(purpose.kind)) return status;
  // The client counts any list that a tool returns, which says no more than the list itself.
  if (!event.status && Array.isArray(event.output) && event.matches === event.output.length) return status;
  const found = event.matches ?? (isFinder(purpose.kind) ? event.hits?.length : undefined);
  if (status === 'ok' && found === 0) return 'empty';
  return status === 'empty' && !event.status && found ? 'ok' : status;
}
