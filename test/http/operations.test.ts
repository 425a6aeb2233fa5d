import { describe, expect, it, onTestFinished } from 'vitest';
import { SCHEMAS } from '../../src/http/schemas.js';
import { DATABASES } from '../support/databases.js';
import { labelledRuns } from '../support/runs.js';
import { agentPath, eventually, startService, useSpawnedService } from '../support/service.js';

describe('operations', () => {
  const api = useSpawnedService(['--log-level', 'debug']);

  it('answers an unknown route and a wrong method with problem documents', async () => {
    const unknown = await api.send('GET', '/v1/nothing');
    expect(unknown.headers.get('content-type')).toBe('application/problem+json');
    expect(unknown.json).toMatchObject({ type: 'about:blank', title: 'Not Found', status: 404 });
    const wrong = await api.send('GET', '/v1/events');
    expect([wrong.status, wrong.headers.get('allow')]).toEqual([405, 'POST']);
  });

  it("logs each request under the id that it answers with, and none of the user's text", async () => {
    await api.post('/v1/runs', { agent: 'private-agent', id: 'private-run', goal: 'private-goal' });
    await api.send('POST', '/v1/runs', '{"private-broken');
    const { headers, json } = await api.send(
      'GET',
      agentPath('private-agent', 'runs/private-other?intent=private'),
    );
    expect(headers.get('x-request-id')).toBe(json.requestId);

    const line = await eventually(() =>
      api.process.stderr.split('\n').find((text) => text.includes(json.requestId)),
    );
    expect(JSON.parse(line)).toMatchObject({
      level: 'info',
      route: 'GET /v1/agents/:agent/runs/:id',
      status: 404,
    });
    expect(api.process.stderr).not.toContain('private');
  });

  it('answers HEAD as it does GET, and logs only JSON', async () => {
    await api.post('/v1/runs', { agent: 'head' });
    for (const view of ['thresholds', 'policy', 'export', 'settings']) {
      const [head, get] = [
        await api.send('HEAD', agentPath('head', view)),
        await api.send('GET', agentPath('head', view)),
      ];
      expect([head.status, head.text]).toEqual([200, '']);
      for (const name of ['etag', 'content-type']) expect(head.headers.get(name)).toBe(get.headers.get(name));
      await eventually(() => api.process.stderr.includes(get.headers.get('x-request-id')));
    }
    expect(api.process.stderr).not.toMatch(/^[^{\n]/m);
  });

  it('counts items and requests for Prometheus', async () => {
    await api.send('POST', '/v1/labels', [{}, {}, {}]);
    const { text } = await api.send('GET', '/metrics');
    expect(text).toContain('calibrant_items_total{result="rejected"} 3');
    expect(text).toContain('calibrant_request_seconds_count{route="POST /v1/labels",status="422"} 1');
  });

  it('answers every read as its OpenAPI document says, with no field left out of it', async () => {
    await api.post(
      '/v1/runs',
      labelledRuns('a', 200).map((run, i) => ({ ...run, version: i < 50 ? 'old' : 'new' })),
    );
    await api.post(agentPath('a', 'fit'));
    const { paths } = await api.get('/openapi.json');
    const described = Object.entries(paths).flatMap(([path, { get }]) => {
      const name = get?.responses[200].content['application/json']?.schema?.$ref.split('/').pop();
      return name
        ? [[path.replace('{agent}', 'a').replace('{id}', 'r1').replace('{policy}', '1'), SCHEMAS[name]]]
        : [];
    });
    expect(described.length).toBeGreaterThan(9);
    for (const [path, schema] of described) {
      const answer = await api.get(path.endsWith('/compare') ? `${path}?base=old&candidate=new` : path);
      expect(schema.parse(answer), path).toEqual(answer);
    }
  });
});

it.each(DATABASES)(
  'erases runs past the retention period only when asked, on the %s database',
  async (kind) => {
    const daysAgo = (days) => Date.now() - days * 86_400_000;
    const idsOn = async (api) => (await api.get(agentPath('a', 'runs'))).runs.map(({ id }) => id);

    const keeping = await startService(kind);
    onTestFinished(keeping.stop);
    await keeping.post(
      '/v1/runs',
      [31, 29].map((days) => ({ agent: 'a', id: days, at: daysAgo(days), correct: true })),
    );
    expect(await idsOn(keeping)).toEqual(['29', '31']);
    await keeping.close();

    const erasing = await keeping.another('--retention-days', '30');
    await eventually(() => erasing.log().includes('erased runs'));
    expect(await idsOn(erasing)).toEqual(['29']);
  },
);
