// What `serve` leaves for the other commands on its machine: its local key, and where its data is. The files are
// named after the port, so a command finds the key from its URL alone, and sends it to no other server.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { jsonIn } from '../contract/text.js';
import { isLoopback } from '../http/loopback.js';

/** Without a `folder`, it uses a Postgres server. */
export type LocalService = { url: string; pid: number; folder?: string };

const stateFolder = (): string =>
  join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'calibrant');
const fileFor = (url: string, type: string): string =>
  join(stateFolder(), `${new URL(url).port || 80}.${type}`);

function unlessFailed<Result>(attempt: () => Result): Result | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}

const read = (file: string): string | undefined => unlessFailed(() => readFileSync(file, 'utf8'));

/** The file is removed when the process ends. */
function save(file: string, text: string): void {
  mkdirSync(stateFolder(), { recursive: true, mode: 0o700 });
  // One that a killed service left might have been made readable since.
  rmSync(file, { force: true });
  writeFileSync(file, text, { mode: 0o600, flag: 'wx' });
  process.on('exit', () => {
    // The next service may have taken the port while this one was closing.
    if (read(file) === text) rmSync(file, { force: true });
  });
}

export function saveLocalKey(url: string, secret: string): void {
  save(fileFor(url, 'key'), secret);
}

export function readLocalKey(url: string): string | undefined {
  return isLoopback(new URL(url).hostname) ? read(fileFor(url, 'key')) : undefined;
}

/** Only a hint, so a service runs without it where it cannot be written. */
export function saveLocalService(url: string, folder: string | undefined): void {
  unlessFailed(() => save(fileFor(url, 'json'), JSON.stringify({ url, pid: process.pid, folder })));
}

/** A service that was killed leaves its file behind. Signal 0 only asks whether its process lives. */
export function runningServices(): LocalService[] {
  return (unlessFailed(() => readdirSync(stateFolder())) ?? [])
    .filter((name) => name.endsWith('.json'))
    .map((name) => jsonIn(read(join(stateFolder(), name)) ?? '') as LocalService)
    .filter((service) => unlessFailed(() => process.kill(service.pid, 0)));
}
