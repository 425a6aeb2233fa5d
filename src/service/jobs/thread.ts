// Where jobs run. The thread has its own connection, so no rows pass through the request thread.
import { constants, setPriority } from 'node:os';
import { workerData } from 'piscina';
import { codeOf, Problem, type ProblemStatus } from '../../contract/problem.js';
import { connect, type Database } from '../../store/database.js';
import { explainRun } from './explain.js';
import { fitRelease } from './fit.js';
import { listRuns } from './list-runs.js';
import { compare, findAlerts, report } from './report.js';
import { summariseChanged } from './summaries.js';

const JOBS = {
  compare,
  explainRun,
  findAlerts,
  fit: fitRelease,
  listRuns,
  report,
  summariseChanged,
  wake: async () => {},
};

export type JobName = keyof typeof JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[1];
export type JobResult<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;

type PlainError = { name: string; message: string; stack: string | undefined; code: string | undefined };
export type JobReply = { result: unknown } | { error: PlainError; status: ProblemStatus | null };

// Requests go first, but at the lowest priority a busy machine would starve a report that someone waits for.
// Only on Linux is a priority the thread's own, and not the whole process's.
if (process.platform === 'linux') setPriority(constants.priority.PRIORITY_BELOW_NORMAL);

const database = await connect(workerData);

/** An error is returned as plain data, since a thrown one would lose its code and status on the way. */
export default function runJob({ name, input }: { name: JobName; input: never }): Promise<JobReply> {
  const job: (database: Database, input: never) => Promise<unknown> = JOBS[name];
  return job(database, input).then(
    (result) => ({ result }),
    (error: Error) => ({
      error: { name: error.name, message: error.message, stack: error.stack, code: codeOf(error) },
      status: error instanceof Problem ? error.status : null,
    }),
  );
}
