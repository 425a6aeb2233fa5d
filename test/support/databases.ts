// Fresh databases of both kinds. The server half needs TEST_DATABASE_URL.
import { randomBytes } from 'node:crypto';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import postgres from 'postgres';
import { SERVER_URL } from './machine.js';

export type DatabaseKind = 'embedded' | 'server';

/** For tests of the store, of ingest and of durability, where the two could differ. */
export const DATABASES: DatabaseKind[] = SERVER_URL ? ['embedded', 'server'] : ['embedded'];
/** For all other tests. Only on a server can a service have replicas. */
export const ANY_DATABASE: DatabaseKind = SERVER_URL ? 'server' : 'embedded';

export type TestDatabase = {
  /** What tells a command to use it. */
  flags: string[];
  location: { folder: string } | { url: string };
  remove(): Promise<void>;
};

export function scratchFolder(): string {
  return mkdtempSync(join(process.env.TEST_SCRATCH ?? tmpdir(), 'calibrant-test-'));
}

export const uniqueName = (prefix?: string): string => `${prefix}_${randomBytes(6).toString('hex')}`;

/** Empty, and not yet migrated. */
export async function freshDatabase(kind: DatabaseKind, serverUrl = SERVER_URL ?? ''): Promise<TestDatabase> {
  if (kind === 'embedded') {
    const folder = scratchFolder();
    // Copying one takes a tenth of the time of creating one.
    const template = process.env.TEST_EMBEDDED_TEMPLATE;
    if (template) cpSync(template, folder, { recursive: true });
    return {
      flags: ['--data', folder],
      location: { folder },
      remove: async () => rmSync(folder, { recursive: true }),
    };
  }
  const name = uniqueName(process.env.TEST_DATABASE_PREFIX);
  const url = Object.assign(new URL(serverUrl), { pathname: name }).href;
  await runSql(serverUrl, `create database ${name}`);
  return {
    flags: ['--database-url', url],
    location: { url },
    async remove() {
      await runSql(serverUrl, `drop database ${name} with (force)`);
    },
  };
}

/** Those that this run of the tests has left on the server. */
export async function dropDatabases(): Promise<void> {
  if (!SERVER_URL) return;
  const own = `select datname from pg_database where starts_with(datname, '${process.env.TEST_DATABASE_PREFIX}')`;
  for (const { datname } of await runSql(SERVER_URL, own))
    await runSql(SERVER_URL, `drop database ${datname} with (force)`);
}

export async function runSql(url: string, statement: string) {
  const sql = postgres(url, { max: 1, onnotice: () => {} });
  return sql.unsafe(statement).finally(() => sql.end());
}
