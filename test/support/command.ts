// The built `calibrant` command.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import pLimit from 'p-limit';
import { vi } from 'vitest';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export type Started = { child: ChildProcess; stdout: string; stderr: string; exited: Promise<number | null> };

/** With the flag that vitest.config.ts explains. */
export function start(args: string[], env: Record<string, string> = {}, main = MAIN, cwd?: string): Started {
  const child = spawn(process.execPath, ['--liftoff-only', main, ...args], {
    env: { ...process.env, ...env },
    cwd,
  });
  const started: Started = {
    child,
    stdout: '',
    stderr: '',
    exited: once(child, 'close').then(([code]) => code),
  };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      started[stream] += text;
    });
  }
  return started;
}

type Options = { env?: Record<string, string>; input?: string; cwd?: string };

/** Runs it as a user would, in a process of its own. */
export async function spawnCalibrant(args: string[], { env, input, cwd }: Options = {}) {
  const started = start(args, env, MAIN, cwd);
  started.child.stdin?.end(input);
  const code = await started.exited;
  return { code, stdout: started.stdout, stderr: started.stderr };
}

const oneAtATime = pLimit(1);

/** Runs it in this process, since loading the code takes longer than most commands do. It must end by itself, and leave no timer. */
export function calibrant(args: string[], options: Omit<Options, 'cwd'> = {}) {
  return oneAtATime(runHere, args, options);
}

function aRecorder() {
  const chunks: Buffer[] = [];
  const stream = new Writable({
    write(chunk, _encoding, done) {
      chunks.push(chunk);
      done();
    },
  });
  return { stream, text: () => Buffer.concat(chunks).toString() };
}

const EXITED = new Error('the command has exited');
let runs = 0;

async function runHere(args: string[], { env, input = '' }: Options) {
  const [stdout, stderr] = [aRecorder(), aRecorder()];
  const stdin = Readable.from([Buffer.from(input)], { objectMode: false });
  const atExit: (() => void)[] = [];
  const before = { argv: process.argv, env: process.env, exitCode: undefined };
  Object.assign(process, { argv: [process.execPath, MAIN, ...args], env: { ...process.env, ...env } });
  const stubs = [
    vi.spyOn(process, 'stdin', 'get').mockReturnValue(stdin),
    vi.spyOn(process, 'stdout', 'get').mockReturnValue(stdout.stream),
    vi.spyOn(process, 'stderr', 'get').mockReturnValue(stderr.stream),
    vi.spyOn(process, 'on').mockImplementation((event, listener) => {
      if (event === 'exit') atExit.push(listener);
      return process;
    }),
    vi.spyOn(process, 'exit').mockImplementation((code) => {
      process.exitCode = code;
      throw EXITED;
    }),
  ];
  try {
    // The query has Node run this one module anew.
    await import(`${MAIN}?run=${runs++}`).catch((error) => error === EXITED || Promise.reject(error));
    return { code: process.exitCode ?? 0, stdout: stdout.text(), stderr: stderr.text() };
  } finally {
    for (const stub of stubs) stub.mockRestore();
    for (const listener of atExit) listener();
    Object.assign(process, before);
  }
}
