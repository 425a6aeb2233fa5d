// All the wiring, by hand and in one place.

import type { Logger } from 'pino';
import { DEFAULT_SETTINGS } from '../contract/defaults.js';
import type { RedactionOf } from '../formats/items.js';
import type { Database } from '../store/database.js';
import { listAgentsWithRuns, readOwnRedactions } from '../store/queries/agents.js';
import { onNotice } from '../store/queries/notices.js';
import { watchAgents } from './alerts/watch.js';
import { sendNotices } from './alerts/webhook.js';
import { noteActivity } from './backlog.js';
import { cached } from './cache.js';
import { createWriter } from './ingest/writer.js';
import { createJobs } from './jobs/jobs.js';
import { judgeInBackground } from './judge/background.js';
import { createJudge } from './judge/judge.js';
import type { JudgeOptions } from './judge/model.js';
import { createKeyring, createLocalKey } from './keys.js';
import { createCurrentPolicies } from './policies/current-policy.js';
import { createRunStates } from './runs/run-states.js';
import type { Service } from './service.js';
import { createMetrics } from './telemetry/metrics.js';
import { keepUp } from './upkeep.js';

type ServiceOptions = { retentionDays?: number; alertWebhook?: string; judge?: JudgeOptions | undefined };

export async function startService(
  database: Database,
  log: Logger,
  { retentionDays, alertWebhook, judge: judgeOptions }: ServiceOptions = {},
): Promise<Service> {
  const { queries } = database;
  const [localKey, metrics, stopping] = [createLocalKey(), createMetrics(), new AbortController()];
  const service: Service = {
    database,
    log,
    metrics,
    localKey,
    retentionDays,
    policies: createCurrentPolicies(queries),
    runStates: createRunStates(queries),
    keyring: createKeyring(queries, localKey),
    redactions: cached<RedactionOf>(async () => {
      const own = await readOwnRedactions(queries);
      return (agent) => own.get(agent) ?? DEFAULT_SETTINGS.redact;
    }),
    jobs: createJobs(database.address),
    judge: judgeOptions && (await createJudge(queries, judgeOptions, log, metrics)),
    backlog: new Map(),
    // The last process may have ended before it looked at what was posted.
    unwatched: new Set(await listAgentsWithRuns(queries)),
    write: createWriter(database, ({ changes }) => {
      for (const change of changes.values()) {
        service.runStates.follow(change);
        policies.follow(change);
        noteActivity(service.backlog, change.agent);
        service.unwatched.add(change.agent);
      }
    }),
    async stop() {
      stopping.abort();
      await Promise.all([service.jobs.stop(), judge?.stop()]);
      await upkeep;
    },
  };
  const { policies, redactions, keyring, judge } = service;
  await onNotice(database, 'agent', (agent) => {
    policies.expire(agent);
    redactions.expire();
    // Loaded at once, so that an outage finds the new policy to be the last known.
    policies.current(agent).catch(() => {});
  });
  await onNotice(database, 'keys', keyring.expire);
  await Promise.all([keyring.get(), redactions.get()]);

  const upkeep = Promise.all([
    keepUp(service, stopping.signal),
    watchAgents(service, alertWebhook !== undefined, stopping.signal),
    judge && judgeInBackground(service, judge, stopping.signal),
    alertWebhook && sendNotices(service, alertWebhook, stopping.signal),
  ]);
  return service;
}
