import type { Rejection } from '../contract/assessment.js';
import type { Alert } from './errors.js';
import { type Connection, type Reply, request } from './request.js';

type Route = '/v1/runs' | '/v1/labels';

type Entry = { route: Route; item: object };

const BATCH_ITEMS = 500;
/** How fast a batch that was halved grows back. */
const REGROWTH = 1.25;
const LINGER_MS = 500;
const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 5_000;
const LONGEST_RETRY_AFTER_MS = 300_000;

/** An outage or overload, which is worth waiting out for as long as it takes. */
const PASSING = new Set([0, 408, 429, 502, 503, 504]);

/** Any other fault may be caused by the batch itself, which must not block the queue for ever. */
const MOST_FAULTS = 5;

/**
 * A bounded queue that posts its items in order, a batch at a time. An item leaves it only once
 * the service has answered for it, and every item has an id, so a resend is stored once.
 */
export function createOutbox(connection: Connection, capacity: number, alert: Alert) {
  const entries = new Set<Entry>();
  /** Each `flush` under way waits for the entries that were queued before it. */
  const flushes = new Set<() => void>();
  let batchItems = BATCH_ITEMS;
  let failures = 0;
  let faults = 0;
  /** How often items were lost, and how many of those times a `flush` has told of. */
  let losses = 0;
  let lossesTold = 0;
  let notBefore = 0;
  let timer: NodeJS.Timeout | undefined;
  let sending = false;
  let closed = false;

  function add(route: Route, item: object): void {
    if (closed || entries.size >= capacity) {
      const cause = closed ? 'the client is closed' : `the queue is full (maxQueue is ${capacity})`;
      losses++;
      alert('dropped', `an item was dropped: ${cause}`, [item]);
      return;
    }
    const { size } = entries.add({ route, item });
    if (size === 1) {
      process.on('beforeExit', drain);
      sendIn(LINGER_MS);
    }
    if (size === Math.min(BATCH_ITEMS, Math.ceil(capacity / 2)) && failures === 0) sendIn(0);
  }

  async function withoutLoss(waiting: Promise<boolean>): Promise<boolean> {
    const told = lossesTold;
    const done = await waiting;
    lossesTold = losses;
    return done && losses === told;
  }

  /** Whether everything queued so far was answered for within `timeout`. */
  function answered(timeout: number): Promise<boolean> {
    const awaited = [...entries];
    if (awaited.length === 0) return Promise.resolve(true);
    return new Promise((resolve) => {
      const end = (done: boolean): void => {
        clearTimeout(deadline);
        flushes.delete(check);
        resolve(done);
      };
      const check = (): void => {
        if (!awaited.some((entry) => entries.has(entry))) end(true);
      };
      // The one timer that keeps the process alive.
      const deadline = setTimeout(end, timeout, false);
      flushes.add(check);
      failures = Math.min(failures, 1);
      sendIn(notBefore - Date.now());
    });
  }

  const drain = (): void => void flushOrDrop(connection.timeout);

  async function flushOrDrop(timeout: number): Promise<boolean> {
    if (await answered(timeout)) return true;
    const lost = [...entries];
    // Cleared first, so that no other flush takes their loss for delivery.
    flushes.clear();
    losses++;
    remove(lost);
    const items = lost.map(({ item }) => item);
    if (items.length > 0) alert('dropped', `${items.length} items were not confirmed at shutdown`, items);
    return false;
  }

  function sendIn(delay: number): void {
    if (sending) return;
    clearTimeout(timer);
    timer = setTimeout(() => void send(), Math.max(0, delay)).unref();
  }

  async function send(): Promise<void> {
    const [first] = entries;
    if (!first) return;
    const batch = [...entries].filter(({ route }) => route === first.route).slice(0, batchItems);
    sending = true;
    const reply = await request(connection, first.route, { body: batch.map(({ item }) => item) });
    sending = false;
    const delay = settle(batch, reply);
    if (entries.size > 0) sendIn(delay);
    else batchItems = BATCH_ITEMS;
  }

  /** Acts on the answer to a batch, and returns how long to wait before the next. */
  function settle(batch: Entry[], { status, body, summary, retryAfter }: Reply): number {
    if (status === 413 && batch.length > 1) {
      batchItems = Math.ceil(batch.length / 2);
      return 0;
    }
    // No answer in time may mean a batch too large for the link, which would never get through.
    if (status === 0 || status === 408) batchItems = Math.ceil(batch.length / 2);
    const rejections = Array.isArray(body.rejected) ? (body.rejected as (Rejection | null)[]) : undefined;
    const refused = status >= 400 && status < 500;
    if (PASSING.has(status) || (!rejections && !refused && ++faults < MOST_FAULTS)) {
      if (failures === 0) alert('unreachable', `${summary}; events are kept, to be sent again`);
      return backOff(retryAfter);
    }

    failures = 0;
    faults = 0;
    batchItems = Math.min(BATCH_ITEMS, Math.ceil(batchItems * REGROWTH));
    if (rejections?.length !== 0) losses++;
    remove(batch);
    const items = batch.map(({ item }) => item);
    if (!rejections) alert('rejected', summary, items);
    for (const rejection of rejections ?? []) {
      const { index = items.length, field, message } = rejection ?? {};
      alert('rejected', `${field ?? 'an item'} was rejected: ${message}`, items.slice(index, index + 1));
    }
    return 0;
  }

  /** With jitter, so that agents do not all come back to a restarted service at once. */
  function backOff(retryAfter = 0): number {
    const asked = Math.min(retryAfter, LONGEST_RETRY_AFTER_MS);
    const ceiling = Math.min(FIRST_BACKOFF_MS * 2 ** failures++, LONGEST_BACKOFF_MS);
    notBefore = Date.now() + asked;
    return asked + (ceiling * (1 + Math.random())) / 2;
  }

  function remove(gone: Entry[]): void {
    for (const entry of gone) entries.delete(entry);
    if (entries.size === 0) process.off('beforeExit', drain);
    for (const check of flushes) check();
  }

  return {
    add,
    /** Whether everything added since the last flush is stored, within `timeout`. */
    flush: (timeout: number): Promise<boolean> => withoutLoss(answered(timeout)),
    close(timeout: number): Promise<boolean> {
      closed = true;
      return withoutLoss(flushOrDrop(timeout));
    },
  };
}
