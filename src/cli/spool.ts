import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A temporary file to write to, which is removed when the command ends. */
export function openSpool(): ReturnType<typeof createWriteStream> {
  const folder = mkdtempSync(join(tmpdir(), 'calibrant-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  // Left to itself, an interrupt would skip that.
  process.once('SIGINT', () => process.exit(130));
  return createWriteStream(join(folder, 'spool'));
}
