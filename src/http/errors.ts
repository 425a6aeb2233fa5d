import { STATUS_CODES } from 'node:http';
import { Problem } from '../contract/problem.js';
import { isOutage } from '../store/drivers/outage.js';

export type ErrorReply = { status: number; title: string; detail: string };

/** What to tell the caller. A fault of ours says nothing of itself but where to find it in the log. */
export function errorReplyOf(error: unknown, requestId: string): ErrorReply {
  const [status, detail] =
    error instanceof Problem
      ? [error.status, error.message]
      : isOutage(error)
        ? [503, 'the database is not available: try again, since a resend of items with ids does no harm']
        : [500, `something went wrong on our side: the log has it under request ${requestId}`];
  return { status, title: STATUS_CODES[status] ?? 'Error', detail };
}

export function errorResponse(
  { status }: ErrorReply,
  contentType: string,
  body: string | Uint8Array,
): Response {
  const headers = {
    'content-type': contentType,
    ...((status === 429 || status === 503) && { 'retry-after': '1' }),
    ...(status === 401 && { 'www-authenticate': 'Bearer' }),
  };
  return new Response(body, { status, headers });
}

/** RFC 9457. */
export function problemResponse(reply: ErrorReply, requestId: string): Response {
  const problem = { type: 'about:blank', ...reply, requestId };
  return errorResponse(reply, 'application/problem+json', JSON.stringify(problem));
}
