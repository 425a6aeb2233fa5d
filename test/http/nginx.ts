import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratchFolder } from '../support/databases.js';
import { NGINX } from '../support/machine.js';
import { eventually, freePort } from '../support/service.js';

/** The URL of a real nginx on loopback, with a bare `proxy_pass` to `target`. */
export async function aNginx(target, directives = '') {
  const [folder, port] = [scratchFolder(), await freePort()];
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((use) => `${use}_temp_path ${use};`);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid pid; events {}
    http { access_log off; ${paths.join(' ')}
      server { listen 127.0.0.1:${port}; location / { proxy_pass ${target}; ${directives} } } }`,
  );
  const child = spawn(NGINX, ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], { stdio: 'ignore' });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exited;
    rmSync(folder, { recursive: true });
  });
  const url = `http://127.0.0.1:${port}`;
  await eventually(() => fetch(`${url}/healthz`).catch(() => false));
  return url;
}
