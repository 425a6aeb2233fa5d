import { beforeAll, describe, expect, it } from 'vitest';
import { labelledRuns, parseNdjson } from '../support/runs.js';
import { agentPath, useService } from '../support/service.js';

describe('reading runs', () => {
  const api = useService();

  beforeAll(async () => {
    await api.post('/v1/runs?agent=mixed', [
      { id: 'a', at: '2026-01-01', confidence: 0.9, correct: false, version: 'v1', intent: 'locate' },
      { id: 'b', at: '2026-01-02', confidence: 0.2, correct: false, version: 'v1', control: true },
      {
        id: 'c',
        at: '2026-01-03',
        confidence: 0.8,
        correct: true,
        version: 'v2',
        goal: 'Explain how the cache is designed',
      },
      { id: 'd', at: '2026-01-03', confidence: 0.5, version: 'v2' },
      { id: 'e', at: '2026-01-04', confidence: 0.5, correct: true, environment: 'test' },
    ]);
  });

  it.each([
    ['', 'edcba'],
    ['labelled=false', 'd'],
    ['control=true', 'b'],
    ['correct=false&minScore=0.8', 'a'],
    ['intent=explain', 'c'],
    ['version=v1&control=false', 'a'],
    ['from=2026-01-02&to=2026-01-04', 'dcb'],
  ])('lists the runs with ?%s, newest first, page by page', async (filter, ids) => {
    const listed = [];
    for (let cursor = ''; cursor !== null; ) {
      const page = await api.get(agentPath('mixed', `runs?limit=2&cursor=${cursor}&${filter}`));
      listed.push(...page.runs.map(({ id }) => id));
      cursor = page.nextCursor;
    }
    expect(listed.join('')).toBe(ids);
  });

  it.each([
    ['', 4, 3],
    ['environment=test', 1, 1],
    ['version=v2', 2, 1],
    ['intent=explain', 1, 1],
    ['from=2026-01-02&to=2026-01-03', 1, 1],
  ])('reports on the runs with ?%s', async (filter, runs, labelled) => {
    expect(await api.get(agentPath('mixed', `report?${filter}`))).toMatchObject({ runs, labelled });
  });

  it.each([
    'report?bins=0',
    'report?from=yesterday',
    'runs?labelled=maybe',
    'runs?cursor=nonsense',
    'thresholds?score=best',
  ])('names the parameter at fault in %s', async (request) => {
    const { status, json } = await api.send('GET', agentPath('mixed', request));
    expect([status, json.detail.split(':')[0]]).toEqual([400, /\?(\w+)/.exec(request)[1]]);
  });

  it('never reports from a stale summary', async () => {
    const report = () => api.get(agentPath('fresh', 'report'));
    await api.post('/v1/runs', {
      agent: 'fresh',
      id: 'r',
      correct: true,
      events: [{ tool: 'verify_it', confidence: 0.2 }],
    });
    expect((await report()).scores.reported.meanScore).toBe(0.2);
    await api.post('/v1/events', { agent: 'fresh', run: 'r', seq: 2, tool: 'zzz' });
    await api.post('/v1/labels', { agent: 'fresh', run: 'r', correct: false });
    const before = await report();
    expect([before.waste.calls, before.accuracy]).toEqual([2, 0]);
    await api.patch(agentPath('fresh', 'settings'), { toolKinds: { zzz: 'build' } });
    expect((await report()).scores.evidence.meanScore).toBeGreaterThan(before.scores.evidence.meanScore);
  });

  it('exports what /v1/runs takes back whole', async () => {
    const agent = 'whole';
    const deep = JSON.parse(`${'['.repeat(31)}${']'.repeat(31)}`);
    const long = Array.from({ length: 600 }, (_, index) => ({
      tool: 'read',
      output: `${index}`.padEnd(4000, ' x'),
    }));
    await api.post('/v1/runs', [
      ...labelledRuns(agent, 3),
      { agent, id: 'long', events: long, correct: true },
    ]);
    await api.post(`/v1/events?agent=${agent}`, [
      { run: 'loose', seq: 10, tool: 'first', metadata: deep },
      { run: 'loose', id: 'x', tool: 'second' },
      { run: 'loose', tool: 'third' },
    ]);
    await api.post(`/v1/labels?agent=${agent}`, [
      { run: 'r1', correct: false, note: ' why\n' },
      { run: 'unborn', correct: true },
    ]);

    const exported = (await api.send('GET', agentPath(agent, 'export'))).text;
    const lines = parseNdjson(exported);
    expect(lines.filter(({ id }) => id === 'long').length).toBeGreaterThan(1);
    expect(await api.post('/v1/runs', exported)).toMatchObject({
      accepted: 0,
      duplicates: lines.length,
      warnings: [],
    });

    await api.send('DELETE', agentPath(agent));
    expect(await api.post('/v1/runs', exported)).toMatchObject({ accepted: lines.length });
    expect((await api.send('GET', agentPath(agent, 'export'))).text).toBe(exported);
    expect(await api.get(agentPath(agent, 'report'))).toMatchObject({ runs: 5, labels: { waiting: 1 } });
    expect((await api.get(agentPath(agent, 'runs/loose'))).events.map(({ tool }) => tool)).toEqual([
      'first',
      'second',
      'third',
    ]);
  });

  it('erases an agent with its settings and policies, and no other', async () => {
    await api.post('/v1/runs', [...labelledRuns('gone', 600), ...labelledRuns('kept', 2)]);
    await api.patch(agentPath('gone', 'settings'), { defaultRecovery: 0.3 });
    await api.post(agentPath('gone', 'fit'));
    expect((await api.send('DELETE', agentPath('gone'))).json).toEqual({ agent: 'gone', runs: 600 });

    expect(await api.get(agentPath('gone', 'thresholds'))).toMatchObject({ policy: 0, recovery: 0.5 });
    expect((await api.send('DELETE', agentPath('gone'))).status).toBe(404);
    expect((await api.get(agentPath('kept', 'runs/r1'))).events).toHaveLength(2);
    await api.post('/v1/runs', { agent: 'gone', id: 'r1' });
    expect(await api.get(agentPath('gone', 'runs/r1'))).toMatchObject({ events: [], labels: [] });
  });
});
