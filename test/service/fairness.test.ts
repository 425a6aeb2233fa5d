import { once } from 'node:events';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { ANY_DATABASE } from '../support/databases.js';
import { aConnection } from '../support/fixtures.js';
import { agentPath, eventually, useService } from '../support/service.js';

describe('agents that share a service', () => {
  const api = useService(ANY_DATABASE, ['--upload-timeout', '2']);
  const latest = async (agent) => (await api.get(agentPath(agent, 'policies?limit=1'))).policies[0];

  it("take turns, so that one's backlog does not hold up another's first fit", async () => {
    const runs = Array.from({ length: 6000 }, (_, i) => ({
      agent: 'many',
      version: `v${i % 40}`,
      correct: i < 40 || undefined,
    }));
    await api.post('/v1/runs', [...runs, { agent: 'one', correct: true }]);
    const { run } = await aConnection(api.database);
    const waiting = async () =>
      (await run("select id from calibrant.runs where agent = 'many' and summary_stamp is null")).length;
    // Only the newest releases get a policy.
    await eventually(async () => (await latest('many'))?.policy === 20 && (await waiting()) === 0);
    const { policies } = await api.get(agentPath('many', 'policies'));
    const { fittedAt } = await latest('one');
    expect(policies.filter((policy) => policy.fittedAt < fittedAt).length).toBeLessThan(3);
    expect(policies).toHaveLength(20);
  });

  it('keep their exports while readers of another stall, and those are cut off', async () => {
    for (const id of ['a', 'b']) await api.post('/v1/runs', { agent: 'big', id, metadata: 'm'.repeat(9e6) });
    await api.post('/v1/runs', { agent: 'small' });
    const open = async (agent) => (await once(get(api.url + agentPath(agent, 'export')), 'response'))[0];

    const readers = await Promise.all(Array.from({ length: 6 }, () => open('big')));
    expect(readers.map(({ statusCode }) => statusCode).sort()).toEqual([200, 200, 200, 200, 429, 429]);
    expect((await api.send('GET', agentPath('small', 'export'))).status).toBe(200);

    await eventually(() => api.log().split('a download was cut short').length === 5);
    for (const reader of readers.filter(({ statusCode }) => statusCode === 200))
      await expect(text(reader)).rejects.toThrow('aborted');
    expect((await text(await open('big'))).length).toBeGreaterThan(18e6);
  });

  it('erase one run, with its events and labels, and no other', async () => {
    const run = { events: [{ tool: 'a' }], correct: true };
    const keys = [
      ['erasing', 'gone'],
      ['erasing', 'kept'],
      ['bystander', 'gone'],
    ];
    await api.post(
      '/v1/runs',
      keys.map(([agent, id]) => ({ ...run, agent, id })),
    );
    const path = agentPath('erasing', 'runs/gone');
    expect((await api.send('DELETE', path)).json).toEqual({ agent: 'erasing', runs: 1 });
    expect((await api.send('DELETE', path)).status).toBe(404);
    expect((await api.get(agentPath('erasing', 'report'))).runs).toBe(1);
    expect((await api.get(agentPath('bystander', 'runs/gone'))).events).toHaveLength(1);
    await api.post('/v1/runs', { agent: 'erasing', id: 'gone' });
    expect(await api.get(path)).toMatchObject({ events: [], labels: [] });
  });
});
