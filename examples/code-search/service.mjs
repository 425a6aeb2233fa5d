import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const COMMAND = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** A service of its own, on a free port, with a database that is thrown away afterwards. */
export async function withService(work) {
  const data = await mkdtemp(join(tmpdir(), 'calibrant-demo-'));
  const child = spawn(
    process.execPath,
    [COMMAND, 'serve', '--port', '0', '--allow-keyless', '--data', data, '--log-level', 'silent'],
    {
      // Without the caller's settings, which might name a real database.
      env: {},
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  const exited = once(child, 'exit');
  try {
    for await (const line of createInterface({ input: child.stdout })) {
      const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
      if (url) return await work(url);
    }
    throw new Error('the service did not start');
  } finally {
    child.kill();
    await exited;
    await rm(data, { recursive: true });
  }
}
