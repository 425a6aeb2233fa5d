import { codeOf, Problem } from '../contract/problem.js';
import { connect, type Database, ping } from './database.js';
import { hasDatabase } from './drivers/embedded/folder.js';
import { startEmbedded } from './drivers/embedded/start.js';
import { DISK_FULL } from './drivers/outage.js';
import { migrate } from './maintenance/migrate.js';

/** A Postgres server, or a folder for the embedded database. */
export type DatabaseLocation = { url: string } | { folder: string };

/**
 * A folder has one owner at a time, whom a short command joins. One that only reads must not
 * create a database at a mistyped path, and a backup must not upgrade what it is there to protect.
 */
const PURPOSES = {
  own: { joins: false, creates: true, migrates: true },
  change: { joins: true, creates: true, migrates: true },
  inspect: { joins: true, creates: false, migrates: true },
  copy: { joins: true, creates: false, migrates: false },
};

export type Purpose = keyof typeof PURPOSES;

/** `ended`: resolves if the embedded database stops. `close` then fails with the reason. */
export type OpenDatabase = Database & { ended?: Promise<unknown> };

export async function openDatabase(location: DatabaseLocation, purpose: Purpose): Promise<OpenDatabase> {
  const database =
    'url' in location
      ? await connect(location).catch(refuseServer)
      : await openFolder(location.folder, purpose);
  try {
    if (PURPOSES[purpose].migrates) await migrateAtLength(database);
    else await ping(database.queries);
    return database;
  } catch (error) {
    await database.close();
    if ('url' in location) refuseServer(error);
    if (codeOf(error) !== DISK_FULL) throw error;
    throw new Problem(
      503,
      `the disk that holds ${location.folder} is full: free some space, and start again`,
    );
  }
}

/** In the server's own words, which name the parameter, role or database that it refused. */
function refuseServer(error: unknown): never {
  if (error instanceof Problem) throw error;
  if (error instanceof Error && error.cause instanceof Error) refuseServer(error.cause);
  const reason = (error instanceof Error && error.message) || codeOf(error);
  throw new Problem(503, `cannot use the Postgres server (${reason}): check --database-url or DATABASE_URL`);
}

/** On a connection of its own, since a migration may rightly take longer than any other statement. */
async function migrateAtLength({ address }: Database): Promise<void> {
  const patient = await connect(address, { queryTimeout: 0 });
  await patient.transaction(migrate).finally(patient.close);
}

async function openFolder(folder: string, purpose: Purpose): Promise<OpenDatabase> {
  const { joins, creates } = PURPOSES[purpose];
  if (!creates && !hasDatabase(folder)) {
    throw new Problem(404, `there is no database in ${folder}: give --data or --database-url`);
  }
  const { socket, ours, ended, stop } = await startEmbedded(folder);
  if (!ours && !joins) {
    throw new Problem(
      409,
      `${folder} is in use by another Calibrant process: stop it, or choose another --data`,
    );
  }
  const database = await connect({ socket });
  if (!ours) return database;
  return {
    ...database,
    ended,
    async close() {
      await database.close();
      await stop();
    },
  };
}
