import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { Command } from 'commander';
import { Problem } from '../../contract/problem.js';
import { inflating } from '../../formats/file.js';
import { backUp, restore } from '../../store/backup.js';
import { openInput } from '../input-file.js';
import { addDatabaseFlags, locationOf, withDatabase } from '../options.js';
import { counted } from '../../report/wording.js';
import { note, print, write } from '../output.js';

export function addBackup(program: Command): void {
  addDatabaseFlags(
    program.command('backup').description('write the whole database to standard output'),
  ).action(async (_flags: unknown, command: Command) => {
    const location = locationOf(command);
    // A mistyped folder would otherwise be created, and give an empty backup that looks sound.
    if ('folder' in location && !existsSync(location.folder)) {
      throw new Problem(404, `there is no database in ${location.folder}: give --data or --database-url`);
    }
    note(
      `Backed up ${counted(await withDatabase(command, 'join', (database) => backUp(database, write)), 'row')}.`,
    );
  });

  addDatabaseFlags(program.command('restore').description('fill an empty database from a backup'))
    .argument('<file>', 'a backup, gzipped or not')
    .action(async (path: string, _flags: unknown, command: Command) => {
      const open = await inflating(await openInput(path));
      // A generator, since readline would start at once and drop what it reads before anyone listens.
      async function* lines(): AsyncGenerator<string> {
        yield* createInterface(Readable.from(open()));
      }
      await print(
        `Restored ${counted(await withDatabase(command, 'refuse', (database) => restore(database, lines())), 'row')}.`,
      );
    });
}
