import type { Rejection } from '../contract/assessment.js';
import type { Alert } from './errors.js';
import { type Connection, type Reply, request } from './request.js';

export type Route = '/v1/runs' | '/v1/labels';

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
export class Outbox {
  readonly #connection: Connection;
  readonly #capacity: number;
  readonly #alert: Alert;
  readonly #entries = new Set<Entry>();
  /** Each `flush` under way waits for the entries that were queued before it. */
  readonly #flushes = new Set<() => void>();
  #batchItems = BATCH_ITEMS;
  #failures = 0;
  #faults = 0;
  /** How often items were lost, and how many of those times a `flush` has told of. */
  #losses = 0;
  #lossesTold = 0;
  #notBefore = 0;
  #timer: NodeJS.Timeout | undefined;
  #sending = false;
  #closed = false;

  constructor(connection: Connection, capacity: number, alert: Alert) {
    this.#connection = connection;
    this.#capacity = capacity;
    this.#alert = alert;
  }

  add(route: Route, item: object): void {
    if (this.#closed || this.#entries.size >= this.#capacity) {
      const cause = this.#closed
        ? 'the client is closed'
        : `the queue is full (maxQueue is ${this.#capacity})`;
      this.#losses++;
      this.#alert('dropped', `an item was dropped: ${cause}`, [item]);
      return;
    }
    const { size } = this.#entries.add({ route, item });
    if (size === 1) {
      process.on('beforeExit', this.#drain);
      this.#sendIn(LINGER_MS);
    }
    if (size === Math.min(BATCH_ITEMS, Math.ceil(this.#capacity / 2)) && this.#failures === 0)
      this.#sendIn(0);
  }

  /** Whether everything added since the last flush is stored, within `timeout`. */
  flush(timeout: number): Promise<boolean> {
    return this.#withoutLoss(this.#answered(timeout));
  }

  async #withoutLoss(answered: Promise<boolean>): Promise<boolean> {
    const told = this.#lossesTold;
    const done = await answered;
    this.#lossesTold = this.#losses;
    return done && this.#losses === told;
  }

  /** Whether everything queued so far was answered for within `timeout`. */
  #answered(timeout: number): Promise<boolean> {
    const awaited = [...this.#entries];
    if (awaited.length === 0) return Promise.resolve(true);
    return new Promise((resolve) => {
      const end = (done: boolean): void => {
        clearTimeout(deadline);
        this.#flushes.delete(check);
        resolve(done);
      };
      const check = (): void => {
        if (!awaited.some((entry) => this.#entries.has(entry))) end(true);
      };
      // The one timer that keeps the process alive.
      const deadline = setTimeout(end, timeout, false);
      this.#flushes.add(check);
      this.#failures = Math.min(this.#failures, 1);
      this.#sendIn(this.#notBefore - Date.now());
    });
  }

  close(timeout: number): Promise<boolean> {
    this.#closed = true;
    return this.#withoutLoss(this.#flushOrDrop(timeout));
  }

  readonly #drain = (): void => void this.#flushOrDrop(this.#connection.timeout);

  async #flushOrDrop(timeout: number): Promise<boolean> {
    if (await this.#answered(timeout)) return true;
    const lost = [...this.#entries];
    // Cleared first, so that no other flush takes their loss for delivery.
    this.#flushes.clear();
    this.#losses++;
    this.#remove(lost);
    const items = lost.map(({ item }) => item);
    if (items.length > 0)
      this.#alert('dropped', `${items.length} items were not confirmed at shutdown`, items);
    return false;
  }

  #sendIn(delay: number): void {
    if (this.#sending) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#send(), Math.max(0, delay)).unref();
  }

  async #send(): Promise<void> {
    const [first] = this.#entries;
    if (!first) return;
    const batch = [...this.#entries].filter(({ route }) => route === first.route).slice(0, this.#batchItems);
    this.#sending = true;
    const reply = await request(this.#connection, first.route, { body: batch.map(({ item }) => item) });
    this.#sending = false;
    const delay = this.#settle(batch, reply);
    if (this.#entries.size > 0) this.#sendIn(delay);
    else this.#batchItems = BATCH_ITEMS;
  }

  /** Acts on the answer to a batch, and returns how long to wait before the next. */
  #settle(batch: Entry[], { status, body, summary, retryAfter }: Reply): number {
    if (status === 413 && batch.length > 1) {
      this.#batchItems = Math.ceil(batch.length / 2);
      return 0;
    }
    // No answer in time may mean a batch too large for the link, which would never get through.
    if (status === 0 || status === 408) this.#batchItems = Math.ceil(batch.length / 2);
    const rejections = Array.isArray(body.rejected) ? (body.rejected as (Rejection | null)[]) : undefined;
    const refused = status >= 400 && status < 500;
    if (PASSING.has(status) || (!rejections && !refused && ++this.#faults < MOST_FAULTS)) {
      if (this.#failures === 0) this.#alert('unreachable', `${summary}; events are kept, to be sent again`);
      return this.#backOff(retryAfter);
    }

    this.#failures = 0;
    this.#faults = 0;
    this.#batchItems = Math.min(BATCH_ITEMS, Math.ceil(this.#batchItems * REGROWTH));
    if (rejections?.length !== 0) this.#losses++;
    this.#remove(batch);
    const items = batch.map(({ item }) => item);
    if (!rejections) this.#alert('rejected', summary, items);
    for (const rejection of rejections ?? []) {
      const { index = items.length, field, message } = rejection ?? {};
      this.#alert(
        'rejected',
        `${field ?? 'an item'} was rejected: ${message}`,
        items.slice(index, index + 1),
      );
    }
    return 0;
  }

  /** With jitter, so that agents do not all come back to a restarted service at once. */
  #backOff(retryAfter = 0): number {
    const asked = Math.min(retryAfter, LONGEST_RETRY_AFTER_MS);
    const ceiling = Math.min(FIRST_BACKOFF_MS * 2 ** this.#failures++, LONGEST_BACKOFF_MS);
    this.#notBefore = Date.now() + asked;
    return asked + (ceiling * (1 + Math.random())) / 2;
  }

  #remove(entries: Entry[]): void {
    for (const entry of entries) this.#entries.delete(entry);
    if (this.#entries.size === 0) process.off('beforeExit', this.#drain);
    for (const check of this.#flushes) check();
  }
}
