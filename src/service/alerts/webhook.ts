// Sends the notices of alerts to the operator's webhook, apart from any request.

import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../contract/error-code.js';
import type { ClaimedNotice } from '../../store/queries/alerts.js';
import { claimNotice, deleteNotice } from '../../store/queries/alerts.js';
import type { Service } from '../service.js';

const POLL_MS = 2_000;
const TIMEOUT_MS = 10_000;
/** Longer than the timeout, so that no other replica sends a notice that is on its way. */
const RETRY_SECONDS = 15;
const GIVE_UP_MS = 24 * 60 * 60_000;

/** Runs until the signal aborts. */
export async function sendNotices(
  { database: { queries }, log }: Service,
  url: string,
  signal: AbortSignal,
): Promise<void> {
  async function send({ id, body, madeAt }: ClaimedNotice): Promise<void> {
    // Not ended by the signal: a notice that arrived and was not deleted would be sent again.
    const request = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    };
    const failure = await fetch(url, {
      ...request,
      redirect: 'error',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).then(
      async (response) => {
        await response.body?.cancel();
        return response.ok ? null : `${response.status}`;
      },
      (error) => codeOf(error) ?? 'no answer',
    );
    const givesUp = Date.now() - Date.parse(madeAt) > GIVE_UP_MS;
    // Without the URL, which is a secret where it is Slack's.
    if (failure)
      log.warn(
        { failure },
        `the alert webhook did not take a notice, which is ${givesUp ? 'dropped after a day' : 'tried again'}`,
      );
    if (!failure || givesUp) await deleteNotice(queries, id);
  }

  while (!signal.aborted) {
    // In an outage of the database, the notices wait there.
    const notice = await claimNotice(queries, RETRY_SECONDS).catch(() => undefined);
    await (notice ? send(notice) : sleep(POLL_MS, undefined, { signal })).catch(() => {});
  }
}
