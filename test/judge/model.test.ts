import { expect, it, vi } from 'vitest';
import { connect } from '../../src/service/judge/model.js';
import { useJudge } from '../support/judge.js';

const PROMPT = { system: 'Judge.', user: 'A run.' };

async function connected(reply, key?, seconds = 30) {
  const judge = await useJudge();
  judge.reply = reply;
  return { judge, model: await connect({ url: judge.flags[1], model: 'stand-in', key }, seconds) };
}

it.each([
  ['{"reason": "Fine.", "score": 80}', { reason: 'Fine.', score: 0.8 }],
  [
    'Sure!\n```json\n{"score": "35", "reason": "Two\\nlines {x}\\u001b"}\n```',
    { reason: 'Two lines {x}', score: 0.35 },
  ],
  ['<think>{"score": 99}?</think>{"score": 1}', { score: 0.01 }],
  ['{"score": 0.85, "reason": 7, "model": "other"}', { score: 0.85 }],
  [JSON.stringify({ score: 0, reason: 'x'.repeat(5_000) }), { reason: `${'x'.repeat(400)}…`, score: 0 }],
])('reads the reply %#', async (content, opinion) => {
  expect(await (await connected(() => content)).model.ask(PROMPT)).toEqual(opinion);
});

it.each(['It is hard to say.', '{"score": 150}', '{"score": null}', '{"score": " "}', '{"score": true}', ''])(
  'takes no score from %j',
  async (content) => {
    expect(await (await connected(() => content)).model.ask(PROMPT)).toMatchObject({ fault: 'prompt' });
  },
);

it.each([
  [401, 'Incorrect key: sesame', 'setup', 'CALIBRANT_JUDGE_KEY'],
  [404, 'No such model', 'setup', '"stand-in"'],
  [400, 'Invalid model name passed', 'setup', '"stand-in"'],
  [400, 'Over the context length: sesame', 'prompt', 'longer than the model can read'],
  [429, 'Slow down', 'outage', 'rate limit'],
  [503, 'sesame', 'outage', 'down'],
])('names the cause of %d %s, in words of its own', async (status, error, fault, cause) => {
  const failure = await (await connected(() => ({ status, error }), 'sesame')).model.ask(PROMPT);
  expect(failure).toEqual({ fault, message: expect.stringContaining(cause) });
  expect(failure.message).not.toContain('sesame');
});

it('gives up on a reply that does not come', async () => {
  const { model } = await connected(() => new Promise(() => {}), undefined, 0.2);
  expect((await model.ask(PROMPT)).message).toContain('--judge-timeout');
});

it('rests for as long as the server asks', async () => {
  const { model } = await connected(() => ({ status: 429, headers: { 'retry-after': '300' } }));
  const before = Date.now();
  await model.ask(PROMPT);
  expect(model.restUntil).toBeGreaterThanOrEqual(before + 300_000);
});

it('goes on without response_format where the server refuses it', async () => {
  const refusal = { status: 400, error: 'response_format is not supported' };
  const { model } = await connected((_, body) => (body.response_format ? refusal : '{"score": 50}'));
  await model.ask(PROMPT);
  expect(await model.ask(PROMPT)).toEqual({ score: 0.5 });
});

it("sends none of OpenAI's own variables to another server", async () => {
  for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID'])
    vi.stubEnv(`OPENAI_${name}`, 'private');
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-token: private');
  const { judge, model } = await connected(() => '{"score": 50}');
  await model.ask(PROMPT);
  vi.unstubAllEnvs();
  expect(judge.requests[0].headers.authorization).toBeUndefined();
  expect(JSON.stringify(judge.requests[0])).not.toContain('private');
});
