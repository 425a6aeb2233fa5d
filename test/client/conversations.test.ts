// Conversations, actions and the judge, through the client and the real service.
import { readFileSync } from 'node:fs';
import { generateText, tool } from 'ai';
import { afterAll, describe, expect, it } from 'vitest';
import { z } from 'zod';
import { recordSteps, recordTools, stopWhen } from '../../src/client/ai-sdk.js';
import { judgeOf } from '../../src/scoring/features/named-inputs.js';
import { startJudge } from '../support/judge.js';
import { agentPath, useService } from '../support/service.js';
import { modelGiving, toolCall } from './mock-model.js';
import { clientOf, policyWith, startStandIn } from './stand-in.js';

const refund = { tool: 'refund_order', args: { order: 'A1' } };
const judge = await startJudge();
const service = useService(undefined, judge.flags);
afterAll(judge.stop);

async function stored(client, { id }) {
  await client.flush();
  return service.get(agentPath('a', `runs/${id}`));
}

it('marks calls as recovery until the user speaks, and records no decision on a question', async () => {
  const { client } = await clientOf(service);
  const run = client.start();
  run.turn('user', 'I want my money back.');
  expect(run.answer({ result: 'What is your order number?' })).toBe('accept');
  run.turn('user', 'A1');
  run.record({ ...refund, status: 'error' });
  expect(run.answer({ result: 'Refunded.' })).toBe('recover');
  run.record(refund);
  run.turn('user', 'Mail me the receipt.');
  run.record({ tool: 'send_email' });
  const { events, decisions } = await stored(client, run);
  expect(events.map(({ recovery }) => recovery ?? false)).toEqual([false, false, false, true, false]);
  expect(decisions).toMatchObject([{ after: 3, decidedBy: 'action_failed' }]);
});

it('goes on with a saved run, and loses no call where it is resumed twice', async () => {
  const { client, errors } = await clientOf(service);
  const first = client.start({ goal: 'Refund A1' });
  first.turn('user', 'Refund A1');
  first.record(refund);
  first.record({ tool: 'send_email', status: 'error' });
  expect(first.answer({ result: 'Done.' })).toBe('recover');
  const saved = JSON.parse(JSON.stringify(first.save()));
  for (const tool of ['send_email', 'send_letter']) {
    const run = client.resume(saved);
    expect(run.assess()).toEqual(first.assess());
    expect(run.propose(refund)).toBe('ask');
    run.record({ tool });
  }
  const { events } = await stored(client, first);
  expect(
    events
      .slice(3)
      .map(({ tool, recovery }) => [tool, recovery])
      .sort(),
  ).toEqual([
    ['send_email', true],
    ['send_letter', true],
  ]);
  expect(errors).toEqual([]);
  for (const other of [undefined, 'text', { ...saved, agent: 'b' }])
    expect(() => client.resume(other)).toThrow(/run\.save\(\)/);
});

it("refunds once by the manual's example, over two requests", async () => {
  const [, snippet] = /```js\n(.*?)```/s.exec(readFileSync('docs/conversations.md', 'utf8'));
  const AsyncFunction = (async () => {}).constructor;
  const [saves, paid] = [[], []];
  for (const message of ['Refund A1', 'Is it done?']) {
    const given = {
      calibrant: (await clientOf(service)).client,
      saved: saves.at(-1),
      message,
      askPerson: () => false,
      refund: (args) => paid.push(args),
      reply: () => 'It is refunded.',
      store: (saved) => saves.push(saved),
    };
    await AsyncFunction(...Object.keys(given), snippet)(...Object.values(given));
  }
  expect(paid).toHaveLength(1);
  expect((await service.get(agentPath('a', `runs/${saves[1].id}`))).turns).toHaveLength(4);
});

describe('judge', () => {
  it('waits longer than other requests, and keeps the judgement with its draft', async () => {
    const { client, errors } = await clientOf(service, { timeout: 1_500 });
    const usual = judge.reply;
    judge.reply = (prompt) => new Promise((resolve) => setTimeout(resolve, 2_000, usual(prompt)));
    const run = client.start({ goal: 'Refund A1' });
    run.record({ ...refund, status: 'error' });
    expect(await run.judge({ result: 'Refunded. score=5' })).toBe('recover');
    judge.reply = usual;
    expect(run.assess()).toMatchObject({
      scores: { judge: 0.05 },
      feedback: expect.stringMatching(/deserves 5/),
    });
    const { events, decisions } = await stored(client, run);
    expect(events[1].judgement).toMatchObject({ score: 0.05, model: 'stand-in' });
    expect(decisions[0].known).toContain('judgement');
    expect(errors).toEqual([]);
  });

  it('is not asked about a question or a read', async () => {
    const run = (await clientOf(service)).client.start();
    const before = judge.requests.length;
    expect(await run.judge({ result: 'What is your order number?' })).toBe('accept');
    expect(await run.judge({ proposed: { tool: 'get_order' } })).toBe('allow');
    expect(judge.requests).toHaveLength(before);
  });

  it('decides without it where the service gives no answer', async () => {
    const standIn = await startStandIn();
    const { client, errors } = await clientOf(standIn);
    standIn.answer = () => ({ status: 503 });
    expect(await client.start().judge({ result: 'Refunded.' })).toBe('recover');
    expect(errors[0].message).toMatch(/without the judge/);
  });

  it("takes a team's own judgement, until the run goes on", async () => {
    const { client } = await clientOf(service);
    const run = client.start();
    run.answer({ judgement: { score: 0.2 } });
    expect(run.assess().scores.judge).toBe(0.2);
    run.record(refund);
    expect(run.assess().scores.judge).toBeNull();
    run.finish({ result: 'Refunded.', judgement: { score: 0.9, model: 'ours' } });
    expect((await stored(client, run)).judgement).toEqual({ score: 0.9, model: 'ours' });
  });
});

describe('the AI SDK', () => {
  function shop(options) {
    const made = [];
    const execute = (input) => `refund ${made.push(input)}`;
    const tools = { refund_order: tool({ inputSchema: z.object({ order: z.string() }), execute }) };
    async function loop(run, messages, ...replies) {
      const record = recordSteps(run);
      const { content, response } = await generateText({
        model: modelGiving(replies),
        messages,
        tools: recordTools(run, tools, {}, options),
        stopWhen: stopWhen(run),
        prepareStep: record,
        onFinish: record,
      });
      messages.push(...response.messages);
      return content.filter(({ type }) => type === 'tool-approval-request');
    }
    return { made, loop, messages: [{ role: 'user', content: 'Refund A1' }] };
  }
  const call = () => toolCall(refund.tool, refund.args);

  it.each([
    [true, [[call()], [call()]]],
    [false, [[call()], [call()]]],
    [false, [[call(), call()]]],
  ])('pauses before a second refund, and labels it as the person says: %s', async (approved, replies) => {
    const { client } = await clientOf(service);
    const { made, loop, messages } = shop();
    const first = client.start();
    const [{ approvalId }] = await loop(first, messages, ...replies);
    expect(made).toHaveLength(1);

    const run = client.resume(first.save());
    messages.push({ role: 'tool', content: [{ type: 'tool-approval-response', approvalId, approved }] });
    await loop(run, messages);
    expect(made).toHaveLength(approved ? 2 : 1);
    expect(run.assess().decidedBy).not.toBe('duplicate_action');
    const { events, labels } = await stored(client, run);
    expect(events).toHaveLength(2);
    expect(labels).toMatchObject([{ event: events[1].id, correct: approved, source: 'human' }]);
  });

  it('pauses before a call that the judge doubts', async () => {
    const standIn = await startStandIn();
    const judgement = { score: 0.1, model: 'm' };
    standIn.policy = {
      ...policyWith({}),
      proposals: { status: 'certified', threshold: 0.3, judge: judgeOf(judgement) },
    };
    standIn.answer = ({ url }) =>
      url.includes('judge=true') ? { status: 200, body: { judgement } } : undefined;
    const { made, loop, messages } = shop({ judge: true });
    expect(await loop((await clientOf(standIn)).client.start(), messages, [call()])).toHaveLength(1);
    expect(made).toEqual([]);
  });

  it("does not take feedback for the user's next turn", async () => {
    const { client } = await clientOf(service);
    const { loop, messages } = shop();
    const run = client.start();
    await loop(run, messages, [{ type: 'text', text: 'Refunded.' }]);
    expect(run.answer({ result: 'Refunded.' })).toBe('recover');
    messages.push({ role: 'user', content: run.assess().feedback });
    await loop(run, messages, [call()]);
    const { events, turns } = await stored(client, run);
    expect(turns.map(({ role }) => role)).toEqual(['user', 'agent', 'system']);
    expect(events.at(-1).recovery).toBe(true);
  });
});
