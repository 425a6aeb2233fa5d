import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DATABASES } from '../support/databases.js';
import { ndjson } from '../support/runs.js';
import { agentPath, useService } from '../support/service.js';

describe.each(DATABASES)('ingest, on the %s database', (kind) => {
  const api = useService(kind);
  const getRun = (agent, id) => api.get(agentPath(agent, `runs/${encodeURIComponent(id)}`));

  it('takes one object, a list, NDJSON and gzip alike', async () => {
    const event = (seq) => ({ agent: 'forms', run: 'r', seq, tool: 'grep' });
    await api.post('/v1/events', event(1));
    await api.post('/v1/events', [event(2), event(3)]);
    await api.post('/v1/events', ndjson([event(4), event(5)]));
    await api.post('/v1/events', ndjson([event(6)]), { 'content-type': 'application/x-ndjson' });
    await api.post('/v1/events', gzipSync(ndjson([event(7), event(8)])), { 'content-encoding': 'gzip' });
    await api.post('/v1/events', `\uFEFF${JSON.stringify(event(9), null, 2)}`);
    expect((await getRun('forms', 'r')).events.map(({ id }) => id)).toEqual([...'123456789']);
  });

  it('takes a table of runs, and the same table again changes nothing', async () => {
    const post = () =>
      api.post(
        '/v1/runs?agent=table&columns=confidence=Score,correct=Passed',
        'Score,Passed\n85%,yes\n20%,no\n',
        {
          'content-type': 'text/csv',
        },
      );
    expect(await post()).toMatchObject({ accepted: 2, duplicates: 0 });
    expect(await post()).toMatchObject({ accepted: 0, duplicates: 2 });
    expect((await api.get(agentPath('table', 'report'))).scores.reported.meanScore).toBeCloseTo(0.525);
  });

  it('makes an id for a run that has none, and returns it', async () => {
    const { id, ids } = await api.post('/v1/runs', { agent: 'nameless', goal: 'a goal' });
    expect(ids).toEqual([id]);
    expect((await getRun('nameless', id)).goal).toBe('a goal');
  });

  it('stores the good items of a batch, and says how to mend the bad one', async () => {
    const events = [0.5, 85, 0].map((confidence, seq) => ({ agent: 'mixed', run: 'r', seq, confidence }));
    const { status, json } = await api.send('POST', '/v1/events', events);
    expect([status, json.accepted]).toEqual([207, 2]);
    expect(json.rejected).toEqual([
      {
        index: 1,
        field: 'confidence',
        message: '85 is not between 0 and 1; if it is a percentage, send 0.85',
      },
    ]);
    expect((await getRun('mixed', 'r')).events.map((event) => event.confidence)).toEqual([0.5, 0]);
  });

  it('answers 422 when nothing is taken, and creates no agent', async () => {
    const { status, json } = await api.send('POST', '/v1/runs', {
      agent: 'never',
      events: [{ tool: 'a' }, { status: 'ok' }],
    });
    expect([status, json.rejected[0].field]).toEqual([422, 'events[1].tool']);
    expect((await api.send('GET', agentPath('never', 'report'))).status).toBe(404);
  });

  it('loses only the broken line of NDJSON, and names it', async () => {
    const body = '{"agent":"lines","id":1}\n\n{"agent":\n{"agent":"lines","id":2}';
    const { json } = await api.send('POST', '/v1/runs', body, { 'content-type': 'application/x-ndjson' });
    expect(json).toMatchObject({
      accepted: 2,
      ids: ['1', null, '2'],
      rejected: [{ index: 1, line: 3, field: null }],
    });
  });

  it('warns once of a misspelt field', async () => {
    const { warnings } = await api.post(
      '/v1/runs',
      [1, 2].map((id) => ({ agent: 'typo', id, confidance: 0.5 })),
    );
    expect(warnings).toEqual(['unknown field "confidance" was ignored']);
  });

  it('merges a run posted again: given fields replace, and the others stay', async () => {
    await api.post('/v1/runs', {
      agent: 'merge',
      id: 'r',
      goal: 'first',
      confidence: 0.2,
      events: [{ tool: 'a' }],
    });
    await api.post('/v1/runs', {
      agent: 'merge',
      id: 'r',
      goal: null,
      confidence: 0,
      events: [{ tool: 'a' }, { tool: 'b' }],
    });
    expect(await getRun('merge', 'r')).toMatchObject({
      goal: 'first',
      confidence: 0,
      events: [{ tool: 'a' }, { tool: 'b' }],
    });
  });

  it('counts a resend as a duplicate, whatever the order of its keys', async () => {
    const run = (args) => ({
      agent: 'resend',
      id: 'r',
      correct: true,
      metadata: args,
      events: [{ tool: 'a', args }],
    });
    await api.post('/v1/runs', run({ x: 1, y: 2 }));
    expect(await api.post('/v1/runs', run({ y: 2, x: 1 }))).toMatchObject({ accepted: 0, duplicates: 1 });
  });

  it('rejects the whole item that gives an event other content, and keeps the first', async () => {
    await api.post('/v1/runs', { agent: 'clash', id: 'r', events: [{ tool: 'first' }] });
    const again = {
      agent: 'clash',
      id: 'r',
      goal: 'new',
      correct: true,
      events: [{ tool: 'second' }, { tool: 'more' }],
    };
    expect((await api.send('POST', '/v1/runs', again)).status).toBe(422);
    const stored = await getRun('clash', 'r');
    expect([stored.events.map(({ tool }) => tool), stored.goal, stored.labels]).toEqual([
      ['first'],
      undefined,
      [],
    ]);
  });

  it('appends events that have neither seq nor id, so that a resend counts twice', async () => {
    for (const tool of ['b', 'a', 'a']) await api.post('/v1/events', { agent: 'append', run: 'r', tool });
    expect((await getRun('append', 'r')).events.map(({ tool }) => tool)).toEqual(['b', 'a', 'a']);
  });

  it('puts first events that arrive at the same moment into one run', async () => {
    const seqs = Array.from({ length: 40 }, (_, index) => index + 1);
    await Promise.all(
      seqs.map((seq) => api.post('/v1/events', { agent: 'race', run: 'r', seq, tool: 'grep' })),
    );
    expect((await getRun('race', 'r')).events.map(({ seq }) => seq)).toEqual(seqs);
    expect((await api.get('/v1/agents')).agents).toContainEqual(
      expect.objectContaining({ agent: 'race', runs: 1, events: 40 }),
    );
  });

  it('stores NUL and half an emoji as a replacement, but refuses them in an id', async () => {
    const odd = 'a\u0000b\ud83d';
    const run = { agent: 'odd', id: 'r', metadata: { [odd]: [odd] }, events: [{ tool: 't', output: odd }] };
    await api.post('/v1/runs', { ...run, labels: [{ correct: true, note: odd }] });
    const kept = 'a\uFFFDb\uFFFD';
    expect(await getRun('odd', 'r')).toMatchObject({
      metadata: { [kept]: [kept] },
      events: [{ output: kept }],
      labels: [{ note: kept }],
    });
    for (const id of ['a\u0000', '\ud83d']) {
      expect((await api.send('POST', '/v1/runs', { agent: 'odd', id })).json.rejected[0].field).toBe('id');
    }
  });

  it.each([
    'team/bot',
    'a#1',
    '50%',
    '%41',
    '<b>',
    '__proto__',
    'a?b=c&d',
    "'; drop table runs; --",
    '{"a",\\}',
    ' ü 😀 ',
    '😀'.repeat(200),
  ])('writes and fetches the name %s as it is', async (name) => {
    await api.post('/v1/events', { agent: name, run: name, id: name, tool: name });
    expect(await api.post('/v1/events', { agent: name, run: name, id: name, tool: name })).toMatchObject({
      duplicates: 1,
    });
    expect(await getRun(name, name)).toMatchObject({
      agent: name,
      id: name,
      events: [{ id: name, tool: name }],
    });
    expect((await api.get(agentPath(name, 'report'))).tools[0].tool).toBe(name);
  });

  it('ends in the same state whatever the order of arrival and however often items are resent', async () => {
    const at = '2026-03-01T00:00:00Z';
    const posts = [
      ['runs', { id: 'r', goal: 'find Widget', at }],
      ['events', { run: 'r', seq: 1, tool: 'grep', hits: ['widget.ts'], confidence: 0.8 }],
      ['events', { run: 'r', seq: 2, tool: 'read', target: 'widget.ts', confidence: 0.5 }],
      ['events', { run: 'r', id: 'late', at, tool: 'pytest' }],
      ['labels', { run: 'r', correct: false, at }],
      ['labels', { run: 'r', correct: true, at: '2026-03-02T00:00:00Z' }],
    ];
    const orders = fc.sample(fc.shuffledSubarray([...posts, ...posts], { minLength: 12 }), {
      seed: 1,
      numRuns: 5,
    });
    const states = [];
    for (const [index, order] of [posts, ...orders].entries()) {
      const agent = `order${index}`;
      for (const [route, item] of order) await api.post(`/v1/${route}?agent=${agent}`, item);
      const { events, correct, labels, assessment } = await getRun(agent, 'r');
      const { runs, labelled, scores, waste } = await api.get(agentPath(agent, 'report'));
      states.push({
        events,
        correct,
        labels: labels.length,
        calls: assessment.calls,
        runs,
        labelled,
        scores,
        waste,
      });
    }
    expect(states[0]).toMatchObject({ correct: true, labels: 2, runs: 1, labelled: 1 });
    for (const state of states) expect(state).toEqual(states[0]);
  });
});
