import { Problem } from '../contract/problem.js';
import { connect, type Database } from './database.js';
import { startEmbedded } from './embedded/start.js';
import { migrate } from './migrate.js';
import { codeOf } from './outage.js';

/** A Postgres server, or a folder for the embedded database. */
export type DatabaseLocation = { url: string } | { folder: string };

/**
 * Opens the database and brings its schema up to date. A folder has one owner at a time: when
 * it is taken, a short command can `join` its owner, while a second service is refused.
 */
export async function openDatabase(
  location: DatabaseLocation,
  whenTaken: 'join' | 'refuse',
): Promise<Database> {
  const database = 'url' in location ? await connect(location) : await openFolder(location.folder, whenTaken);
  try {
    await database.transaction(migrate);
    return database;
  } catch (error) {
    await database.close();
    if (error instanceof Problem || !('url' in location)) throw error;
    const reason =
      error instanceof Error && error.cause instanceof Error ? error.cause.message : codeOf(error);
    throw new Problem(
      503,
      `cannot use the Postgres server (${reason}): check --database-url or DATABASE_URL`,
    );
  }
}

async function openFolder(folder: string, whenTaken: 'join' | 'refuse'): Promise<Database> {
  const { socket, stop } = await startEmbedded(folder);
  if (stop === null && whenTaken === 'refuse') {
    throw new Problem(
      409,
      `${folder} is in use by another Calibrant process: stop it, or choose another --data`,
    );
  }
  const database = await connect({ socket });
  return {
    ...database,
    async close() {
      await database.close();
      await stop?.();
    },
  };
}
