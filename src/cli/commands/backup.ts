import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import type { Command } from 'commander';
import { decodeStream, inflating } from '../../formats/decode.js';
import { counted } from '../../report/present/format.js';
import type { Database } from '../../store/database.js';
import { backUp, restore } from '../../store/maintenance/backup.js';
import { openInput, openSpool } from '../input-paths.js';
import { addDatabaseFlags, withDatabase } from '../options.js';
import { note, print, printableLines, write } from '../output.js';

const writeSafely = (json: string): Promise<void> =>
  write(process.stdout.isTTY ? printableLines(json) : json);

export function defineBackup(command: Command): void {
  addDatabaseFlags(command).action(async () => {
    const rows = await withDatabase(command, 'copy', (database) =>
      'url' in database.address ? backUp(database, writeSafely) : backUpThroughSpool(database),
    );
    note(`Backed up ${counted(rows, 'row')}.`);
  });
}

export function defineRestore(command: Command): void {
  addDatabaseFlags(command)
    .argument('<file>', 'a backup, gzipped or not; - for standard input')
    .action(async (path: string) => {
      const text = decodeStream((await inflating(await openInput(path)))());
      const rows = await withDatabase(command, 'own', (database) => restore(database, linesOf(text)));
      await print(`Restored ${counted(rows, 'row')}.`);
    });
}

/** The embedded database serves no one else during a backup, so that must not wait on a slow reader. */
async function backUpThroughSpool(database: Database): Promise<number> {
  const spool = openSpool();
  const rows = await backUp(database, async (text) => {
    if (!spool.write(text)) await once(spool, 'drain');
  });
  await once(spool.end(), 'close');
  for await (const chunk of createReadStream(spool.path, 'utf8')) await writeSafely(chunk);
  return rows;
}

/** Since Node 24 `readline` also splits at U+2028, which JSON may hold, and split2 is quadratic in a line's length. */
async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let pending = '';
  for await (const chunk of chunks) {
    const lines = chunk.split('\n');
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? '';
    yield* lines;
  }
  if (pending !== '') yield pending;
}
