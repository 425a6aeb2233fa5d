import { describe, expect, it } from 'vitest';
import { labelledRuns } from '../support/runs.js';
import { agentPath, useService } from '../support/service.js';

const events = [
  { seq: 1, tool: 'grep', args: 'Widget', hits: ['src/widget.ts'], confidence: 0.8 },
  { seq: 2, tool: 'read_file', target: 'src/widget.ts', confidence: 0.5 },
  { seq: 3, tool: 'file_write', target: 'src/widget.ts' },
  { seq: 4, tool: 'pytest', status: 'failed', output: '1 failed' },
  { seq: 5, tool: 'pytest' },
];

describe('assessments', () => {
  const api = useService();

  it('stores nothing, and answers a list with a list', async () => {
    expect(await api.post('/v1/assess', { agent: 'ghost', id: 'r', events })).toMatchObject({
      agent: 'ghost',
      run: 'r',
      policy: 0,
    });
    expect(await api.post('/v1/assess?agent=ghost', [{ events }])).toHaveLength(1);
    expect((await api.send('GET', agentPath('ghost', 'runs'))).status).toBe(404);
  });

  it("applies the run's own confidence after the last step only", async () => {
    const { steps } = await api.post('/v1/assess?steps=true', {
      agent: 'a',
      confidence: 0.1,
      events: events.slice(0, 2),
    });
    expect(steps.map(({ scores }) => scores.reported)).toEqual([0.8, 0.1]);
  });

  it('names the run and the field at fault', async () => {
    const { status, json } = await api.send('POST', '/v1/assess?agent=a', [
      {},
      { events: [{ confidence: 2 }] },
    ]);
    expect([status, json.detail]).toEqual([
      422,
      expect.stringMatching(/^run 1: events\[0\].confidence: 2 is not/),
    ]);
  });

  it('assesses under the policy asked for', async () => {
    await api.post('/v1/runs', labelledRuns('fitted', 120));
    const { policy } = await api.post(agentPath('fitted', 'fit'));
    const under = async (number) =>
      (await api.post(`/v1/assess?policy=${number}`, { agent: 'fitted', events })).scores;
    expect((await under(policy)).probability).toBeGreaterThan(0);
    expect((await under(0)).probability).toBeNull();
    expect((await api.send('POST', '/v1/assess?policy=99', { agent: 'fitted' })).status).toBe(404);
  });

  it.each([
    ['in order', [1, 2, 3, 4, 5]],
    ['out of order and twice', [2, 5, 1, 1, 4, 3, 5]],
  ])('gives each event posted %s the assessment of the whole run so far', async (id, order) => {
    const posted = new Set();
    for (const seq of order) {
      posted.add(events[seq - 1]);
      const { assessments } = await api.post('/v1/events?assess=true&agent=live', {
        run: id,
        ...events[seq - 1],
      });
      const whole = await api.post('/v1/assess', { agent: 'live', id, events: [...posted] });
      expect(assessments).toEqual([{ ...whole, calls: whole.calls.filter((call) => call.id === `${seq}`) }]);
    }
  });

  it('scores a run anew when its requirements or the tool kinds change under it', async () => {
    const assessWith = async (fields) =>
      (await api.post('/v1/runs?assess=true', { agent: 'moving', id: 'r', ...fields })).assessments[0];
    expect((await assessWith({ events: [{ tool: 'ask_maintainer' }] })).findings).toEqual([]);
    expect((await assessWith({ requires: ['review'] })).decidedBy).toBe('unverified');
    await api.patch(agentPath('moving', 'settings'), { toolKinds: { ask_maintainer: 'review' } });
    expect((await assessWith({})).answer).toBe('accept');
  });

  it('lists the call of an event that came with no id', async () => {
    const post = () => api.post('/v1/events?assess=true', { agent: 'live', run: 'appended', tool: 'grep' });
    const ids = [await post(), await post()].flatMap(({ assessments }) =>
      assessments[0].calls.map(({ id }) => id),
    );
    expect(ids).toEqual((await api.get(agentPath('live', 'runs/appended'))).events.map(({ id }) => id));
  });

  it("looks up the previous attempt's failure, where the first attempt's id is the task", async () => {
    const failing = (output) => [{ tool: 'pytest', status: 'failed', output }];
    await api.post('/v1/runs', { agent: 'retry', id: 'task', events: failing('expected 3, got 4') });
    const second = async (output) =>
      (await api.post('/v1/assess', { agent: 'retry', task: 'task', attempt: 2, events: failing(output) }))
        .decidedBy;
    expect(await second('expected 3, got 4')).toBe('no_progress');
    expect(await second('name is not defined')).not.toBe('no_progress');
  });

  it('looks it up too when the failure shows only in the output', async () => {
    const events = [{ tool: 'bash', args: 'pytest', output: { exit_code: 1, stdout: '1 failed' } }];
    await api.post('/v1/runs', { agent: 'raw', id: 'task', events });
    const { decidedBy } = await api.post('/v1/assess', { agent: 'raw', task: 'task', attempt: 2, events });
    expect(decidedBy).toBe('no_progress');
  });
});
