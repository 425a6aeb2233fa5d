import { describe, expect, it } from 'vitest';
import { DATABASES } from '../support/databases.js';
import { agentPath, useService } from '../support/service.js';

describe.each(DATABASES)('labels, on the %s database', (kind) => {
  const api = useService(kind);

  /** Posts the labels one by one for a new agent's only run. */
  async function afterLabels(agent, ...labels) {
    await api.post('/v1/runs', {
      agent,
      id: 'r',
      confidence: 0.9,
      outcome: 'success',
      events: [{ tool: 'grep', confidence: 0.6 }],
    });
    const receipts = [];
    for (const label of labels) receipts.push(await api.post('/v1/labels', { agent, run: 'r', ...label }));
    return {
      receipts,
      run: await api.get(agentPath(agent, 'runs/r')),
      report: await api.get(agentPath(agent, 'report')),
    };
  }

  it.each([
    [false, false],
    ['false', false],
    [0, false],
    ['true', true],
    [1, true],
  ])('reads %j as %j', async (given, read) => {
    expect((await afterLabels(`spelt ${JSON.stringify(given)}`, { correct: given })).run.correct).toBe(read);
  });

  it("takes null for unknown, not wrong, and never takes the agent's outcome for a label", async () => {
    const { run, report } = await afterLabels('unknown', { correct: null });
    expect([run.correct, run.labels.length, report.labelled, report.accuracy]).toEqual([null, 1, 0, null]);
  });

  it('lets the most trusted source that gave a verdict count', async () => {
    const [human, judge] = [
      { source: 'human', correct: true },
      { source: 'judge', correct: false },
    ];
    expect((await afterLabels('trust', human, judge)).run).toMatchObject({
      correct: true,
      labelledBy: 'human',
    });
    const withdrawn = await afterLabels('withdrawn', human, judge, { source: 'human', correct: null });
    expect(withdrawn.run).toMatchObject({ correct: false, labelledBy: 'judge' });
    expect(withdrawn.report.accuracy).toBe(0);
  });

  it("goes by a source's newest label, keeps the history, and counts the run once", async () => {
    const { run, report } = await afterLabels(
      'history',
      { correct: true, at: '2026-02-02' },
      { correct: false, at: '2026-02-01' },
      { correct: true, at: '2026-02-03' },
    );
    expect([run.correct, run.labels.length, report.labelled]).toEqual([true, 3, 1]);
  });

  it('counts a verdict that is changed back, and no resend of the latest', async () => {
    const { run, receipts } = await afterLabels(
      'back',
      ...[true, false, true, true].map((correct) => ({ correct })),
    );
    expect([run.correct, receipts.map(({ accepted }) => accepted)]).toEqual([true, [1, 1, 1, 0]]);
  });

  it('lets no late resend that has its time undo a correction, and no wrong date outlast one', async () => {
    const first = { correct: true, at: '2099-01-01' };
    const { run } = await afterLabels('corrected', first, { correct: false }, first);
    expect([run.correct, run.labels.length]).toEqual([false, 2]);
  });

  it('adds nothing for a batch that comes again, though its labels disagree', async () => {
    const labels = [true, false].map((correct, by) => ({ agent: 'batch', run: 'r', correct, by }));
    await api.post('/v1/labels', labels);
    expect((await api.post('/v1/labels', labels)).duplicates).toBe(2);
  });

  it('keeps the last of a list through a resend, an export and an import', async () => {
    const run = { agent: 'list', id: 'r', labels: [true, false, true].map((correct) => ({ correct })) };
    await api.post('/v1/runs', run);
    expect((await api.post('/v1/runs', run)).duplicates).toBe(1);
    const exported = JSON.parse((await api.send('GET', agentPath('list', 'export'))).text);
    await api.post('/v1/runs', { ...exported, agent: 'copy' });
    expect(await api.get(agentPath('copy', 'runs/r'))).toMatchObject({
      correct: true,
      labels: { length: 3 },
    });
  });

  it("keeps an event's label off the run", async () => {
    const { run, report } = await afterLabels('event', { event: 1, correct: false });
    expect([run.correct, report.tools[0].calibration.n]).toEqual([null, 1]);
  });

  it("shows the agent's own verdict, but rests no figure on it", async () => {
    const { run, report } = await afterLabels('self', { source: 'self', correct: true });
    expect([run.correct, run.labelledBy, report.labelled]).toEqual([true, 'self', 0]);
  });

  it('counts a label that waits for its run, and applies it when the run arrives', async () => {
    await api.post('/v1/labels', { agent: 'early', run: 'r', correct: true });
    expect(await api.get(agentPath('early', 'report'))).toMatchObject({
      runs: 0,
      labelled: 0,
      labels: { waiting: 1 },
    });
    expect((await api.send('GET', agentPath('early', 'runs/r'))).json.detail).toContain('labels are waiting');
    await api.post('/v1/events', { agent: 'early', run: 'r', seq: 1, confidence: 0.7 });
    expect(await api.get(agentPath('early', 'report'))).toMatchObject({
      runs: 1,
      labelled: 1,
      labels: { waiting: 0 },
    });
  });

  it('takes a label for each of 20,000 events in one post', async () => {
    const labels = Array.from({ length: 20_000 }, (_, event) => ({ run: 'r', event, correct: true }));
    expect((await api.post('/v1/labels?agent=many', labels)).accepted).toBe(20_000);
    expect((await api.post('/v1/labels?agent=many', labels)).duplicates).toBe(20_000);
  });

  it('does not ask a person again about a run on which they could not tell', async () => {
    await afterLabels('unsure', { source: 'human', correct: null });
    expect((await api.send('GET', '/agents/unsure/queue')).text).toContain('This queue is finished');
  });
});
