// Long computations run on other threads, so that an agent's request never waits behind one.
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { Problem } from '../../contract/problem.js';
import type { DatabaseAddress } from '../../store/database.js';
import type { JobInput, JobName, JobReply, JobResult } from './thread.js';

export type Jobs = {
  run<Name extends JobName>(name: Name, input: JobInput<Name>): Promise<JobResult<Name>>;
  stop(): Promise<void>;
};

export function createJobs(address: DatabaseAddress): Jobs {
  // A fit holds its thread for seconds on end, while readers pause at every page and can share one.
  const fitting = createLane(address, 1);
  const reading = createLane(address, 4);
  return {
    run: (name, input) => (name === 'fit' ? fitting : reading).run(name, input),
    async stop() {
      await Promise.all([fitting.stop(), reading.stop()]);
    },
  };
}

type Job = {
  name: JobName;
  input: unknown;
  resolve: (result: never) => void;
  reject: (error: unknown) => void;
};

const MOST_WAITING = 64;

/** An idle thread is ended, which returns its memory. */
const IDLE_MS = 20_000;

/** Past the first a job fails, and the service lives on. Lower bounds also make V8 collect sooner. */
const resourceLimits = { maxOldGenerationSizeMb: 512, maxYoungGenerationSizeMb: 12 };

function createLane(address: DatabaseAddress, mostAtOnce: number): Jobs {
  const waiting: Job[] = [];
  const running = new Map<number, Job>();
  let thread: Worker | undefined;
  let idle: NodeJS.Timeout | undefined;
  let lastId = 0;
  let stopped = false;

  function startThread(): Worker {
    const entry = createRequire(import.meta.url).resolve('#built/service/jobs/thread.js');
    return new Worker(entry, { workerData: address, resourceLimits })
      .on('message', (reply: JobReply) => {
        const job = running.get(reply.id);
        running.delete(reply.id);
        if ('result' in reply) job?.resolve(reply.result as never);
        else if (reply.status) job?.reject(new Problem(reply.status, reply.error.message));
        else job?.reject(Object.assign(new Error(), reply.error));
        pump();
      })
      .on('error', (error) => {
        thread = undefined;
        failRunning(error);
        pump();
      });
  }

  function failRunning(error: unknown): void {
    for (const job of running.values()) job.reject(error);
    running.clear();
  }

  async function endThread(): Promise<void> {
    const ending = thread?.terminate();
    thread = undefined;
    await ending;
  }

  function pump(): void {
    clearTimeout(idle);
    for (const job of waiting.splice(0, mostAtOnce - running.size)) {
      thread ??= startThread();
      running.set(++lastId, job);
      thread.postMessage({ id: lastId, name: job.name, input: job.input });
    }
    if (running.size === 0) idle = setTimeout(endThread, IDLE_MS).unref();
  }

  const shuttingDown = (): Problem => new Problem(503, 'the service is shutting down: try again');
  return {
    run: (name, input) =>
      new Promise((resolve, reject) => {
        if (stopped) throw shuttingDown();
        if (waiting.length >= MOST_WAITING)
          throw new Problem(429, 'too many reports and fits are waiting: try again');
        waiting.push({ name, input, resolve, reject });
        pump();
      }),
    async stop() {
      stopped = true;
      for (const job of waiting.splice(0)) job.reject(shuttingDown());
      failRunning(shuttingDown());
      await endThread();
    },
  };
}
