// Senders write down what the service acknowledged. Afterwards each such item must be stored exactly once.
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { agentPath } from '../support/service.js';

/** How many items each test waits for. `npm run test:ledger` raises it. */
export const ITEMS = Number(process.env.LEDGER_ITEMS ?? 1_500);

export const AGENT = 'ledger';

const SENDERS = 4;
const LARGEST_BATCH = Math.min(1_000, ITEMS / 30);
const EVENTS_A_RUN = 10;

export function aLedger() {
  /** Each batch's event ids, and whether it was acknowledged. */
  const batches: { ids: string[]; acknowledged: boolean }[] = [];
  const statuses = new Map<number | 'no answer', number>();
  let acknowledged = 0;
  let sending = false;
  let senders: Promise<void>[] = [];
  const posted = Array(SENDERS).fill(0);

  async function post(url: string, events: { id: string }[]) {
    const batch = { ids: events.map(({ id }) => id), acknowledged: false };
    batches.push(batch);
    const response = await fetch(`${url}/v1/events?agent=${AGENT}`, {
      method: 'POST',
      body: JSON.stringify(events),
    }).catch(() => null);
    const receipt = await response?.json().catch(() => null);
    const status = response?.status ?? 'no answer';
    statuses.set(status, (statuses.get(status) ?? 0) + 1);
    batch.acknowledged = status === 200 && receipt !== null;
    if (batch.acknowledged) acknowledged += events.length;
    return response;
  }

  /** All senders walk through the same runs, half of them backwards within a batch, which invites deadlock. */
  async function send(sender: number, urls: () => string[]) {
    for (let turn = 0; sending; turn++) {
      const size = turn % 3 === 0 ? 1 : LARGEST_BATCH;
      const events = Array.from({ length: size }, () => {
        const number = posted[sender]++;
        return {
          run: `r${Math.floor(number / EVENTS_A_RUN)}`,
          id: `${number * SENDERS + sender}`,
          tool: 'grep',
        };
      });
      const response = await post(urls()[sender % urls().length], sender % 2 ? events.reverse() : events);
      if (response?.status !== 200) await sleep(100);
    }
  }

  async function stop() {
    sending = false;
    await Promise.all(senders);
  }
  onTestFinished(stop);

  return {
    statuses,
    stop,
    post,
    start(urls: () => string[]) {
      sending = true;
      senders = Array.from({ length: SENDERS }, (_, sender) => send(sender, urls));
    },
    /** Waits for this many more to be acknowledged. It fails if they stop coming. */
    async progress(items: number) {
      const goal = acknowledged + items;
      for (let idle = 0; acknowledged < goal; ) {
        const before = acknowledged;
        await sleep(20);
        idle = acknowledged > before ? 0 : idle + 1;
        if (idle > 3_000) throw new Error(`nothing more was acknowledged: ${[...statuses]}`);
      }
    },
    /** Checks the ledger against an export, and prints the figures. */
    async audit(url: string, fault: string) {
      const stored = await storedCounts(url);
      const count = (ids: string[], times: (n: number) => boolean) =>
        ids.filter((id) => times(stored.get(id) ?? 0)).length;
      const figures = { lost: 0, doubled: 0, halfStored: 0 };
      for (const { ids, acknowledged } of batches) {
        const missing = count(ids, (times) => times === 0);
        if (acknowledged) figures.lost += missing;
        else if (missing > 0 && missing < ids.length) figures.halfStored++;
        figures.doubled += count(ids, (times) => times > 1);
      }
      console.log(
        `${fault}: ${JSON.stringify({ acknowledged, ...figures, answers: Object.fromEntries(statuses) })}`,
      );
      expect(acknowledged).toBeGreaterThan(0);
      expect(figures).toEqual({ lost: 0, doubled: 0, halfStored: 0 });
      expect(statuses.has(500)).toBe(false);
    },
  };
}

async function storedCounts(url: string) {
  const counts = new Map<string, number>();
  const { body } = await fetch(url + agentPath(AGENT, 'export'));
  for await (const line of createInterface(Readable.fromWeb(body))) {
    for (const { id } of JSON.parse(line).events) counts.set(id, (counts.get(id) ?? 0) + 1);
  }
  return counts;
}
