import fs, { fstatSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openEngine, tidy } from '../../src/store/drivers/embedded/engine.js';
import { claimFolder } from '../../src/store/drivers/embedded/lock.js';
import { spawnCalibrant } from '../support/command.js';
import { scratchFolder } from '../support/databases.js';
import { aDatabase, aService } from '../support/fixtures.js';

async function anEngine() {
  const { folder } = (await aDatabase('embedded')).location;
  const engine = await openEngine(folder);
  onTestFinished(() => engine.close());
  await engine.exec('create table things (number integer)');
  return { engine, folder };
}

describe('the embedded database', () => {
  it('syncs its log to the disk at each commit', async () => {
    const { engine, folder } = await anEngine();
    const synced = [];
    const spy = vi
      .spyOn(fs, 'fsyncSync')
      .mockImplementation((descriptor) => void synced.push(fstatSync(descriptor).ino));
    syncBuiltinESMExports();
    onTestFinished(() => {
      spy.mockRestore();
      syncBuiltinESMExports();
    });
    for (const number of [1, 2, 3]) await engine.query('insert into things values ($1)', [number]);

    const log = join(folder, 'postgres/pg_wal');
    const logFiles = readdirSync(log).map((file) => statSync(join(log, file)).ino);
    expect(synced.filter((file) => logFiles.includes(file))).toHaveLength(3);
  });

  it('gives back the space of deleted rows', async () => {
    const { engine } = await anEngine();
    await engine.exec('insert into things select generate_series(1, 5000)');
    await engine.exec('delete from things');
    await tidy(engine);
    expect((await engine.query(`select pg_relation_size('things') as bytes`)).rows).toEqual([{ bytes: 0 }]);
  });

  it('says what to do with the folder of another Postgres major', async () => {
    const { flags, location } = await aDatabase('embedded');
    writeFileSync(join(location.folder, 'postgres/PG_VERSION'), '16\n');
    expect(await spawnCalibrant(['serve', '--port', '0', ...flags])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: .* Postgres 16, .*calibrant backup.*calibrant restore.*\n$/),
    });
  });

  it('refuses a second service on a folder, and takes the folder of one that died', async () => {
    const { flags } = await aDatabase('embedded');
    const first = await aService(flags);
    const second = await spawnCalibrant(['serve', '--port', '0', ...flags]);
    expect([second.code, second.stderr]).toEqual([
      1,
      expect.stringMatching(/^error: .* is in use by another Calibrant process.*\n$/),
    ]);
    await first.get('/readyz');
    await first.kill('SIGKILL');
    await (await aService(flags)).get('/readyz');
  });

  it.each([1, 200])(
    'never has two owners among many that claim a folder at once, %i characters deep',
    async (depth) => {
      const scratch = scratchFolder();
      const folder = join(scratch, 'd'.repeat(depth));
      mkdirSync(folder);
      const servers = Array.from({ length: 9 }, () => createServer((connection) => connection.destroy()));
      onTestFinished(() => {
        for (const server of servers) server.close();
        rmSync(scratch, { recursive: true });
      });
      const claims = await Promise.all(servers.slice(1).map((server) => claimFolder(folder, server)));
      claims.push(await claimFolder(folder, servers[0]));
      expect(claims.filter(({ ours }) => ours)).toHaveLength(1);
    },
  );
});
