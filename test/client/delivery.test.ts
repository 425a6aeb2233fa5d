import { describe, expect, it, vi } from 'vitest';
import type { Client } from '../../src/client/client.js';
import { SCORER_REVISION } from '../../src/scoring/revision.js';
import { clientOf, eventsSent, policyWith, startStandIn } from './stand-in.js';

function recordCalls(client: Client, count: number): void {
  const run = client.start();
  for (let call = 0; call < count; call++) run.record({ tool: 'grep' });
}

describe('the policy', () => {
  it('is pulled at the start, for the agent and version, with the key', async () => {
    const standIn = await startStandIn();
    standIn.policy = policyWith({ defaultRecovery: 0.3 });
    const { client } = await clientOf(standIn, { agent: 'team/bot #1', version: 'v 2', key: 'secret\n' });
    expect(client.thresholds()).toMatchObject({ policy: 7, score: 'reported', recovery: 0.3 });
    expect(standIn.requests).toMatchObject([
      {
        url: `/v1/agents/team%2Fbot%20%231/policy?version=v%202`,
        headers: { authorization: 'Bearer secret' },
      },
    ]);
  });

  it('is refreshed by its ETag, even one that a proxy made weak', async () => {
    const standIn = await startStandIn();
    standIn.answer = ({ headers }) =>
      headers['if-none-match'] === 'W/"7"'
        ? { status: 304 }
        : { status: 200, body: policyWith({}), headers: { etag: 'W/"7"' } };
    const { client, errors } = await clientOf(standIn);
    expect(await client.refresh()).toBe(true);
    expect(standIn.requests[1]?.headers['if-none-match']).toBe('W/"7"');
    expect(client.thresholds().policy).toBe(7);
    expect(errors).toEqual([]);
  });

  it('changes by itself for new runs, and never under a run', async () => {
    const standIn = await startStandIn();
    const { client } = await clientOf(standIn, { refreshInterval: 10 });
    const earlier = client.start();
    standIn.policy = policyWith({});
    await vi.waitFor(() => expect(client.start().assess().policy).toBe(7), 30_000);
    expect(earlier.assess().policy).toBe(0);
  });

  it.each([{ status: 503 }, { status: 200, body: '<html>' }, { status: 200, body: { policy: 9 } }])(
    'stays as it was after %j',
    async (answer) => {
      const standIn = await startStandIn();
      standIn.policy = policyWith({});
      const { client, errors } = await clientOf(standIn);
      standIn.answer = () => answer;
      expect(await client.refresh()).toBe(false);
      expect(client.thresholds().policy).toBe(7);
      expect(errors).toMatchObject([{ kind: 'unreachable' }]);
    },
  );

  it('is the defaults when the service never answers', async () => {
    const standIn = await startStandIn();
    standIn.answer = () => 'silence';
    const { client, errors } = await clientOf(standIn, { timeout: 50 });
    expect(client.thresholds()).toMatchObject({ policy: 0, recovery: 0.5 });
    expect(errors).toMatchObject([{ kind: 'unreachable', message: expect.stringContaining('the defaults') }]);
  });

  it('falls back to evidence when its model has an unknown format', async () => {
    const standIn = await startStandIn();
    standIn.policy = { ...policyWith({}), scorer: SCORER_REVISION, model: { format: 999 } };
    standIn.policy.gates.recovery.probability = { status: 'certified', threshold: 0.99 };
    const run = (await clientOf(standIn)).client.start();
    run.record({ tool: 'pytest' });
    expect(run.assess()).toMatchObject({ policy: 7, decidedBy: 'evidence', scores: { probability: null } });
  });
});

describe('the queue', () => {
  it('sends in batches without being asked', async () => {
    const standIn = await startStandIn();
    recordCalls((await clientOf(standIn)).client, 999);
    await vi.waitFor(() => expect(standIn.taken).toHaveLength(1000), 30_000);
    expect(standIn.requests.map(({ items }) => items.length)).toEqual([0, 500, 500]);
  });

  it('splits a batch that a proxy finds too large, and gives up only an item that is so alone', async () => {
    const standIn = await startStandIn();
    const { client, errors } = await clientOf(standIn);
    standIn.answer = ({ items }) =>
      JSON.stringify(items).length > 1000 ? { status: 413, body: '<html>Too large</html>' } : undefined;
    client.start().record({ tool: 'cat', output: 'x'.repeat(2000) });
    recordCalls(client, 20);
    expect(await eventsSent(client, standIn)).toHaveLength(20);
    expect(errors).toMatchObject([{ kind: 'rejected', items: [{ events: [{ tool: 'cat' }] }] }]);
  });

  it('halves a batch that is never answered in time', async () => {
    const standIn = await startStandIn();
    const { client } = await clientOf(standIn, { timeout: 300 });
    standIn.answer = ({ items }) => (items.length > 8 ? 'silence' : undefined);
    recordCalls(client, 20);
    expect(await client.flush(120_000)).toBe(true);
    expect(new Set((await eventsSent(client, standIn)).map(({ seq }) => seq)).size).toBe(20);
  });

  it('hands over each item that a 207 rejects', async () => {
    const standIn = await startStandIn();
    const { client, errors } = await clientOf(standIn);
    standIn.answer = () => ({
      status: 207,
      body: { rejected: [{ index: 2, field: 'id', message: 'is taken' }] },
    });
    recordCalls(client, 3);
    expect(await client.flush()).toBe(false);
    expect(errors).toMatchObject([
      { kind: 'rejected', message: 'id was rejected: is taken', items: [{ events: [{ seq: 2 }] }] },
    ]);
  });

  it('waits as long as Retry-After asks, even when flushed', async () => {
    const standIn = await startStandIn();
    const { client, errors } = await clientOf(standIn);
    standIn.answer = () =>
      standIn.requests.length === 2 ? { status: 429, headers: { 'retry-after': '1' } } : undefined;
    recordCalls(client, 1);
    await vi.waitFor(() => expect(errors).toHaveLength(1), 30_000);
    expect(await eventsSent(client, standIn)).toHaveLength(1);
    const [, refused, retried] = standIn.requests.map(({ at }) => at);
    expect(Number(retried) - Number(refused)).toBeGreaterThanOrEqual(990);
  });

  it.each([
    [401, 1],
    [500, 5],
  ])('gives up a batch that meets %i after %i tries, and goes on', async (status, tries) => {
    const standIn = await startStandIn();
    const { client, errors } = await clientOf(standIn);
    standIn.answer = ({ url }) => (url === '/v1/runs' ? { status, body: { detail: 'no' } } : undefined);
    client.start({ id: 'r' }).label(true);
    expect(await client.flush(120_000)).toBe(false);
    expect(standIn.requests.filter(({ url }) => url === '/v1/runs')).toHaveLength(tries);
    expect(errors.at(-1)).toMatchObject({ kind: 'rejected', message: `the service answered ${status}: no` });
    expect(standIn.taken).toMatchObject([{ run: 'r', correct: true }]);
  });

  it.each(['flush', 'close'])(
    'fails the next %s, once, for a batch given up in the background',
    async (end) => {
      const standIn = await startStandIn();
      const { client, errors } = await clientOf(standIn);
      standIn.answer = () => ({ status: 401 });
      recordCalls(client, 1);
      await vi.waitFor(() => expect(errors).toHaveLength(1), 30_000);
      standIn.answer = () => undefined;
      recordCalls(client, 1);
      expect([await client[end](), await client[end]()]).toEqual([false, true]);
      expect(await eventsSent(client, standIn)).toHaveLength(1);
    },
  );

  it('is bounded, and accounts for everything that it drops', async () => {
    const standIn = await startStandIn();
    const { client, errors } = await clientOf(standIn, { maxQueue: 5 });
    standIn.answer = () => 'silence';
    recordCalls(client, 7);
    expect(await client.flush(20)).toBe(false);
    expect(await client.close(20)).toBe(false);
    client.label('r', true);
    expect(errors.map(({ kind, items }) => `${kind} ${items.length}`)).toEqual(
      [1, 1, 1, 5, 1].map((count) => `dropped ${count}`),
    );
  });

  it('survives an error callback that throws or rejects', async () => {
    const standIn = await startStandIn();
    const onError = vi
      .fn()
      .mockRejectedValueOnce(new Error('async'))
      .mockImplementation(() => {
        throw new Error('sync');
      });
    recordCalls((await clientOf(standIn, { maxQueue: 1, onError })).client, 2);
    expect(onError).toHaveBeenCalledTimes(2);
  });
});
