// Everything that a benchmark starts listens on loopback, lives in one scratch folder, and ends with it.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import postgres from 'postgres';

export const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

export const scratch = mkdtempSync(join(tmpdir(), 'calibrant-bench-'));
const cleanups = [() => rmSync(scratch, { recursive: true, force: true })];
process.on('exit', () => {
  for (const cleanup of cleanups.reverse()) cleanup();
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

let serverUrl;
let databases = 0;

async function startPostgres() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const folder = `${scratch}-postgres`;
  mkdirSync(folder);
  const script = (action) =>
    execFileSync(inProject('.ci/postgres'), [action, folder, `${port}`], { encoding: 'utf8' });
  cleanups.push(() => rmSync(folder, { recursive: true, force: true }));
  const url = script('start').trim();
  cleanups.push(() => script('stop'));
  return url;
}

export async function runSql(url, statement) {
  const sql = postgres(url, { max: 1 });
  return sql.unsafe(statement).finally(() => sql.end());
}

/** An empty database, as the flags that name it. A server's also has its `url`. */
export async function freshDatabase(kind) {
  const name = `bench_${databases++}`;
  if (kind === 'embedded') return { flags: ['--data', join(scratch, name)], drop: async () => {} };
  serverUrl ??= await startPostgres();
  await runSql(serverUrl, `create database ${name}`);
  const url = Object.assign(new URL(serverUrl), { pathname: name }).href;
  return {
    url,
    flags: ['--database-url', url],
    drop: () => runSql(serverUrl, `drop database ${name} with (force)`),
  };
}

export function launch(args, stdout, stderr, program = process.execPath) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(DATABASE_URL$|CALIBRANT_)/.test(name));
  const env = { ...Object.fromEntries(inherited), CALIBRANT_ALLOW_KEYLESS: 'true' };
  const child = spawn(program, args, { env, stdio: ['ignore', stdout, stderr] });
  cleanups.push(() => child.kill('SIGKILL'));
  return child;
}

/** Resident memory at its highest, which Linux keeps for each process. */
function peakOf({ pid }) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
}

/** Of all its threads. Linux counts it in hundredths. */
function cpuSecondsOf({ pid }) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

async function startServer(args) {
  const child = launch(args, 'pipe', 'ignore');
  const [said] = await once(child.stdout, 'data', { signal: AbortSignal.timeout(120_000) });
  const url = /http:\S+/.exec(said)[0];
  return {
    url,
    async call(method, path, body) {
      const response = await fetch(url + path, { method, body: body && JSON.stringify(body) });
      if (response.status !== 200) throw new Error(`${method} ${path} gave ${response.status}`);
      return response.json();
    },
    peakMegabytes: () => peakOf(child),
    cpuSeconds: () => cpuSecondsOf(child),
    resetPeak: () => writeFileSync(`/proc/${child.pid}/clear_refs`, '5'),
    async stop() {
      child.kill('SIGTERM');
      await once(child, 'exit');
    },
  };
}

export const MAIN = inProject('dist/cli/main.js');

export const startService = ({ flags }, main = MAIN) => startServer([main, 'serve', '--port', '0', ...flags]);
export const startBare = ({ url }, constant = {}) =>
  startServer([inProject('bench/bare.mjs'), url, JSON.stringify(constant)]);

/** Runs the command with its output thrown away, and returns its peak memory. `onNote` hears its stderr. */
export async function calibrant(args, onNote = () => {}, main = MAIN) {
  const child = launch([main, ...args], 'ignore', 'pipe');
  child.stderr.setEncoding('utf8').on('data', onNote);
  let peak = 0;
  const watching = setInterval(() => {
    if (child.exitCode === null) peak = Math.max(peak, peakOf(child));
  }, 200);
  const [code] = await once(child, 'exit').finally(() => clearInterval(watching));
  if (code !== 0) throw new Error(`calibrant ${args[0]} exited with ${code}`);
  return peak;
}
