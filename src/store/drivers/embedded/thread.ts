// The embedded database's own thread, since a PGlite query blocks the thread that it runs on.
// It owns the folder and serves it over a socket: to the service, its jobs, and `calibrant keys`.
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { type MessagePort, parentPort, Worker, workerData } from 'node:worker_threads';
import type { PGlite } from '@electric-sql/pglite';
import pLimit from 'p-limit';
import { codeOf } from '../../../contract/problem.js';
import { isOutage } from '../outage.js';
import { openEngine, tidy } from './engine.js';
import { hasDatabase } from './folder.js';
import { claimFolder } from './lock.js';
import { type Reply, type Request, receive, send } from './messages.js';

const TIDY_EVERY_MS = 15_000;

const folder: string = workerData;
const parent = parentPort as MessagePort;
const connections = new Set<Socket>();

// PGlite is a single session, so connections take turns. The first turn is for opening it.
const inTurn = pLimit(1);
/** Waits for a turn, and gives the function that ends it. */
const takeTurn = (): Promise<() => void> => new Promise((give) => inTurn(() => new Promise<void>(give)));
const endOpening = await takeTurn();
let engine: PGlite;

const server = createServer(serveConnection);
const ownership = await claimFolder(folder, server);
if (ownership.ours) await serveUntilStopped();
else parent.postMessage({ ownership });

async function serveUntilStopped(): Promise<void> {
  if (!hasDatabase(folder)) {
    await once(new Worker(new URL('./create-thread.js', import.meta.url), { workerData: folder }), 'exit');
  }
  engine = await openEngine(folder, (crash) => {
    parent.postMessage({ crash });
    process.exit(1);
  });
  engine.onNotification((channel, payload) => {
    for (const connection of connections) send(connection, { channel, payload });
  });
  endOpening();
  const tidying = setInterval(async () => {
    await inTurn(tidy, engine).catch((error) => {
      // On a full disk, tidying waits for its next turn.
      if (!isOutage(error)) throw error;
    });
  }, TIDY_EVERY_MS);

  parent.postMessage({ ownership });
  await once(parent, 'message');

  clearInterval(tidying);
  for (const connection of connections) connection.destroy();
  await takeTurn();
  await engine.close();
  server.close();
  process.exit(0);
}

function serveConnection(connection: Socket): void {
  let endTurn: (() => void) | null = null;
  let work = Promise.resolve();

  async function answer(request: Request): Promise<void> {
    endTurn ??= await takeTurn();
    send(connection, await execute(request));
    if (request.keepTurn) return;
    endTurn();
    endTurn = null;
  }

  async function abandonTransaction(): Promise<void> {
    if (endTurn) await engine.query('rollback').finally(endTurn);
  }

  connections.add(connection);
  receive<Request>(connection, (request) => {
    work = work.then(() => answer(request));
  });
  // Every error is followed by "close".
  connection.on('error', () => {});
  connection.on('close', () => {
    connections.delete(connection);
    work = work.then(abandonTransaction);
  });
}

async function execute({ sql, params, asArrays }: Request): Promise<Reply> {
  try {
    const { rows } = await engine.query(sql, params, { rowMode: asArrays ? 'array' : 'object' });
    return { rows };
  } catch (error) {
    const code = codeOf(error);
    // Postgres gives every refusal a code. Without one, the engine itself is broken.
    if (code === undefined) throw error;
    return { error: { message: String(error), code } };
  }
}
