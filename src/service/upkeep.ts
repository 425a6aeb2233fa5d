// Work that follows ingest but stays off its path: summaries of changed runs, and fits as labels
// grow. Nothing depends on it for being right: a report summarises whatever it finds stale.

import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../contract/problem.js';
import { isOutage } from '../store/drivers/outage.js';
import { eraseRuns } from '../store/maintenance/erase.js';
import { listAgentsWithRuns } from '../store/queries/agents.js';
import { isDue, noteActivity } from './backlog.js';
import { refitGrown, refitOutdated } from './policies/refit.js';
import type { Service } from './service.js';
import { describeError } from './telemetry/log.js';

const TICK_MS = 250;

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
  let nextSweep = 0;

  /** After an outage the work is found again by a sweep. Any other fault waits for the agent's next post. */
  function noteFailure(error: unknown): void {
    if (isOutage(error)) nextSweep = Math.min(nextSweep, performance.now() + SWEEP_RETRY_MS);
    if (!(error instanceof Problem) && !signal.aborted)
      log.warn({ error: describeError(error) }, 'upkeep failed');
  }

  /** Yields after each fit, so that an agent with many versions keeps no other waiting. */
  async function* catchUp(agent: string): AsyncGenerator<void> {
    try {
      // Loaded before anyone asks, so that there is a last known policy in an outage.
      await service.policies.current(agent);
      yield* refitGrown(service, agent);
      yield* refitOutdated(service, agent);
    } catch (error) {
      noteFailure(error);
    }
    await service.jobs.run('summariseChanged', { agent }).catch(noteFailure);
  }

  const underWay = new Map<string, AsyncGenerator<void>>();
  while (!signal.aborted) {
    if (performance.now() >= nextSweep) {
      nextSweep = performance.now() + SWEEP_EVERY_MS;
      await sweep(service, retentionDays).catch(noteFailure);
    }
    for (const [agent, activity] of backlog) {
      if (underWay.has(agent) || !isDue(activity, performance.now())) continue;
      backlog.delete(agent);
      underWay.set(agent, catchUp(agent));
    }
    for (const [agent, turns] of underWay) {
      if (signal.aborted || (await turns.next()).done) underWay.delete(agent);
    }
    if (underWay.size === 0) await sleep(TICK_MS, undefined, { signal }).catch(() => {});
  }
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
