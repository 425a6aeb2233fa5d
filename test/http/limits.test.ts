import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { ANY_DATABASE } from '../support/databases.js';
import { aConnection } from '../support/fixtures.js';
import { agentPath, useService } from '../support/service.js';

const MIB = 1024 * 1024;
const empties = (count) => `[${'{},'.repeat(count)}{}]`;
const nested = (levels) => `{"agent":"deep","metadata":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}`;

describe('limits', () => {
  const api = useService(ANY_DATABASE, ['--upload-timeout', '3']);
  const gzip = { 'content-encoding': 'gzip' };

  it.each([
    ['a body over the size', () => Buffer.alloc(16 * MIB + 1, ' '), {}, 413, '16 MiB'],
    ['a small body that inflates past it', () => gzipSync(Buffer.alloc(64 * MIB, ' ')), gzip, 413, '16 MiB'],
    ['too many items', () => `[${'{},'.repeat(100_000)}{}]`, {}, 413, '100,000 items'],
    ['too many lines', () => '{}\n'.repeat(100_001), {}, 413, '100,000 items'],
    [
      'too many rows',
      () => `confidence\n${'1\n'.repeat(100_001)}`,
      { 'content-type': 'text/csv' },
      413,
      '100,000 items',
    ],
    ['too many values', () => `{"agent":"a","metadata":${empties(1_000_000)}}`, {}, 413, '2,000,000 values'],
    [
      'too many values over several lines',
      () => `{"agent":"a","metadata":${empties(400_000)}}\n`.repeat(3),
      {},
      413,
      '2,000,000 values',
    ],
    [
      'too many values over the cells of a table',
      () => `correct;metadata;scope\n${`1;${empties(300_000)};${'a|'.repeat(100_000)}\n`.repeat(3)}`,
      { 'content-type': 'text/csv' },
      413,
      '2,000,000 values',
    ],
    ['endless nesting', () => nested(1_000_000), {}, 413, '32 levels'],
    ['one level too many', () => nested(33), {}, 422, '32 levels'],
    [
      'a run with a million events',
      () => `{"agent":"a","events":[${'0,'.repeat(1_000_000)}0]}`,
      {},
      422,
      '20,000 events',
    ],
    [
      'a list with a million faults',
      () => `{"agent":"a","scope":[${'true,'.repeat(1_000_000)}0]}`,
      {},
      422,
      'scope[0]',
    ],
    ['broken JSON', () => '{"agent":', {}, 400, 'not valid JSON'],
    ['no body', () => '', {}, 400, 'the body is empty'],
    ['broken gzip', () => gzipSync('{"agent":"a"}').subarray(0, 15), gzip, 400, 'not valid gzip'],
    ['an unknown encoding', () => '{}', { 'content-encoding': 'br' }, 415, 'plain or as gzip'],
  ])('refuses %s, and names the cause', async (_what, body, headers, status, cause) => {
    const answer = await api.send('POST', '/v1/runs', body(), headers);
    expect([answer.status, answer.text]).toEqual([status, expect.stringContaining(cause)]);
  });

  it('refuses too many values in the attributes of spans', async () => {
    const attributes = [{ key: 'calibrant.run.metadata', value: { stringValue: empties(600_000) } }];
    const span = { traceId: 'a'.repeat(32), spanId: 'b'.repeat(16), attributes };
    const request = { resourceSpans: [{ scopeSpans: [{ spans: [span, span] }] }] };
    const answer = await api.send('POST', '/v1/traces', request, { 'content-type': 'application/json' });
    expect([answer.status, answer.text]).toEqual([413, expect.stringContaining('2,000,000 values')]);
  });

  it('takes JSON at exactly the depth allowed', async () => {
    expect((await api.post('/v1/runs', nested(32))).accepted).toBe(1);
  });

  it('refuses the event that would take a stored run past its limit', async () => {
    await api.post('/v1/runs', { agent: 'full', id: 'r', events: Array(19_999).fill({ confidence: 1 }) });
    const { json } = await api.send(
      'POST',
      '/v1/events?agent=full',
      [20_000, 20_001].map((seq) => ({ run: 'r', seq, tool: 'a' })),
    );
    expect(json).toMatchObject({
      accepted: 1,
      rejected: [{ index: 1, message: expect.stringContaining('20,000 events') }],
    });
  });

  it('keeps 4,000 characters of long text, and warns', async () => {
    const events = [{ tool: 'a', args: { code: 'x'.repeat(5_000) }, output: '😀'.repeat(4_001) }];
    const { warnings } = await api.post('/v1/runs', {
      agent: 'long',
      id: 'r',
      goal: 'g'.repeat(4_001),
      events,
    });
    const run = await api.get(agentPath('long', 'runs/r'));
    expect([run.goal.length, run.events[0].args.length, run.events[0].output]).toEqual([
      4_000,
      4_000,
      `${'😀'.repeat(2_000)}\n…\n${'😀'.repeat(1_997)}`,
    ]);
    expect(warnings).toHaveLength(3);
  });

  it('times out an upload that never ends, stores none of it, and frees what it held', async () => {
    const socket = connect(Number(new URL(api.url).port), '127.0.0.1');
    await once(socket, 'connect');
    socket.write(`POST /v1/runs HTTP/1.1\r\nhost: localhost\r\ncontent-length: ${15 * MIB}\r\n\r\n`);
    socket.write('{"agent":"unfinished"}\n'.padEnd(14 * MIB));
    expect(await text(socket)).toMatch(/^HTTP\/1.1 408/);
    expect((await api.send('GET', agentPath('unfinished', 'runs'))).status).toBe(404);
    expect((await api.post('/v1/runs', '{"agent":"finished"}'.padEnd(15 * MIB))).accepted).toBe(1);
  });

  it('takes only small bodies for forms and settings', async () => {
    for (const [method, path] of [
      ['POST', '/sign-in'],
      ['PATCH', agentPath('a', 'settings')],
    ]) {
      const { status, text } = await api.send(method, path, ' '.repeat(200_000));
      expect([status, text]).toEqual([413, expect.stringContaining('128 KiB')]);
    }
  });

  it('counts the bytes of a run, and refuses further events once it has too many to be read', async () => {
    const post = (seq) => api.send('POST', '/v1/events', { agent: 'heavy', run: 'r', seq, tool: 'a' });
    const connection = await aConnection(api.database);
    await post(1);
    await connection.run(`update calibrant.runs set event_bytes = ${23 * MIB - 40} where agent = 'heavy'`);
    expect((await post(2)).status).toBe(200);
    expect((await post(3)).json.rejected[0].message).toContain('24 MiB');
    expect((await post(2)).json.duplicates).toBe(1);
  });
});
