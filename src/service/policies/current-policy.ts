// Which policy an agent is served now. Agents ask constantly, so the answer comes from memory.

import { LRUCache } from 'lru-cache';
import { DEFAULT_SETTINGS } from '../../contract/defaults.js';
import type { Policy } from '../../contract/policy.js';
import { isIn } from '../../contract/rules/environment.js';
import type { Settings } from '../../contract/settings.js';
import { defaultPolicy, servedPolicy } from '../../decision/policy.js';
import type { Queries } from '../../store/database.js';
import { readNewestVersion, readOwnSettings } from '../../store/queries/agents.js';
import { type PolicyHead, readLatestHeads, readPolicy } from '../../store/queries/policies.js';
import { type Cached, cached } from '../cache.js';
import { keyOf, type RunChange } from '../ingest/commit.js';

export type CurrentPolicies = ReturnType<typeof createCurrentPolicies>;

export type Release = { version: string | null; environments: readonly string[] };

type Current = { policy: Policy; release: Release; basis: string };

const MOST_KEPT = 2_000;

export function createCurrentPolicies(queries: Queries) {
  const kept = new LRUCache<string, { cache: Cached<Current>; release?: Release }>({ max: MOST_KEPT });
  return {
    /** The same object until something changes, so callers may cache by it. */
    async current(agent: string, version?: string): Promise<Policy> {
      const key = keyOf(agent, version ?? '');
      let entry = kept.get(key);
      if (entry === undefined) {
        entry = { cache: cached((previous) => loadCurrent(queries, agent, version, previous)) };
        kept.set(key, entry);
      }
      const current = await entry.cache.get();
      entry.release = current.release;
      return current.policy;
    },
    /** Its settings or policies changed. */
    expire(agent: string): void {
      for (const [key, { cache }] of kept) if (key.startsWith(keyOf(agent, ''))) cache.expire();
    },
    /** A run of another version may now be the agent's newest. */
    follow({ agent, pending: { fields, fieldsChanged } }: RunChange): void {
      const { cache, release } = kept.peek(keyOf(agent, '')) ?? {};
      if (!fieldsChanged || !fields || (release && !isIn(release.environments, fields))) return;
      if (release?.version !== (fields.version ?? null)) cache?.expire();
    },
  };
}

export async function readSettings(queries: Queries, agent: string): Promise<Settings> {
  return { ...DEFAULT_SETTINGS, ...(await readOwnSettings(queries, agent)) };
}

/** The release's own latest policy. Without one, that of the newest release. One of its environment comes before any other. */
export async function readPolicyFor(
  queries: Queries,
  agent: string,
  heads: PolicyHead[],
  { version, environments }: Release,
): Promise<Policy | undefined> {
  const inEnvironment = heads.filter((head) => head.environments.some((name) => environments.includes(name)));
  const newestFirst = (inEnvironment.length > 0 ? inEnvironment : heads).toSorted((a, b) =>
    (b.newestRunAt ?? '').localeCompare(a.newestRunAt ?? ''),
  );
  const head = newestFirst.find((each) => each.version === version) ?? newestFirst[0];
  return head && readPolicy(queries, agent, head.number);
}

/** What `current` gives, for a thread that has no cache. */
export async function readCurrentPolicy(queries: Queries, agent: string, version?: string): Promise<Policy> {
  return (await loadCurrent(queries, agent, version, undefined)).policy;
}

async function loadCurrent(
  queries: Queries,
  agent: string,
  asked: string | undefined,
  previous: Current | undefined,
): Promise<Current> {
  const [settings, heads] = await Promise.all([
    readSettings(queries, agent),
    readLatestHeads(queries, agent),
  ]);
  // Finding the main environment takes a count of all runs, so it is left to fits. Until the first, any release gets policy 0.
  const environments = heads[0]?.environments ?? [];
  const release = { environments, version: asked ?? (await readNewestVersion(queries, agent, environments)) };
  const basis = JSON.stringify([settings, heads, release]);
  if (basis === previous?.basis) return previous;

  const { pinnedPolicy: pinned } = settings;
  const stored = await (pinned === null
    ? readPolicyFor(queries, agent, heads, release)
    : readPolicy(queries, agent, pinned));
  const policy = stored
    ? servedPolicy(stored, settings, release.version)
    : servedPolicy(defaultPolicy(agent, settings), settings, null);
  return { policy, release, basis };
}
