// Work that follows ingest but stays off its path: summaries of changed runs, and fits as they fall
// due. Nothing depends on it for being right: a report summarises whatever it finds stale.

import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { Problem } from '../contract/problem.js';
import { isOutage } from '../store/drivers/outage.js';
import { eraseRuns } from '../store/maintenance/erase.js';
import { listAgentsWithRuns } from '../store/queries/agents.js';
import { forgetOldStates } from '../store/queries/judgements.js';
import type { Position } from '../store/queries/run-pages.js';
import { isDue, noteActivity } from './backlog.js';
import { refitDue } from './policies/refit.js';
import type { Service } from './service.js';
import { describeError } from './telemetry/log.js';

const TICK_MS = 250;
const MOST_AGENTS = 10_000;

/** Catches what a crash, an outage or an upgrade left undone, and applies retention. */
const SWEEP_EVERY_MS = 60 * 60_000;
const SWEEP_RETRY_MS = 10_000;

const DAY_MS = 24 * 60 * 60_000;

/** Runs until the signal aborts. */
export async function keepUp(service: Service, signal: AbortSignal): Promise<void> {
  const { backlog, log } = service;
  let nextSweep = 0;

  /** After an outage the work is found again by a sweep. Any other fault waits for the agent's next post. */
  function noteFailure(error: unknown): void {
    if (isOutage(error)) nextSweep = Math.min(nextSweep, performance.now() + SWEEP_RETRY_MS);
    if (!(error instanceof Problem) && !signal.aborted)
      log.warn({ error: describeError(error) }, 'upkeep failed');
  }

  /** Each step is one turn: a fit, or a page of summaries. */
  async function* catchUp(agent: string): AsyncGenerator<void> {
    let after: Position | undefined;
    async function summarisePage(): Promise<boolean> {
      after = (await service.jobs.run('summariseChanged', { agent, after }).catch(noteFailure)) ?? undefined;
      return after !== undefined;
    }

    try {
      // Loaded before anyone asks, so that there is a last known policy in an outage.
      await service.policies.current(agent);
      const fits = refitDue(service, agent);
      // A fit has a thread of its own, so its turn is long enough for many pages.
      while (!(await repeatWhileWaiting(fits.next(), summarisePage)).done) yield;
    } catch (error) {
      noteFailure(error);
    }
    // A fit that has fallen due matters more, and the next pass takes up the summaries.
    while ((await summarisePage()) && !isWaiting(agent)) yield;
  }

  const isWaiting = (agent: string): boolean => {
    const activity = backlog.get(agent);
    return activity !== undefined && isDue(activity, performance.now());
  };
  const rest = (): Promise<void> => sleep(TICK_MS, undefined, { signal }).catch(() => {});

  /** The agent that has waited longest since its last turn goes next, so one that never had a turn waits for one at most. */
  async function takeTurns(): Promise<void> {
    const underWay = new Map<string, AsyncGenerator<void>>();
    const lastTurn = new LRUCache<string, number>({ max: MOST_AGENTS });
    while (!signal.aborted) {
      for (const agent of backlog.keys()) {
        if (underWay.has(agent) || !isWaiting(agent)) continue;
        backlog.delete(agent);
        underWay.set(agent, catchUp(agent));
      }
      const [next] = [...underWay].sort(([a], [b]) => (lastTurn.peek(a) ?? 0) - (lastTurn.peek(b) ?? 0));
      if (!next) await rest();
      else if ((await next[1].next()).done) underWay.delete(next[0]);
      if (next) lastTurn.set(next[0], performance.now());
    }
  }

  async function keepSweeping(): Promise<void> {
    for (; !signal.aborted; await rest()) {
      if (performance.now() < nextSweep) continue;
      nextSweep = performance.now() + SWEEP_EVERY_MS;
      await sweep(service).catch(noteFailure);
    }
  }

  await Promise.all([takeTurns(), keepSweeping()]);
}

/** Where `awaited` takes over a tick, repeats `step` until it gives false or the wait is over. */
async function repeatWhileWaiting<Value>(
  awaited: Promise<Value>,
  step: () => Promise<boolean>,
): Promise<Value> {
  let isOver = false;
  const over = Promise.allSettled([awaited]).then(() => {
    isOver = true;
  });
  await Promise.race([over, sleep(TICK_MS)]);
  while (!isOver && (await step()));
  return awaited;
}

async function sweep({ database, backlog, unwatched, log, retentionDays }: Service): Promise<void> {
  await forgetOldStates(database.queries);
  for (const agent of await listAgentsWithRuns(database.queries)) {
    if (retentionDays !== undefined) {
      const before = new Date(Date.now() - retentionDays * DAY_MS).toISOString();
      const runs = await eraseRuns(database, agent, before);
      if (runs > 0) {
        log.info({ runs }, 'erased runs past the retention period');
        unwatched.add(agent);
      }
    }
    noteActivity(backlog, agent);
  }
}
