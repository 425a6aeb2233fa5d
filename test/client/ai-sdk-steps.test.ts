import { generateText, streamText, tool } from 'ai';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { recordSteps, recordTools, stopWhen } from '../../src/client/ai-sdk.js';
import { modelGiving, toolCall } from './mock-model.js';
import { clientOf, eventsSent, startStandIn } from './stand-in.js';

const inputSchema = z.object({ query: z.string() });
const tools = {
  grep: tool({ inputSchema, execute: () => 'a.ts' }),
  deploy: tool({ inputSchema, needsApproval: true, execute: () => 'deployed' }),
  lookup: tool({
    inputSchema,
    execute: () => 'nobody by that name',
    toModelOutput: ({ output }) => ({ type: 'error-text', value: output }),
  }),
  download: tool({
    inputSchema,
    execute: () => new ReadableStream({ pull: (controller) => controller.error(new Error('reset')) }),
  }),
  mcp: tool({ inputSchema, execute: () => ({ isError: true, content: [{ type: 'text', text: 'No.' }] }) }),
};
const query = { query: 'x' };

const LOOPS = {
  generateText,
  streamText: (options) => streamText({ ...options, onError() {} }).consumeStream(),
};

describe.each(Object.entries(LOOPS))('%s', (_, loop) => {
  async function record(replies, more = {}) {
    const standIn = await startStandIn();
    const { client } = await clientOf(standIn);
    const run = client.start();
    await loop({
      model: modelGiving(replies),
      messages: [{ role: 'user', content: 'Go' }],
      tools: recordTools(run, tools, { lookup: { target: 'people' } }),
      stopWhen: stopWhen(run),
      prepareStep: recordSteps(run),
      onFinish: recordSteps(run),
      ...more,
    });
    return { run, events: await eventsSent(client, standIn), standIn };
  }

  it.runIf(loop === generateText)('records the conversation in order with the calls', async () => {
    const say = (text) => ({ type: 'text', text });
    const { standIn } = await record([[say('Looking.'), toolCall('grep', query)], [say('a.ts')]]);
    expect(standIn.taken.flatMap(({ turns = [] }) => turns)).toEqual([
      { role: 'user', text: 'Go', after: 0 },
      { role: 'agent', text: 'Looking.', after: 0 },
      { role: 'agent', text: 'a.ts', after: 1 },
    ]);
  });

  it('records invalid input and unknown tools once, and stops on their repeats, by `stopWhen` alone', async () => {
    const replies = [
      [toolCall('nope', query)],
      ...Array.from({ length: 9 }, () => [toolCall('grep', { query: 7 })]),
    ];
    const { run, events } = await record(replies, { prepareStep: undefined, onFinish: undefined });
    expect(events).toMatchObject([
      { tool: 'nope', status: 'error', output: expect.stringContaining('nope') },
      ...Array(3).fill({ tool: 'grep', args: { query: 7 }, status: 'error' }),
    ]);
    expect(run.assess().decidedBy).toBe('stuck');
  });

  it("records the provider's own tools, in the last step too", async () => {
    const searched = (outcome) => {
      const call = { ...toolCall('web_search', query), providerExecuted: true, dynamic: true };
      return [
        call,
        {
          type: 'tool-result',
          toolCallId: call.toolCallId,
          toolName: 'web_search',
          dynamic: true,
          ...outcome,
        },
      ];
    };
    const { events } = await record([
      [...searched({ result: 'quota', isError: true }), toolCall('grep', query)],
      searched({ result: ['a page'] }),
    ]);
    expect(events).toMatchObject([
      { tool: 'grep' },
      { tool: 'web_search', args: query, status: 'error', output: 'quota' },
      { tool: 'web_search', args: query, output: ['a page'], matches: 1 },
    ]);
  });

  it('records failures that are not thrown', async () => {
    const { run, events } = await record(
      ['lookup', 'download', 'mcp'].map((name) => [toolCall(name, query)]),
    );
    expect(events).toMatchObject([
      { tool: 'lookup', status: 'error', output: 'nobody by that name', target: 'people' },
      { tool: 'download', status: 'error', output: 'Error: reset' },
      { tool: 'mcp', output: { isError: true } },
    ]);
    expect(run.assess().calls.map(({ score }) => score < 0.3)).toEqual([true, true, true]);
  });

  const messages = [
    { role: 'user', content: 'Go' },
    {
      role: 'assistant',
      content: [
        { type: 'tool-call', toolCallId: 'c', toolName: 'deploy', input: query },
        { type: 'tool-approval-request', approvalId: 'a', toolCallId: 'c' },
      ],
    },
    {
      role: 'tool',
      content: [{ type: 'tool-approval-response', approvalId: 'a', approved: false, reason: 'Not today' }],
    },
  ];

  it('records a denied approval once, before the calls that follow it', async () => {
    expect((await record([[toolCall('grep', query)]], { messages })).events).toMatchObject([
      { tool: 'deploy', args: query, status: 'rejected', output: 'Not today' },
      { tool: 'grep' },
    ]);
  });

  it('records a denied approval by `stopWhen` alone', async () => {
    const { events } = await record([[toolCall('grep', query)]], {
      messages,
      prepareStep: undefined,
      onFinish: undefined,
    });
    expect(events).toMatchObject([{ tool: 'grep' }, { tool: 'deploy', status: 'rejected' }]);
  });
});
