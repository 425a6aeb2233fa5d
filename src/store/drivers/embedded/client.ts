import { statfs } from 'node:fs/promises';
import pLimit from 'p-limit';
import type { Driver, RunSql } from '../driver.js';
import { dial } from './lock.js';
import { type Reply, type Request, receive, send } from './messages.js';

type Waiting = { resolve: (rows: unknown[]) => void; reject: (error: Error) => void };

const failure = (message: string, code: string | undefined): Error =>
  Object.assign(new Error(message), { code });
const closed = (): Error => failure('the embedded database has stopped', 'CONNECTION_CLOSED');

/** Postgres grows a table by up to half of this at a time. */
const LEAST_FREE_BYTES = 1024 * 1024;

export async function connectToEmbedded(socket: string): Promise<Driver> {
  const connection = await dial(socket);
  const inTurn = pLimit(1);
  const listeners = new Map<string, (payload: string) => void>();
  // Replies come in the order of the requests.
  const waiting: Waiting[] = [];

  receive<Reply>(connection, (reply) => {
    if ('channel' in reply) listeners.get(reply.channel)?.(reply.payload);
    else if ('rows' in reply) waiting.shift()?.resolve(reply.rows);
    else waiting.shift()?.reject(failure(reply.error.message, reply.error.code));
  });
  connection.on('close', () => {
    for (const { reject } of waiting.splice(0)) reject(closed());
  });

  function ask(request: Request): Promise<unknown[]> {
    return new Promise((resolve, reject) => {
      if (connection.destroyed) throw closed();
      waiting.push({ resolve, reject });
      send(connection, request);
    });
  }

  const command = (sql: string, keepTurn: boolean): Promise<unknown[]> =>
    ask({ sql, params: [], asArrays: true, keepTurn });

  const run: RunSql = (sql, params, asArrays) => inTurn(ask, { sql, params, asArrays, keepTurn: false });

  async function transact<Result>(work: (run: RunSql) => Promise<Result>): Promise<Result> {
    try {
      await command('begin', true);
      const result = await work((sql, params, asArrays) => ask({ sql, params, asArrays, keepTurn: true }));
      await command('commit', false);
      return result;
    } catch (error) {
      await command('rollback', false);
      throw error;
    }
  }

  return {
    run,
    transaction: (work) => inTurn(() => transact(work)),
    async listen(channel, onMessage) {
      listeners.set(channel, onMessage);
      await run(`listen ${channel}`, [], true);
    },
    async hasRoom() {
      // The socket lies in the data folder, except on Windows.
      if (process.platform === 'win32') return true;
      const { bavail, bsize } = await statfs(socket);
      return bavail * bsize >= LEAST_FREE_BYTES;
    },
    async close() {
      connection.destroy();
    },
  };
}
