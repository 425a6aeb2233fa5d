import { codeOf } from '../../contract/problem.js';

export const DISK_FULL = '53100';

/** Errors of the network, and of the driver's pool. */
const UNREACHABLE =
  /^(E[A-Z_]+|CONNECT(ION)?_[A-Z]+|(QUEUE|QUERY)_TIMEOUT|CANCEL_UNANSWERED|TLS_HANDSHAKE_FAILED)$/;

/** SQLSTATEs, and classes of them by their first two characters. */
const PASSING = [
  '08', // A lost connection.
  '25006', // A read-only standby.
  '25P03', // idle_in_transaction_session_timeout
  '25P04', // transaction_timeout
  '28', // A refused login.
  '3D000', // No such database.
  '40', // A deadlock, or a conflict with another transaction.
  '53', // No disk space, memory or connections.
  '55006', // An object in use.
  '55P03', // lock_timeout
  '57', // A shutdown, or statement_timeout.
  '58', // A failing disk.
];

/** Is this the database's trouble rather than the query's, so that a retry may well succeed? */
export function isOutage(error: unknown): boolean {
  const code = codeOf(error) ?? '';
  return (
    !code.startsWith('ERR_') && (UNREACHABLE.test(code) || PASSING.some((start) => code.startsWith(start)))
  );
}
