import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { calibrant } from '../support/command.js';
import { runSql, scratchFolder } from '../support/databases.js';
import { aDatabase, aService } from '../support/fixtures.js';
import { needing } from '../support/needs.js';
import { labelledRuns } from '../support/runs.js';
import { agentPath, eventually, freePort } from '../support/service.js';
import { aLedger, ITEMS } from './ledger.js';

/** A server of the test's own, since it will be stopped. */
async function aPostgres() {
  const [folder, port] = [scratchFolder(), await freePort()];
  let running = false;
  function turn(action: 'start' | 'stop') {
    const url = execFileSync('.ci/postgres', [action, folder, `${port}`], { encoding: 'utf8' }).trim();
    running = action === 'start';
    return url;
  }
  onTestFinished(() => {
    if (running) turn('stop');
    rmSync(folder, { recursive: true });
  });
  return { url: turn('start'), turn };
}

needing('server', describe)('on a Postgres server', () => {
  it('rides out a stop and a restart of Postgres', async () => {
    const postgres = await aPostgres();
    const service = await aService(['--database-url', postgres.url]);
    const ledger = aLedger();
    await service.post('/v1/runs', labelledRuns('steady', 60));
    const { policy } = await service.post(agentPath('steady', 'fit'));
    ledger.start(() => [service.url]);
    await ledger.progress(ITEMS / 2);

    postgres.turn('stop');
    for (const request of [
      ['POST', '/v1/runs', { agent: 'a' }],
      ['GET', '/readyz'],
      ['GET', agentPath('steady', 'report')],
    ]) {
      const { status, headers } = await service.send(...request);
      expect([status, headers.get('retry-after')]).toEqual([503, '1']);
    }
    // Long enough for anything cached to have expired.
    await eventually(() => ledger.statuses.get(503) > 150);
    expect(await service.get(agentPath('steady', 'thresholds'))).toMatchObject({
      policy,
      gates: { recovery: { status: 'certified' } },
    });
    await service.get('/healthz');

    postgres.turn('start');
    await ledger.progress(ITEMS / 2);
    await ledger.stop();
    await service.get('/readyz');
    expect((await service.post(agentPath('steady', 'fit'))).policy).toBeGreaterThan(policy);
    await ledger.audit(service.url, 'Postgres stopped and restarted');
  });

  it('runs as two replicas that start together and post to the same runs', async () => {
    const [{ flags, location }, ledger] = [await aDatabase('server'), aLedger()];
    const replicas = await Promise.all([aService(flags), aService(flags)]);
    ledger.start(() => replicas.map(({ url }) => url));
    await replicas[0].post('/v1/runs', labelledRuns('shared', 200));
    for (const replica of replicas) await replica.get(agentPath('shared', 'thresholds'));

    // Fits that overlapped would both take the same number, and one would fail.
    const fits = await Promise.all(
      [...replicas, ...replicas].map((replica) => replica.post(agentPath('shared', 'fit'))),
    );
    const numbers = fits.map(({ policy }) => policy);
    expect(new Set(numbers).size).toBe(4);
    for (const replica of replicas) {
      await eventually(
        async () => (await replica.get(agentPath('shared', 'thresholds'))).policy === Math.max(...numbers),
      );
    }

    await ledger.progress(ITEMS);
    await ledger.stop();
    expect([...ledger.statuses.keys()]).toEqual([200]);
    const [{ migrations, numbered }] = await runSql(
      location.url,
      'select count(*) as migrations, max(number) as numbered from calibrant.migrations',
    );
    expect(Number(migrations)).toBe(numbered);
    await ledger.audit(replicas[1].url, 'two replicas');
  });

  it('assesses a run rightly on one replica after another has added to it', async () => {
    const { flags } = await aDatabase('server');
    const replicas = await Promise.all([aService(flags), aService(flags)]);
    const reported = [];
    for (const [seq, confidence] of [1, 0, 0.5, 0.1].entries()) {
      const { assessments } = await replicas[seq % 2].post('/v1/events?assess=true', {
        agent: 'a',
        run: 'r',
        seq,
        confidence,
      });
      reported.push(assessments[0].scores.reported);
    }
    expect(reported).toEqual([1, 0.5, 0.5, 0.4]);
  });

  it('stops a revoked key on every replica', async () => {
    const { flags } = await aDatabase('server');
    const key = JSON.parse((await calibrant(['keys', 'create', '--json', ...flags])).stdout);
    const replicas = await Promise.all([aService(flags), aService(flags)]);
    const statusOn = async (replica) =>
      (await replica.send('GET', '/v1/agents', undefined, { authorization: `Bearer ${key.secret}` })).status;
    expect(await Promise.all(replicas.map(statusOn))).toEqual([200, 200]);
    await calibrant(['keys', 'revoke', key.id, ...flags]);
    for (const replica of replicas) await eventually(async () => (await statusOn(replica)) === 401);
  });
});
