// PGlite takes no lock, and two processes on one folder lose rows in silence. So the owner of a
// folder listens on a socket inside it. The kernel closes that socket when the owner dies, and,
// unlike a process id, it means the same in every container that mounts the folder.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, realpath, rm, symlink } from 'node:fs/promises';
import { createConnection, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../../../contract/problem.js';

/** The socket of the folder's owner, and whether that is us. */
export type Ownership = { socket: string; ours: boolean };

/** Makes `server` the owner of the folder, unless it has a living one. */
export async function claimFolder(folder: string, server: Server): Promise<Ownership> {
  if (process.platform === 'win32') return claimPipe(folder, server);
  const sockets = join(folder, 'sockets');
  await mkdir(sockets, { recursive: true, mode: 0o700 });

  // Listen first and look second: of two that start together, at least one sees the other.
  const ours = join(sockets, randomBytes(6).toString('hex'));
  await byShortPath(ours, (path) => once(server.listen(path), 'listening'));
  for (const entry of await readdir(sockets)) {
    const socket = join(sockets, entry);
    if (socket === ours) continue;
    if (await isAlive(socket)) {
      server.close();
      return { socket, ours: false };
    }
    await rm(socket, { force: true });
  }
  return { socket: ours, ours: true };
}

/** Windows has no socket files, but gives a pipe's name to one process at a time. */
async function claimPipe(folder: string, server: Server): Promise<Ownership> {
  const digest = createHash('sha256')
    .update(await realpath(folder))
    .digest('hex');
  const socket = `\\\\.\\pipe\\calibrant-${digest.slice(0, 32)}`;
  try {
    await once(server.listen(socket), 'listening');
    return { socket, ours: true };
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE') return { socket, ours: false };
    throw error;
  }
}

export function dial(socket: string): Promise<Socket> {
  return byShortPath(socket, async (path) => {
    // Every error is followed by "close", which is what users of the connection watch.
    const connection = createConnection(path).on('error', () => {});
    await once(connection, 'connect');
    return connection;
  });
}

async function isAlive(socket: string): Promise<boolean> {
  try {
    (await dial(socket)).destroy();
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT', 'ENOTSOCK'].includes(codeOf(error) ?? '');
  }
}

const LONGEST_SOCKET_PATH = 100;

/** Systems cut a long socket path without a word, so a deep folder is reached through a link. */
async function byShortPath<Result>(socket: string, use: (path: string) => Promise<Result>): Promise<Result> {
  if (Buffer.byteLength(socket) <= LONGEST_SOCKET_PATH) return use(socket);
  const scratch = await mkdtemp(join(tmpdir(), 'calibrant-'));
  try {
    await symlink(dirname(socket), join(scratch, 'to'));
    return await use(join(scratch, 'to', basename(socket)));
  } finally {
    await rm(scratch, { recursive: true });
  }
}
