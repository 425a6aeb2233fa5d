import { describe, expect, it } from 'vitest';
import { clientOf } from '../client/stand-in.js';
import { exportOf, span } from '../formats/otlp/requests.js';
import { calibrant } from '../support/command.js';
import { agentPath, useService } from '../support/service.js';

const secret = 'Zx81Qm4TtV0aPLk93BnWe7RcY2uHs6JdF5oG';
const key = ['ghp', secret].join('_');

describe('what is stored', () => {
  const api = useService('embedded', ['--retention-days', '30']);
  const exported = async (agent) => (await api.send('GET', agentPath(agent, 'export'))).text;

  it('holds no credential, whichever way it came in, even where a long text is cut through it', async () => {
    const long = `${'. '.repeat(990)}${key} ${'. '.repeat(3000)}`;
    const attributes = Object.entries({
      'openinference.span.kind': 'AGENT',
      'input.value': `use ${key}`,
      'output.value': long,
    }).map(([name, stringValue]) => ({ key: name, value: { stringValue } }));
    const resource = { attributes: [{ key: 'service.name', value: { stringValue: 'ways' } }] };
    const spans = [{ traceId: '1'.repeat(32), spanId: '1'.repeat(16), attributes }];
    const posts = {
      'runs?agent=ways': {
        id: 'r',
        task: key,
        metadata: { [key]: 1 },
        messages: [{ role: 'user', content: key }],
      },
      'events?agent=ways': { run: 'r', seq: 1, tool: 'cat', hits: [key], output: long },
      'labels?agent=ways': { run: 'r', correct: true, note: key },
    };
    for (const [route, body] of Object.entries(posts)) {
      expect((await api.post(`/v1/${route}`, body)).warnings.join()).toContain('masked');
      expect((await api.post(`/v1/${route}`, body)).duplicates).toBe(1);
    }
    await api.post('/v1/runs?agent=ways', `goal,confidence\n${key},0.5`, { 'content-type': 'text/csv' });
    await api.post(
      '/v1/traces',
      { resourceSpans: [{ resource, scopeSpans: [{ spans }] }] },
      { 'content-type': 'application/json' },
    );
    await api.send('POST', '/agents/ways/runs/r/label', `correct=true&note=${key}`);

    const stored = await exported('ways');
    expect(stored).not.toContain(secret.slice(0, 8));
    expect(
      stored
        .trim()
        .split('\n')
        .map((line) => line.includes('[credential:')),
    ).toEqual([true, true, true]);
  });

  describe.each([
    ['the start', `${'. '.repeat(990)}${key} ${'. '.repeat(9000)}`],
    ['the end', `${'. '.repeat(9000)}${key} ${'. '.repeat(985)}`],
    ['the start of a failure', `${'. '.repeat(136)}${key} ${'. '.repeat(9000)}`],
    ['the start of args', `${'. '.repeat(1990)}${key} ${'. '.repeat(9000)}`],
  ])('where a key runs past %s that is kept', (place, long) => {
    async function expectNoPartStored(agent) {
      const stored = await exported(agent);
      expect(stored).toContain('. . .');
      expect([secret.slice(0, 8), secret.slice(-8)].filter((part) => stored.includes(part))).toEqual([]);
    }

    it('holds no part of it from the client', async () => {
      const agent = `client, ${place}`;
      const { client } = await clientOf(api, { agent });
      const run = client.start({ goal: long });
      run.turn('user', long);
      run.record({ tool: 'pytest', status: 'failed', args: long, output: long });
      run.answer({ result: { long } });
      run.retry().finish();
      expect(await client.close()).toBe(true);
      await expectNoPartStored(agent);
    });

    it('holds no part of it from a file of traces', async () => {
      const agent = `file, ${place}`;
      const texts = { 'input.value': long, 'output.value': long };
      const spans = [
        span(1, { 'openinference.span.kind': 'AGENT', ...texts }),
        span(2, { 'openinference.span.kind': 'TOOL', 'tool.name': 'cat', ...texts }),
      ];
      const input = exportOf(spans, { 'service.name': agent });
      expect((await calibrant(['import', '-', '--url', api.url], { input })).code).toBe(0);
      await expectNoPartStored(agent);
    });
  });

  it('follows the setting at once, and knows a resend of what was stored under another', async () => {
    const event = { agent: 'set', run: 'r', seq: 1, tool: 'mail', args: `${key} ann@example.com` };
    await api.patch(agentPath('set', 'settings'), { redact: [] });
    await api.post('/v1/events', event);
    await api.patch(agentPath('set', 'settings'), { redact: ['credentials', 'email'] });
    expect(await api.post('/v1/events', [event, { ...event, seq: 2 }])).toMatchObject({
      duplicates: 1,
      accepted: 1,
    });
    expect((await api.get(agentPath('set', 'runs/r'))).events.map(({ args }) => args)).toEqual([
      event.args,
      expect.stringMatching(/^\[credential:\w+\] \[email:\w+\]$/),
    ]);
  });

  it('holds no part of a secret in the message of a failed span', async () => {
    const failed = {
      ...span(1, { 'openinference.span.kind': 'TOOL' }),
      status: { code: 2, message: `${'. '.repeat(990)}${key} ${'. '.repeat(3000)}` },
    };
    await api.post('/v1/traces', exportOf([failed], { 'service.name': 'status' }), {
      'content-type': 'application/json',
    });
    expect(await exported('status')).toContain('[credential:');
    expect(await exported('status')).not.toContain(secret.slice(0, 8));
  });

  it('is found and erased by the id that was posted, whatever the setting has since become', async () => {
    const id = 'ann@example.com/42';
    const path = agentPath('ids', `runs/${encodeURIComponent(id)}`);
    await api.patch(agentPath('ids', 'settings'), { redact: ['email'] });
    const run = { agent: 'ids', id, task: id, confidence: 0.5 };
    const { assessments } = await api.post('/v1/runs?assess=true', run);
    expect([assessments[0].run, (await api.post('/v1/assess', run)).run]).toEqual([id, id]);
    expect((await api.get(agentPath('ids', `runs?task=${encodeURIComponent(id)}`))).runs).toHaveLength(1);
    await api.patch(agentPath('ids', 'settings'), { redact: [] });
    expect((await api.get(path)).id).toMatch(/^\[email:\w+\]\/42$/);
    await api.post('/v1/runs', { agent: 'ids', id, confidence: 0.6 });
    expect((await api.send('DELETE', path)).json.runs).toBe(2);
  });

  it('has each turn once when a transcript is posted again under another setting', async () => {
    const said = [`I am ann@example.com. ${'More. '.repeat(900)}`, 'Hello, ann@example.com', 'Thanks', 'Bye'];
    const messages = said.map((content, place) => ({ role: place % 2 ? 'assistant' : 'user', content }));
    await api.post('/v1/runs', { agent: 'talk', id: 'r', messages: messages.slice(0, 2) });
    await api.patch(agentPath('talk', 'settings'), { redact: ['email'] });
    await api.post('/v1/runs', { agent: 'talk', id: 'r', messages });
    expect(await api.get(agentPath('talk', 'runs/r'))).toMatchObject({ turns: { length: 4 }, result: 'Bye' });
  });

  it('comes with a warning where retention will erase it', async () => {
    const post = async (at) => (await api.post('/v1/runs', { agent: 'old', at })).warnings;
    expect([await post(Date.now()), await post('2020-01-01')]).toEqual([
      [],
      [expect.stringContaining('--retention-days')],
    ]);
  });

  it("counts different people's labels apart, also at one instant", async () => {
    for (const at of [undefined, '2026-01-01']) {
      const labels = [true, false, true].map((correct, by) => ({ source: 'human', by, correct, at }));
      const { id } = await api.post('/v1/runs', { agent: 'people', labels });
      await api.post('/v1/runs', { agent: 'people', id, labels });
      expect(await api.get(agentPath('people', `runs/${id}`))).toMatchObject({
        labels: { length: 3 },
        correct: true,
      });
    }
  });
});

describe('calls with a password', () => {
  const api = useService();
  const codesOf = async (event) => {
    const events = [1, 2, 3, 4].map((n) => ({ ...event, args: { user: 'ann', password: `hunter${n}` } }));
    const { findings } = await api.post('/v1/assess', { agent: 'login', events });
    return findings.map(({ code }) => code);
  };

  it('are no repeats for sharing a mask', async () => {
    expect(await codesOf({ tool: 'login', output: 'welcome' })).toEqual([]);
    expect(await codesOf({ tool: 'login', status: 'error', output: 'Error: access denied' })).toEqual([]);
  });

  it('are still stuck on a check that fails in the same way', async () => {
    expect(await codesOf({ tool: 'pytest', status: 'failed', output: '1 failed' })).toContain('stuck');
  });
});
