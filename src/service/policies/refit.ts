import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Policy } from '../../contract/policy.js';
import { Problem } from '../../contract/problem.js';
import { GATE_NAMES, gateAt, inForce } from '../../decision/gates.js';
import { servedPolicy } from '../../decision/policy.js';
import { LEASE_SECONDS, releaseLease, renewLease, takeLease } from '../../store/queries/leases.js';
import { readLatestHeads, readPolicy } from '../../store/queries/policies.js';
import { requireKnown } from '../agents.js';
import type { Service } from '../service.js';
import { describeError } from '../telemetry/log.js';
import { readPolicyFor } from './current-policy.js';
import { dueReleases, isOutdated, misfits, surveyOf } from './due.js';
import { publish } from './policies.js';

/** Waits for any fit under way, then fits on everything acknowledged so far. Gives the policy as it is served. */
export async function fitNow(service: Service, agent: string, version?: string): Promise<Policy> {
  const policy = await underLease(service, agent, async (holder) =>
    fitVersion(service, agent, version ?? (await surveyOf(service.database.queries, agent)).live, holder),
  );
  return servedPolicy(policy, policy.settings, policy.version);
}

/** Fits the live release, unless its policy is up to date or there is none. */
export async function refitIfOutdated(service: Service, agent: string): Promise<void> {
  const { queries } = service.database;
  if ((await readLatestHeads(queries, agent)).length === 0) return;
  await underLease(service, agent, async (holder) => {
    const survey = await surveyOf(queries, agent);
    const { live: version, environments } = survey;
    const heads = await readLatestHeads(queries, agent);
    const policy = await readPolicyFor(queries, agent, heads, { version, environments });
    if (policy && misfits(policy, version, survey)) await fitVersion(service, agent, version, holder);
  });
}

/** Fits each release that is due. It yields after each fit, so that the caller can give other agents a turn. */
export async function* refitDue(service: Service, agent: string): AsyncGenerator<void> {
  const { queries } = service.database;
  const heads = await readLatestHeads(queries, agent);
  for (const version of await dueReleases(queries, agent, heads)) {
    yield await underLease(service, agent, async (holder) => {
      // The fit that we waited for may have been the one that was due.
      const latest = (await readLatestHeads(queries, agent)).find((head) => head.version === version);
      if ((latest?.number ?? 0) <= (heads[0]?.number ?? 0)) await fitVersion(service, agent, version, holder);
    });
  }
}

const LEASE_POLL_MS = 100;

async function underLease<Result>(
  service: Service,
  agent: string,
  work: (holder: string) => Promise<Result>,
): Promise<Result> {
  const { queries } = service.database;
  const holder = randomUUID();
  for (;;) {
    // Each time, since taking the lease would bring back an agent that was erased while we waited.
    await requireKnown(service, agent);
    if (await takeLease(queries, agent, holder)) break;
    await sleep(LEASE_POLL_MS);
  }

  // Should either call fail, the lease runs out, and saving the policy checks that it is still ours.
  const ignore = (): void => {};
  const renew = (): Promise<void> => renewLease(queries, agent, holder).catch(ignore);
  const renewing = setInterval(renew, (LEASE_SECONDS * 1000) / 4);
  try {
    return await work(holder);
  } finally {
    clearInterval(renewing);
    await releaseLease(queries, agent, holder).catch(ignore);
  }
}

async function fitVersion(
  service: Service,
  agent: string,
  version: string | null,
  holder: string,
): Promise<Policy> {
  const { queries } = service.database;
  const head = (await readLatestHeads(queries, agent)).find((each) => each.version === version);
  const before = head && (await readPolicy(queries, agent, head.number));
  const endTiming = service.metrics.fitSeconds.startTimer();
  const policy = await service.jobs.run('fit', { agent, version, holder }).catch((error) => {
    // A shutdown or an erased agent ends a fit, but is no fault of it.
    if (error instanceof Problem) throw error;
    endTiming({ result: 'failed' });
    service.log.error({ error: describeError(error) }, 'a fit failed, and the last policy stays');
    throw error;
  });
  const seconds = endTiming({ result: 'ok' });
  service.log.info({ policy: policy.policy, labelled: policy.labelled, seconds }, 'fitted a policy');
  announceWithdrawals(service, policy, before);
  await publish(service, agent);
  return policy;
}

/** A gate that goes because its settings were changed is no news to whoever changed them. */
function announceWithdrawals({ log, metrics }: Service, policy: Policy, before: Policy | undefined): void {
  const sameSettings =
    before && !isOutdated(before, { ...policy, judgeRefuted: before.judgeRefuted ?? false });
  for (const name of GATE_NAMES) {
    const [gate, old] = [gateAt(policy.gates, name), before && gateAt(before.gates, name)];
    const lapsed = sameSettings && old && inForce(old) && !inForce(gate) && gate.needed !== undefined;
    if (!lapsed && (gate.status !== 'withdrawn' || old?.status === 'withdrawn')) continue;
    metrics.gatesWithdrawn.inc({ action: name.action });
    log.warn({ policy: policy.policy, ...name, reason: gate.reason }, 'a gate was withdrawn');
  }
}
