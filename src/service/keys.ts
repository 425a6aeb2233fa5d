import { createHash, randomBytes } from 'node:crypto';
import type { Access, Key } from '../contract/key.js';
import { Problem, quoted } from '../contract/problem.js';
import type { Database, Queries } from '../store/database.js';
import { insertKey, markRevoked, readKeys } from '../store/queries/keys.js';
import { announce } from '../store/queries/notices.js';
import { type Cached, cached } from './cache.js';

/** A secret is 192 random bits, so a fast hash is enough: there is nothing to guess from. */
function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

/** The secret is returned this once. */
export async function createKey(
  { queries }: Database,
  details: Pick<Key, 'name' | 'scopes' | 'agent'>,
): Promise<Key & { secret: string }> {
  const key = {
    id: randomBytes(4).toString('hex'),
    ...details,
    createdAt: new Date().toISOString(),
    revokedAt: null,
  };
  const secret = `cal_${key.id}_${randomBytes(24).toString('hex')}`;
  await insertKey(queries, { ...key, hash: hashOf(secret) });
  await announce(queries, 'keys');
  return { ...key, secret };
}

export async function listKeys({ queries }: Database): Promise<Key[]> {
  return (await readKeys(queries)).map(({ hash: _, ...key }) => key);
}

export async function revokeKey({ queries }: Database, id: string): Promise<void> {
  if (!(await markRevoked(queries, id))) {
    throw new Problem(404, 'there is no key with that id: "calibrant keys list" shows the ids');
  }
  await announce(queries, 'keys');
}

const LINK_LIFE_MS = 60 * 60_000;

/** The admin key of a service that has no other. It is new at each start, and never stored in the database. */
export type LocalKey = ReturnType<typeof createLocalKey>;

export function createLocalKey() {
  const linkCode = randomBytes(16).toString('hex');
  let validUntil = Date.now() + LINK_LIFE_MS;
  return {
    secret: `cal_local_${randomBytes(24).toString('hex')}`,
    /** For the link that signs a browser in. Standard output may end up in a log, so the key itself is never shown. */
    linkCode,
    /** Whether this is that code, within its hour and for the first time. */
    redeem(code: string): boolean {
      const valid = Date.now() < validUntil && hashOf(code) === hashOf(linkCode);
      if (valid) validUntil = 0;
      return valid;
    },
  };
}

export type Keyring = {
  /** Some key was made, even if all are revoked since. */
  inUse: boolean;
  accessOf(secret: string): Access | undefined;
};

export function createKeyring(queries: Queries, localKey: LocalKey): Cached<Keyring> {
  return cached(async () => {
    const keys = await readKeys(queries).catch((cause) => {
      throw new Problem(503, 'the keys cannot be read from the database, so nobody is let in', { cause });
    });
    const active = new Map<string, Access>(
      keys.filter((key) => key.revokedAt === null).map((key) => [key.hash, key]),
    );
    if (keys.length === 0) active.set(hashOf(localKey.secret), { scopes: ['admin'], agent: null });
    return { inUse: keys.length > 0, accessOf: (secret) => active.get(hashOf(secret)) };
  });
}

/** Refuses a key that is for one agent when it touches another. */
export function requireAgent(onlyAgent: string | null, agent: string): void {
  if (onlyAgent === null || onlyAgent === agent) return;
  throw new Problem(403, `this key is for agent ${quoted(onlyAgent)} only, not ${quoted(agent)}`);
}
