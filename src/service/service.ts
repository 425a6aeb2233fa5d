// What every use case takes. `start.ts` makes one.

import type { Logger } from 'pino';
import type { RedactionOf } from '../formats/items.js';
import type { Database } from '../store/database.js';
import type { Backlog } from './backlog.js';
import type { Cached } from './cache.js';
import type { Writer } from './ingest/writer.js';
import type { Jobs } from './jobs/jobs.js';
import type { Judge } from './judge/judge.js';
import type { Keyring, LocalKey } from './keys.js';
import type { CurrentPolicies } from './policies/current-policy.js';
import type { RunStates } from './runs/run-states.js';
import type { Metrics } from './telemetry/metrics.js';

/** Whatever it holds in memory is a cache or a hint, so any number of replicas can share a database. */
export type Service = {
  database: Database;
  log: Logger;
  metrics: Metrics;
  write: Writer;
  policies: CurrentPolicies;
  runStates: RunStates;
  keyring: Cached<Keyring>;
  localKey: LocalKey;
  redactions: Cached<RedactionOf>;
  retentionDays: number | undefined;
  jobs: Jobs;
  judge: Judge | undefined;
  backlog: Backlog;
  /** The agents that have changed since they were last looked at for alerts. */
  unwatched: Set<string>;
  /** Ends the background work. The database stays open for its owner to close. */
  stop(): Promise<void>;
};
