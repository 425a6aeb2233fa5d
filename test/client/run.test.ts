import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { ToolCall } from '../../src/client/client.js';
import { LIMITS } from '../../src/contract/limits.js';
import { startAndEnd } from '../../src/contract/text.js';
import { mergeTurns } from '../../src/contract/turns.js';
import { isControl } from '../../src/decision/control.js';
import { clientOf, eventsSent, policyWith, startStandIn } from './stand-in.js';

describe('a wrapped tool', () => {
  it('records its call, result and cost, and stays as synchronous as it was', async () => {
    const standIn = await startStandIn();
    const { client } = await clientOf(standIn);
    const run = client.start();
    const grep = run.tool(
      'grep',
      (_pattern: string, _folder: string) => ['a.ts'],
      (hits) => ({ hits }),
    );
    const read = run.tool('read', async (path: string) => `text of ${path}`, { stage: 'look', cost: 3 });
    expect(grep('x', 'src')).toEqual(['a.ts']);
    expect(await read('a.ts')).toBe('text of a.ts');
    expect(await eventsSent(client, standIn)).toMatchObject([
      { seq: 1, tool: 'grep', args: ['x', 'src'], hits: ['a.ts'], matches: 1 },
      { seq: 2, tool: 'read', args: 'a.ts', output: 'text of a.ts', stage: 'look', cost: 3 },
    ]);
  });

  it('is judged by what it returns', async () => {
    const { client } = await clientOf(await startStandIn());
    const run = client.start({ requires: ['test'] });
    run.tool('search', () => [{ type: 'text', text: 'No results' }])();
    run.tool('bash', (_command: string) => ({ exitCode: 1, stdout: '' }))('npm test');
    const { calls, decidedBy } = run.assess();
    expect([calls[0]?.reason, decidedBy]).toEqual(['found nothing', 'check_failed']);
  });

  it('records an error and throws it on', async () => {
    const standIn = await startStandIn();
    const { client } = await clientOf(standIn);
    const run = client.start();
    const error = new RangeError('too far');
    const fail = (): never => {
      throw error;
    };
    expect(run.tool('sync', fail)).toThrow(error);
    await expect(run.tool('async', async () => fail())()).rejects.toBe(error);
    const recorded = { status: 'error', output: 'RangeError: too far' };
    expect(await eventsSent(client, standIn)).toMatchObject([recorded, recorded]);
  });

  it('still gives its result when describing it fails', async () => {
    const { client, errors } = await clientOf(await startStandIn());
    const run = client.start();
    expect(
      run.tool(
        'read',
        () => 'no JSON',
        (text) => JSON.parse(text),
      )(),
    ).toBe('no JSON');
    expect(run.assess().calls).toHaveLength(1);
    expect(errors).toMatchObject([{ kind: 'invalid' }]);
  });
});

describe('what is recorded', () => {
  it('is a copy as plain JSON, whatever the value', async () => {
    const standIn = await startStandIn();
    const { client, errors } = await clientOf(standIn);
    const args: Record<string, unknown> = {
      big: 1n,
      when: new Date(0),
      set: new Set([1]),
      raw: Buffer.alloc(9),
    };
    args.self = args;
    client.start().record({ tool: 't', args, output: Array(1e6).fill('x') });
    args.big = 'changed';
    const [event] = await eventsSent(client, standIn);
    expect(event?.args).toEqual({
      big: '1',
      when: '1970-01-01T00:00:00.000Z',
      set: [1],
      raw: '9 bytes',
      self: '…',
    });
    expect(event?.output).toHaveLength(LIMITS.sentCharacters);
    expect(errors).toMatchObject([{ kind: 'invalid', message: expect.stringContaining('"output"') }]);
  });

  it('keeps the start and the real end of a large value, and reports the cut', async () => {
    const standIn = await startStandIn();
    const { client, errors } = await clientOf(standIn);
    const lines = [...Array.from({ length: 6000 }, (_, i) => `ok ${i}`), '3 failed'];
    const metadata = { first: 1, stdout: lines, stderr: lines, last: 2 };
    const run = client.start();
    run.record({ tool: 't', output: { result: { lines } }, metadata });
    run.record({ tool: 't', output: lines, metadata: [lines.slice(0, 3900), 1] });
    const [cut, whole] = await eventsSent(client, standIn);
    expect(startAndEnd(cut.output)).toBe(startAndEnd({ result: { lines } }));
    expect(cut.metadata).toMatchObject({ first: 1, last: 2 });
    for (const kept of [cut.metadata.stdout, cut.metadata.stderr])
      expect([kept[0], kept.includes('…'), kept.at(-1)]).toEqual(['ok 0', true, '3 failed']);
    expect(whole.metadata).toEqual([lines.slice(0, 3900), 1]);
    expect(errors.map(({ kind }) => kind)).toEqual(['invalid', 'invalid', 'invalid']);
  });

  it('has its keys redacted, with no entry lost', async () => {
    const standIn = await startStandIn();
    const { client } = await clientOf(standIn, { redact: (text) => text.replace(/\S+@\S+/, '[mail]') });
    client.start().record({ tool: 't', output: { 'ann@example.com': 1, 'bob@example.com': 2 } });
    expect((await eventsSent(client, standIn))[0].output).toEqual({ '[mail]': 1, '[mail] (2)': 2 });
  });

  it('loses only its faulty field', async () => {
    const standIn = await startStandIn();
    const { client, errors } = await clientOf(standIn);
    client.start().record({ tool: 't', confidence: 85, relevance: 0 });
    const [event] = await eventsSent(client, standIn);
    expect(event).toEqual({ seq: 1, id: '1', tool: 't', relevance: 0, at: expect.any(String) });
    expect(errors).toMatchObject([{ message: '"confidence" was left out: 85 is not between 0 and 1' }]);
  });

  it('never makes the client throw', async () => {
    const { client } = await clientOf(await startStandIn());
    const anything = fc.anything({
      withBigInt: true,
      withMap: true,
      withDate: true,
      withNullPrototype: true,
    });
    const fields = fc.constantFrom(
      ...'tool args output hits covers kind at goal scope task id requires'.split(' '),
    );
    const given = fc.oneof(anything, fc.dictionary(fields, anything)) as fc.Arbitrary<ToolCall>;
    const property = fc.property(given, given, (options, call) => {
      const run = client.start(options);
      run.record(call);
      run.tool('t', () => call, call)();
      run.finish(call);
      run.label(true, call);
      expect(['accept', 'recover', 'escalate']).toContain(run.answer());
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });

  it('is redacted everywhere, before it is cut', async () => {
    const standIn = await startStandIn();
    const redact = (text: string, key: string): string =>
      key === 'password' ? '*' : text.replace(/sk-\w{8}/g, '*');
    const { client } = await clientOf(standIn, { redact });
    const run = client.start({ goal: 'use sk-12345678' });
    run.record({
      tool: 'curl',
      args: { login: { password: 'sk-1' } },
      output: `${'.'.repeat(3995)}sk-12345678`,
    });
    run.record({ tool: 'pytest', status: 'failed', output: new Error('sk-12345678'), hits: ['sk-12345678'] });
    run.retry().label(false, { note: 'sk-12345678' });
    expect(await eventsSent(client, standIn)).toHaveLength(2);
    expect(JSON.stringify(standIn.taken)).not.toContain('sk-');
  });

  it('leaves out what redaction failed on', async () => {
    const standIn = await startStandIn();
    const { client, errors } = await clientOf(standIn, { redact: (text) => decodeURIComponent(text) });
    client.start().record({ tool: 't', args: '%secret' });
    expect((await eventsSent(client, standIn))[0]).not.toHaveProperty('args');
    expect(errors).toMatchObject([{ kind: 'invalid' }]);
  });
});

describe('a run', () => {
  it('is stamped with its policy, and picked as a control by its task', async () => {
    const standIn = await startStandIn();
    standIn.policy = policyWith({ controlShare: 0.5, defaultRecovery: 1 });
    const { client } = await clientOf(standIn, { version: 'v2' });
    const tasks = Array.from({ length: 20 }, (_, index) => `t${index}`);
    const controls = tasks.map((task) => isControl('a', task, 0.5));
    const answers = tasks.map((task) => client.start({ task }).answer(0.9));
    await client.flush();
    expect(new Set(controls).size).toBe(2);
    const gate = { score: 'reported', value: 0.9, threshold: 1 };
    expect(standIn.taken).toMatchObject(
      controls.flatMap((control) => [
        { control, policy: 7, version: 'v2' },
        { decisions: [{ question: 'answer', after: 0, action: control ? 'accept' : 'recover', gate }] },
      ]),
    );
    expect(answers).toEqual(controls.map((control) => (control ? 'accept' : 'recover')));
  });

  it('has no stamp when it is not gated', async () => {
    const standIn = await startStandIn();
    const { client } = await clientOf(standIn);
    client.start({ id: 'r', gated: false });
    await client.flush();
    expect(standIn.taken).toEqual([{ agent: 'a', id: 'r', at: expect.any(String) }]);
  });

  it('marks calls as recovery once it was told to recover, and forgets the confidence from before', async () => {
    const standIn = await startStandIn();
    const { client } = await clientOf(standIn);
    const run = client.start({ control: false });
    run.record({ tool: 'grep', matches: 0 });
    expect(run.assess().answer).toBe('recover');
    run.record({ tool: 'find', matches: 0 });
    expect(run.answer(0.2)).toBe('recover');
    run.record({ tool: 'ls' });
    expect((await eventsSent(client, standIn)).map(({ recovery }) => recovery)).toEqual([
      undefined,
      undefined,
      true,
    ]);
    expect(run.assess().scores.reported).toBeNull();
  });

  it('ends as stopped when it obeyed `next`', async () => {
    const standIn = await startStandIn();
    standIn.policy = policyWith({ defaultStop: 0.9 });
    const { client } = await clientOf(standIn);
    const run = client.start();
    run.record({ tool: 'grep', matches: 0 });
    expect(run.next()).toBe('stop');
    run.finish();
    await client.flush();
    expect(standIn.taken.at(-1)).toMatchObject({ outcome: 'stopped' });
  });

  it('hands its failure to the next attempt, which escalates on meeting it again', async () => {
    const first = (await clientOf(await startStandIn())).client.start({ control: false });
    const rejection = { tool: 'review', status: 'failed', output: 'missing indentation' } as const;
    first.record(rejection);
    const second = first.retry();
    second.record(rejection);
    expect(second.id).not.toBe(first.id);
    expect(second.assess()).toMatchObject({ answer: 'escalate', decidedBy: 'no_progress' });
  });
});

describe('what a run says of the gates', () => {
  async function runsSent(use) {
    const standIn = await startStandIn();
    const { client, errors } = await clientOf(standIn);
    use(client);
    await client.flush();
    return { runs: standIn.taken, errors };
  }

  it('is nothing for the retry of a run that only records', async () => {
    const { runs } = await runsSent((client) => client.start({ gated: false }).retry().finish());
    expect(runs.filter((run) => run.attempt === 2)).not.toEqual([]);
    expect(runs.filter((run) => 'control' in run || 'policy' in run)).toEqual([]);
  });

  it('is kept when its task is no valid name', async () => {
    const { runs, errors } = await runsSent((client) => client.start({ task: 'two\nlines' }).finish());
    expect(runs.at(-1)).toMatchObject({ policy: expect.any(Number) });
    expect(runs.at(-1).task).not.toBe('two\nlines');
    expect(errors).toMatchObject([{ kind: 'invalid', message: expect.stringContaining('"task"') }]);
  });
});

it('sends the result redacted, and the signals of start, answer and finish together', async () => {
  const standIn = await startStandIn();
  const redact = (text) => text.replace(/sk-\w+/g, '[key]');
  const { client, errors } = await clientOf(standIn, { redact });
  const run = client.start({ signals: { a: 1 } });
  run.record({ tool: 'find', draft: 'use sk-1' });
  run.answer({ confidence: 0.1, result: { say: 'use sk-2' }, signals: { b: 2, bad: NaN } });
  expect(run.assess().scores.reported).toBe(0.1);
  run.finish({ signals: { a: 3 }, cost: 4 });
  expect(await eventsSent(client, standIn)).toMatchObject([
    { draft: 'use [key]' },
    { seq: 2, draft: { say: 'use [key]' }, runConfidence: 0.1, signals: { a: 1, b: 2 } },
  ]);
  const { result, signals, cost } = standIn.taken.at(-1);
  expect([result, signals, cost]).toEqual([{ say: 'use [key]' }, { a: 3, b: 2 }, 4]);
  expect(errors).toMatchObject([{ message: expect.stringContaining('"bad"') }]);
});

it('sends each turn redacted, and one that is said again as a second turn', async () => {
  const standIn = await startStandIn();
  const { client } = await clientOf(standIn, { redact: (text) => text.replace('4242', '****') });
  const run = client.start({ turns: [{ role: 'system', text: 'Card 4242', after: 0 }] });
  run.record({ tool: 'pay' });
  run.turn('user', 'Use 4242');
  run.turn('user', 'Use 4242');
  await client.flush();
  const again = { role: 'user', text: 'Use ****', after: 1 };
  expect(standIn.taken.reduce((held, { turns = [] }) => mergeTurns(held, turns, () => {}), [])).toEqual([
    { role: 'system', text: 'Card ****', after: 0 },
    again,
    again,
  ]);
});
