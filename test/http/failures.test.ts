import { beforeAll, describe, expect, it } from 'vitest';
import { shopRuns, times } from '../report/fixtures.js';
import { calibrant } from '../support/command.js';
import { withIds } from '../support/runs.js';
import { agentPath, useService } from '../support/service.js';

describe('where an agent fails', () => {
  const api = useService();
  const list = (query) => api.get(agentPath('shop', `runs?${new URLSearchParams(query)}`));
  const runs = withIds(shopRuns(600));
  const reportOf = () => api.get(agentPath('shop', 'report'));

  beforeAll(async () => {
    const stuck = { events: times(6, () => ({ tool: 'get_stock', args: 'x', output: 'Error: timed out' })) };
    await api.post('/v1/runs?agent=shop', [
      ...runs,
      ...times(7, () => stuck),
      ...times(9, () => ({ ...stuck, environment: 'test' })),
    ]);
    await api.post(agentPath('shop', 'fit'));
  });

  it('lists exactly the runs that each figure counts', async () => {
    const report = await reportOf();
    const counts = [
      ...[...report.patterns, ...report.errors].map(({ id, runs }) => [{ pattern: id }, runs]),
      ...report.tools.map(({ tool, runs }) => [{ pattern: `tool:${tool}` }, runs]),
      ...report.gates.findings.map(({ code, runs }) => [{ finding: code }, runs]),
    ];
    expect(counts).toContainEqual([{ finding: 'stuck' }, 7]);
    expect(counts).toContainEqual([{ pattern: 'not:tool:verify_identity' }, expect.any(Number)]);
    for (const [filter, count] of counts) {
      const { total, runs } = await list({ ...filter, count: true, limit: 1000 });
      expect([filter, total.runs, runs.length]).toEqual([filter, count, count]);
    }
  });

  it('sorts a list by score, page after page', async () => {
    const scores = [];
    for (let cursor = ''; cursor !== null; ) {
      const page = await list({ pattern: 'tool:charge_card', order: 'score', score: 'probability', cursor });
      scores.push(...page.runs.map((run) => run.scores.probability));
      cursor = page.nextCursor;
    }
    expect(scores).toHaveLength(runs.filter(({ events }) => events.at(-1)?.tool === 'charge_card').length);
    expect(scores).toEqual(scores.toSorted((a, b) => a - b));
  });

  it('takes the same filters on the command line', async () => {
    const { stdout } = await calibrant(['runs', 'shop', '--finding', 'stuck', '--json', '--url', api.url]);
    expect(JSON.parse(stdout).runs).toHaveLength(7);
  });

  it('refuses a pattern that names nothing', async () => {
    const { status, json } = await api.send('GET', agentPath('shop', 'runs?pattern=nonsense'));
    expect([status, json.detail]).toEqual([400, expect.stringMatching(/^pattern/)]);
  });

  it("gives a run's reasons, the strongest first", async () => {
    const reasonsOf = async (holds) =>
      (await api.get(agentPath('shop', `runs/${runs.find(holds).id}`))).reasons;
    const calls = (run, tool) => run.events.find((event) => event.tool === tool);

    const [refused] = await reasonsOf(
      (run) => calls(run, 'verify_identity') && calls(run, 'charge_card')?.output.startsWith('Error'),
    );
    expect(refused.text).toMatch(/^charge_card failed: .*does not match/);
    expect(refused.effect).toBeLessThan(-1);
    const [skipped] = await reasonsOf((run) => !calls(run, 'verify_identity') && !calls(run, 'charge_card'));
    expect(skipped.text).toMatch(/^It never called verify_identity, unlike (1[6-9]|20) of 20 correct runs/);
    expect(skipped.effect).toBeLessThan(-0.5);
  });

  it('gives no reason that is untrue, or that only the model would call one', async () => {
    const called = (run) => new Set(run.events.map(({ tool }) => tool));
    for (const run of runs.slice(0, 30)) {
      for (const { text, effect } of (await api.get(agentPath('shop', `runs/${run.id}`))).reasons) {
        const [, never, tool] = /^It (never )?called (\w+),/.exec(text) ?? [];
        expect(effect).toBeLessThan(0);
        if (tool) expect(called(run).has(tool)).toBe(!never);
        else expect(text).toMatch(/^\w+ failed/);
      }
    }
  });

  it("keeps the runs' words out of the policy, the log and the metrics", async () => {
    const metrics = await api.send('GET', '/metrics');
    const policy = await api.get(agentPath('shop', 'policy'));
    expect(JSON.stringify((await reportOf()).errors)).toContain('does not match');
    expect(metrics.text + JSON.stringify(policy) + api.log()).not.toContain('does not match');
  });
});
