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
