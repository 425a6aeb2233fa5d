// Sends the notices of alerts to the operator's webhook, apart from any request.

import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../contract/problem.js';
import { type ClaimedNotice, claimNotice, deleteNotice, postponeNotice } from '../../store/queries/alerts.js';
import type { Service } from '../service.js';

const POLL_MS = 2_000;
const TIMEOUT_MS = 10_000;
/** Longer than the timeout, so that no other replica sends a notice that is on its way. */
const RETRY_SECONDS = 15;
const GIVE_UP_MS = 24 * 60 * 60_000;
const LONGEST_WAIT_SECONDS = 60 * 60;

/** `failure` is fit for the log. `isFinal`: the same notice would be refused again. */
type Reply = { failure?: string; isFinal?: boolean; retryAfter?: number };

/** Not ended by the service's signal: a notice that arrived and was not deleted would be sent again. */
async function deliver(url: string, notice: object): Promise<Reply> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(notice),
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const { ok, status, headers, body } = response;
  const reader = body?.getReader();
  const start = ok ? undefined : await reader?.read().catch(() => undefined);
  await reader?.cancel().catch(() => {});
  if (ok) return {};
  // Slack answers with one word, such as "channel_is_archived". Any other body might quote the URL.
  const said = Buffer.from(start?.value ?? []).toString();
  const word = /^[a-z_]{1,60}$/.exec(said.trim())?.[0];
  const after = headers.get('retry-after') ?? '';
  const seconds = /^\d+$/.test(after) ? Number(after) : (Date.parse(after) - Date.now()) / 1000;
  return {
    failure: word ? `${status} ${word}` : `${status}`,
    isFinal: status < 500 && status !== 408 && status !== 429,
    retryAfter: seconds > 0 ? Math.min(seconds, GIVE_UP_MS / 1000) : undefined,
  };
}

/** Runs until the signal aborts. */
export async function sendNotices(
  { database: { queries }, log }: Service,
  url: string,
  signal: AbortSignal,
): Promise<void> {
  async function send({ id, body, madeAt }: ClaimedNotice): Promise<void> {
    const { failure, isFinal, retryAfter } = await deliver(url, body).catch(
      (error): Reply => ({ failure: codeOf(error) ?? 'no answer' }),
    );
    const age = Date.now() - Date.parse(madeAt);
    const givesUp = isFinal || age > GIVE_UP_MS;
    // Without the URL, which is a secret where it is Slack's.
    if (failure)
      log.warn(
        { failure },
        `the alert webhook did not take a notice, which is ${givesUp ? 'dropped' : 'tried again'}`,
      );
    if (!failure || givesUp) return deleteNotice(queries, id);
    // Each wait is as long as all before it.
    const backoff = Math.min(LONGEST_WAIT_SECONDS, Math.max(RETRY_SECONDS, age / 1000));
    await postponeNotice(queries, id, retryAfter ?? backoff);
    // The limit is on the webhook, so the other notices wait too.
    if (retryAfter) await sleep(retryAfter * 1000, undefined, { signal });
  }

  while (!signal.aborted) {
    // In an outage of the database, the notices wait there.
    const notice = await claimNotice(queries, RETRY_SECONDS).catch(() => undefined);
    await (notice ? send(notice) : sleep(POLL_MS, undefined, { signal })).catch(() => {});
  }
}
