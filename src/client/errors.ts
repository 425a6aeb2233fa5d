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
