// Things that a test starts, each ended when the test does, whatever became of it.
import { sql } from 'drizzle-orm';
import { onTestFinished } from 'vitest';
import { createJobs } from '../../src/service/jobs/jobs.js';
import { type DatabaseLocation, openDatabase } from '../../src/store/open.js';
import { type DatabaseKind, freshDatabase, type TestDatabase } from './databases.js';
import { serveInProcess } from './in-process.js';
import { apiOf, serve } from './service.js';

export async function aDatabase(kind: DatabaseKind) {
  const database = await freshDatabase(kind);
  onTestFinished(database.remove);
  return database;
}

/** In a process of its own. */
export async function aService(flags: string[], env?: Record<string, string>) {
  const service = await serve(flags, env);
  onTestFinished(async () => {
    await service.kill();
  });
  return service;
}

/** In this process, on a database that the test has filled. */
export async function aServiceOn(location: DatabaseLocation) {
  const { address, close } = await openDatabase(location, 'own');
  const jobs = createJobs(address);
  const served = await serveInProcess({ address, jobs }, []);
  onTestFinished(() => served.close().then(jobs.stop).then(close));
  return { ...served, ...apiOf(served.url) };
}

/** A way into the database beside the running service. */
export async function aConnection({ location }: TestDatabase) {
  const database = await openDatabase(location, 'change');
  onTestFinished(database.close);
  return { ...database, run: (statement: string) => database.queries.execute(sql.raw(statement)) };
}
