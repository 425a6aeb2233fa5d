import { cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { spawnCalibrant, start } from '../support/command.js';
import { DATABASES, runSql, scratchFolder } from '../support/databases.js';
import { aConnection, aDatabase, aService } from '../support/fixtures.js';
import { labelledRuns } from '../support/runs.js';
import { agentPath, eventually, startService } from '../support/service.js';
import { simulation, trials } from '../support/trials.js';
import { aLedger, ITEMS } from './ledger.js';

const ROUNDS = trials(1, 3);

/** This release with one more migration, made of these statements. Returns its command. */
function nextRelease(statements: string[]): string {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const part of ['dist', 'migrations', 'package.json'])
    cpSync(part, join(folder, part), { recursive: true });
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  const journalPath = join(folder, 'migrations/meta/_journal.json');
  const journal = JSON.parse(readFileSync(journalPath, 'utf8'));
  journal.entries.push({ ...journal.entries[0], tag: 'next' });
  writeFileSync(journalPath, JSON.stringify(journal));
  writeFileSync(join(folder, 'migrations/next.sql'), statements.join('--> statement-breakpoint'));
  return join(folder, 'dist/cli/main.js');
}

describe.each(DATABASES)('kill -9, on the %s database', (kind) => {
  it('loses nothing acknowledged during ingest', async () => {
    const [{ flags }, ledger] = [await aDatabase(kind), aLedger()];
    let service = await aService(flags);
    ledger.start(() => [service.url]);
    for (let round = 0; round < ROUNDS; round++) {
      await ledger.progress(ITEMS / ROUNDS);
      await service.kill();
      service = await aService(flags);
    }
    await ledger.stop();
    expect(ledger.statuses.get('no answer')).toBeGreaterThan(0);
    await ledger.audit(service.url, `kill -9 during ingest, ${kind}`);
  });

  simulation('loses nothing during a fit, keeps the last policy, and fits again', async () => {
    const [database, ledger] = [await aDatabase(kind), aLedger()];
    const service = await aService(database.flags);
    await service.post('/v1/runs', labelledRuns('fitted', 2_000));
    const last = await service.post(agentPath('fitted', 'fit'));
    ledger.start(() => [service.url]);
    await ledger.progress(ITEMS);

    const connection = await aConnection(database);
    const fitting = service.send('POST', agentPath('fitted', 'fit')).catch(() => 'killed');
    await eventually(
      async () =>
        (await connection.run('select from calibrant.agents where lease_holder is not null')).length,
    );
    await service.kill();
    expect(await fitting).toBe('killed');
    await ledger.stop();

    const restarted = await aService(database.flags);
    expect(await restarted.get(agentPath('fitted', 'policy'))).toEqual(last);
    expect((await restarted.post(agentPath('fitted', 'fit'))).policy).toBe(last.policy + 1);
    await ledger.audit(restarted.url, `kill -9 during a fit, ${kind}`);
  });

  simulation(
    'loses nothing during a migration, and refuses the database once a newer release has it',
    async () => {
      const [{ flags, location }, ledger] = [await aDatabase(kind), aLedger()];
      const service = await aService(flags);
      ledger.start(() => [service.url]);
      await ledger.progress(ITEMS);
      await ledger.stop();
      await service.kill();

      // It destroys the events and then lingers, so only a rollback can bring them back.
      const leaveMark = `do $$ begin execute format('copy (select) to %L', current_setting('data_directory') || '/mark'); end $$`;
      const linger =
        kind === 'embedded'
          ? [leaveMark, 'select count(*) from generate_series(1, 1e4) a, generate_series(1, 1e5) b']
          : ['select pg_sleep(5)'];
      const migrating = start(
        ['serve', '--port', '0', ...flags],
        {},
        nextRelease(['delete from calibrant.event_chunks', ...linger]),
      );
      onTestFinished(() => void migrating.child.kill('SIGKILL'));
      await eventually(async () =>
        kind === 'embedded'
          ? existsSync(join(location.folder, 'postgres/mark'))
          : (
              await runSql(
                location.url,
                `select from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()`,
              )
            ).length,
      );
      migrating.child.kill('SIGKILL');
      await migrating.exited;

      const restarted = await aService(flags);
      await ledger.audit(restarted.url, `kill -9 during a migration, ${kind}`);
      await restarted.kill();

      expect(
        await start(['keys', 'list', ...flags], {}, nextRelease(['create table calibrant.more ()'])).exited,
      ).toBe(0);
      const refused = await spawnCalibrant(['serve', '--port', '0', ...flags]);
      expect([refused.code, refused.stderr]).toEqual([
        1,
        expect.stringMatching(/^error: this database is from a newer release.*\n$/),
      ]);
    },
  );

  it('fits again once the lease of a fit that died has run out', async () => {
    const service = await startService(kind);
    onTestFinished(service.stop);
    await service.post('/v1/runs', labelledRuns('leased', 60));
    const last = await service.post(agentPath('leased', 'fit'));
    const { run } = await aConnection(service.database);
    await run(
      `update calibrant.agents set lease_holder = 'dead', lease_until = now() + interval '0.3 seconds'`,
    );
    expect((await service.post(agentPath('leased', 'fit'))).policy).toBe(last.policy + 1);
  });

  it('keeps the last policy when a fit fails, and shows the failure in the log and the metrics', async () => {
    const service = await startService(kind);
    onTestFinished(service.stop);
    await service.post('/v1/runs', labelledRuns('fragile', 60));
    const last = await service.post(agentPath('fragile', 'fit'));
    const { run } = await aConnection(service.database);
    await run('alter table calibrant.policies add constraint refuses check (false) not valid');
    onTestFinished(() => run('alter table calibrant.policies drop constraint refuses'));

    const { status, json } = await service.send('POST', agentPath('fragile', 'fit'));
    expect([status, json.detail]).toEqual([500, expect.stringContaining(json.requestId)]);
    expect(await service.get(agentPath('fragile', 'policy'))).toEqual(last);
    expect((await service.send('GET', '/metrics')).text).toContain(
      'calibrant_fit_seconds_count{result="failed"} 1',
    );
    await eventually(() => service.log().includes(json.requestId));
    expect(service.log()).toMatch(/"code":"23514".*a fit failed/);
    expect(service.log()).not.toContain('fragile');
  });
});
