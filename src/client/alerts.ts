import { ClientError, type ClientErrorKind } from './errors.js';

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
