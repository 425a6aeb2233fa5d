import type { Policy } from '../../contract/policy.js';
import { Problem, quoted } from '../../contract/problem.js';
import { defaultPolicy, servedPolicy } from '../../decision/policy.js';
import { announce } from '../../store/queries/notices.js';
import { readPolicies, readPolicy } from '../../store/queries/policies.js';
import type { Service } from '../service.js';
import { readSettings } from './current-policy.js';

/** A policy as it was fitted. */
export async function storedPolicy({ database }: Service, agent: string, number: number): Promise<Policy> {
  if (number === 0) return defaultPolicy(agent, await readSettings(database.queries, agent));
  const policy = await readPolicy(database.queries, agent, number);
  if (policy) return policy;
  throw new Problem(
    404,
    `agent ${quoted(agent)} has no policy ${number}: its /policies lists those that are kept`,
  );
}

/** A policy as it would be served today. */
export async function numberedPolicy(service: Service, agent: string, number: number): Promise<Policy> {
  const policy = await storedPolicy(service, agent, number);
  return servedPolicy(policy, await readSettings(service.database.queries, agent), policy.version);
}

/** Newest first, and without their models, which are large and opaque. */
export async function listPolicies(
  { database }: Service,
  agent: string,
  { cursor, limit }: { cursor?: number | undefined; limit: number },
): Promise<{ policies: Omit<Policy, 'model' | 'otherStates'>[]; nextCursor: string | null }> {
  const found = await readPolicies(database.queries, agent, { before: cursor, limit: limit + 1 });
  return {
    policies: found.slice(0, limit).map(({ model: _, otherStates: _others, ...policy }) => policy),
    nextCursor: found.length > limit ? String(found[limit - 1]?.policy) : null,
  };
}

/** After a change of settings or policies: this replica has the news on return, the others in a moment. */
export async function publish(
  { database, policies, redactions, unwatched }: Service,
  agent: string,
): Promise<void> {
  await announce(database.queries, 'agent', agent);
  policies.expire(agent);
  redactions.expire();
  unwatched.add(agent);
  await policies.current(agent);
}
