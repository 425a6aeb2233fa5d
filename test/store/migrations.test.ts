// What a migration mends in the rows that a release wrote.
import { expect, it } from 'vitest';
import { calibrant } from '../support/command.js';
import { DATABASES } from '../support/databases.js';
import { aDatabase, aService } from '../support/fixtures.js';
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
  const { flags } = await aDatabase(kind);
  const input = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  expect(await calibrant(['restore', '-', ...flags], { input })).toMatchObject({ code: 0 });

  const api = await aService(flags);
  expect((await api.get(agentPath('a', 'runs?correct=true'))).runs).toMatchObject([{ id: 'cancelled' }]);
  expect((await api.send('GET', '/agents/a/audit')).headers.get('location')).toContain('/undone?');
});
