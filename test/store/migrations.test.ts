// What a migration mends in the rows that a release wrote.
import { sql } from 'drizzle-orm';
import { expect, it, onTestFinished } from 'vitest';
import { openDatabase } from '../../src/store/open.js';
import { calibrant } from '../support/command.js';
import { DATABASES } from '../support/databases.js';
import { aDatabase, aServiceOn } from '../support/fixtures.js';
import { agentPath } from '../support/service.js';

const at = '2026-03-02T09:00:00.000Z';

function storedRun(id, verdict, labels) {
  const sizes = { event_count: 0, event_bytes: 0, top_event_id: -1, revision: 1 };
  const run = {
    agent: 'a',
    id,
    fields: { at },
    at,
    labelled_at: at,
    environment: 'production',
    control: false,
  };
  return [
    { table: 'runs', row: { ...run, ...sizes, ...verdict } },
    ...labels.map((label, ordinal) => ({
      table: 'labels',
      row: { agent: 'a', run: id, ordinal, body: { source: 'human', at, ...label } },
    })),
  ];
}

it.each(DATABASES)('verdicts stored with schema 4 follow their labels, on the %s database', async (kind) => {
  const rows = [
    storedRun('cancelled', { correct: null, trusted: false }, [
      { by: 'ada', correct: true },
      { by: 'bo', correct: null },
    ]),
    storedRun('taken back', { correct: null, trusted: false }, [
      { by: 'ada', correct: true },
      { by: 'ada', correct: null },
    ]),
    storedRun('undone', { correct: false, trusted: true, judged: false }, [
      { source: 'judge', correct: false },
    ]),
  ].flat();
  const lines = [{ backup: 'calibrant', schema: 4 }, ...rows, { rows: rows.length }];
  const { flags, location } = await aDatabase(kind);
  const input = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  expect(await calibrant(['restore', '-', ...flags], { input })).toMatchObject({ code: 0 });

  const api = await aServiceOn(location);
  expect((await api.get(agentPath('a', 'runs?correct=true'))).runs).toMatchObject([{ id: 'cancelled' }]);
  expect((await api.send('GET', '/agents/a/audit')).headers.get('location')).toContain('/undone?');
});

it.each(DATABASES)(
  'a migration that fails leaves nothing, and a newer schema is refused, on the %s database',
  async (kind) => {
    const { location } = await aDatabase(kind);
    const { queries, close } = await openDatabase(location, 'copy');
    onTestFinished(close);
    const run = (statement) => queries.execute(sql.raw(statement));
    await run('create schema calibrant');
    // A late migration makes this table.
    await run('create table calibrant.alerts ()');
    await expect(openDatabase(location, 'change')).rejects.toThrow('alerts');
    expect([...(await run(`select tablename from pg_tables where schemaname = 'calibrant'`))]).toEqual([
      { tablename: 'alerts' },
    ]);

    await run('drop table calibrant.alerts');
    await (await openDatabase(location, 'change')).close();
    await run('insert into calibrant.migrations select max(number) + 1 from calibrant.migrations');
    await expect(openDatabase(location, 'change')).rejects.toThrow('from a newer release');
  },
);
