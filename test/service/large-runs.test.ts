import { describe, expect, it } from 'vitest';
import { calibrant } from '../support/command.js';
import { DATABASES } from '../support/databases.js';
import { aConnection, aDatabase, aService } from '../support/fixtures.js';
import { labelledRuns, parseNdjson } from '../support/runs.js';
import { agentPath, useService } from '../support/service.js';
import { simulation } from '../support/trials.js';

const list = (length, make) => Array.from({ length }, (_, index) => make(index));
const padding = (megabytes) => 'm'.repeat(megabytes * 1e6);

describe.each(DATABASES)('large runs, on the %s database', (kind) => {
  const api = useService(kind);
  const exported = async (agent) => (await api.send('GET', agentPath(agent, 'export'))).text;

  it('scores a run that is read in pieces as it does a small one, whatever the order of arrival', async () => {
    const events = list(30, (i) => ({
      seq: i + 1,
      tool: i % 3 ? 'read_file' : 'pytest',
      status: i % 9 ? 'ok' : 'failed',
      target: `f${i % 7}.py`,
      confidence: i / 30,
    }));
    const labels = [
      { correct: false, at: 2e9 },
      { correct: true, at: 1e9 },
      { event: '4', correct: true },
    ];
    const fields = { id: 'r', at: 1e9, labels };
    await api.post('/v1/runs', { agent: 'small', ...fields, events });
    const padded = events.map((event) => ({ ...event, metadata: padding(0.3) }));
    for (const part of [2, 0, 1])
      await api.post('/v1/runs', {
        agent: 'large',
        ...fields,
        events: padded.filter(({ seq }) => seq % 3 === part),
      });

    for (const agent of ['small', 'large'])
      expect((await api.post(agentPath(agent, 'fit'))).labelled).toBe(1);
    // An automatic fit may have come first, so the policies' numbers can differ.
    const nameless = (answer) =>
      answer && { ...answer, agent: '', policy: 0, served: nameless(answer.served) };
    for (const view of ['runs', 'report']) {
      const [small, large] = await Promise.all(
        ['small', 'large'].map((agent) => api.get(agentPath(agent, view))),
      );
      expect(nameless(large)).toEqual(nameless(small));
    }
    expect((await api.get(agentPath('large', 'runs/r'))).events.map(({ seq }) => seq)).toEqual(
      list(30, (i) => i + 1),
    );
    const next = (agent) => api.post('/v1/events?assess=true', { agent, run: 'r', seq: 31, tool: 'pytest' });
    expect((await next('large')).assessments[0].scores).toEqual((await next('small')).assessments[0].scores);

    const resent = [padded[4], { ...padded[5], tool: 'other' }].map((event) => ({ ...event, run: 'r' }));
    const { json } = await api.send('POST', '/v1/events?agent=large', resent);
    expect(json).toMatchObject({ accepted: 0, duplicates: 1, rejected: [{ index: 1, field: 'id' }] });
  });

  it('merges with more labels than one piece holds', async () => {
    const labels = list(10_500, (i) => ({ correct: i % 2 === 0, at: 1e9 + i, note: 'n'.repeat(60) }));
    const post = (some) => api.post('/v1/runs', { agent: 'labels', id: 'r', labels: some });
    await post(labels);
    expect((await post([labels[3], labels[10_400]])).duplicates).toBe(1);
    expect((await post([{ correct: true, at: 5 }])).accepted).toBe(1);
    expect((await api.get(agentPath('labels', 'runs'))).runs[0].correct).toBe(false);
    expect(parseNdjson(await exported('labels')).flatMap((line) => line.labels)).toHaveLength(10_501);
  });

  simulation(
    'shows, scores, exports, imports and restores a run at the limit, and refuses to go past it',
    async () => {
      const post = async (route, item) => (await api.send('POST', `/v1/${route}?agent=full`, item)).json;
      // Without `seq`, which an export adds.
      const fill = (megabytes) => post('events', { run: 'r', tool: 'read', metadata: padding(megabytes) });
      for (let megabytes = 8; megabytes > 1e-6; ) if ((await fill(megabytes)).accepted === 0) megabytes /= 4;
      const full = { message: expect.stringContaining('at most 24 MiB') };
      expect((await post('events', { run: 'r', seq: 99, tool: 'x'.repeat(200) })).rejected).toMatchObject([
        full,
      ]);
      expect((await post('runs', { id: 'r', metadata: padding(2) })).rejected).toMatchObject([full]);
      expect((await post('runs', { id: 'r', result: 'done', confidence: 0.3, correct: true })).accepted).toBe(
        1,
      );
      expect((await api.get(agentPath('full', 'runs/r'))).assessment.scores.reported).toBe(0.3);
      expect(await api.get(agentPath('full', 'report'))).toMatchObject({ runs: 1, labelled: 1 });

      const before = await exported('full');
      await api.send('DELETE', agentPath('full', 'runs/r'));
      for (const line of before.trim().split('\n')) await api.post('/v1/runs', line);
      const merged = (text) => {
        const lines = parseNdjson(text);
        return { ...Object.assign({}, ...lines), events: lines.flatMap(({ events }) => events) };
      };
      expect(merged(await exported('full'))).toEqual(merged(before));

      const target = await aDatabase(kind);
      const { stdout: input } = await calibrant(['backup', ...api.database.flags]);
      expect((await calibrant(['restore', '-', ...target.flags], { input })).stderr).toBe('');
      const restored = await (await aService(target.flags)).send('GET', agentPath('full', 'export'));
      expect(merged(restored.text)).toEqual(merged(before));
    },
  );

  it('refuses a field that would outgrow a request once it is exported', async () => {
    const { json } = await api.send(
      'POST',
      '/v1/runs',
      `{"agent":"a","metadata":[${'1e20,'.repeat(800_000)}0]}`,
    );
    expect(json.rejected).toMatchObject([{ field: 'metadata', message: expect.stringContaining('export') }]);
  });

  it('leaves out and names the runs that cannot be scored, and exports whole one stored past the limit', async () => {
    await api.post('/v1/runs', [...labelledRuns('a', 4), ...labelledRuns('b', 4)]);
    await api.post('/v1/runs', { agent: 'a', id: 'named', intent: padding(0.3) });
    // It gets its name as it grows, so that a summary under way cannot have measured it while it was small.
    await api.post('/v1/runs', { agent: 'a', id: 'small', correct: true });
    await (await aConnection(api.database)).run(`
      with chunks as (
        insert into calibrant.event_chunks select agent, 'fatal', revision - n, array[n::text],
          ('[{"id":"' || n || '","tool":"t","metadata":"' || repeat('m', 9000000) || '"}]')::json
        from calibrant.runs, generate_series(1, 3) as n where agent = 'a' and id = 'small'),
      labels as (update calibrant.labels set run = 'fatal' where agent = 'a' and run = 'small')
      update calibrant.runs
      set id = 'fatal', revision = revision + 1, summary_stamp = null, event_count = 3, event_bytes = 27000100
      where agent = 'a' and id = 'small'`);
    const lines = parseNdjson(await exported('a')).filter(({ id }) => id === 'fatal');
    expect(lines.flatMap(({ events }) => events.map(({ metadata }) => metadata.length))).toEqual([
      9e6, 9e6, 9e6,
    ]);
    const shown = await api.send('GET', agentPath('a', 'runs/fatal'));
    expect([shown.status, shown.json.detail]).toEqual([413, expect.stringContaining('/export')]);

    const [own, other] = await Promise.all(['a', 'b'].map((agent) => api.get(agentPath(agent, 'report'))));
    expect([own.runs, own.unscored]).toEqual([4, { runs: 2, ids: ['fatal', 'named'] }]);
    expect([other.runs, other.unscored]).toEqual([4, undefined]);
    expect((await api.post(agentPath('a', 'fit'))).labelled).toBe(4);
    expect((await api.get(agentPath('a', 'runs'))).runs).toHaveLength(4);
    expect((await api.send('GET', '/agents/a')).text).toContain(
      '2 runs that could not be scored (such as fatal, named)',
    );
  }, 180_000);
});
