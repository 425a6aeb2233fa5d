import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratchFolder } from '../../support/databases.js';
import { PGBOUNCER } from '../../support/machine.js';
import { eventually, freePort } from '../../support/service.js';

/** A PgBouncer in transaction mode before a server, until the test ends. Gives the URL through it. */
export async function aPgBouncer(serverUrl: string, mostClients = 100): Promise<string> {
  const [folder, port, server] = [scratchFolder(), await freePort(), new URL(serverUrl)];
  const password = server.password && `password=${decodeURIComponent(server.password)}`;
  const settings = `[databases]
* = host=${server.hostname} port=${server.port || 5432} user=${server.username} ${password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
max_client_conn = ${mostClients}
`;
  writeFileSync(join(folder, 'pgbouncer.ini'), settings);
  // It refuses to run as root.
  chmodSync(folder, 0o755);
  const user = process.getuid?.() === 0 ? ['--user', 'nobody'] : [];
  const child = spawn(PGBOUNCER, [...user, join(folder, 'pgbouncer.ini')]);
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true });
  });
  let log = '';
  child.stderr.on('data', (text) => {
    log += text;
  });
  await eventually(() => log.includes('process up'));
  return Object.assign(server, { host: `127.0.0.1:${port}` }).href;
}
