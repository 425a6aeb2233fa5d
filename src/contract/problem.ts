// What can go wrong, and the words in which it is told.
import { LIMITS } from './limits.js';
import { cut, excerpt } from './text.js';

export type ProblemStatus = 400 | 401 | 403 | 404 | 405 | 409 | 413 | 415 | 422 | 429 | 503;

/**
 * A mistake or a refusal that the user can act on. The message says how to mend it: over HTTP it
 * becomes a problem document with this status, and in a terminal one line.
 */
export class Problem extends Error {
  override readonly name = 'Problem';
  readonly status: ProblemStatus;

  constructor(status: ProblemStatus, message: string, options?: ErrorOptions) {
    super(message, options);
    this.status = status;
  }
}

/** The code of a system or database error, however deep a library has wrapped it. */
export function codeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return 'code' in error && typeof error.code === 'string' ? error.code : codeOf(error.cause);
}

/** A user's value, short enough to quote in a message. */
export function quoted(value: unknown): string {
  return excerpt(typeof value === 'number' ? String(value) : (JSON.stringify(value) ?? 'nothing'), 60);
}

const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029]/u;

/** Why this cannot be an agent's name or an id. Null if it can. */
export function nameProblem(text: string): string | null {
  if (text === '' || cut(text, LIMITS.nameCharacters) !== text) {
    return `must be 1 to ${LIMITS.nameCharacters} characters long`;
  }
  if (text === '.' || text === '..') return `"${text}" cannot stand in a URL path: choose another name`;
  if (UNPRINTABLE.test(text)) return `${quoted(text)} holds an unprintable character: remove it`;
  return null;
}
