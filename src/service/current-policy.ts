// Which policy an agent is served now. Agents ask constantly, so the answer comes from memory.
import { LRUCache } from 'lru-cache';
import { DEFAULT_SETTINGS } from '../contract/defaults.js';
import type { Policy } from '../contract/policy.js';
import type { Settings } from '../contract/settings.js';
import { TEST_ENVIRONMENT } from '../contract/vocabulary.js';
import { defaultPolicy, servedPolicy } from '../decision/policy.js';
import { readNewestVersion, readOwnSettings } from '../store/agents.js';
import type { Queries } from '../store/database.js';
import { type PolicyHead, readLatestHeads, readPolicy } from '../store/policies.js';
import { type Cached, cached } from './cache.js';
import { keyOf, type RunChange } from './commit.js';

export type CurrentPolicies = {
  /** The same object until something changes, so callers may cache by it. */
  current(agent: string, version?: string): Promise<Policy>;
  /** Its settings or policies changed. */
  expire(agent: string): void;
  /** A run of another version may now be the agent's newest. */
  follow(change: RunChange): void;
};

type Current = { policy: Policy; version: string | null; basis: string };

const MOST_KEPT = 2_000;

export function createCurrentPolicies(queries: Queries): CurrentPolicies {
  const kept = new LRUCache<string, { cache: Cached<Current>; version?: string | null }>({ max: MOST_KEPT });
  return {
    async current(agent, version) {
      const key = keyOf(agent, version ?? '');
      let entry = kept.get(key);
      if (entry === undefined) {
        entry = { cache: cached((previous) => loadCurrent(queries, agent, version, previous)) };
        kept.set(key, entry);
      }
      const current = await entry.cache.get();
      entry.version = current.version;
      return current.policy;
    },
    expire(agent) {
      for (const [key, { cache }] of kept) if (key.startsWith(keyOf(agent, ''))) cache.expire();
    },
    follow({ agent, draft: { fields, fieldsChanged } }) {
      if (!fieldsChanged || fields?.environment === TEST_ENVIRONMENT) return;
      const entry = kept.peek(keyOf(agent, ''));
      if (entry?.version !== (fields?.version ?? null)) entry?.cache.expire();
    },
  };
}

export async function readSettings(queries: Queries, agent: string): Promise<Settings> {
  return { ...DEFAULT_SETTINGS, ...(await readOwnSettings(queries, agent)) };
}

/** A version's own latest policy, or else the agent's, for it to inherit. */
export function headFor(heads: PolicyHead[], version: string | null): PolicyHead | undefined {
  return heads.find((head) => head.version === version) ?? heads[0];
}

async function loadCurrent(
  queries: Queries,
  agent: string,
  asked: string | undefined,
  previous: Current | undefined,
): Promise<Current> {
  const [settings, heads, version] = await Promise.all([
    readSettings(queries, agent),
    readLatestHeads(queries, agent),
    asked ?? readNewestVersion(queries, agent),
  ]);
  const head = headFor(heads, version);
  const basis = JSON.stringify([settings, head, version]);
  if (basis === previous?.basis) return previous;

  const number = settings.pinnedPolicy ?? head?.number;
  const stored = number ? await readPolicy(queries, agent, number) : undefined;
  return {
    policy: stored ? servedPolicy(stored, settings, version) : defaultPolicy(agent, settings),
    version,
    basis,
  };
}
