// Work that follows ingest but stays off its path: summaries of changed runs, and fits as labels
// grow. Nothing depends on it for being right: a report summarises whatever it finds stale.
import { setTimeout as sleep } from 'node:timers/promises';
import { listAgentsWithRuns } from '../store/agents.js';
import { eraseRuns } from '../store/erase.js';
import { describeError } from './log.js';
import { refitGrown, refitOutdated } from './refit.js';
import type { Service } from './service.js';

/** The agents with work waiting, each with when that began and when it last grew. */
export type Backlog = Map<string, { since: number; latest: number }>;

export function noteActivity(backlog: Backlog, agent: string): void {
  const now = performance.now();
  backlog.set(agent, { since: backlog.get(agent)?.since ?? now, latest: now });
}

const TICK_MS = 250;

/** Work waits for a lull in the agent's posts, but not for ever. */
const LULL_MS = 2_000;
const LONGEST_WAIT_MS = 30_000;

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
    for (const [agent, { since, latest }] of [...backlog]) {
      const now = performance.now();
      if (signal.aborted || (now - latest < LULL_MS && now - since < LONGEST_WAIT_MS)) continue;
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
