import postgres, { type Sql, type TransactionSql } from 'postgres';
import { codeOf, Problem } from '../../contract/problem.js';
import { type Driver, type RunSql, TYPES_LEFT_AS_TEXT } from './driver.js';
import { DISK_FULL } from './outage.js';

/**
 * Sent when connecting, where they overrule the server's, the database's and the role's. These are
 * the only settings that PgBouncer passes on, so the code must rely on no other.
 */
const PINNED_SETTINGS = {
  client_encoding: 'UTF8',
  DateStyle: 'ISO, MDY',
  TimeZone: 'UTC',
  standard_conforming_strings: 'on',
};

/** Hosts put these in their URLs for other libraries. The driver would send them as settings, and be refused. */
const FOREIGN_PARAMETERS = [
  'pgbouncer',
  'schema',
  'connection_limit',
  'pool_timeout',
  'statement_cache_size',
  'supa',
];

const LEFT_OUT = new Set(
  [...FOREIGN_PARAMETERS, ...Object.keys(PINNED_SETTINGS)].map((name) => name.toLowerCase()),
);

/** The URL to give the driver, and whether it says that it is a pooler's. */
function readServerUrl(given: string): { url: string; namesPooler: boolean } {
  // Not `URL`, which refuses a list of hosts.
  const [address, ...query] = given.split('?');
  const parameters = new URLSearchParams(query.join('?'));
  const kept = new URLSearchParams([...parameters].filter(([name]) => !LEFT_OUT.has(name.toLowerCase())));
  return { url: `${address}?${kept}`, namesPooler: parameters.get('pgbouncer') === 'true' };
}

const SERIALIZATION_FAILURE = '40001';
const TOO_MANY_CONNECTIONS = '53300';
const INTERNAL_ERROR = 'XX000';

/** A server cannot be asked how much room it has, so a refusal for lack of it counts for this long. */
const DISK_FULL_FOR_MS = 10_000;

export function connectToServer(givenUrl: string, queryTimeout: number): Driver {
  const { url, namesPooler } = readServerUrl(givenUrl);
  const pool = createPool(url, queryTimeout);
  let pooled: boolean | undefined;
  let diskFullUntil = 0;

  async function isPooled(): Promise<boolean> {
    pooled ??= (await probeForPooler(pool)) || namesPooler;
    return pooled;
  }

  /** A pooler hands each transaction another session, which lacks the statements prepared on the last. */
  async function attempt<Result>(work: (prepare: boolean) => Promise<Result>): Promise<Result> {
    try {
      return await work(!(await isPooled()));
    } catch (error) {
      if (codeOf(error) === DISK_FULL) diskFullUntil = performance.now() + DISK_FULL_FOR_MS;
      throw error;
    }
  }

  // Writers wait for a row's lock and then read it afresh, which a stricter default would forbid.
  const transaction: Driver['transaction'] = (work) =>
    attempt(async (prepare) => {
      const { result } = await pool
        .begin('isolation level read committed', async (connection) => ({
          result: await work(runOn(connection, prepare)),
        }))
        .catch(rethrow);
      return result;
    });

  const run: RunSql = (...statement) =>
    attempt((prepare) => runOn(pool, prepare)(...statement)).catch((error) => {
      // A lone statement runs at the database's default level. Naming ours every time would cost two round trips.
      if (codeOf(error) !== SERIALIZATION_FAILURE) throw error;
      return transaction((runInside) => runInside(...statement));
    });

  return {
    run,
    transaction,
    async listen(channel, onMessage) {
      // Behind a pooler, the notices would go to whoever has the session next.
      if (!(await isPooled())) await pool.listen(channel, onMessage);
    },
    hasRoom: async () => performance.now() >= diskFullUntil,
    close: () => pool.end({ timeout: 5 }),
  };
}

function createPool(url: string, queryTimeout: number): Sql {
  const asText = (value: string): string => value;
  return postgres(url, {
    connect_timeout: 5,
    queue_timeout: 30,
    query_timeout: queryTimeout,
    idle_timeout: 60,
    // Back within a second of the server, however long it was away.
    backoff: () => 0.5,
    // A quick read must not queue on a connection behind a statement that waits for a lock.
    max_pipeline: 1,
    onnotice: () => {},
    connection: { application_name: 'calibrant', ...PINNED_SETTINGS },
    types: Object.fromEntries(
      TYPES_LEFT_AS_TEXT.map((type) => [type, { to: type, from: [type], serialize: asText, parse: asText }]),
    ),
  });
}

/** A pooler greets its client with a process id of its own making. */
async function probeForPooler(pool: Sql): Promise<boolean> {
  const rows = await pool
    .unsafe(`select pg_backend_pid() as pid, current_setting('DateStyle') as style`)
    .catch(rethrow);
  if (!rows[0]?.style.startsWith('ISO')) {
    throw new Problem(
      503,
      'the pooler does not pass DateStyle on to Postgres: run "alter role current_user set datestyle = iso"',
    );
  }
  return rows[0].pid !== rows.state.pid;
}

function runOn(connection: Sql | TransactionSql, prepare: boolean): RunSql {
  return (sql, params, asArrays) => {
    const query = connection.unsafe(sql, params as string[], { prepare });
    return (asArrays ? query.values() : query).catch(rethrow);
  };
}

/** Some poolers turn a client away as an "internal error". That gets the code that Postgres would give. */
function rethrow(error: unknown): never {
  const turnedAway =
    error instanceof postgres.PostgresError &&
    error.code === INTERNAL_ERROR &&
    (error.severity === 'FATAL' || /max.*client|too many/i.test(error.message));
  throw turnedAway ? Object.assign(error, { code: TOO_MANY_CONNECTIONS }) : error;
}
