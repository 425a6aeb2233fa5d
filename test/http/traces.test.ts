import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { setLangfuseTracerProvider, startObservation } from '@langfuse/tracing';
import { ROOT_CONTEXT, SpanStatusCode, trace } from '@opentelemetry/api';
import { OTLPLogExporter } from '@opentelemetry/exporter-logs-otlp-proto';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { LoggerProvider, SimpleLogRecordProcessor } from '@opentelemetry/sdk-logs';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { generateText, stepCountIs, tool } from 'ai';
import fc from 'fast-check';
import protobuf from 'protobufjs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { modelCalling } from '../client/mock-model.js';
import { exportOf, keyValues, span, spanId, TOOL, TRACE } from '../formats/otlp/requests.js';
import { calibrant } from '../support/command.js';
import { freshDatabase } from '../support/databases.js';
import { aDatabase, aServiceOn } from '../support/fixtures.js';
import { needing } from '../support/needs.js';
import { agentPath, createKey, eventually, serve, startService, useService } from '../support/service.js';
import { trials } from '../support/trials.js';

const JSON_TYPE = { 'content-type': 'application/json' };
const PROTOBUF_TYPE = { 'content-type': 'application/x-protobuf' };

const NONE_UNDERSTOOD = {
  partialSuccess: { rejectedSpans: 0, errorMessage: expect.stringContaining('nothing was stored') },
};

type Compression = NonNullable<ConstructorParameters<typeof JsonExporter>[0]>['compression'];

describe('OTLP', () => {
  const service = useService();

  function providerFor(
    agent: string,
    Exporter: typeof JsonExporter,
    compression = 'none',
  ): BasicTracerProvider {
    const exporter = new Exporter({
      url: `${service.url}/v1/traces`,
      compression: compression as Compression,
    });
    return new BasicTracerProvider({
      resource: resourceFromAttributes({ 'service.name': agent }),
      spanProcessors: [new BatchSpanProcessor(exporter)],
    });
  }

  it('takes an evaluation from the real exporter of logs, before its run, and passes over other records', async () => {
    const exporter = new OTLPLogExporter({ url: `${service.url}/v1/logs` });
    const provider = new LoggerProvider({
      resource: resourceFromAttributes({ 'service.name': 'judged' }),
      processors: [new SimpleLogRecordProcessor({ exporter })],
    });
    const context = trace.setSpanContext(ROOT_CONTEXT, { traceId: TRACE, spanId: spanId(1), traceFlags: 1 });
    const attributes = {
      'gen_ai.evaluation.score.label': 'fail',
      'gen_ai.evaluation.explanation': 'Wrong city',
    };
    provider.getLogger('judge').emit({ body: 'Starting', context });
    provider.getLogger('judge').emit({ eventName: 'gen_ai.evaluation.result', attributes, context });
    await provider.forceFlush();
    await provider.shutdown();
    await service.send(
      'POST',
      '/v1/traces',
      exportOf([span(2, TOOL)], { 'service.name': 'judged' }),
      JSON_TYPE,
    );
    const { labels } = await service.get(agentPath('judged', `runs/${TRACE}`));
    expect(labels).toMatchObject([{ correct: false, source: 'judge', note: 'Wrong city' }]);

    const logRecords = [{ eventName: 'gen_ai.evaluation.result', attributes: keyValues(attributes) }];
    const { json } = await service.send(
      'POST',
      '/v1/logs',
      { resourceLogs: [{ scopeLogs: [{ logRecords }] }] },
      JSON_TYPE,
    );
    expect(json.partialSuccess).toEqual({
      rejectedLogRecords: 1,
      errorMessage: expect.stringContaining('traceId'),
    });
  });

  it.each([
    ['before', [1, 0]],
    ['after', [0, 1]],
  ])("takes a call's exit code from a child span that comes %s it", async (agent, order) => {
    const make = {
      'gen_ai.tool.name': 'bash',
      'gen_ai.tool.call.arguments': 'make',
      'gen_ai.tool.call.result': 'cc',
    };
    const spans = [
      span(2, { ...TOOL, ...make }),
      span(3, { 'process.exit.code': 2 }, { parentSpanId: spanId(2) }),
    ];
    await service.post('/v1/runs', { agent, id: 'earlier' });
    for (const place of order)
      await service.post('/v1/traces', exportOf([spans[place]], { 'service.name': agent }), JSON_TYPE);
    expect(await service.get(agentPath(agent, `runs/${TRACE}`))).toMatchObject({
      events: [{ output: { exit_code: 2, output: 'cc' } }],
      assessment: { calls: [{ status: 'failed' }] },
    });
  });

  it("makes no run of a process's span that belongs to no call", async () => {
    const process = span(3, { 'process.exit.code': 0 });
    await service.post('/v1/traces', exportOf([process], { 'service.name': 'cron' }), JSON_TYPE);
    expect((await service.send('GET', agentPath('cron', `runs/${TRACE}`))).status).toBe(404);
    expect((await service.send('GET', '/v1/agents')).text).not.toContain('cron');
  });

  it('counts a call once whose spans come in batches of their own', async () => {
    const inner = span(3, TOOL, { parentSpanId: spanId(2) });
    const outer = span(2, { ...TOOL, 'gen_ai.tool.call.result': 'a.ts' });
    for (const each of [inner, outer, inner])
      await service.send('POST', '/v1/traces', exportOf([each], { 'service.name': 'twice' }), JSON_TYPE);
    expect((await service.get(agentPath('twice', `runs/${TRACE}`))).events).toMatchObject([
      { output: 'a.ts' },
    ]);
  });

  it.each([
    ['protobuf', 'none', ProtobufExporter],
    ['protobuf', 'gzip', ProtobufExporter],
    ['JSON', 'none', JsonExporter],
    ['JSON', 'gzip', JsonExporter],
  ])('takes a trace from the real %s exporter, compression %s', async (encoding, compression, Exporter) => {
    const agent = `${encoding}-${compression}`;
    const provider = providerFor(agent, Exporter, compression);
    const tracer = provider.getTracer('test');
    const root = tracer.startSpan('agent', { attributes: { 'calibrant.run.goal': 'Où est le cache ?' } });
    const calls = [1, 0, 0.25].map((confidence, index) => {
      const attributes = {
        ...TOOL,
        'calibrant.event.confidence': confidence,
        'calibrant.event.baseline': false,
      };
      return tracer.startSpan(
        'call',
        { attributes, startTime: Date.now() + 10 * index },
        trace.setSpan(ROOT_CONTEXT, root),
      );
    });
    calls[1]?.setStatus({ code: SpanStatusCode.ERROR, message: 'timed out' });
    for (const call of calls) call.end();
    await provider.forceFlush();
    root.setAttribute('calibrant.run.outcome', 'success').end();
    await provider.shutdown();

    const { traceId } = root.spanContext();
    await service.post('/v1/labels', { agent, run: traceId, correct: true });
    expect(await service.get(agentPath(agent, `runs/${traceId}`))).toMatchObject({
      goal: 'Où est le cache ?',
      outcome: 'success',
      correct: true,
      events: [
        { id: calls[0]?.spanContext().spanId, tool: 'grep', confidence: 1, baseline: false },
        { confidence: 0, status: 'error', output: 'timed out' },
        { confidence: 0.25 },
      ],
      assessment: { scores: { reported: expect.closeTo(1.25 / 3) } },
    });
  });

  it("takes the AI SDK's own telemetry", async () => {
    const provider = providerFor('sdk', ProtobufExporter);
    await generateText({
      model: modelCalling(['grep'], { query: 'cache' }),
      prompt: 'Find the cache',
      tools: { grep: tool({ inputSchema: z.object({ query: z.string() }), execute: () => 'cache.ts' }) },
      stopWhen: stepCountIs(2),
      // With no context manager each span is a trace of its own, so this also shows that `id` joins them.
      experimental_telemetry: {
        isEnabled: true,
        tracer: provider.getTracer('ai'),
        metadata: { 'calibrant.run.id': 'r' },
      },
    });
    await provider.shutdown();
    expect(await service.get(agentPath('sdk', 'runs/r'))).toMatchObject({
      goal: 'Find the cache',
      result: 'done',
      signals: { inputTokens: 2, outputTokens: 2 },
      events: [{ tool: 'grep', args: '{"query":"cache"}', output: 'cache.ts' }],
    });
  });

  it("takes Langfuse's own spans", async () => {
    const provider = providerFor('langfuse', ProtobufExporter);
    setLangfuseTracerProvider(provider);
    const request = startObservation('request');
    const agent = request.startObservation('support', { input: 'Where is order 88?' }, { asType: 'agent' });
    agent
      .startObservation('model', { usageDetails: { input: 90, output: 7 } }, { asType: 'generation' })
      .end();
    const failure = { input: { id: 88 }, level: 'ERROR', statusMessage: 'timed out' } as const;
    agent.startObservation('get_order', failure, { asType: 'tool' }).end();
    agent.update({ output: 'I cannot tell.' }).end();
    request.end();
    await provider.shutdown();
    expect(await service.get(agentPath('langfuse', `runs/${agent.traceId}`))).toMatchObject({
      goal: 'Where is order 88?',
      result: 'I cannot tell.',
      signals: { inputTokens: 90, outputTokens: 7 },
      events: [{ tool: 'get_order', args: '{"id":88}', status: 'error', output: 'timed out' }],
    });
  });

  it('counts tokens once over batches and resends, shows no state, and lets posted fields stand', async () => {
    const chat = (number, tokens) =>
      span(number, {
        'gen_ai.operation.name': 'chat',
        'gen_ai.usage.input_tokens': tokens,
        'gen_ai.output.messages': `answer ${number}`,
      });
    const send = (spans) =>
      service.post('/v1/traces', exportOf(spans, { 'service.name': 'counted' }), JSON_TYPE);
    const stored = () => service.get(agentPath('counted', `runs/${TRACE}`));
    for (const spans of [[chat(3, 20)], [chat(2, 100), chat(3, 20)], [chat(2, 100)]]) await send(spans);
    expect(await stored()).toMatchObject({ result: 'answer 3', signals: { inputTokens: 120 }, events: [] });
    for (const view of [`runs/${TRACE}`, 'runs', 'export'])
      expect((await service.send('GET', agentPath('counted', view))).text).toMatch(
        /^(?!.*"trace").*inputTokens/s,
      );

    await service.post('/v1/runs', {
      agent: 'counted',
      id: TRACE,
      result: 'mine',
      signals: { inputTokens: 7 },
    });
    await send([chat(4, 1)]);
    expect(await stored()).toMatchObject({ result: 'mine', signals: { inputTokens: 7 } });
  });

  it('reports a span that conflicts with a stored event, and keeps the first', async () => {
    const event = { id: spanId(2), at: '2026-01-01T00:00:02.000Z', tool: 'grep' };
    await service.post('/v1/events', { agent: 'upgraded', run: TRACE, ...event });
    const again = span(2, { ...TOOL, 'gen_ai.prompt': '{"q":1}', 'gen_ai.completion': '{"output":"a"}' });
    expect(
      await service.post('/v1/traces', exportOf([again], { 'service.name': 'upgraded' }), JSON_TYPE),
    ).toMatchObject({ partialSuccess: { rejectedSpans: 1 } });
    expect((await service.get(agentPath('upgraded', `runs/${TRACE}`))).events).toEqual([event]);
  });

  it('says so when no span is understood: in the answer, the log and a metric', async () => {
    const body = exportOf([span(1, { 'http.route': '/' })]);
    expect(await service.post('/v1/traces', body, JSON_TYPE)).toEqual(NONE_UNDERSTOOD);
    await eventually(() => service.log().includes('nothing was stored'));
    expect((await service.send('GET', '/metrics')).text).toMatch(
      /calibrant_spans_total\{result="ignored"\} [1-9]/,
    );
  });

  it('takes a batch past the limit of other posts', async () => {
    const prompt = JSON.stringify([
      { role: 'system', content: 'x'.repeat(2 ** 20) },
      { role: 'user', content: 'Hi' },
    ]);
    const chat = {
      'gen_ai.operation.name': 'chat',
      'gen_ai.input.messages': prompt,
      'gen_ai.usage.input_tokens': 1,
    };
    const spans = Array.from({ length: 20 }, (_, n) => span(n + 2, chat));
    expect(await service.post('/v1/traces', exportOf(spans, { 'service.name': 'large' }), JSON_TYPE)).toEqual(
      {},
    );
    expect(await service.get(agentPath('large', `runs/${TRACE}`))).toMatchObject({
      goal: 'Hi',
      signals: { inputTokens: 20 },
    });
  });

  it('stores the same run however its spans are split, ordered and repeated', async () => {
    const root = span(1, { 'openinference.span.kind': 'AGENT', 'input.value': 'Find it' });
    const spans = [root, ...[2, 3, 4].map((number) => span(number, TOOL)), span(5, { 'http.route': '/' })];
    const all = { minLength: spans.length };
    let agents = 0;
    const property = fc.asyncProperty(
      fc.array(fc.shuffledSubarray(spans), { maxLength: 3 }),
      fc.shuffledSubarray(spans, all),
      async (batches, rest) => {
        const agent = `shuffled-${agents++}`;
        for (const batch of [...batches, ...rest.map((one) => [one])]) {
          const answer = await service.post(
            '/v1/traces',
            exportOf(batch, { 'service.name': agent }),
            JSON_TYPE,
          );
          expect(answer).toEqual(batch.length === 1 && batch[0] === spans.at(-1) ? NONE_UNDERSTOOD : {});
        }
        expect(await service.get(agentPath(agent, `runs/${TRACE}`))).toMatchObject({
          goal: 'Find it',
          at: '2026-01-01T00:00:01.000Z',
          events: [2, 3, 4].map((number) => ({ id: spanId(number) })),
        });
      },
    );
    await fc.assert(property, { seed: 6, numRuns: trials(3, 10) });
  });

  it('answers a partial success with 200, and stores the other spans', async () => {
    const spans = [span(2, { ...TOOL, 'calibrant.event.confidence': 85 }), span(3, TOOL)];
    expect(await service.post('/v1/traces', exportOf(spans), JSON_TYPE)).toEqual({
      partialSuccess: { rejectedSpans: 1, errorMessage: expect.stringMatching(/^confidence: 85 is not/) },
    });
    expect((await service.get(agentPath('bot', `runs/${TRACE}`))).events).toHaveLength(1);
  });

  it('answers in the encoding of the request', async () => {
    const empty = await service.send('POST', '/v1/traces', '', PROTOBUF_TYPE);
    expect([empty.status, empty.headers.get('content-type'), empty.text]).toEqual([
      200,
      'application/x-protobuf',
      '',
    ]);

    const broken = await fetch(`${service.url}/v1/traces`, {
      method: 'POST',
      headers: PROTOBUF_TYPE,
      body: '\n\x7f',
    });
    const status = protobuf.Reader.create(new Uint8Array(await broken.arrayBuffer()));
    expect([broken.status, status.uint32() >>> 3]).toEqual([400, 2]);
    expect(status.string()).toMatch(/not an OTLP request/);

    expect(await service.send('POST', '/v1/traces', '{"resourceSpans":', JSON_TYPE)).toMatchObject({
      status: 400,
      json: { message: expect.stringContaining('not valid JSON') },
    });
  });

  it('refuses another content type, and a body that inflates past the limit', async () => {
    expect((await service.send('POST', '/v1/traces', '{}', { 'content-type': 'text/plain' })).status).toBe(
      415,
    );
    const bomb = gzipSync(Buffer.alloc(65 << 20));
    const refusal = await service.send('POST', '/v1/traces', bomb, {
      ...JSON_TYPE,
      'content-encoding': 'gzip',
    });
    expect(refusal).toMatchObject({ status: 413, json: { message: expect.stringContaining('64 MiB') } });
  });

  it('never answers 500, whatever the attributes hold', async () => {
    const fields =
      'event.id event.seq event.args event.hits event.at run.id run.goal run.labels run.events run.metadata';
    const key = fc.constantFrom(...fields.split(' ').map((field) => `calibrant.${field}`));
    const text = fc.string({ unit: fc.constantFrom(...'a1[]{}":\0', '\ud83d') });
    const value = fc.oneof(text, fc.double(), fc.boolean(), fc.array(text), fc.dictionary(text, text));
    let traces = 0;
    const property = fc.asyncProperty(fc.dictionary(key, value, { maxKeys: 3 }), async (attributes) => {
      const body = exportOf([span(2, attributes, { traceId: `${++traces}`.padStart(32, '0') })]);
      expect((await service.send('POST', '/v1/traces', body, JSON_TYPE)).status).toBe(200);
    });
    await fc.assert(property, { seed: 7, numRuns: trials(30, 150) });
  });
});

it('joins the rest of a trace that began under release 0.2', async () => {
  const sample = (name) => `test/formats/samples/half-traced/${name}`;
  const { flags, location } = await aDatabase('embedded');
  await calibrant(['restore', sample('backup.ndjson'), ...flags]);
  const service = await aServiceOn(location);
  const stored = () => service.get(agentPath('traced', `runs/${'a'.repeat(32)}`));
  const send = (name) => service.post('/v1/traces', readFileSync(sample(name), 'utf8'), JSON_TYPE);
  const before = await stored();
  expect([await send('first.json'), await stored()]).toEqual([{}, before]);

  expect(await send('rest.json')).toEqual({});
  expect(await stored()).toMatchObject({
    task: 'peru',
    version: 'v1',
    at: '2026-01-01T00:00:01.000Z',
    goal: 'Capital of Peru?',
    result: 'Lima.',
    signals: { inputTokens: 30 },
    events: [{ tool: 'search' }, { tool: 'check', output: 'true' }],
    turns: [{ role: 'system' }, { role: 'user', after: 0 }, { text: 'Lima.', after: 2 }],
  });
});

it("keeps a batch for one agent's key, though a library's spans fall to another name", async () => {
  const service = await startService();
  onTestFinished(service.stop);
  const secret = await createKey(service, '--scope', 'ingest', '--agent', 'own');
  const send = (attributes) =>
    service.send('POST', '/v1/traces', exportOf([span(2, attributes)]), {
      ...JSON_TYPE,
      authorization: `Bearer ${secret}`,
    });
  expect(await send({ 'gen_ai.operation.name': 'chat' })).toMatchObject({
    status: 200,
    json: { partialSuccess: { rejectedSpans: 0, errorMessage: expect.stringContaining('another agent') } },
  });
  expect((await send(TOOL)).status).toBe(403);
});

needing('server', it)('answers a database outage with a status that exporters retry', async () => {
  const database = await freshDatabase('server');
  const url = new URL(database.flags[1] ?? '');
  const upstream = { host: url.hostname, port: Number(url.port || 5432) };
  const sockets: Socket[] = [];
  const relay = createServer((socket) => {
    sockets.push(socket);
    pipeline(socket, connect(upstream), socket, () => {});
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  url.host = `127.0.0.1:${(relay.address() as AddressInfo).port}`;
  const service = await serve(['--database-url', url.href]);
  onTestFinished(async () => {
    await service.kill();
    await database.remove();
  });

  relay.close();
  for (const socket of sockets) socket.destroy();
  const { status, headers, json } = await service.send(
    'POST',
    '/v1/traces',
    exportOf([span(2, TOOL)]),
    JSON_TYPE,
  );
  expect([status, headers.get('retry-after'), json]).toEqual([503, '1', { message: expect.any(String) }]);
});
