import { beforeAll, describe, expect, it } from 'vitest';
import { times } from '../report/fixtures.js';
import { calibrant } from '../support/command.js';
import { DATABASES } from '../support/databases.js';
import { aConnection } from '../support/fixtures.js';
import { agentPath, useService } from '../support/service.js';

describe.each(DATABASES)('searching runs, on the %s database', (kind) => {
  const api = useService(kind);
  const list = (agent, query) => api.get(agentPath(agent, `runs?${new URLSearchParams(query)}`));
  const idsOf = async (agent, query) => (await list(agent, query)).runs.map(({ id }) => id).toSorted();

  beforeAll(async () => {
    await api.post('/v1/runs?agent=words', [
      {
        id: 'en',
        task: 'Billing-7',
        goal: 'Where is the Cache?',
        result: 'In store.ts',
        confidence: 0.9,
        correct: true,
      },
      { id: 'ru', task: 'Billing-7', goal: 'Найди ФАЙЛ', correct: false },
      { id: 'de', goal: 'Die Straße zum Cafe\u0301' },
      { id: 'el', result: 'ΟΔΟΣΤΡΩΜΑ' },
      { id: 'tr', result: 'İstanbul' },
      { id: 'ja', goal: '東京の天気は？' },
      { id: 'signs', goal: `100% of a_b in C:\\tmp, it's "(x*)"` },
      { id: 'json', result: { city: 'Zürich', rows: [42] } },
      { id: 'zero', result: 0 },
      { id: 'elsewhere', metadata: 'cache' },
      {
        id: 'calls',
        turns: [{ role: 'user', text: 'I can’t log in', after: 0 }],
        events: [{ tool: 'lookup', args: { name: 'Ann "Nan" Lee' }, output: 'first\nsecond' }],
      },
    ]);
    await api.post('/v1/runs', { agent: 'other', goal: 'cache' });
  });

  it.each([
    ['CACHE', ['en']],
    ['  store.TS   where ', ['en']],
    ['cache файл', []],
    ['billing', ['en', 'ru']],
    ['ELSEW', ['elsewhere']],
    ['найди файл', ['ru']],
    ['STRASSE CAFÉ', ['de']],
    ['οδος', ['el']],
    ['istanbul', ['tr']],
    ['天気', ['ja']],
    ['ZÜRICH 42', ['json']],
    ['zero 0', ['zero']],
    ['%', ['signs']],
    ['_', ['signs']],
    ['c_che', []],
    ['c.che', []],
    [`c:\\tmp it's "(x*)"`, ['signs']],
    ["can't", ['calls']],
    ['it’s', ['signs']],
    ['"nan"', ['calls']],
    ['second', ['calls']],
    ['nsecond', []],
    ['goal', []],
    ['\0', []],
  ])('finds %j in %j', async (q, ids) => {
    expect(await idsOf('words', { q })).toEqual(ids);
    // A report summarises every run, which indexes it.
    await api.get(agentPath('words', 'report'));
    expect(await idsOf('words', { q })).toEqual(ids);
  });

  it('finds what an indexed run has just gained, and forgets one that is erased', async () => {
    const connection = await aConnection(api.database);
    const indexed = () => connection.run("select run from calibrant.search_index where agent = 'fresh'");
    await api.post('/v1/runs?agent=fresh', [
      { id: 'kept', goal: 'parcel' },
      { id: 'gone', goal: 'parcel' },
    ]);
    await api.get(agentPath('fresh', 'report'));
    expect(await indexed()).toHaveLength(2);

    await api.post('/v1/events', { agent: 'fresh', run: 'kept', seq: 1, tool: 'trackShipment' });
    expect(await idsOf('fresh', { q: 'parcel shipm' })).toEqual(['kept']);
    await api.get(agentPath('fresh', 'report'));
    expect(await idsOf('fresh', { q: 'parcel shipm' })).toEqual(['kept']);

    await api.send('DELETE', agentPath('fresh', 'runs/gone'));
    expect(await idsOf('fresh', { q: 'parcel' })).toEqual(['kept']);
    expect(await indexed()).toHaveLength(1);
  });

  it('finds a word that too many runs hold to list them first', async () => {
    const run = (index) => ({
      id: `r${index}`,
      at: Date.UTC(2026, 0, 1) + index,
      goal: index % 50 ? 'hay' : 'straw',
    });
    await api.post('/v1/runs?agent=barn', times(5_202, run));
    const newest = async () => (await list('barn', { q: 'hay', limit: 2 })).runs.map(({ id }) => id);
    expect(await newest()).toEqual(['r5201', 'r5199']);
    await api.get(agentPath('barn', 'report'));
    expect(await newest()).toEqual(['r5201', 'r5199']);
  });

  it("lists a task's attempts, where a run without a task is its own", async () => {
    expect(await idsOf('words', { task: 'Billing-7' })).toEqual(['en', 'ru']);
    expect(await idsOf('words', { task: 'Billing-7', q: 'billing', correct: 'false' })).toEqual(['ru']);
    expect(await idsOf('words', { task: 'de' })).toEqual(['de']);
    expect(await idsOf('words', { task: 'en' })).toEqual([]);
  });

  it('finds a few among thousands, page by page or at random', async () => {
    const at = (index) => Date.UTC(2026, 0, 1) + 7 * Math.floor(index / 3);
    const goal = (index) => (index % 600 === 0 ? 'needle' : 'hay');
    await api.post(
      '/v1/runs?agent=hay',
      times(2_500, (index) => ({ id: `r${index}`, at: at(index), goal: goal(index) })),
    );
    const pagesOf = async (query) => {
      const pages = [];
      for (let cursor = ''; cursor !== null; ) {
        const page = await list('hay', { ...query, cursor });
        pages.push(page.runs.map(({ id }) => id));
        cursor = page.nextCursor;
      }
      return pages;
    };
    expect(await pagesOf({ q: 'needle', limit: 2 })).toEqual([['r2400', 'r1800'], ['r1200', 'r600'], ['r0']]);
    const hay = (await pagesOf({ q: 'hay', limit: 1_000 })).flat();
    expect([hay.length, new Set(hay).size]).toEqual([2_495, 2_495]);
    expect(await idsOf('hay', { q: 'needle', order: 'random' })).toHaveLength(5);
  });

  it('searches from the command line', async () => {
    const { stdout } = await calibrant([
      'runs',
      'words',
      '--q',
      'billing',
      '--max-score',
      '1',
      '--correct',
      'true',
      '--url',
      api.url,
    ]);
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => line.split(/ {2,}/)),
    ).toEqual([
      ['run', 'task', 'verdict', 'reported', 'goal'],
      ['en', 'Billing-7', 'correct', '0.90', 'Where is the Cache?'],
      ['1 run matches.'],
    ]);
  });
});
