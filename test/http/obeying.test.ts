// What the service records about the gates that runs obeyed, and what it tells their owner.
import { describe, expect, it } from 'vitest';
import { asStep, trueRate, uniformAgent } from '../fitting/uniform.js';
import { calibrant } from '../support/command.js';
import { agentPath, eventually, useService } from '../support/service.js';

describe('runs that obey their gates', () => {
  const service = useService();
  const set = (agent, settings) => service.patch(agentPath(agent, 'settings'), settings);
  const thresholds = (agent, query = '') => service.get(agentPath(agent, `thresholds${query}`));
  async function train(agent, runs, query = '') {
    await service.post(
      '/v1/runs',
      runs.map((run) => ({ ...run, agent })),
    );
    return service.post(agentPath(agent, `fit${query}`));
  }

  it('stamps a gated run once, and holds it to that policy', async () => {
    const posted = Array.from({ length: 400 }, (_, id) => ({
      agent: 'asks',
      id,
      gated: true,
      confidence: 0.3,
    }));
    const { assessments } = await service.post('/v1/runs?assess=true', posted);
    const controls = assessments.filter(({ control }) => control);
    expect(controls.length).toBeGreaterThan(8);
    expect(assessments.filter(({ answer }) => answer === 'accept')).toEqual(controls);
    expect((await service.post('/v1/assess', posted)).map(({ control }) => control)).toEqual(
      assessments.map(({ control }) => control),
    );

    await train('asks', uniformAgent(1)(100));
    const again = await service.post('/v1/runs?assess=true', [
      posted[0],
      { ...posted[0], id: 'new', control: true },
    ]);
    expect(again).toMatchObject({ duplicates: 1, assessments: [{ policy: 0 }, { control: true }] });
    expect((await service.get(agentPath('asks', 'runs/new'))).policy).toBeGreaterThan(0);
  });

  it('remembers a default stop after it is reset, also from before any fit', async () => {
    const survivors = (policy) =>
      uniformAgent(policy + 2)(300, { policy, control: false })
        .filter(({ confidence }) => confidence > 0.7)
        .map(asStep);
    await set('reset', { defaultStop: 0.7 });
    await set('reset', { defaultStop: null });
    expect((await train('reset', survivors(0))).gates.stop.reported.status).toBe('default');
    // Policies since then have stopped nothing, so their runs are a fair sample.
    const { policy } = await thresholds('reset');
    await train('reset', uniformAgent(9)(200, { policy, control: false }).map(asStep));
    const { stop, gates } = await thresholds('reset');
    expect([gates.stop.status, trueRate(stop) < 0.06]).toEqual(['certified', true]);
  });

  it('counts stopped runs that name no policy against the stop gate', async () => {
    const runs = uniformAgent(3)(400).map(({ correct, ...run }) =>
      asStep({ ...run, ...(run.confidence < 0.56 ? { outcome: 'stopped' } : { correct }) }),
    );
    await train('silent', runs);
    expect(trueRate((await thresholds('silent')).stop)).toBeLessThan(0.05);
  });

  it('does not serve a fit whose setting was undone meanwhile', async () => {
    await train('undo', uniformAgent(4)(1500).map(asStep));
    const mistaken = set('undo', { maxFalseStop: 0.5 });
    await eventually(async () => (await service.get(agentPath('undo', 'settings'))).maxFalseStop === 0.5);
    await set('undo', { maxFalseStop: null });
    await mistaken;
    expect((await thresholds('undo')).gates.stop.maxRate).toBe(0.05);
  });

  it('lets a new release inherit from the newest, whatever the order of the fits', async () => {
    const agent = uniformAgent(5);
    const [old, recent] = [agent(220, { version: '1' }), agent(220, { version: '2' }, 0.2)];
    await train('heir', recent, '?version=2');
    await train('heir', old, '?version=1');
    expect((await thresholds('heir', '?version=3')).gates.recovery).toMatchObject({
      status: 'inherited',
      fromVersion: '2',
    });
  });

  it("counts a release's runs as fair while another release is fitted beside it", async () => {
    for (const version of ['a', 'b'])
      await train('pair', uniformAgent(6)(5, { version, id: undefined }), `?version=${version}`);
    const { policy } = await thresholds('pair', '?version=b');
    await service.post(agentPath('pair', 'fit?version=a'));
    const fitted = await train(
      'pair',
      uniformAgent(7)(60, { version: 'b', policy, control: false }),
      '?version=b',
    );
    expect(fitted.gates.recovery.reported.status).toBe('certified');
  });

  it('tells of a withdrawn gate in the log and the metrics', async () => {
    const agent = uniformAgent(8);
    const withdrawn = async () =>
      Number(
        /^calibrant_gates_withdrawn_total\{action="recovery"\} (\d+)/m.exec(
          (await service.send('GET', '/metrics')).text,
        )[1],
      );
    const { policy } = await train('fallen', agent(200));
    const before = await withdrawn();
    await train('fallen', agent(300, { policy }, 0.2));
    expect((await thresholds('fallen')).gates.recovery.status).toBe('withdrawn');
    expect(await withdrawn()).toBeGreaterThan(before);
    await eventually(() => service.process.stderr.includes('a gate was withdrawn'));
  });

  it('takes settings from the command line, and refuses costs that cannot be', async () => {
    const run = (...args) => calibrant([...args, '--url', service.url]);
    await train('priced', uniformAgent(10)(200));
    const changed = await run(
      'settings',
      'priced',
      'wrongAnswerCost=10',
      'handOverCost=2',
      'mutedFindings=stuck',
    );
    expect(changed.stdout).toMatch(/wrongAnswerCost=10\nhandOverCost=2\n.*mutedFindings=\["stuck"\]/s);
    expect((await run('thresholds', 'priced')).stdout).toMatch(
      /Hand over when .* \[estimated\].*A run should cost/s,
    );
    for (const [change, message] of [
      ['recoveryCost=-1', 'a cost from 0'],
      ['wrongAnswerCost=1', 'more than the wrongAnswerCost'],
      ['wrongAnswerCost', 'NAME=VALUE'],
      ['wrongAnswer=3', 'is not a setting'],
    ])
      expect(await run('settings', 'priced', change)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(message),
      });
  });
});

it('leads with a score that the agent has, and asks for no runs that could not help', async () => {
  const input = uniformAgent(11)(20)
    .map(({ confidence, ...run }) =>
      JSON.stringify({ ...run, events: [{ tool: 'grep', matches: Math.round(9 * confidence) }] }),
    )
    .join('\n');
  const thresholdsIn = async (...flags) =>
    (await calibrant(['analyze', '-', ...flags], { input })).stdout
      .split('\n\n')
      .find((part) => /Recover when/.test(part));
  expect(await thresholdsIn()).toMatch(/Recover when evidence.*more\s+tasks/s);
  const reported = await thresholdsIn('--score', 'reported');
  expect(reported).toMatch(/^Thresholds on reported/);
  expect(reported).not.toMatch(/more\s+tasks/);
});
