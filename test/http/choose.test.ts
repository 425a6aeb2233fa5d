import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { connect } from '../../src/client/client.js';
import { solver } from '../fitting/choosing/solver.js';
import { times } from '../scoring/shorthand.js';
import { agentPath, useService } from '../support/service.js';

const api = useService();
const attempts = ['1111', '2222', '2222'].map((result, i) => ({
  id: `a${i}`,
  result,
  signals: { judge: i },
  events: [{ tool: 'add', args: { a: i }, output: result, cost: 2 }],
}));

beforeAll(async () => {
  await api.patch(agentPath('sim', 'settings'), { wrongAnswerCost: 50 });
  await api.post('/v1/runs', solver(1).tasks(100).flat());
  await api.post(agentPath('sim', 'fit'));
});

it('chooses with no labels, and stores nothing', async () => {
  const choice = await api.post('/v1/choose', { agent: 'new', attempts });
  expect(choice).toMatchObject({ agent: 'new', policy: 0, best: 1 });
  expect(choice.attempts.map(({ run, scores }) => [run, scores.probability])).toEqual(
    attempts.map(({ id }) => [id, null]),
  );
  expect((await api.get('/v1/agents')).agents.map(({ agent }) => agent)).toEqual(['sim']);
});

it.each([
  [{ agent: 'sim', attempts: [] }, /1 to 32 attempts/],
  [{ agent: 'sim', attempts: times(33, () => ({})) }, /1 to 32 attempts/],
  [{ agent: 'sim' }, /attempts: is required/],
  [[{ result: 'a' }], /an object such as/],
  [{ attempts: [{}] }, /attempt 0: agent/],
  [{ agent: 'sim', attempts: [{}, { confidence: 'high' }] }, /attempt 1: confidence/],
  [{ agent: 'sim', attempts: [{}, { agent: 'other' }] }, /attempt 1: it names another agent/],
])('says what is wrong with request %#', async (body, detail) => {
  const { status, json } = await api.send('POST', '/v1/choose', body);
  expect([status, json.detail]).toEqual([422, expect.stringMatching(detail)]);
});

it('gives what the client gives, for its own runs and for plain ones', async () => {
  const client = await connect({ agent: 'sim', url: api.url });
  onTestFinished(() => client.close());
  const runs = attempts.map(({ id, events, result, signals }) => {
    const run = client.start({ id });
    run.record(events[0]);
    run.finish({ result, signals });
    return run;
  });
  const served = await api.post('/v1/choose', { agent: 'sim', attempts });
  expect(served.attempts[1].scores.probability).toBeGreaterThan(0.7);
  expect(client.choose(runs)).toEqual(served);
  expect(client.choose(attempts)).toEqual(served);
  expect(() => client.choose([])).toThrow(/1 to 32 attempts/);
});

it('reads a request with a byte-order mark, and with any spelling of its keys', async () => {
  const text = JSON.stringify({ agent: 'new', attempts: ['é', 'è', 'è'].map((result) => ({ result })) });
  const bodies = [`\ufeff${text}`, text.replace('attempts', '\\u0061ttempts')].map((each) =>
    Buffer.from(each),
  );
  for (const body of [...bodies, Buffer.from(`\ufeff${text}`, 'utf16le')])
    expect(await (await fetch(`${api.url}/v1/choose`, { method: 'POST', body })).json()).toMatchObject({
      best: 1,
    });
});

it('shows accuracy by number of attempts in the report and on the page', async () => {
  expect((await api.get(agentPath('sim', 'report'))).choosing).toHaveLength(5);
  expect((await api.send('GET', '/agents/sim')).text).toContain('best possible');
});
