// The client against the real service.

import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { RunOptions, ToolCall } from '../../src/client/client.js';
import { EVENT_KINDS, EVENT_STATUSES } from '../../src/contract/vocabulary.js';
import { DATABASES, freshDatabase } from '../support/databases.js';
import { agentPath, eventually, serve, startService, type TestService } from '../support/service.js';
import { trials } from '../support/trials.js';
import { clientOf } from './stand-in.js';

const DIST = new URL('../../dist/', import.meta.url).href;

const share = fc.double({ min: 0, max: 1, noNaN: true });
const target = fc.constantFrom('TokenCache', 'src/token-cache.ts', 'src/main.ts', 'half \ud83d', 'nul\0');
const content = fc.oneof(
  target,
  fc.record({ path: target, zebra: fc.jsonValue({ maxDepth: 2 }), at: fc.date() }),
  target.map((text) => ({ long: text.repeat(1000) })),
);

const callArbitrary: fc.Arbitrary<ToolCall> = fc.record(
  {
    tool: fc.constantFrom('grep', 'read_file', 'references', 'edit_file', 'pytest', 'review', 'custom'),
    kind: fc.constantFrom(...EVENT_KINDS),
    status: fc.constantFrom(...EVENT_STATUSES),
    args: content,
    output: content,
    target,
    hits: fc.array(target, { maxLength: 3 }),
    covers: fc.array(target, { maxLength: 2 }),
    confidence: fc.oneof(share, fc.constant(85)),
    relevance: share,
    cost: fc.nat(100),
    baseline: fc.boolean(),
  },
  { requiredKeys: ['tool'] },
);

const optionsArbitrary: fc.Arbitrary<RunOptions> = fc.record(
  {
    goal: fc.constantFrom('Where is TokenCache defined?', 'Explain how the token cache works', 'Fix main'),
    scope: fc.array(target, { maxLength: 1 }),
    requires: fc.constantFrom<RunOptions['requires']>([], ['test'], ['review']),
    attempt: fc.integer({ min: 1, max: 4 }),
    control: fc.boolean(),
  },
  { requiredKeys: [] },
);

describe('with a fitted policy', () => {
  let service: TestService;
  beforeAll(async () => {
    service = await startService();
    await service.post('/v1/runs', readFileSync('examples/runs.ndjson'));
    await service.patch(agentPath('finder', 'settings'), { toolKinds: { custom: 'search' } });
    await service.post(agentPath('finder', 'fit'));
  });
  afterAll(() => service.stop());

  it('decides as the service does, after every event', async () => {
    const { client, errors } = await clientOf(service, { agent: 'finder' });
    const seen = new Set<string>();
    const calls = fc.array(callArbitrary, { maxLength: 8 });
    const property = fc.asyncProperty(
      optionsArbitrary,
      calls,
      fc.option(share),
      async (options, made, confidence) => {
        const run = client.start(options);
        const steps = made.map((call) => {
          run.record(call);
          const { scores, answer } = run.assess();
          return { scores, answer, next: run.next() };
        });
        run.finish({ confidence: confidence ?? undefined });
        await client.flush();

        const stored = await service.get(agentPath('finder', `runs/${run.id}`));
        expect({ ...stored.assessment, steps: undefined }).toEqual(run.assess());
        const { assessment: _, ...posted } = stored;
        const replayed = await service.post('/v1/assess?steps=true', { ...posted, confidence: null });
        expect(replayed.steps).toEqual(steps);
        for (const word of [replayed.answer, replayed.decidedBy]) seen.add(word);
      },
    );
    await fc.assert(property, { seed: 8, numRuns: trials(25, 100) });
    expect([...seen]).toEqual(expect.arrayContaining(['accept', 'recover', 'probability', 'unverified']));
    expect(errors.filter(({ kind }) => kind !== 'invalid')).toEqual([]);
    expect(client.thresholds('probability')).toEqual(
      await service.get(agentPath('finder', 'thresholds?score=probability')),
    );
  });

  it('scores a long text as it will be stored, not as it is sent', async () => {
    const { client } = await clientOf(service, { agent: 'finder' });
    const inTheMiddle = (text) => `${'. '.repeat(1500)}${text} ${'. '.repeat(1500)}`;
    const goal = inTheMiddle('Where is TokenCache defined?');
    const call = { tool: 'read_file', target: 'src/token-cache.ts', output: inTheMiddle('line 4711') };
    const result = inTheMiddle('Sorry, I could not find it in line 4712.');
    const run = client.start({ goal });
    run.record(call);
    run.finish({ result });
    await client.flush();

    const { assessment } = await service.get(agentPath('finder', `runs/${run.id}`));
    expect({ ...assessment, steps: undefined }).toEqual(run.assess());
    const plain = { id: run.id, goal, events: [call], result };
    expect(client.choose([plain])).toEqual(
      await service.post('/v1/choose', { agent: 'finder', attempts: [plain] }),
    );
  });

  it('tells of what the service rejects', async () => {
    const { client, errors } = await clientOf(service, { agent: 'twice' });
    for (const tool of ['grep', 'find']) client.start({ id: 'reused' }).record({ tool });
    await client.flush();
    expect(errors).toMatchObject([{ kind: 'rejected', items: [{ events: [{ tool: 'find' }] }] }]);
  });

  it('flushes by itself when a process ends, having loaded no schema or server code', async () => {
    const hook = `export const resolve = async (specifier, context, next) => {
      const found = await next(specifier, context);
      const own = /^(client|contract|decision|scoring|statistics)\\//.test(found.url.replace('${DIST}', ''));
      if (!own && specifier !== 'simple-statistics') throw new Error('loaded ' + found.url);
      return found;
    };`;
    const agent = `
      import { register } from 'node:module';
      register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
      await import('calibrant/ai-sdk');
      const { connect } = await import('calibrant/client');
      (await connect({ agent: 'brief' })).start({ id: 'r' }).record({ tool: 'grep' });`;
    const env = { CALIBRANT_URL: service.url };
    await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', agent], { env });
    expect((await service.get(agentPath('brief', 'runs/r'))).events).toHaveLength(1);
  });
});

it.each(DATABASES)('stores every event once while the service on the %s database is killed', async (kind) => {
  const database = await freshDatabase(kind);
  let service = await serve(database.flags);
  onTestFinished(async () => {
    await service.kill();
    await database.remove();
  });
  const { client, errors } = await clientOf(service);
  const ids: string[] = [];
  function work(runs: number): void {
    for (let left = runs; left > 0; left--) {
      const run = client.start();
      for (let call = 0; call < 9; call++) run.tool('grep', (pattern: number) => [`${pattern}.ts`])(call);
      expect(run.next()).toBe('continue');
      run.finish();
      run.label(true);
      ids.push(run.id);
    }
  }

  for (let round = 1; round <= trials(1, 2); round++) {
    const stored = ids.length;
    work(150);
    // Killed between the first batch and the last.
    await eventually(
      async () => (await service.send('GET', agentPath('a', `runs/${ids[stored]}`))).status === 200,
    );
    await service.kill();
    work(10);
    await eventually(() => errors.length >= round);
    service = await serve([...database.flags, '--port', new URL(service.url).port]);
    expect(await client.flush()).toBe(true);
  }

  const { text } = await service.send('GET', agentPath('a', 'export'));
  const runs = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ id }) => id);
  expect(runs.map(({ id, events, labels }) => [id, events.length, labels.length]).sort()).toEqual(
    ids.map((id) => [id, 9, 1]).sort(),
  );
  expect(new Set(errors.map(({ kind }) => kind))).toEqual(new Set(['unreachable']));
});
