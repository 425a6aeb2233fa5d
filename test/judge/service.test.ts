import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { seededRandom } from '../../src/statistics/random.js';
import { times } from '../scoring/shorthand.js';
import { ANY_DATABASE } from '../support/databases.js';
import { startJudge } from '../support/judge.js';
import { needing } from '../support/needs.js';
import { agentPath, eventually, startService } from '../support/service.js';

const runOf = (id, score, more) => ({
  agent: 'a',
  id: `${id}`,
  goal: `Task ${id}, score=${score}`,
  events: [{ tool: 'search', output: 'A page' }],
  result: 'An answer',
  ...more,
});

/** It takes the test's context, since those that only wait for the judge's next look run side by side. */
async function started({ onTestFinished }, ...flags) {
  const judge = await startJudge();
  onTestFinished(judge.stop);
  const service = await startService(ANY_DATABASE, [...judge.flags, ...flags]);
  onTestFinished(service.stop);
  return { judge, service };
}
const judgementOf = async (service, id) => (await service.get(agentPath('a', `runs/${id}`))).judgement;
const untilJudged = (service, runs) =>
  eventually(async () => (await service.get(agentPath('a', 'report'))).judge?.judged === runs);
/** The newest run is judged first, so by the time that the oldest is, every other has been looked at. */
async function untilLookedAt(service, id) {
  await service.post('/v1/runs', runOf(id, 90, { agent: 'last', at: '2020-01-01T00:00:00Z' }));
  await eventually(async () => (await service.get(agentPath('last', `runs/${id}`))).judgement);
}
const promptsOf = (judge) =>
  judge.requests.map(({ prompt }) => prompt).filter((each) => !each.includes('Task last'));

it.concurrent('judges each state of a finished run once, and keeps the judgement with the run until it is erased', async (context) => {
  const { judge, service } = await started(context);
  await service.patch(agentPath('private', 'settings'), { judgeShare: 0 });
  const runs = [
    runOf(1, 20),
    runOf('own', 20, { judgement: { score: 0.7, model: 'theirs' }, correct: true }),
    runOf('going', 20, { result: undefined }),
    runOf('stopped', 20, { outcome: 'stopped' }),
    runOf('private', 20, { agent: 'private', correct: true }),
  ];
  await service.post('/v1/runs', runs);
  await untilLookedAt(service, 'last1');
  await service.post('/v1/runs', runs);
  await untilLookedAt(service, 'last2');
  expect(promptsOf(judge)).toEqual([expect.stringContaining('Task 1,')]);
  const judged = { score: 0.2, reason: 'It deserves 20.', model: 'stand-in' };
  expect(await service.get(agentPath('a', 'runs/1'))).toMatchObject({
    judgement: judged,
    correct: false,
    labelledBy: 'judge',
  });
  expect(await judgementOf(service, 'own')).toEqual({ score: 0.7, model: 'theirs' });

  const exported = (await service.send('GET', agentPath('a', 'export'))).text;
  const again = await service.post('/v1/runs', exported, { 'content-type': 'application/x-ndjson' });
  expect([again.accepted, exported.includes('It deserves 20.')]).toEqual([0, true]);

  await service.post('/v1/runs', runOf(1, 20, { result: 'Mended, score=95' }));
  await eventually(async () => (await service.get(agentPath('a', 'runs/1'))).correct);
  await service.send('DELETE', agentPath('a', 'runs/1'));
  await service.post('/v1/assess?judge=true', runOf(1, 20));
  expect(promptsOf(judge)).toHaveLength(3);
});

it.concurrent('does not bring back a run that was erased while it was read', async (context) => {
  const { judge, service } = await started(context);
  const { reply } = judge;
  judge.reply = async (prompt) => {
    if (prompt.includes('Task 1,')) await service.send('DELETE', agentPath('a', 'runs/1'));
    return reply(prompt);
  };
  await service.post('/v1/runs', runOf(1, 20));
  await eventually(() => judge.requests.length);
  await untilLookedAt(service, 'last');
  expect((await service.send('GET', agentPath('a', 'runs/1'))).status).toBe(404);
});

it.concurrent('takes labelled runs first, keeps calls for waiting agents, and shows when they are spent', async (context) => {
  const { judge, service } = await started(context, '--judge-calls-per-day', '10');
  const old = { at: '2020-01-01T00:00:00Z', correct: false };
  await service.post(
    '/v1/runs',
    times(30, (id) => runOf(id, 20, id < 3 ? old : {})),
  );
  await untilJudged(service, 8);
  expect((await service.get(agentPath('a', 'report'))).judge.audited).toBe(3);
  expect((await service.send('GET', '/agents/a')).text).toContain('raise --judge-calls-per-day');

  await service.close();
  const restarted = await service.another();
  const asked = await restarted.post(
    '/v1/assess?judge=true',
    times(5, (id) => runOf(`new${id}`, 20)),
  );
  expect(asked.filter(({ scores }) => scores.judge !== null)).toHaveLength(2);
  expect(judge.requests).toHaveLength(10);
});

it.concurrent('gives up on a run that the judge always fails on, and goes on with the others', async (context) => {
  const { judge, service } = await started(context);
  const { reply } = judge;
  judge.reply = (prompt) => (prompt.includes('Task 9,') ? { status: 500 } : reply(prompt));
  await service.post(
    '/v1/runs',
    times(10, (id) => runOf(id, 20, id === 9 ? { correct: false } : {})),
  );
  await untilJudged(service, 9);
});

it('lets agents go on while the judge fails, says so once, and catches up', async (context) => {
  const { judge, service } = await started(context, '--judge-timeout', '1');
  const { reply } = judge;
  judge.reply = () => new Promise(() => {});
  expect((await service.post('/v1/assess?judge=true', runOf('waits', 20))).scores.judge).toBeNull();

  judge.reply = () => ({ status: 401 });
  for (const id of [1, 2, 3]) {
    const { assessments } = await service.post('/v1/runs?assess=true&judge=true', runOf(id, 20));
    expect(assessments[0].scores.judge).toBeNull();
  }
  expect(service.log().match(/CALIBRANT_JUDGE_KEY/g)).toHaveLength(1);
  expect((await service.send('GET', '/metrics')).text).toMatch(/judge_calls_total\{result="failed"\} [1-9]/);
  judge.reply = reply;
  await untilJudged(service, 3);
});

needing('server', it)('shares the states and the limit among replicas', async (context) => {
  const { judge, service } = await started(context, '--judge-calls-per-day', '50');
  const { reply } = judge;
  judge.reply = (prompt) => sleep(100).then(() => reply(prompt));
  const replicas = [service, await service.another()];
  const asked = await Promise.all(
    replicas.map((each) => each.post('/v1/assess?judge=true', runOf('both', 30))),
  );
  expect([...asked.map(({ scores }) => scores.judge), judge.requests.length]).toEqual([0.3, 0.3, 1]);
  await service.post(
    '/v1/runs',
    times(80, (id) => runOf(id, 20)),
  );
  await untilJudged(service, 39);
  expect([judge.requests.length, new Set(promptsOf(judge)).size]).toEqual([40, 40]);
});

it('judges a stored run when asked, and decides later states without that judgement', async (context) => {
  const { service } = await started(context);
  await service.patch(agentPath('a', 'settings'), { judgeShare: 0 });
  const post = async (query, event) =>
    (await service.post(`/v1/events?assess=true${query}`, { agent: 'a', run: 'r', ...event })).assessments[0]
      .scores.judge;
  expect(await post('&judge=true', { seq: 1, tool: 'search', draft: 'score=30' })).toBe(0.3);
  expect((await service.get(agentPath('a', 'runs/r'))).events[0].judgement.score).toBe(0.3);
  expect(await post('', { seq: 2, tool: 'search', draft: 'score=70' })).toBeNull();
  await service.post('/v1/runs?assess=true&judge=true', { agent: 'a', id: 'r', result: 'score=70' });
  expect((await judgementOf(service, 'r')).score).toBe(0.7);
  expect(await post('', { seq: 3, tool: 'search' })).toBeNull();
});

it('certifies a gate on the labels that a team has, which keeps its promise and is lost with the guidance', async (context) => {
  const { judge, service } = await started(context);
  const random = seededRandom(5);
  const draw = (id) => {
    const correct = random() < 0.7;
    const run = runOf(id, Math.round(55 * random() + (correct ? 40 : 0)), { correct });
    return {
      ...run,
      events: [{ tool: 'refund_order', args: { id, note: `score=${50 + (id % 50)}` } }],
      result: run.goal,
    };
  };
  await service.post('/v1/runs', times(130, draw));
  await untilJudged(service, 130);
  await service.post(agentPath('a', 'fit'));
  const { secondOpinion, doubts, served } = await service.get(agentPath('a', 'report'));
  expect(served.gates.recovery.status).toBe('certified');
  expect(secondOpinion.caught).toBeGreaterThan(secondOpinion.caughtWithout + 0.4);
  expect(doubts).toHaveLength(20);
  expect((await service.send('GET', '/agents/a')).text).toContain('The judge earns its keep');
  expect((await service.send('GET', '/agents/a/runs')).text).toContain('Judge: It deserves');
  expect((await service.send('GET', '/agents/a/runs/1')).text).toContain('It deserves');
  expect((await service.send('GET', '/agents/a/runs/1?queue=audit')).text).not.toContain('It deserves');
  const { proposals } = await service.get(agentPath('a', 'policy'));
  expect(proposals.status).toBe('certified');
  expect(proposals.threshold).toBeGreaterThanOrEqual(0.5);

  const fresh = times(200, (id) => draw(1_000 + id));
  const assess = (runs) =>
    service.post(
      '/v1/assess?judge=true',
      runs.map(({ correct, ...run }) => run),
    );
  const assessed = await assess(fresh);
  const heldBack = (correct) => {
    const those = assessed.filter((_, place) => fresh[place].correct === correct);
    return those.filter(({ answer }) => answer !== 'accept').length / those.length;
  };
  expect(heldBack(true)).toBeLessThanOrEqual(0.1);
  expect(heldBack(false)).toBeGreaterThan(0.6);

  // Where a recovery costs more than a wrong answer, no score could make it worth it.
  await service.patch(agentPath('a', 'settings'), { wrongAnswerCost: 1, recoveryCost: 100 });
  await service.post(agentPath('a', 'fit'));
  const calls = judge.requests.length;
  expect((await assess([draw(2_000)]))[0].answer).toBe('accept');
  expect(judge.requests).toHaveLength(calls);

  await service.patch(agentPath('a', 'settings'), {
    wrongAnswerCost: null,
    judgeShare: 0,
    judgeGuidance: 'Be kind.',
  });
  await service.post(agentPath('a', 'fit'));
  const [withNewJudge] = await assess([{ ...draw(2_001), result: 'score=0' }]);
  const [unjudged] = await service.post('/v1/assess', [{ ...draw(2_001), result: 'score=0' }]);
  expect(judge.requests.at(-1).body.messages[0].content).toContain('Be kind.');
  expect([withNewJudge.scores.judge, withNewJudge.gate]).toEqual([0, unjudged.gate]);
});

it('bounds a whole conversation, though its logs were judged only afterwards', async (context) => {
  const { service } = await started(context);
  const chatOf = (id, replies) => ({
    ...runOf(id, 0, { result: `It is sent, score=${replies.at(-1)}` }),
    turns: replies.flatMap((score) => [
      { role: 'user', text: `Task ${id}`, after: 1 },
      { role: 'agent', text: `It is sent, score=${score}`, after: 1 },
    ]),
  });
  // The judge thinks less of a right conversation's first answer than of its last.
  const logs = times(80, (id) => ({
    ...chatOf(id, id % 4 ? [40 + (id % 20), 95] : [10, 10]),
    correct: id % 4 > 0,
  }));
  await service.post('/v1/runs', logs);
  await untilJudged(service, 80);
  await service.post(agentPath('a', 'fit'));
  const { recovery, gates } = await service.get(agentPath('a', 'thresholds?score=judge'));
  expect([gates.recovery.status, recovery > 0.1, recovery < 0.45]).toEqual(['certified', true, true]);
  const firstAnswers = await service.post('/v1/assess?judge=true', [
    chatOf('good', [50]),
    chatOf('bad', [10]),
  ]);
  expect(firstAnswers.map(({ answer }) => answer)).toEqual(['accept', 'recover']);
});
