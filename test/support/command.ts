// The built `calibrant` command, run as a user would run it.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Optimising the embedded database's WebAssembly costs a short-lived process more than it saves. */
const OPTIMISE_LESS = '--liftoff-only';

export type Started = { child: ChildProcess; stdout: string; stderr: string; exited: Promise<number | null> };

/** The developer's own DATABASE_URL or CALIBRANT_URL must never reach a test. */
export function start(args: string[], env: Record<string, string> = {}, main = MAIN, cwd?: string): Started {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(DATABASE_URL$|CALIBRANT_)/.test(name));
  const child = spawn(process.execPath, [OPTIMISE_LESS, main, ...args], {
    env: { ...Object.fromEntries(inherited), ...env },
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

export async function calibrant(
  args: string[],
  options: { env?: Record<string, string>; input?: string; cwd?: string } = {},
) {
  const started = start(args, options.env, MAIN, options.cwd);
  started.child.stdin?.end(options.input);
  const code = await started.exited;
  return { code, stdout: started.stdout, stderr: started.stderr };
}
