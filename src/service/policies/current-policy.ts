// Which policy an agent is served now. Agents ask constantly, so the answer comes from memory.

import { LRUCache } from 'lru-cache';
import { DEFAULT_SETTINGS } from '../../contract/defaults.js';
import type { Policy } from '../../contract/policy.js';
import type { Settings } from '../../contract/settings.js';
import { TEST_ENVIRONMENT } from '../../contract/vocabulary.js';
import { IN_FORCE, someGateIs } from '../../decision/gates.js';
import { defaultPolicy, forScorer, servedPolicy } from '../../decision/policy.js';
import { SCORER_REVISION } from '../../scoring/revision.js';
import type { Queries } from '../../store/database.js';
import { readNewestVersion, readOwnSettings } from '../../store/queries/agents.js';
import { type PolicyHead, readLatestHeads, readPolicy } from '../../store/queries/policies.js';
import { type Cached, cached } from '../cache.js';
import { keyOf, type RunChange } from '../ingest/commit.js';

export type CurrentPolicies = {
  /** The same object until something changes, so callers may cache by it. */
  current(agent: string, version?: string, scorer?: number): Promise<Policy>;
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
    async current(agent, version, scorer = SCORER_REVISION) {
      const key = keyOf(agent, version ?? '');
      let entry = kept.get(key);
      if (entry === undefined) {
        entry = { cache: cached((previous) => loadCurrent(queries, agent, version, previous)) };
        kept.set(key, entry);
      }
      const current = await entry.cache.get();
      entry.version = current.version;
      return forScorer(current.policy, scorer);
    },
    expire(agent) {
      for (const [key, { cache }] of kept) if (key.startsWith(keyOf(agent, ''))) cache.expire();
    },
    follow({ agent, pending: { fields, fieldsChanged } }) {
      if (!fieldsChanged || fields?.environment === TEST_ENVIRONMENT) return;
      const entry = kept.peek(keyOf(agent, ''));
      if (entry?.version !== (fields?.version ?? null)) entry?.cache.expire();
    },
  };
}

export async function readSettings(queries: Queries, agent: string): Promise<Settings> {
  return { ...DEFAULT_SETTINGS, ...(await readOwnSettings(queries, agent)) };
}

/** Policies that never had a gate. Without this, each new version would read those of all the others. */
const gateless = new LRUCache<string, true>({ max: 20_000 });

/** A version's own latest policy. Without one, that of the newest release that has had a gate, or else of the newest. */
export async function readPolicyFor(
  queries: Queries,
  agent: string,
  heads: PolicyHead[],
  version: string | null,
): Promise<Policy | undefined> {
  const own = heads.find((head) => head.version === version);
  if (own) return readPolicy(queries, agent, own.number);
  const newestFirst = heads.toSorted((a, b) => (b.newestRunAt ?? '').localeCompare(a.newestRunAt ?? ''));
  for (const { number, fittedAt } of newestFirst) {
    const key = keyOf(agent, `${number} ${fittedAt}`);
    if (gateless.get(key)) continue;
    const policy = await readPolicy(queries, agent, number);
    if (policy && someGateIs(policy.gates, ...IN_FORCE, 'withdrawn')) return policy;
    gateless.set(key, true);
  }
  return newestFirst[0] && readPolicy(queries, agent, newestFirst[0].number);
}

/** What `current` gives, for a thread that has no cache. */
export async function readCurrentPolicy(queries: Queries, agent: string, version?: string): Promise<Policy> {
  return forScorer((await loadCurrent(queries, agent, version, undefined)).policy, SCORER_REVISION);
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
  const basis = JSON.stringify([settings, heads, version]);
  if (basis === previous?.basis) return previous;

  const { pinnedPolicy: pinned } = settings;
  const stored = await (pinned === null
    ? readPolicyFor(queries, agent, heads, version)
    : readPolicy(queries, agent, pinned));
  return {
    policy: stored ? servedPolicy(stored, settings, version) : defaultPolicy(agent, settings),
    version,
    basis,
  };
}
