// Work that follows ingest but stays off its path: summaries of changed runs, and fits as labels
// grow. Nothing depends on it for being right: a report summarises whatever it finds stale.
import { setTimeout as sleep } from 'node:timers/promises';
import { listAgentsWithRuns } from '../store/agents.js';
import { eraseRuns } from '../store/erase.js';
import { describeError } from './log.js';
import { refitGrown, refitOutdated } from './refit.js';
import type { Service } from './service.js';

type Activity = { since: number; latest: number; changes: number };

/** The agents with work waiting. */
export type Backlog = Map<string, Activity>;

export function noteActivity(backlog: Backlog, agent: string): void {
  const now = performance.now();
  const activity = backlog.get(agent) ?? { since: now, latest: now, changes: 0 };
  activity.latest = now;
  activity.changes++;
  backlog.set(agent, activity);
}

const TICK_MS = 250;

/** Work waits for a lull in the agent's posts, but not for ever. */
const LULL_MS = 2_000;
const LONGEST_WAIT_MS = 30_000;

/** An import or a burst gets the machine to itself for longer, since any fit would be outdated at once. */
const BULK_CHANGES_A_SECOND = 500;
const LONGEST_BULK_WAIT_MS = 10 * 60_000;

function isDue({ since, latest, changes }: Activity, now: number): boolean {
  const isBulk = changes > (BULK_CHANGES_A_SECOND * (now - since)) / 1000;
  return now - latest >= LULL_MS || now - since >= (isBulk ? LONGEST_BULK_WAIT_MS : LONGEST_WAIT_MS);
}

/** Catches what a crash, an outage or an upgrade left undone, and applies retention. */
const SWEEP_EVERY_MS = 60 * 60_000;
const SWEEP_RETRY_MS = 10_000;

const DAY_MS = 24 * 60 * 60_000;

/** Runs until the signal aborts. */
export async function keepUp(
  service: Service,
  retentionDays: number | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { backlog, log } = service;
  const attempt = (what: string, work: Promise<void>): Promise<boolean> =>
    work.then(
      () => true,
      (error) => {
        if (!signal.aborted) log.warn({ error: describeError(error) }, `${what} failed`);
        return false;
      },
    );

  let nextSweep = 0;
  while (!signal.aborted) {
    if (performance.now() >= nextSweep) {
      const done = await attempt('the sweep', sweep(service, retentionDays));
      nextSweep = performance.now() + (done ? SWEEP_EVERY_MS : SWEEP_RETRY_MS);
    }
    for (const [agent, activity] of [...backlog]) {
      if (signal.aborted || !isDue(activity, performance.now())) continue;
      backlog.delete(agent);
      const done = await attempt("an agent's upkeep", tend(service, agent));
      if (!done) nextSweep = Math.min(nextSweep, performance.now() + LONGEST_WAIT_MS);
    }
    await sleep(TICK_MS, undefined, { signal }).catch(() => {});
  }
}

async function tend(service: Service, agent: string): Promise<void> {
  // Loaded before anyone asks, so that there is a last known policy in an outage.
  await service.policies.current(agent);
  await refitGrown(service, agent);
  await refitOutdated(service, agent);
  await service.jobs.run('summarise', { agent });
}

async function sweep({ database, backlog, log }: Service, retentionDays: number | undefined): Promise<void> {
  for (const agent of await listAgentsWithRuns(database.queries)) {
    if (retentionDays !== undefined) {
      const runs = await eraseRuns(
        database,
        agent,
        new Date(Date.now() - retentionDays * DAY_MS).toISOString(),
      );
      if (runs > 0) log.info({ runs }, 'erased runs past the retention period');
    }
    noteActivity(backlog, agent);
  }
}
