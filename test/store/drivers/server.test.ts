import postgres from 'postgres';
import { describe, expect, it, onTestFinished } from 'vitest';
import { connect, requireWritable } from '../../../src/store/database.js';
import { isOutage } from '../../../src/store/drivers/outage.js';
import { connectToServer } from '../../../src/store/drivers/server.js';
import { calibrant } from '../../support/command.js';
import { runSql } from '../../support/databases.js';
import { aDatabase, aService } from '../../support/fixtures.js';
import { SERVER_URL } from '../../support/machine.js';
import { needing } from '../../support/needs.js';
import { labelledRuns } from '../../support/runs.js';
import { agentPath, eventually } from '../../support/service.js';
import { aPgBouncer } from './pgbouncer.js';

const ODD_SETTINGS = [
  "datestyle = 'SQL, DMY'",
  "timezone = 'Africa/Monrovia'",
  "intervalstyle = 'sql_standard'",
  "default_transaction_isolation = 'serializable'",
  "search_path = ''",
  'standard_conforming_strings = off',
  'extra_float_digits = -10',
  "client_encoding = 'LATIN1'",
  "bytea_output = 'escape'",
  'array_nulls = off',
  'transform_null_equals = on',
  'quote_all_identifiers = on',
];

async function aServerDatabase(settings = []) {
  const { url } = (await aDatabase('server')).location;
  for (const setting of settings)
    await runSql(SERVER_URL, `alter database ${new URL(url).pathname.slice(1)} set ${setting}`);
  return url;
}

function aDriver(url) {
  const driver = connectToServer(url, 60);
  onTestFinished(driver.close);
  return driver;
}

const times = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));

const onServer = needing('server', describe);

onServer.each([
  ['directly', async (url) => url, it],
  ['through PgBouncer', aPgBouncer, needing('pgbouncer', it)],
])('a server with odd settings, reached %s', (_way, reach, it) => {
  it('keeps times and text, takes posts to one run at once, fits, and asks for a new key', async () => {
    const flags = ['--database-url', await reach(await aServerDatabase(ODD_SETTINGS))];
    const service = await aService(flags);
    const [agent, at] = ['é\\n✓', '1971-02-03T04:05:06.789Z'];
    await service.post('/v1/runs', labelledRuns(agent, 60, { at }));
    await times(40, (seq) => service.post('/v1/events', { agent: 'busy', run: 'r', seq, tool: 'grep' }));
    await times(20, (index) =>
      service.patch(agentPath('busy', 'settings'), { defaultMaxAttempts: index + 1 }),
    );
    await times(20, () => service.get(agentPath(agent, 'runs')));

    expect((await service.get(agentPath('busy', 'runs/r'))).events).toHaveLength(40);
    expect((await service.get('/v1/agents')).agents).toContainEqual(
      expect.objectContaining({ agent, runs: 60, lastRunAt: at }),
    );
    expect((await service.post(agentPath(agent, 'fit'))).policy).toBeGreaterThan(0);
    expect((await service.get(agentPath(agent, 'report'))).labelled).toBe(60);

    expect((await calibrant(['keys', 'create', ...flags])).code).toBe(0);
    await eventually(async () => (await service.send('POST', '/v1/runs', { agent })).status === 401);
    expect(service.process.stderr).not.toMatch(/"level":"(warn|error)"/);
  });

  it('lets lone statements change one row at once', async () => {
    const { run } = aDriver(await reach(await aServerDatabase(ODD_SETTINGS)));
    await run('create table public.counter as select 0 as count', [], true);
    await times(30, () => run('update public.counter set count = count + $1', [1], true));
    expect([...(await run('select count from public.counter', [], true))]).toEqual([[30]]);
  });
});

onServer('a server', () => {
  it('is given prepared statements when there is no pooler', async () => {
    const { transaction } = aDriver(await aServerDatabase());
    const prepared = await transaction((run) =>
      run('select from pg_prepared_statements where statement like $1', ['%statement like%'], true),
    );
    expect(prepared).toHaveLength(1);
  });

  it("takes the parameters of hosts' URLs, and names one that it cannot", async () => {
    const url = await aServerDatabase();
    const list = (query) => calibrant(['keys', 'list', '--database-url', `${url}?${query}`]);
    expect((await list('pgbouncer=true&schema=public&connection_limit=1&datestyle=SQL')).code).toBe(0);
    expect(await list('colour=blue')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: .*"colour".*\n$/),
    });
  });

  it('gives 503 for a lock that times out', async () => {
    const url = await aServerDatabase(["lock_timeout = '200ms'"]);
    const service = await aService(['--database-url', url]);
    const holder = postgres(url, { max: 1 });
    await holder.begin(async (sql) => {
      await sql`lock table calibrant.runs`;
      const { status, headers } = await service.send('POST', '/v1/runs', { agent: 'a' });
      expect([status, headers.get('retry-after')]).toEqual([503, '1']);
    });
    await holder.end();
    await service.post('/v1/runs', { agent: 'a' });
  });

  const raising = (code, message) => `do $$ begin raise '${message}' using errcode = '${code}'; end $$`;

  it.each([
    ['XX000', 'Max client connections reached', true],
    ['XX000', 'cache lookup failed', false],
    ['25P03', 'idle for too long', true],
    ['42501', 'permission denied', false],
  ])('takes %s (%s) for an outage: %s', async (code, message, outage) => {
    const error = await aDriver(SERVER_URL)
      .run(raising(code, message), [], true)
      .catch((error) => error);
    expect([error.message, isOutage(error)]).toEqual([message, outage]);
  });

  it('has no room after it says that its disk is full', async () => {
    const { run, hasRoom } = aDriver(SERVER_URL);
    expect(await hasRoom()).toBe(true);
    await expect(run(raising('53100', 'no space'), [], true)).rejects.toThrow('no space');
    expect(await hasRoom()).toBe(false);
  });

  it('is not ready while it is read-only', async () => {
    const database = await connect({ url: await aServerDatabase(['default_transaction_read_only = on']) });
    await expect(requireWritable(database).finally(database.close)).rejects.toThrow('read-only');
  });

  needing('pgbouncer', it)('is away while PgBouncer has too many clients', async () => {
    const url = await aPgBouncer(await aServerDatabase(), 1);
    await aDriver(url).run('select 1', [], true);
    await expect(aDriver(url).run('select 1', [], true)).rejects.toSatisfy(isOutage);
  });
});
