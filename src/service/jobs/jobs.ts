// Long computations run on other threads, so that an agent's request never waits behind one.
import { createRequire } from 'node:module';
import { Piscina } from 'piscina';
import { Problem } from '../../contract/problem.js';
import type { DatabaseAddress } from '../../store/database.js';
import { isOutOfMemory } from './scoring.js';
import type { JobInput, JobName, JobReply, JobResult } from './thread.js';

export type Jobs = {
  run<Name extends JobName>(name: Name, input: JobInput<Name>): Promise<JobResult<Name>>;
  stop(): Promise<void>;
};

/** An idle thread ends, which returns its memory. The readers' holds the tallies that make a report quick. */
const IDLE_MS = 20_000;
const TALLIES_KEPT_MS = 60 * 60_000;

export function createJobs(address: DatabaseAddress): Jobs {
  // A fit holds its thread for seconds on end, while readers pause at every page and can share one.
  const fitting = createJobThread(address, 1);
  const reading = createJobThread(address, 4, TALLIES_KEPT_MS);
  const alone = createJobThread(address, 1);
  return {
    run(name, input) {
      if (name === 'fit') return fitting.run(name, input);
      // A thread that runs out of memory takes all its jobs with it. Run one by one, only the cause fails.
      return reading
        .run(name, input)
        .catch((error) => (isOutOfMemory(error) ? alone.run(name, input) : Promise.reject(error)));
    },
    async stop() {
      await Promise.all([fitting.stop(), reading.stop(), alone.stop()]);
    },
  };
}

const MOST_WAITING = 64;

/** The thread starts with its first job. */
function createJobThread(address: DatabaseAddress, jobsAtOnce: number, idleTimeout = IDLE_MS): Jobs {
  const pool = new Piscina<unknown, JobReply>({
    filename: createRequire(import.meta.url).resolve('#built/service/jobs/thread.js'),
    workerData: address,
    minThreads: 0,
    maxThreads: 1,
    concurrentTasksPerWorker: jobsAtOnce,
    idleTimeout,
    stricterFIFO: true,
    // Waiting on atomics would block the thread's database connection between jobs.
    atomics: 'disabled',
    // Past the first a job fails, and the service lives on. Lower bounds also make V8 collect sooner.
    resourceLimits: { maxOldGenerationSizeMb: 512, maxYoungGenerationSizeMb: 12 },
  });
  // A thread that dies while idle costs no job.
  pool.on('error', () => {});
  let stopped: Problem | undefined;

  return {
    async run(name, input) {
      if (stopped) throw stopped;
      if (pool.queueSize >= MOST_WAITING)
        throw new Problem(429, 'too many reports and fits are waiting: try again');
      const reply = await pool.run({ name, input }).catch((error) => {
        // Piscina replaces a dead thread only for a new job, so those that wait would wait for ever.
        if (!stopped) pool.run({ name: 'wake' }).catch(() => {});
        throw stopped ?? error;
      });
      if ('result' in reply) return reply.result as never;
      const { status, error } = reply;
      throw status ? new Problem(status, error.message) : Object.assign(new Error(), error);
    },
    stop() {
      stopped = new Problem(503, 'the service is shutting down: try again');
      return pool.destroy();
    },
  };
}
