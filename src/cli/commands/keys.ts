import { existsSync, realpathSync } from 'node:fs';
import type { Command } from 'commander';
import { z } from 'zod';
import { name, oneOf } from '../../contract/fields.js';
import { type Key, type KeyScope, SCOPES } from '../../contract/key.js';
import { Problem } from '../../contract/problem.js';
import { createKey, listKeys, revokeKey } from '../../service/keys.js';
import { readLocalKey, runningServices } from '../local-services.js';
import { addDatabaseFlags, locationOf, parsedBy, withDatabase } from '../options.js';
import { note, print, printJson } from '../output.js';
import { callForJson, urlOption } from '../remote.js';

type CreateFlags = { scope?: KeyScope[]; agent?: string; name?: string; json?: boolean };

const readScopes = parsedBy(
  z
    .string()
    .transform((text) => text.split(','))
    .pipe(z.array(oneOf(SCOPES))),
);

export function defineKeys(keys: Command): void {
  addDatabaseFlags(keys.command('create').description('make a key, and print it this once'))
    .option(
      '--scope <scopes>',
      'any of ingest,read,admin (default: admin, or ingest with --agent)',
      (text, given: KeyScope[] = []) => [...new Set([...given, ...readScopes(text)])],
    )
    .option('--agent <name>', 'limit the key to this agent', parsedBy(name))
    .option('--name <text>', 'what the key is for', parsedBy(name))
    .option('--json', 'print the key with its details')
    .action(async (flags: CreateFlags, command: Command) => {
      const { agent = null, scope: scopes = [agent === null ? 'admin' : 'ingest'] } = flags;
      checkAgainstServices(command);
      const key = await withDatabase(command, 'change', async (database) => {
        if ((await listKeys(database)).length === 0)
          note(
            'This is the first key: from now on every caller needs one, and the local key no longer works.',
          );
        return createKey(database, { name: flags.name ?? null, scopes, agent });
      });
      if (flags.json) return printJson(key);
      note(`New ${describeKey(key)}. It is not shown again:`);
      await print(key.secret);
    });

  keys
    .command('local')
    .description('print the admin key that a running service made for itself, if it has no other')
    .addOption(urlOption())
    .action(async ({ url }: { url: string }) => {
      const secret = readLocalKey(url);
      if (secret && (await isAccepted(url, secret))) return print(secret);
      throw new Problem(
        404,
        `you have no local key for ${url}: start it with "calibrant serve", or give --url. Once a service has other keys it has none: use one of those, or "calibrant keys create"`,
      );
    });

  addDatabaseFlags(keys.command('list').description('list the keys, without their secrets'))
    .option('--json', 'print them as JSON')
    .action(async (flags: { json?: boolean }, command: Command) => {
      const all = await withDatabase(command, 'inspect', listKeys);
      if (flags.json) return printJson(all);
      await print(
        all.map(describeKey).join('\n') || 'No keys: until one is made, the service goes by its local key.',
      );
    });

  addDatabaseFlags(
    keys.command('revoke').description('make a key stop working').argument('<id>', 'as "keys list" shows it'),
  ).action(async (id: string, _flags: unknown, command: Command) => {
    await withDatabase(command, 'inspect', (database) => revokeKey(database, id));
    await print(`Revoked key ${id}.`);
  });
}

/** A key works only for a service on its database. A folder that was named may be for one that is yet to start. */
function checkAgainstServices(command: Command): void {
  const location = locationOf(command);
  if (!('folder' in location)) return;
  const services = runningServices();
  const real = existsSync(location.folder) ? realpathSync(location.folder) : location.folder;
  const [other] = services;
  if (!other || services.some(({ folder }) => folder === real)) return;
  const remedy = other.folder ? `--data ${other.folder}` : 'its --database-url';
  const mismatch = `a key in ${location.folder} would not work for the service at ${other.url}: give ${remedy}`;
  if (command.opts().data) note(`warning: ${mismatch}`);
  else throw new Problem(409, `${mismatch}, or --data ${location.folder} if you mean that folder`);
}

/** The key's file outlasts the key, which ends with the first lasting one, or when its service is killed. */
function isAccepted(url: string, key: string): Promise<boolean> {
  return callForJson({ url, key }, { path: '/v1/agents' }).then(
    () => true,
    (error) => (error instanceof Problem && error.status === 401 ? false : Promise.reject(error)),
  );
}

function describeKey(key: Key): string {
  const state = key.revokedAt
    ? `revoked ${key.revokedAt.slice(0, 10)}`
    : `made ${key.createdAt.slice(0, 10)}`;
  const agents = key.agent === null ? 'every agent' : `agent ${JSON.stringify(key.agent)}`;
  return `key ${key.id}${key.name === null ? '' : ` (${key.name})`}: ${key.scopes.join(', ')} on ${agents}, ${state}`;
}
