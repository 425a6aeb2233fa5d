// What the service records about the gates that runs obeyed, and what it tells their owner.
import { describe, expect, it } from 'vitest';
import { policyOf } from '../fitting/simulation.js';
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

  it('samples the runs that were handed over at the rate at which the others are labelled', async () => {
    const runs = uniformAgent(2)(1500, { policy: 0, control: false }).map(({ correct, ...run }, i) =>
      run.confidence < 0.55
        ? { ...run, outcome: 'stopped' }
        : { ...run, correct: i % 5 ? undefined : correct },
    );
    const { gates } = await train('sampled', runs);
    const asFile = policyOf(runs.map((run) => ({ ...run, correct: run.correct ?? null })));
    expect(gates.recovery.reported).toMatchObject({
      status: 'certified',
      censored: asFile.gates.recovery.reported.censored,
    });
    expect(gates.recovery.reported.censored / runs.filter(({ outcome }) => outcome).length).toBeCloseTo(
      0.2,
      1,
    );
  });

  it("lists the runs that users marked, and rests nothing on users' marks", async () => {
    const marked = (id, correct) => ({ id, confidence: 0.5, labels: [{ source: 'user', correct }] });
    await train('thumbs', [marked('up', true), marked('down', false), { id: 'none' }]);
    const idsOf = async (query) =>
      (await service.get(agentPath('thumbs', `runs?${query}`))).runs.map(({ id }) => id).sort();
    expect([await idsOf('source=user'), await idsOf('source=user&correct=false')]).toEqual([
      ['down', 'up'],
      ['down'],
    ]);
    expect((await service.get(agentPath('thumbs', 'report'))).accuracy).toBeNull();
  });

  it('fails a build that is worse, or that may be worse by more than its margin', async () => {
    const build = (version, make) =>
      Array.from({ length: 60 }, (_, task) => ({ agent: 'ci', version, task, ...make(task) }));
    const graded = (task) => ({ correct: task % 6 > 0 });
    await service.post('/v1/runs', [
      ...['base', 'same'].flatMap((version) => build(version, graded)),
      ...build('crashes', (task) => (task < 6 ? graded(task) : { outcome: 'crashed' })),
      ...build('ungraded', () => ({})),
    ]);
    const codes = [];
    for (const words of ['same', 'crashes', 'ungraded', 'same --margin 1', 'same --margin 10'])
      codes.push(
        (await calibrant(['compare', 'ci', 'base', ...words.split(' '), '--url', service.url])).code,
      );
    expect(codes).toEqual([0, 2, 3, 3, 0]);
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
    await train('fallen', agent(300, { policy, correct: undefined }, 0.2));
    expect((await thresholds('fallen')).gates.recovery.status).toBe('withdrawn');
    expect(await withdrawn()).toBeGreaterThan(before);
    await eventually(() => service.log().includes('a gate was withdrawn'));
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
      /Hand over when .* \[estimated\].*a run should cost [\d.]+ calls/s,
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
  const analyze = async (...flags) => (await calibrant(['analyze', '-', ...flags], { input })).stdout;
  expect(await analyze()).toMatch(/Recover when evidence.*more\s+tasks/s);
  const reported = (await analyze('--score', 'reported'))
    .split('\n\n')
    .find((part) => part.startsWith('Thresholds on reported'));
  expect(reported).toContain('Recover when reported');
  expect(reported).not.toMatch(/more\s+tasks/);
});
