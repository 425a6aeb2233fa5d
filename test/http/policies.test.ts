import { describe, expect, it } from 'vitest';
import { dueReleases } from '../../src/service/policies/due.js';
import { readLatestHeads } from '../../src/store/queries/policies.js';
import { aConnection } from '../support/fixtures.js';
import { labelledRuns } from '../support/runs.js';
import { agentPath, eventually, useService } from '../support/service.js';

describe('policies', () => {
  const api = useService();
  const thresholds = (agent, query = '') => api.get(agentPath(agent, `thresholds${query}`));
  async function train(agent, ...rest) {
    await api.post('/v1/runs', labelledRuns(agent, ...rest));
    return api.post(agentPath(agent, 'fit'));
  }

  it('serves an unknown agent the defaults, with how many runs it takes to do better', async () => {
    expect(await thresholds('nobody')).toMatchObject({
      policy: 0,
      recovery: 0.5,
      stop: 0,
      maxAttempts: 3,
      gates: { recovery: { status: 'default', needed: 29 }, stop: { status: 'default', needed: 59 } },
    });
  });

  it.each(['thresholds', 'policy'])(
    'answers 304 for /%s until a fit changes it, weak ETag or not',
    async (route) => {
      const pull = (etag) =>
        api.send('GET', agentPath(`etag ${route}`, route), undefined, { 'if-none-match': etag });
      const etag = (await pull('"other"')).headers.get('etag');
      for (const known of [etag, `W/${etag}`, `"other", ${etag}`])
        expect((await pull(known)).status).toBe(304);
      await train(`etag ${route}`, 60);
      expect((await pull(etag)).status).toBe(200);
    },
  );

  it('fits by itself as labels arrive', async () => {
    await api.post('/v1/runs', labelledRuns('unattended', 60));
    await eventually(async () => (await thresholds('unattended')).gates.recovery.status === 'certified');
    await api.post('/v1/runs', labelledRuns('unattended', 80));
    await eventually(async () => (await thresholds('unattended')).gates.recovery.runs === 60);
    expect((await thresholds('unattended')).policy).toBeGreaterThan(1);
  });

  it("fits on neither test runs nor the agent's own verdicts", async () => {
    await api.post(
      '/v1/runs',
      labelledRuns('unfit', 60, { correct: null, labels: [{ correct: true, source: 'self' }] }, 's'),
    );
    expect((await train('unfit', 60, { environment: 'test' })).labelled).toBe(0);
    expect((await thresholds('unfit')).gates.recovery.status).toBe('default');
  });

  it('numbers fits asked for together one after another, and keeps each as it was', async () => {
    const first = await train('history', 60);
    const more = await Promise.all([1, 2, 3].map(() => api.post(agentPath('history', 'fit'))));
    expect(more.map(({ policy }) => policy - first.policy).sort()).toEqual([1, 2, 3]);
    // The history has the setting as it was set, where a client is served a number.
    expect(await api.get(agentPath('history', `policies/${first.policy}`))).toEqual({
      ...first,
      settings: { ...first.settings, defaultRecovery: null },
    });

    const page = await api.get(agentPath('history', 'policies?limit=3'));
    const rest = await api.get(agentPath('history', `policies?cursor=${page.nextCursor}`));
    expect([page.policies[0].policy, rest.policies[0].policy, rest.nextCursor]).toEqual([
      first.policy + 3,
      first.policy,
      null,
    ]);
  });

  it('honours a changed guarantee at the next pull, and null resets it', async () => {
    await train('strict', 120);
    const usual = await thresholds('strict');
    await api.patch(agentPath('strict', 'settings'), { maxNeedlessRecovery: 0.3 });
    const loose = await thresholds('strict');
    expect(loose.gates.recovery.maxRate).toBe(0.3);
    expect(loose.recovery).toBeGreaterThan(usual.recovery);
    expect(
      (await api.patch(agentPath('strict', 'settings'), { maxNeedlessRecovery: null })).maxNeedlessRecovery,
    ).toBe(0.1);
    expect((await thresholds('strict')).recovery).toBe(usual.recovery);
  });

  it.each([
    [{ maxFalseStop: 5 }, 'maxFalseStop: 5 is not a number above 0 and below 1'],
    [{ maxFalseStops: 0.1 }, '"maxFalseStops" is not a setting'],
    [{ pinnedPolicy: 7 }, 'there is no policy 7'],
    [{ toolKinds: { rg: 'lookup' } }, 'toolKinds.rg: "lookup" is not one of search'],
  ])('refuses the settings %j, and changes none', async (settings, message) => {
    const { status, json } = await api.send('PATCH', agentPath('careful', 'settings'), {
      defaultStop: 0.1,
      ...settings,
    });
    expect([status, json.detail]).toEqual([422, expect.stringContaining(message)]);
    expect((await api.get(agentPath('careful', 'settings'))).defaultStop).toBe(0);
  });

  it('keeps the kind of a tool named __proto__', async () => {
    await api.patch(agentPath('proto', 'settings'), '{"toolKinds": {"__proto__": "test"}}');
    expect(Object.entries((await api.get(agentPath('proto', 'settings'))).toolKinds)).toEqual([
      ['__proto__', 'test'],
    ]);
  });

  it('serves a pinned policy whatever is fitted later, and the latest once unpinned', async () => {
    await train('pinned', 60);
    const old = await thresholds('pinned');
    await api.patch(agentPath('pinned', 'settings'), { pinnedPolicy: old.policy });
    const latest = await train('pinned', 200);
    expect(await thresholds('pinned')).toEqual({ ...old, outlook: null });
    await api.patch(agentPath('pinned', 'settings'), { pinnedPolicy: null });
    expect((await thresholds('pinned')).policy).toBeGreaterThanOrEqual(latest.policy);
  });

  it('lets a new version inherit until it has runs of its own', async () => {
    await train('released', 60, { version: 'v1', at: '2026-01-01' });
    const first = await thresholds('released');
    await api.post('/v1/runs', { agent: 'released', version: 'v2', at: '2026-02-01' });
    expect(await thresholds('released')).toMatchObject({
      recovery: first.recovery,
      gates: { recovery: { status: 'inherited', fromVersion: 'v1' } },
    });

    const runs = labelledRuns('released', 60, { version: 'v2', at: '2026-02-02' }, 'new');
    await api.post(
      '/v1/runs',
      runs.map((run) => ({ ...run, confidence: run.confidence / 2 })),
    );
    await api.post(agentPath('released', 'fit'));
    expect(await thresholds('released')).toMatchObject({
      recovery: expect.closeTo(first.recovery / 2, 5),
      gates: { recovery: { status: 'certified' } },
    });
    expect((await thresholds('released', '?version=v1')).recovery).toBe(first.recovery);
  });

  it('measures probability on runs that its model did not see', async () => {
    await train('honest', 300);
    const { runs } = await api.get(agentPath('honest', 'runs?limit=300'));
    const served = await api.post('/v1/assess', labelledRuns('honest', 300));
    const servedById = new Map(served.map(({ run, scores }) => [run, scores.probability]));
    const heldOut = runs.filter(({ id, scores }) => Math.abs(scores.probability - servedById.get(id)) > 1e-6);
    expect(heldOut.length).toBeGreaterThan(100);
  });

  it('lets a new version inherit the last certified number, though a later fit of another had none', async () => {
    await train('late', 5, { version: 'v0', at: '2026-01-01' }, 'old');
    await train('late', 60, { version: 'v1', at: '2026-02-01' });
    await api.post(agentPath('late', 'fit?version=v0'));
    expect((await thresholds('late', '?version=v2')).gates.recovery).toMatchObject({
      status: 'inherited',
      fromVersion: 'v1',
    });
  });

  it('counts a stopped run in the fit and the report alike: only if it was a control run', async () => {
    await api.post('/v1/runs', labelledRuns('halted', 3, { outcome: 'stopped', control: true }, 'control'));
    const { labelled } = await train('halted', 5, { outcome: 'stopped' });
    expect([labelled, (await api.get(agentPath('halted', 'report'))).labelled]).toEqual([3, 3]);
  });

  it('sets a default from runs that have no label, by itself', async () => {
    await api.post('/v1/runs', labelledRuns('unlabelled', 100, { correct: undefined }));
    await eventually(async () => (await thresholds('unlabelled')).policy > 0);
    expect(await thresholds('unlabelled')).toMatchObject({
      recovery: 0.399999,
      gates: { recovery: { status: 'default' } },
    });
  });

  it('keeps gates, the default release and the report to the main environment', async () => {
    await train('staged', 60, { version: 'old', at: '2026-01-01', confidence: 0.99 }, 'old');
    await train('staged', 60, { version: 'live', environment: 'Prod' });
    const before = await thresholds('staged');
    await api.post('/v1/runs', [
      ...labelledRuns('staged', 200, { version: 'old', environment: 'staging' }, 's').map((run) => ({
        ...run,
        confidence: run.confidence / 2,
      })),
      { agent: 'staged', version: 'old', at: '2062-01-01' },
    ]);
    expect((await thresholds('staged')).recovery).toBe(before.recovery);
    expect(await api.post(agentPath('staged', 'fit'))).toMatchObject({
      version: 'live',
      labelled: 60,
      environments: ['Prod', 'production'],
    });
    const runsIn = async (query = '') => (await api.get(agentPath('staged', `report${query}`))).runs;
    expect([await runsIn(), await runsIn('?environment=staging')]).toEqual([121, 200]);

    await api.patch(agentPath('staged', 'settings'), { environment: 'staging' });
    expect(await runsIn()).toBe(200);
    expect(await thresholds('staged')).toMatchObject({
      gates: { recovery: { status: 'certified', runs: 150 } },
    });
  });

  it('follows an audit by itself, though that changes no verdict and is small beside the judge', async () => {
    const runs = labelledRuns('audited', 1000).map(({ agent, id, confidence, correct }) => ({
      agent,
      id,
      confidence,
      correct,
    }));
    await api.post(
      '/v1/runs',
      runs.map(({ correct, ...run }) => ({ ...run, labels: [{ source: 'judge', correct }] })),
    );
    await api.post(agentPath('audited', 'fit'));
    expect((await thresholds('audited')).gates.recovery.status).toBe('default');
    await api.post(
      '/v1/labels',
      runs.slice(0, 44).map(({ agent, id, correct }) => ({ agent, run: id, source: 'human', correct })),
    );
    await eventually(async () => (await thresholds('audited')).gates.recovery.basis === 'human');
  });

  it('refits the live release alone when a setting changes', async () => {
    for (const day of [1, 2, 3])
      await train('retired', 5, { version: `v${day}`, at: `2026-01-0${day}` }, `v${day}-`);
    const { policy } = await train('retired', 60, { version: 'live' });
    await api.patch(agentPath('retired', 'settings'), { maxNeedlessRecovery: 0.2 });
    expect(await thresholds('retired')).toMatchObject({
      policy: policy + 1,
      gates: { recovery: { maxRate: 0.2 } },
    });
    const { queries } = await aConnection(api.database);
    expect(await dueReleases(queries, 'retired', await readLatestHeads(queries, 'retired'))).toEqual([]);
  });

  it('keeps the last 50 policies, and one that is pinned, obeyed or the latest of its release', async () => {
    const refit = async (query = '') => (await api.post(agentPath('bounded', `fit${query}`))).policy;
    const assessed = async (run) =>
      (await api.post('/v1/runs?agent=bounded&assess=true', run)).assessments[0].policy;
    await api.post('/v1/runs', { agent: 'bounded', version: 'old', at: '2026-01-01' });
    expect(await refit()).toBe(1);
    await api.post('/v1/runs', { agent: 'bounded' });
    expect([await refit(), await assessed({ id: 'under way', gated: true })]).toEqual([2, 2]);
    expect([await refit(), await assessed({ id: 'done', gated: true, outcome: 'success' })]).toEqual([3, 3]);
    await api.patch(agentPath('bounded', 'settings'), { pinnedPolicy: await refit() });
    while ((await refit()) < 60);

    const { policies } = await api.get(agentPath('bounded', 'policies'));
    expect(policies.map(({ policy }) => policy).slice(48)).toEqual([12, 11, 4, 2, 1]);
    expect([await assessed({ id: 'under way' }), await assessed({ id: 'done' })]).toEqual([2, 4]);
  });

  it('keeps no policy of runs that have all been erased, once a fit follows', async () => {
    await train('erased', 60);
    for (const { id } of labelledRuns('erased', 60))
      await api.send('DELETE', agentPath('erased', `runs/${id}`));
    const { policy, model } = await api.post(agentPath('erased', 'fit'));
    const { run } = await aConnection(api.database);
    const stored = await run(
      "select number, out_of_fold::text as runs from calibrant.policies where agent = 'erased'",
    );
    expect([model, [...stored]]).toEqual([null, [{ number: policy, runs: '[]' }]]);
  });

  it('answers HEAD as it does GET', async () => {
    const [head, get] = await Promise.all(
      ['HEAD', 'GET'].map((method) => api.send(method, agentPath('nobody', 'thresholds'))),
    );
    expect([head.status, head.text, head.headers.get('etag')]).toEqual([200, '', get.headers.get('etag')]);
  });
});
