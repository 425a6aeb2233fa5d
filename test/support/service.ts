// The real service, spoken to over HTTP: in the test's process, or in one of its own where that is what is tested.
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll } from 'vitest';
import { calibrant, type Started, start } from './command.js';
import { ANY_DATABASE, type DatabaseKind, freshDatabase } from './databases.js';
import { borrowBackend, serveInProcess } from './in-process.js';

export type Served = Awaited<ReturnType<typeof serve>>;

export function agentPath(agent: string, rest = ''): string {
  return `/v1/agents/${encodeURIComponent(agent)}${rest && `/${rest}`}`;
}

/** Requests to one service. Text and buffers are sent as they are, and anything else as JSON. */
export function apiOf(url: string, key?: string) {
  async function send(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const raw = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
    const response = await fetch(url + path, {
      method,
      headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
      body: raw ? body : JSON.stringify(body),
      redirect: 'manual',
    });
    const text = await response.text();
    const isJson = /^application\/(problem\+)?json/.test(response.headers.get('content-type') ?? '');
    return {
      status: response.status,
      headers: response.headers,
      text,
      json: isJson && text ? JSON.parse(text) : undefined,
    };
  }
  /** The JSON of an answer that must be 200. */
  async function ok(...request: Parameters<typeof send>) {
    const { status, text, json } = await send(...request);
    if (status !== 200) throw new Error(`${request[0]} ${request[1]} gave ${status}: ${text.slice(0, 300)}`);
    return json;
  }
  return {
    send,
    get: (path: string) => ok('GET', path),
    post: (path: string, body?: unknown, headers?: Record<string, string>) => ok('POST', path, body, headers),
    patch: (path: string, body: unknown) => ok('PATCH', path, body),
  };
}

/** Spawns `calibrant serve` with these flags, on a free port unless they name one. It needs no key unless told. */
export async function serve(flags: string[], env?: Record<string, string>) {
  const process = start(['serve', '--port', '0', ...flags], { CALIBRANT_ALLOW_KEYLESS: 'true', ...env });
  const url = await listeningUrl(process);
  async function kill(signal: NodeJS.Signals = 'SIGKILL') {
    process.child.kill(signal);
    return process.exited;
  }
  return { url, process, kill, ...apiOf(url) };
}

function listeningUrl(process: Started): Promise<string> {
  return new Promise((resolve, reject) => {
    process.child.stdout?.on('data', () => {
      const url = /listening on (\S+)\n/.exec(process.stdout)?.[1];
      if (url) resolve(url);
    });
    process.exited.then(() => reject(new Error(`the service did not start: ${process.stderr}`)));
  });
}

export type TestService = Awaited<ReturnType<typeof startService>>;

/** A service in this process, on an empty database. `stop` ends it and its replicas, and forgets their data. */
export async function startService(kind: DatabaseKind = ANY_DATABASE, flags: string[] = []) {
  const backend = await borrowBackend(kind);
  const started: { close(): Promise<void> }[] = [];
  /** One more on the same database: beside the first, or after it has been closed. */
  async function another(...moreFlags: string[]) {
    const served = await serveInProcess(backend, [...flags, ...moreFlags]);
    started.push(served);
    return { ...served, ...apiOf(served.url) };
  }
  async function stop() {
    await Promise.all(started.map(({ close }) => close()));
    await backend.giveBack();
  }
  return { ...(await another()), database: backend.database, another, stop };
}

/** One for all the tests of a `describe`. It is filled in before the first of them. */
function forAllTests<Service extends { stop(): Promise<void> }>(begin: () => Promise<Service>): Service {
  const service = {} as Service;
  beforeAll(async () => {
    Object.assign(service, await begin());
  });
  afterAll(() => service.stop?.());
  return service;
}

export function useService(kind?: DatabaseKind, flags?: string[]): TestService {
  return forAllTests(() => startService(kind, flags));
}

/** The same as a process of its own, for tests of what it prints and leaves on the machine. */
export function useSpawnedService(flags: string[], env?: Record<string, string>) {
  return forAllTests(async () => {
    const database = await freshDatabase('embedded');
    const served = await serve([...database.flags, ...flags], env);
    return { ...served, database, stop: () => served.kill().then(database.remove) };
  });
}

/** The secret of a new key. From the first one on, the service asks for a key. */
export async function createKey(service: TestService, ...flags: string[]): Promise<string> {
  const secret = (await calibrant(['keys', 'create', ...flags, ...service.database.flags])).stdout.trim();
  const asHolder = apiOf(service.url, secret);
  await eventually(async () => (await service.send('GET', '/v1/agents')).status === 401);
  await eventually(async () => (await asHolder.send('GET', '/v1/agents')).status !== 401);
  return secret;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Waits until `check` gives something truthy. It gives up after a minute or so, so it cannot hang a run. */
export async function eventually<Result>(
  check: () => Result | Promise<Result>,
): Promise<NonNullable<Result>> {
  for (let tries = 0; tries < 1200; tries++) {
    const result = await check();
    if (result) return result;
    await sleep(50);
  }
  throw new Error(`this never came true: ${check}`);
}
