// All the wiring, by hand and in one place. Use cases are plain functions that take a `Service`.
import type { Logger } from 'pino';
import type { Database } from '../store/database.js';
import { onNotice } from '../store/queries/notices.js';
import type { Cached } from './cache.js';
import { createWriter, type Writer } from './ingest/writer.js';
import { createJobs, type Jobs } from './jobs/jobs.js';
import type { LocalKey } from './keys.js';
import { createKeyring, createLocalKey, type Keyring } from './keys.js';
import { type CurrentPolicies, createCurrentPolicies } from './policies/current-policy.js';
import { createKeptReports, type KeptReports } from './runs/report.js';
import { createRunStates, type RunStates } from './runs/run-states.js';
import { createMetrics, type Metrics } from './telemetry/metrics.js';
import { type Backlog, keepUp, noteActivity } from './upkeep.js';

/** Whatever it holds in memory is a cache or a hint, so any number of replicas can share a database. */
export type Service = {
  database: Database;
  log: Logger;
  metrics: Metrics;
  write: Writer;
  policies: CurrentPolicies;
  runStates: RunStates;
  reports: KeptReports;
  keyring: Cached<Keyring>;
  localKey: LocalKey;
  jobs: Jobs;
  backlog: Backlog;
  /** Ends the background work. The database stays open for its owner to close. */
  stop(): Promise<void>;
};

export async function startService(
  database: Database,
  log: Logger,
  retentionDays?: number,
): Promise<Service> {
  const policies = createCurrentPolicies(database.queries);
  const runStates = createRunStates(database.queries);
  const localKey = createLocalKey();
  const keyring = createKeyring(database.queries, localKey);
  const jobs = createJobs(database.address);
  const backlog: Backlog = new Map();
  const write = createWriter(database, ({ changes }) => {
    for (const change of changes.values()) {
      runStates.follow(change);
      policies.follow(change);
      noteActivity(backlog, change.agent);
    }
  });
  await onNotice(database, 'agent', (agent) => {
    policies.expire(agent);
    // Loaded at once, so that an outage finds the new policy to be the last known.
    policies.current(agent).catch(() => {});
  });
  await onNotice(database, 'keys', keyring.expire);
  await keyring.get();

  const stopping = new AbortController();
  async function stop(): Promise<void> {
    stopping.abort();
    await jobs.stop();
    await upkeep;
  }
  const service = {
    database,
    log,
    metrics: createMetrics(),
    write,
    policies,
    runStates,
    reports: createKeptReports(),
    keyring,
    localKey,
    jobs,
    backlog,
    stop,
  };
  const upkeep = keepUp(service, retentionDays, stopping.signal);
  return service;
}
