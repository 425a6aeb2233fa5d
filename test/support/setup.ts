import { chmodSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { createDatabase } from '../../src/store/drivers/embedded/engine.js';
import { hasDatabase } from '../../src/store/drivers/embedded/folder.js';
import { dropDatabases, scratchFolder, uniqueName } from './databases.js';
import { NEEDS } from './machine.js';

/** An empty database for tests to copy. Creating one takes seconds, so it is kept until the next install. */
async function embeddedTemplate(): Promise<string> {
  const { version } = JSON.parse(readFileSync('node_modules/@electric-sql/pglite/package.json', 'utf8'));
  const template = resolve(`node_modules/.cache/empty-pglite-${version}`);
  mkdirSync(template, { recursive: true });
  if (!hasDatabase(template)) await createDatabase(template);
  return template;
}

export default async function setup() {
  // The developer's own database, service and keys must never reach a test.
  for (const name of Object.keys(process.env))
    if (/^(DATABASE_URL$|CALIBRANT_)/.test(name)) delete process.env[name];
  // Each process would parse these as it starts, and tests reach only loopback.
  delete process.env.NODE_EXTRA_CA_CERTS;
  const scratch = scratchFolder();
  // Postgres and PgBouncer keep files there, and refuse to run as root.
  chmodSync(scratch, 0o755);
  Object.assign(process.env, {
    XDG_STATE_HOME: scratch,
    TEST_SCRATCH: scratch,
    TEST_DATABASE_PREFIX: uniqueName('calibrant_test'),
    TEST_EMBEDDED_TEMPLATE: await embeddedTemplate(),
  });

  // A worker keeps its databases until it is ended, so it cannot remove them itself.
  return async function teardown() {
    rmSync(scratch, { recursive: true, maxRetries: 3 });
    await dropDatabases();
    for (const { met, what } of Object.values(NEEDS))
      if (!met) console.log(`Skipped: any test that needs ${what}.`);
  };
}
