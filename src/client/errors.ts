/**
 * - `unreachable`: the service gave no usable answer. Nothing is lost yet.
 * - `invalid`: a value, or one of the caller's own hooks, was faulty or too large. The rest was recorded.
 * - `rejected`: the service refused these items.
 * - `dropped`: these items were given up, as the queue was full or the client closed.
 */
export type ClientErrorKind = 'unreachable' | 'invalid' | 'rejected' | 'dropped';

/** What `onError` is given. It is never thrown. */
export class ClientError extends Error {
  override readonly name = 'ClientError';
  readonly kind: ClientErrorKind;
  /** What was lost, as it would have been posted. */
  readonly items: readonly object[];

  constructor(kind: ClientErrorKind, message: string, items: readonly object[] = []) {
    super(message);
    this.kind = kind;
    this.items = items;
  }
}

export type Alert = (kind: ClientErrorKind, message: string, items?: readonly object[]) => void;

/** Calls the user's callback, whose own faults must not reach the agent either. */
export function alerter(onError: (error: ClientError) => unknown = warnOncePerKind()): Alert {
  return (kind, message, items) => {
    new Promise((resolve) => resolve(onError(new ClientError(kind, message, items)))).catch(() => {});
  };
}

function warnOncePerKind(): (error: ClientError) => void {
  const told = new Set<ClientErrorKind>();
  return ({ kind, message }) => {
    if (!told.has(kind)) console.warn(`calibrant: ${message} (pass onError to see every such error)`);
    told.add(kind);
  };
}

/** Anything can be thrown, and `fetch` keeps the useful part in `cause`. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : 'an unknown error';
  return error.cause instanceof Error ? `${error.message}: ${error.cause.message}` : error.message;
}
