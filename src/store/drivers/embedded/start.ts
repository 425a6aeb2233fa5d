import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { codeOf, Problem } from '../../../contract/problem.js';
import { DISK_FULL } from '../outage.js';
import type { Crash } from './engine.js';
import { hasDatabase, requireOwnMajor } from './folder.js';
import type { Ownership } from './lock.js';

export type Embedded = Ownership & {
  /** Resolves when the database's thread has ended, whether it was asked to or not. */
  ended: Promise<unknown>;
  /** Fails, with the reason, if the database had crashed. */
  stop(): Promise<void>;
};

export async function startEmbedded(folder: string): Promise<Embedded> {
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    if (hasDatabase(folder)) requireOwnMajor(folder);
    return await startThread(folder);
  } catch (error) {
    if (error instanceof Problem) throw error;
    // PGlite's file layer throws plain objects.
    const reason = codeOf(error) ?? (error instanceof Error ? String(error) : 'a file operation failed');
    throw new Problem(
      503,
      `cannot keep data in ${folder} (${reason}): give --data a folder that you can write to, on a disk with room`,
    );
  }
}

async function startThread(folder: string): Promise<Embedded> {
  const entry = createRequire(import.meta.url).resolve('#built/store/drivers/embedded/thread.js');
  const thread = new Worker(entry, { workerData: resolve(folder) });
  let crash: Crash | undefined;
  thread.on('message', (message: { crash?: Crash }) => {
    crash ??= message.crash;
  });
  thread.on('error', (error) => {
    crash ??= { code: codeOf(error), message: error.name };
  });
  const ended = new Promise((resolve) => thread.once('exit', resolve));

  async function stop(): Promise<void> {
    thread.postMessage('stop');
    await ended;
    if (crash) throw crashProblem(folder, crash);
  }

  const [{ ownership }] = (await once(thread, 'message')) as [{ ownership: Ownership }];
  if (crash) await stop();
  return { ...ownership, ended, stop };
}

function crashProblem(folder: string, { code, message }: Crash): Problem {
  return new Problem(
    503,
    code === DISK_FULL
      ? `the disk that holds ${folder} is full, so the embedded database has stopped: free some space, and start again`
      : `the embedded database in ${folder} has stopped (${message}): start again, and if that fails, restore a backup`,
  );
}
