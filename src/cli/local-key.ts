// The file through which `serve` hands its local key to the other commands. It is named after the
// port, so a command finds the key from its URL alone, and sends it to no other server.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { isLoopback } from '../http/loopback.js';

function fileFor({ port }: URL): string {
  const state = process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state');
  return join(state, 'calibrant', `${port || 80}.key`);
}

/** The file is removed when the process ends. */
export function saveLocalKey(url: string, secret: string): void {
  const file = fileFor(new URL(url));
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // One that a killed service left might have been made readable since.
  rmSync(file, { force: true });
  writeFileSync(file, secret, { mode: 0o600, flag: 'wx' });
  process.on('exit', () => {
    // The next service may have taken the port while this one was closing.
    if (readLocalKey(url) === secret) rmSync(file, { force: true });
  });
}

export function readLocalKey(url: string): string | undefined {
  const target = new URL(url);
  try {
    return isLoopback(target.hostname) ? readFileSync(fileFor(target), 'utf8') : undefined;
  } catch {
    return undefined;
  }
}
