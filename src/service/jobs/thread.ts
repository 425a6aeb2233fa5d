// Where jobs run. The thread has its own connection, so no rows pass through the request thread.
import { constants, setPriority } from 'node:os';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { codeOf } from '../../contract/error-code.js';
import { Problem, type ProblemStatus } from '../../contract/problem.js';
import { connect, type Database } from '../../store/database.js';
import { fit } from './fit.js';
import { listRuns } from './list-runs.js';
import { report } from './report.js';
import { summarise } from './summaries.js';

const JOBS = { fit, listRuns, report, summarise };

export type JobName = keyof typeof JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[1];
export type JobResult<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;

type PlainError = { name: string; message: string; stack: string | undefined; code: string | undefined };
export type JobReply = { id: number } & (
  | { result: unknown }
  | { error: PlainError; status: ProblemStatus | null }
);

// Only on Linux is a priority the thread's own, and not the whole process's.
if (process.platform === 'linux') setPriority(constants.priority.PRIORITY_LOW);

const parent = parentPort as MessagePort;
const database = await connect(workerData);

parent.on('message', async ({ id, name, input }: { id: number; name: JobName; input: never }) => {
  const job: (database: Database, input: never) => Promise<unknown> = JOBS[name];
  const reply: JobReply = await job(database, input).then(
    (result) => ({ id, result }),
    (error: Error) => ({
      id,
      error: { name: error.name, message: error.message, stack: error.stack, code: codeOf(error) },
      status: error instanceof Problem ? error.status : null,
    }),
  );
  parent.postMessage(reply);
});
