// The service in the test's own process, wired as `calibrant serve` wires it, and spoken to over HTTP.
// Starting a database and the threads for jobs takes seconds, so those are emptied and used again.
import { Command } from 'commander';
import { sql } from 'drizzle-orm';
import { pino } from 'pino';
import { defineServe } from '../../src/cli/commands/serve.js';
import { judgeOptionsOf } from '../../src/cli/judge.js';
import { Problem } from '../../src/contract/problem.js';
import { listen } from '../../src/http/listen.js';
import { createJobs, type Jobs } from '../../src/service/jobs/jobs.js';
import { startService } from '../../src/service/start.js';
import { connect } from '../../src/store/database.js';
import { openDatabase } from '../../src/store/open.js';
import { type DatabaseKind, freshDatabase } from './databases.js';

export type Backend = Awaited<ReturnType<typeof startBackend>>;

const spare: Record<DatabaseKind, Backend[]> = { embedded: [], server: [] };

async function startBackend(kind: DatabaseKind) {
  const database = await freshDatabase(kind);
  const { address, queries } = await openDatabase(database.location, 'own');
  const tables = await queries.execute<{ name: string }>(
    sql`select tablename as name from pg_tables where schemaname = 'calibrant' and tablename <> 'migrations'`,
  );
  const backend = {
    database,
    address,
    jobs: createJobs(address),
    async giveBack() {
      await queries.execute(sql.raw(`truncate ${tables.map(({ name }) => `calibrant.${name}`).join()}`));
      spare[kind].push(backend);
    },
  };
  return backend;
}

/** A database with no rows, and threads for jobs on it. Its schema must be given back as it was. */
export async function borrowBackend(kind: DatabaseKind): Promise<Backend> {
  return spare[kind].pop() ?? startBackend(kind);
}

/** Stopping these waits for the jobs under way, and leaves the threads to the next service. */
function borrowedJobs(jobs: Jobs): Jobs {
  const underWay = new Set();
  let isStopped = false;
  return {
    async run(name, input) {
      if (isStopped) throw new Problem(503, 'the service is shutting down');
      const job = jobs.run(name, input);
      underWay.add(job);
      return job.finally(() => underWay.delete(job));
    },
    async stop() {
      isStopped = true;
      await Promise.allSettled(underWay);
    },
  };
}

function optionsOf(flags: string[]) {
  const command = new Command('serve').exitOverride();
  defineServe(command);
  command.action(() => {}).parse(['--port', '0', '--allow-keyless', ...flags], { from: 'user' });
  return { ...command.opts(), judge: judgeOptionsOf(command.opts()) };
}

/** `flags` are those of `calibrant serve`. */
export async function serveInProcess({ address, jobs }: Pick<Backend, 'address' | 'jobs'>, flags: string[]) {
  const options = optionsOf(flags);
  let logged = '';
  const log = pino({ level: options.logLevel }, { write: (line) => (logged += line) });
  const database = await connect(address);
  const service = await startService(database, log, options);
  service.jobs = borrowedJobs(jobs);
  const listening = await listen(service, options);
  let closed: Promise<void> | undefined;
  return {
    url: listening.url,
    log: () => logged,
    close: () => (closed ??= listening.close().then(service.stop).then(database.close)),
  };
}
