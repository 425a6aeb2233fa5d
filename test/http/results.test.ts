import { describe, expect, it } from 'vitest';
import { FLAGGED, SAID } from '../formats/transcripts/shapes.js';
import { agentPath, useService } from '../support/service.js';

const named = (count, prefix) => Object.fromEntries(Array.from({ length: count }, (_, i) => [prefix + i, i]));

describe('results, signals, costs and drafts', () => {
  const api = useService();
  const post = (id, fields) => api.post('/v1/runs', { agent: 'a', id, ...fields });
  const get = (id) => api.get(agentPath('a', `runs/${id}`));

  it('are stored, listed, exported and taken back', async () => {
    const fields = { result: { city: 'Oslo' }, signals: { logprob: -0.4 }, cost: 2.5 };
    const events = [{ tool: 'search', draft: 'Bergen', signals: { judge: 3 } }];
    expect((await post('kept', { ...fields, events })).warnings).toEqual([]);
    expect((await api.get(agentPath('a', 'runs'))).runs).toMatchObject([fields]);
    const exported = JSON.parse((await api.send('GET', agentPath('a', 'export'))).text);
    await post('copy', { ...exported, id: 'copy' });
    expect(await get('copy')).toMatchObject({ ...fields, events });
  });

  it('reject their item where they do not fit, apart from signals, which are passed over with a warning', async () => {
    const misfits = [{ cost: '$3' }, { gated: 'maybe' }];
    const { text } = await api.send('POST', '/v1/runs?agent=a', misfits);
    expect(JSON.parse(text).rejected).toMatchObject([{ field: 'cost' }, { field: 'gated' }]);
    const events = [{ tool: 'a', signals: [1] }];
    const { warnings } = await post('misfit', { signals: { a: 'high', b: 1, c: null }, events });
    expect(warnings).toEqual(['signal "a"', '"signals"'].map((word) => expect.stringContaining(word)));
    const run = await get('misfit');
    expect([run.signals, run.events]).toEqual([{ b: 1 }, [{ id: '1', seq: 1, tool: 'a' }]]);
  });

  it('merge signals by name, up to the limit', async () => {
    await post('merged', { signals: named(63, 'a') });
    const { warnings } = await post('merged', { signals: { a0: 9, b: 1, c: 2 } });
    expect(warnings).toEqual([expect.stringContaining('at most 64 signals')]);
    expect((await get('merged')).signals).toEqual({ ...named(63, 'a'), a0: 9, b: 1 });
  });

  it('let a stored call gain its answer, a draft and signals, and never lose them', async () => {
    const first = [
      { tool: 'ls', output: 'a' },
      { tool: 'pytest', signals: { a: 1 } },
    ];
    const more = { tool: 'pytest', status: 'failed', output: '1 failed', draft: 'no', signals: { b: 2 } };
    await api.post('/v1/runs?assess=true', { agent: 'a', id: 'late', events: first });
    const later = await api.post('/v1/runs?assess=true', {
      agent: 'a',
      id: 'late',
      events: [first[0], more],
    });
    expect(later).toMatchObject({ accepted: 1, assessments: [{ failure: expect.any(String) }] });
    expect((await post('late', { events: first })).duplicates).toBe(1);
    expect((await get('late')).events).toMatchObject([first[0], { ...more, signals: { a: 1, b: 2 } }]);
    const other = { agent: 'a', id: 'late', events: [first[0], { ...more, output: '2 failed' }] };
    expect((await api.send('POST', '/v1/runs', other)).status).toBe(422);
  });

  it('keep the end of a long text, and know it when it comes again', async () => {
    const long = `${'x'.repeat(9_000)} 12 passed`;
    await post('long', { result: long, events: [{ tool: 'a', output: long }] });
    expect((await post('long', { events: [{ tool: 'a', output: long }] })).duplicates).toBe(1);
    expect((await get('long')).result).toMatch(/^x{2000}\n…\nx{1987} 12 passed$/);
  });

  it('come from a transcript under another name, which is assessed alike without being stored', async () => {
    await api.post('/v1/runs?agent=a&columns=messages=log.chat', {
      id: 'chat',
      log: { chat: FLAGGED.Anthropic },
    });
    const stored = await get('chat');
    expect([stored.result, stored.messages, stored.events.length]).toEqual([SAID, undefined, 2]);
    const assessed = await api.post('/v1/assess', { agent: 'a', messages: FLAGGED.Anthropic });
    expect(assessed.calls).toEqual(stored.assessment.calls);
  });

  it('come from a table, where a cost that cannot be read rejects its row', async () => {
    const table = 'id;confidence;result;cost;signals\nt1;0,5;Oslo;1,250;{"a":1}\nt2;0,5;;free;\n';
    const { json } = await api.send('POST', '/v1/runs?agent=a', table);
    expect(json).toMatchObject({ accepted: 1, rejected: [{ message: expect.stringContaining('"free"') }] });
    expect(await get('t1')).toMatchObject({ result: 'Oslo', cost: 1.25, signals: { a: 1 } });
  });
});
