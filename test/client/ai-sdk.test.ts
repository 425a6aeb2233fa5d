import { generateText, streamText, tool } from 'ai';
import { MockLanguageModelV3, simulateReadableStream } from 'ai/test';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { recordTools, stopWhen } from '../../src/client/ai-sdk.js';
import { modelCalling, toolCall, USAGE } from './mock-model.js';
import { clientOf, eventsSent, startStandIn } from './stand-in.js';

const inputSchema = z.object({ query: z.string() });
const tools = {
  grep: tool({ inputSchema, execute: async ({ query }) => [`${query}.ts`] }),
  build: tool({ inputSchema, execute: (): Promise<string> => Promise.reject(new Error('no compiler')) }),
  crawl: tool({
    inputSchema,
    async *execute() {
      yield 'loading';
      yield 'the page';
    },
  }),
  ask: tool({ inputSchema, outputSchema: z.string() }),
};

it('records results, errors and streamed results from the loop, and changes none', async () => {
  const standIn = await startStandIn();
  const { client } = await clientOf(standIn);
  const run = client.start();
  const result = await generateText({
    model: modelCalling(['grep', 'build', 'crawl'], { query: 'cache' }),
    prompt: 'Find the cache',
    tools: recordTools(run, tools, { grep: (hits, { query }) => ({ hits, target: query }) }),
    stopWhen: stopWhen(run),
  });
  expect(result.text).toBe('done');
  expect(result.steps.flatMap(({ toolResults }) => toolResults.map(({ output }) => output))).toEqual([
    ['cache.ts'],
    'the page',
  ]);
  expect(await eventsSent(client, standIn)).toMatchObject([
    { tool: 'grep', args: { query: 'cache' }, hits: ['cache.ts'], target: 'cache' },
    { tool: 'build', status: 'error', output: 'Error: no compiler' },
    { tool: 'crawl', output: 'the page' },
  ]);
});

it('leaves a tool without `execute` for the application to answer', async () => {
  const run = (await clientOf(await startStandIn())).client.start();
  expect(recordTools(run, tools).ask).toBe(tools.ask);
});

it('stops the loop at the third identical failure', async () => {
  const run = (await clientOf(await startStandIn())).client.start();
  const model = modelCalling(Array(10).fill('build'), { query: 'all' });
  const result = await generateText({
    model,
    prompt: 'Build',
    tools: recordTools(run, tools),
    stopWhen: stopWhen(run),
  });
  expect(result.steps).toHaveLength(3);
  expect(run.assess()).toMatchObject({ next: 'escalate', decidedBy: 'stuck' });
});

it('keeps a cap on steps, and fails no run, when the service and every hook are broken', async () => {
  const standIn = await startStandIn();
  standIn.answer = () => ({ status: 500 });
  const broken = (): never => {
    throw new Error('broken');
  };
  const run = (await clientOf(standIn, { redact: broken, onError: broken })).client.start();
  const model = modelCalling(Array(30).fill('grep'), { query: 'x' });
  const recorded = recordTools(run, tools, { grep: broken });
  const result = await generateText({ model, prompt: 'Search', tools: recorded, stopWhen: stopWhen(run) });
  expect(result.steps).toHaveLength(20);
});

it('works in a streamed loop', async () => {
  const run = (await clientOf(await startStandIn())).client.start();
  const finish = {
    type: 'finish',
    finishReason: { unified: 'tool-calls', raw: undefined },
    usage: USAGE,
  } as const;
  const model = new MockLanguageModelV3({
    doStream: async () => ({
      stream: simulateReadableStream({ chunks: [toolCall('grep', { query: 'x' }), finish] }),
    }),
  });
  const options = { tools: recordTools(run, tools), stopWhen: stopWhen(run, { maxSteps: 2 }) };
  await streamText({ model, prompt: 'Search', ...options }).consumeStream();
  expect(run.assess().calls).toHaveLength(2);
});
