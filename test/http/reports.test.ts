import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { times, variedRuns } from '../report/fixtures.js';
import { spawnCalibrant } from '../support/command.js';
import { withIds } from '../support/runs.js';
import { agentPath, eventually, useService } from '../support/service.js';

describe('reports', () => {
  const api = useService();

  test('a report that is asked for again is never stale', async () => {
    // The changes come through another replica, which tells this one nothing of them.
    const writer = await api.another();
    onTestFinished(writer.close);
    const post = (route, item) => writer.post(`/v1/${route}?agent=kept`, item);
    const erase = (id) => writer.send('DELETE', agentPath('kept', `runs/${id}`));
    const counts = async (query = '') => {
      const [{ runs, correct, waste, labels }, again] = [
        await api.get(agentPath('kept', `report${query}`)),
        await api.get(agentPath('kept', `report${query}`)),
      ];
      expect(again).toMatchObject({ runs, correct, waste, labels });
      return { runs, correct, calls: waste.calls, waiting: labels.waiting };
    };

    // More than one page of the digest, with the changes in the last.
    await post(
      'runs',
      times(5_100, (i) => ({ id: `a${i}` })),
    );
    await post('runs', { id: 'z', correct: true, intent: 'faq' });
    expect(await counts()).toEqual({ runs: 5_101, correct: 1, calls: 0, waiting: 0 });
    expect((await counts('?intent=faq')).runs).toBe(1);
    await erase('z');
    await post('runs', { id: 'z', correct: false });
    expect((await counts()).correct).toBe(0);
    await post('events', { run: 'z', tool: 'grep' });
    expect((await counts()).calls).toBe(1);
    await post('labels', { run: 'z', correct: true, source: 'human' });
    expect((await counts()).correct).toBe(1);
    await post('labels', { run: 'zz', correct: true });
    expect((await counts()).waiting).toBe(1);
    await erase('z');
    expect((await counts()).runs).toBe(5_100);
    await api.patch(agentPath('kept', 'settings'), { defaultRecovery: 0.25 });
    expect((await api.get(agentPath('kept', 'report'))).served.recovery).toBe(0.25);
  });

  test('a report that was kept up to date equals one made afresh', async () => {
    const path = agentPath('live', 'report');
    const runs = variedRuns(5_000).map(({ probability: _, correct, ...run }, index) => ({
      ...run,
      ...(index % 16 === 1 && { correct }),
    }));
    await api.post('/v1/runs?agent=live', runs.slice(0, 4_980));
    await api.post(agentPath('live', 'fit'));
    await api.get(path);
    await api.post('/v1/runs?agent=live', runs.slice(4_980));
    await api.post('/v1/labels?agent=live', { run: runs[1_000].id, correct: true, source: 'human' });
    await api.send('DELETE', agentPath('live', `runs/${runs[3_001].id}`));
    // A filter that leaves nothing out has tallies of its own.
    const [kept, afresh] = await eventually(async () => {
      const both = [await api.get(path), await api.get(`${path}?from=2000-01-01`)];
      return both[0].policy === both[1].policy && both;
    });
    expect(kept).toEqual(afresh);
  });

  describe('two releases', () => {
    const compare = (...args) => spawnCalibrant(['compare', 'shipped', ...args, '--url', api.url]);

    beforeAll(async () => {
      const release = (version, at, solved) =>
        times(200, (task) => ({ version, at, task: `t${task}`, correct: task < solved, cost: 2 }));
      const tests = release('1.1 beta', '2026-03-03', 200).map((run) => ({ ...run, environment: 'test' }));
      const runs = [
        ...release('1.0', '2026-03-01', 150),
        ...release('1.1 beta', '2026-03-02', 130),
        ...tests,
      ];
      await api.post('/v1/runs?agent=shipped', withIds(runs));
    });

    test('each have a row in the report, newest first', async () => {
      expect((await api.get(agentPath('shipped', 'report'))).versions).toMatchObject([
        { version: '1.1 beta', runs: 200, accuracy: 0.65, meanCost: 2 },
        { version: '1.0', runs: 200, accuracy: 0.75, lastRunAt: '2026-03-01T00:00:00.000Z' },
      ]);
    });

    test('are compared task by task', async () => {
      expect(await api.get(agentPath('shipped', 'compare?base=1.0&candidate=1.1+beta'))).toMatchObject({
        base: { version: '1.0', accuracy: 0.75 },
        candidate: { accuracy: 0.65 },
        paired: 200,
        difference: expect.closeTo(-0.1, 9),
        verdict: 'worse',
      });
    });

    test('fail a command only when the candidate is worse', async () => {
      const worse = await compare('1.0', '1.1 beta');
      expect([worse.code, worse.stdout]).toEqual([
        2,
        expect.stringContaining('"1.1 beta" is worse than "1.0"'),
      ]);
      expect((await compare('1.1 beta', '1.0', '--json')).code).toBe(0);
    });

    test('must both be named, and have runs', async () => {
      const unnamed = await api.send('GET', agentPath('shipped', 'compare'));
      expect([unnamed.status, unnamed.json.detail]).toEqual([400, expect.stringMatching(/^base/)]);
      const unknown = await compare('1.0', '1.2');
      expect([unknown.code, unknown.stderr]).toEqual([
        1,
        expect.stringContaining('no runs of version "1.2"'),
      ]);
    });
  });
});
