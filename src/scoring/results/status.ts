import type { RunEvent } from '../../contract/event.js';
import type { EventStatus } from '../../contract/vocabulary.js';
import type { Purpose } from '../calls/kinds.js';
import { isCheck, isFinder, isLookup } from '../calls/kinds.js';
import { LONGEST_ERROR, MOST_ERROR_LINES } from '../parameters.js';
import type { Result } from './result.js';
import * as says from './wording.js';

/** Timed out, could not start, was not found, or was killed. */
function wasInterrupted(exitCode: number): boolean {
  return exitCode < 0 || [124, 126, 127, 130, 137, 143].includes(exitCode);
}

/** `grep` and its kin exit with 1, and print nothing, when nothing matches. */
function isSearchWithoutMatch({ exitCode, text }: Result, { kind, command }: Purpose): boolean {
  return exitCode === 1 && (isFinder(kind) || command?.endsInSearch === true) && /^0?$/.test(text);
}

function isShort(text: string): boolean {
  return text.length <= LONGEST_ERROR && text.split('\n').length <= MOST_ERROR_LINES;
}

function firstLine(text: string): string {
  const end = text.indexOf('\n');
  return text.slice(0, end < 0 ? LONGEST_ERROR : Math.min(end, LONGEST_ERROR));
}

/** Whether the text stands in place of a result. A document may open like an error, but it goes on. */
function isErrorMessage({ text, hasData, items }: Result, { kind, command, shows }: Purpose): boolean {
  if (hasData || items?.length) return false;
  const opening = firstLine(text);
  if (command && says.FROM_PROGRAM.test(opening) && says.NO_ACCESS.test(opening)) return isShort(text);
  if (!says.ERROR_OPENING.test(opening)) return false;
  if (shows === 'log') return isShort(text) && (says.NO_ACCESS.test(opening) || says.NEVER_RAN.test(opening));
  return kind !== 'read' || isShort(text) || says.STACK.test(text);
}

/** A runner's summary outranks an exit code of 0, which may be that of a `tail` after it. */
function verdictOf(result: Result, purpose: Purpose): EventStatus {
  const { text, exitCode, flag } = result;
  if (purpose.kind === 'review') {
    // A review is prose about faults, so only its opening is a verdict.
    if (/^\W{0,3}(?:fail(?:ed)?|reject(?:ed)?|changes requested|not approved)\b(?! to)/i.test(text))
      return 'failed';
  } else if (says.CHECK_FAILED.test(text) && !says.NEVER_RAN.test(text)) return 'failed';
  if (exitCode && wasInterrupted(exitCode)) return 'error';
  const passed = says.CHECK_PASSED.test(text);
  if (!passed && says.NEVER_RAN.test(text)) return 'error';
  if (!passed && says.NO_TESTS.test(text)) return 'empty';
  // In `pytest && grep …` the 1 is the search's.
  if (exitCode && !(passed && exitCode === 1 && purpose.command?.endsInSearch)) return 'failed';
  if (flag) return flag === 'error' ? 'error' : 'failed';
  if (passed || (exitCode === 0 && !purpose.command?.hidesExitCode)) return 'ok';
  if (isErrorMessage(result, purpose) && !says.STACK.test(text)) return 'error';
  return purpose.kind !== 'review' && says.CRASH.test(text) ? 'failed' : 'ok';
}

function faultOf(result: Result, purpose: Purpose): EventStatus | undefined {
  const { text, exitCode, flag } = result;
  const { kind, command, shows } = purpose;
  // A JSON file may have any fields, and a page that was fetched may speak of exit codes.
  if (shows && !command && result.hasData && result.wasText && flag !== 'refused') return undefined;
  const isQuoted = result.codeIsInText && !command && isLookup(kind) && text && !says.NO_ACCESS.test(text);
  const code = isQuoted ? undefined : exitCode;
  if (code) return kind === 'shell' && !wasInterrupted(code) ? 'failed' : 'error';
  if (flag === 'error' || flag === 'refused') return 'error';
  if (flag === 'failed' && !(isLookup(kind) && result.hasData)) return 'failed';
  if (code === 0 && !command?.hidesExitCode) return undefined;
  if (kind === 'shell' && code === undefined && says.NEVER_RAN.test(text)) return 'error';
  if (kind === 'shell' && says.CRASH.test(text)) return 'failed';
  return isErrorMessage(result, purpose) ? 'error' : undefined;
}

function foundNothing({ text, items, hasData }: Result, { kind }: Purpose): boolean {
  if (hasData || kind === 'edit') return false;
  if (items) return items.length === 0 && (isLookup(kind) ? isShort(text) : !text);
  return (
    isLookup(kind) && (!text || text.endsWith('(0 rows)') || (says.NOTHING_FOUND.test(text) && isShort(text)))
  );
}

function statusIn(result: Result, purpose: Purpose): EventStatus {
  if (says.REJECTION.test(result.text)) return 'rejected';
  if (isCheck(purpose.kind)) return verdictOf(result, purpose);
  if (foundNothing(result, purpose) && !result.flag && !result.exitCode) return 'empty';
  return faultOf(result, purpose) ?? 'ok';
}

/** The posted status, else the one that the output shows. `result` is undefined where there is no output. */
export function statusOf(event: RunEvent, result: Result | undefined, purpose: Purpose): EventStatus {
  if (result && event.status !== 'rejected' && isSearchWithoutMatch(result, purpose)) return 'empty';
  const status = event.status ?? (result ? statusIn(result, purpose) : 'ok');
  // A check that counts no faults has passed.
  if (isCheck(purpose.kind)) return status;
  // The client counts any list that a tool returns, which says no more than the list itself.
  if (!event.status && Array.isArray(event.output) && event.matches === event.output.length) return status;
  const found = event.matches ?? (isFinder(purpose.kind) ? event.hits?.length : undefined);
  if (status === 'ok' && found === 0) return 'empty';
  return status === 'empty' && !event.status && found ? 'ok' : status;
}
