import fc from 'fast-check';
import protobuf from 'protobufjs';
import { describe, expect, it } from 'vitest';
import { Problem } from '../../../src/contract/problem.js';
import type { Item } from '../../../src/formats/items.js';
import type { OtlpType } from '../../../src/formats/otlp/exchange.js';
import { trials } from '../../support/trials.js';
import { itemsOf } from './read.js';
import { exportOf, span, spanId, TOOL, TRACE } from './requests.js';

const PROTOBUF = 'application/x-protobuf';

/** A length-delimited protobuf field. */
function field(number: number, ...contents: Uint8Array[]): Uint8Array {
  const tag = (number << 3) | 2;
  return protobuf.Writer.create().uint32(tag).bytes(Buffer.concat(contents)).finish();
}

describe('a tool span', () => {
  it.each([
    { ...TOOL, 'gen_ai.tool.call.arguments': '{"q":1}', 'gen_ai.tool.call.result': 'a\nb' },
    {
      'openinference.span.kind': 'TOOL',
      'tool.name': 'grep',
      'input.value': '{"q":1}',
      'output.value': 'a\nb',
    },
    {
      'ai.operationId': 'ai.toolCall',
      'ai.toolCall.name': 'grep',
      'ai.toolCall.args': '{"q":1}',
      'ai.toolCall.result': '"a\\nb"',
    },
  ])('is the same event in each dialect: %#', async (attributes) => {
    const event = {
      id: spanId(2),
      at: '2026-01-01T00:00:02.000Z',
      tool: 'grep',
      args: '{"q":1}',
      output: 'a\nb',
    };
    expect(await itemsOf(exportOf([span(2, attributes, { traceId: TRACE.toUpperCase() })]))).toEqual([
      {
        agent: 'bot',
        run: TRACE,
        fields: {},
        events: [event],
        labels: [],
        onlyImplies: false,
        span: expect.anything(),
      },
    ]);
  });

  it('is an error only with status 2', async () => {
    const spans = [0, 1, 2].map((code) => span(2, TOOL, { status: { code, message: 'timed out' } }));
    const events = ((await itemsOf(exportOf(spans))) as Item[]).flatMap(({ events }) => events);
    expect(events.map(({ status, output }) => [status, output])).toEqual([
      [undefined, undefined],
      [undefined, undefined],
      ['error', 'timed out'],
    ]);
  });

  it('takes any field from attributes, typed or as text', async () => {
    const attributes = {
      ...TOOL,
      'calibrant.event.confidence': 0,
      'calibrant.event.relevance': '0.5',
      'calibrant.event.baseline': false,
      'calibrant.event.hits': ['a.ts'],
      'calibrant.event.args': { path: ['a', 1] },
      'calibrant.event.target': '1.10',
      'calibrant.run.metadata': '{"user":7}',
      'ai.telemetry.metadata.calibrant.run.requires': '["test"]',
      'calibrant.run.correct': false,
    };
    const event = {
      confidence: 0,
      relevance: 0.5,
      baseline: false,
      hits: ['a.ts'],
      args: { path: ['a', 1] },
    };
    expect(await itemsOf(exportOf([span(2, attributes)]))).toMatchObject([
      {
        fields: { metadata: { user: 7 }, requires: ['test'] },
        events: [{ ...event, target: '1.10' }],
        labels: [{ correct: false }],
      },
    ]);
  });

  it('belongs to the agent that its span names, else its resource, else its service', async () => {
    const spans = [span(2, { ...TOOL, 'calibrant.run.agent': 'own' }), span(3, TOOL)];
    const resource = { 'service.name': 'bot', 'calibrant.run.agent': 'shared', 'calibrant.run.version': '2' };
    expect(await itemsOf(exportOf(spans, resource))).toMatchObject([
      { agent: 'own', fields: { version: '2' } },
      { agent: 'shared' },
    ]);
    expect(await itemsOf(exportOf([span(2, TOOL)], {}))).toMatchObject([{ field: 'agent' }]);
  });

  it.each([
    ['confidence', span(2, { ...TOOL, 'calibrant.event.confidence': 85 })],
    ['traceId', span(2, TOOL, { traceId: 'CvdlGRbNQ92ESOshHIAx' })],
    ['spanId', span(2, TOOL, { spanId: '0'.repeat(16) })],
  ])('is refused alone for its %s', async (field, faulty) => {
    expect(await itemsOf(exportOf([faulty, span(3, TOOL)]))).toMatchObject([{ field }, { run: TRACE }]);
  });
});

describe('another span', () => {
  it('is passed over, whatever its resource says', async () => {
    const spans = [
      span(1, { 'http.route': '/', 'calibrant.run.agent': 'a' }),
      span(2, { 'gen_ai.operation.name': 'embeddings' }),
    ];
    expect(await itemsOf(exportOf(spans, { 'calibrant.run.version': '2' }))).toEqual([]);
  });
});

describe('a body', () => {
  it.each(['[]', '{"resourceSpans": {}}', '{"resourceSpans": [{"scopeSpans": [7]}]}', '{"resourceSpans": ['])(
    'that is %s gets 400',
    (body) => expect(itemsOf(body)).rejects.toThrow(expect.objectContaining({ status: 400 })),
  );

  it('is refused past each limit, before it is built', async () => {
    const inSpan = (attribute: Uint8Array): Uint8Array => field(1, field(2, field(2, attribute)));
    let nested: Uint8Array = new Uint8Array();
    for (let level = 0; level < 200; level++) nested = field(5, field(1, nested));
    const tooDeep = inSpan(field(9, field(2, nested)));
    const tooManySpans = field(1, field(2, Buffer.alloc(200_002, field(2))));
    const tooManyAttributes = inSpan(Buffer.alloc(16_000_000, field(9)));
    const multiplied = exportOf(Array(20).fill(span(2, TOOL)), { 'calibrant.run.goal': 'x'.repeat(1e6) });
    await expect(itemsOf(multiplied)).rejects.toThrow(/16 MiB/);
    await expect(itemsOf(tooDeep, PROTOBUF)).rejects.toThrow(/32 levels/);
    await expect(itemsOf(tooManySpans, PROTOBUF)).rejects.toThrow(/100,000 items/);
    await expect(itemsOf(tooManyAttributes, PROTOBUF)).rejects.toThrow(/1,500,000/);
    await expect(itemsOf(`{"a":${'['.repeat(100_000)}`)).rejects.toThrow(/32 levels/);
  });

  it('gives the same spans wherever its text is long, escaped or not ASCII', async () => {
    const outputs = ['é"}]\\', '😀{"'.repeat(200_000), '[{'];
    const spans = outputs.map((output, n) => span(n + 2, { ...TOOL, 'gen_ai.tool.call.result': output }));
    const items = await itemsOf(`\uFEFF${JSON.stringify(JSON.parse(exportOf(spans)), null, 2)}`);
    expect(items.map(({ events }) => events[0].output.slice(0, 8))).toEqual(
      outputs.map((output) => output.slice(0, 8)),
    );
  });

  async function survives(body: string | Uint8Array, type: OtlpType): Promise<boolean> {
    try {
      await itemsOf(body, type);
      return true;
    } catch (error) {
      return error instanceof Problem;
    }
  }

  it('gives items or a Problem, with any of its bytes damaged', async () => {
    const text = (number: number, content: string): Uint8Array => field(number, Buffer.from(content));
    const attribute = (number: number, key: string): Uint8Array =>
      field(number, text(1, key), field(2, text(1, 'x')));
    const toolSpan = field(
      2,
      text(1, 't'.repeat(16)),
      text(2, 's'.repeat(8)),
      attribute(9, 'calibrant.event.tool'),
    );
    const sound = field(1, field(1, attribute(1, 'service.name')), field(2, toolSpan));
    expect(await itemsOf(sound, PROTOBUF)).toMatchObject([{ agent: 'x', events: [{ tool: 'x' }] }]);
    const damage = fc.array(fc.tuple(fc.nat(sound.length - 1), fc.nat(255)), { maxLength: 4 });
    const property = fc.asyncProperty(damage, fc.nat(3), (changes, lost) => {
      const body = Uint8Array.from(sound);
      for (const [index, byte] of changes) body[index] = byte;
      return survives(body.subarray(0, body.length - lost), PROTOBUF);
    });
    await fc.assert(property, { seed: 4, numRuns: trials(600, 3000) });
  });

  it('gives items or a Problem, with any of its values replaced', async () => {
    const stated = {
      'calibrant.event.hits': ['a'],
      'calibrant.event.seq': 1,
      'calibrant.run.metadata': { a: 0.5 },
    };
    const root = span(
      1,
      { 'ai.operationId': 'ai.streamText', 'ai.prompt': 'Find it' },
      { status: { code: 2 } },
    );
    const sound = exportOf([root, span(2, { ...TOOL, ...stated })]);
    const property = fc.asyncProperty(fc.nat(70), fc.jsonValue(), (position, replacement) => {
      let seen = 0;
      const damaged = JSON.parse(sound, (_, value) => (seen++ === position ? replacement : value));
      return survives(JSON.stringify(damaged), 'application/json');
    });
    await fc.assert(property, { seed: 5, numRuns: trials(400, 2000) });
  });
});
