import { jsonIn } from '../contract/text.js';
import { describeError } from './errors.js';

export type Connection = { url: string; key: string | undefined; timeout: number };

/** What came of a request. Its status is 0 when no answer came. */
export type Reply = {
  status: number;
  /** Empty unless the body is a JSON object. */
  body: Record<string, unknown>;
  /** In words, for an error message. */
  summary: string;
  etag?: string | undefined;
  /** In milliseconds. */
  retryAfter?: number | undefined;
};

/** Gets `path`, or posts `body` to it. Always resolves, within the timeout. */
export async function request(
  { url, key, timeout }: Connection,
  path: string,
  { body, etag }: { body?: object; etag?: string | undefined },
): Promise<Reply> {
  try {
    const response = await fetch(url.replace(/\/$/, '') + path, {
      method: body ? 'POST' : 'GET',
      headers: {
        ...(key && { authorization: `Bearer ${key}` }),
        ...(body && { 'content-type': 'application/json' }),
        ...(etag && { 'if-none-match': etag }),
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(timeout),
    });
    // A proxy may answer with HTML.
    const answer = (jsonIn(await response.text()) ?? {}) as Reply['body'];
    return {
      status: response.status,
      body: answer,
      summary: `the service answered ${response.status}${typeof answer.detail === 'string' ? `: ${answer.detail}` : ''}`,
      etag: response.headers.get('etag') ?? undefined,
      retryAfter: delayIn(response.headers.get('retry-after')),
    };
  } catch (error) {
    // A key that cannot stand in a header is quoted in the error.
    const reason = key ? describeError(error).replaceAll(key, '…') : describeError(error);
    return { status: 0, body: {}, summary: `the service did not answer (${reason})` };
  }
}

/** `Retry-After` holds seconds or a date. */
function delayIn(header: string | null): number | undefined {
  if (!header) return undefined;
  const delay = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return delay > 0 ? delay : undefined;
}

/** A longer delay overflows, and the timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function asDelay(milliseconds: number): number {
  return Math.min(Math.ceil(milliseconds), LONGEST_TIMER_MS);
}
