import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { eventSchema, labelSchema, runFieldsSchema } from '../../src/contract/run.js';
import { DATABASES } from '../support/databases.js';
import { ndjson, parseNdjson } from '../support/runs.js';
import { agentPath, useService } from '../support/service.js';
import { trials } from '../support/trials.js';

const awkward = fc.constantFrom(
  null,
  true,
  0,
  1,
  -0,
  0.5,
  2 ** 31,
  2 ** 53 - 1,
  1e308,
  '',
  '\0',
  '\ud83d',
  '\\u0000',
  '__proto__',
  'test',
  '2026-01-01',
  ['test'],
  {},
);
const anyValue = fc.oneof(
  { weight: 5, arbitrary: awkward },
  fc.string({ unit: 'binary' }),
  fc.jsonValue({ maxDepth: 2 }),
);
const someOf = (schema) =>
  fc.dictionary(fc.constantFrom(...Object.keys(schema.shape)), anyValue, { maxKeys: 2 });

const anyRun = fc
  .tuple(
    someOf(runFieldsSchema),
    fc.array(someOf(eventSchema), { maxLength: 2 }),
    fc.array(someOf(labelSchema), { maxLength: 1 }),
  )
  .map(([fields, events, labels]) => ({
    ...fields,
    events: events.map((event) => ({ tool: 'grep', ...event })),
    labels: labels.map((label) => ({ correct: true, ...label })),
  }));

/** Overwrites, drops and repeats bytes of a sound body. */
const damaged = (sound) =>
  fc
    .array(fc.tuple(fc.nat(sound.length), fc.nat(3), fc.uint8Array({ maxLength: 3 })), {
      minLength: 1,
      maxLength: 4,
    })
    .map((edits) =>
      edits.reduce(
        (bytes, [at, dropped, added]) =>
          Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + dropped)]),
        Buffer.from(sound),
      ),
    );

describe.each(DATABASES)('generated input, on the %s database', (kind) => {
  const api = useService(kind);

  it('stores each run whole or not at all, and can then assess, fit and report', async () => {
    const runs = fc
      .sample(anyRun, { seed: 7, numRuns: 2_000 })
      .map((run, index) => ({ ...run, agent: 'fuzz', id: `${index}` }));
    const { status, json } = await api.send('POST', '/v1/runs?assess=true', runs);
    expect(status).toBe(207);
    expect(Math.min(json.accepted, json.rejected.length)).toBeGreaterThan(200);

    const rejected = new Set(json.rejected.map(({ index }) => `${index}`));
    const shape = ({ id, events, labels }) => `${id}: ${events.length} events, ${labels.length} labels`;
    const stored = parseNdjson((await api.send('GET', agentPath('fuzz', 'export'))).text);
    expect(stored.map(shape).sort()).toEqual(
      runs
        .filter(({ id }) => !rejected.has(id))
        .map(shape)
        .sort(),
    );
    expect((await api.send('POST', '/v1/runs', runs)).json).toMatchObject({
      accepted: 0,
      duplicates: json.accepted,
    });

    await api.post(agentPath('fuzz', 'fit'));
    expect((await api.get(agentPath('fuzz', 'report'))).runs).toBeGreaterThan(200);
  });

  const run = {
    id: 'r',
    at: '2026-01-01T00:00:00Z',
    correct: true,
    events: [{ tool: 'grep', args: { q: 'a"b' }, confidence: 0.5 }],
  };
  it.each([
    ['application/json', JSON.stringify([run, run])],
    ['application/x-ndjson', ndjson([run, run])],
    ['text/csv', 'id,goal,confidence,correct,at\n1,"a, ""b""",85%,yes,2026-01-01\n2,c,0.5,no,2026-01-02\n'],
  ])('answers damaged %s with a receipt or a refusal', async (type, sound) => {
    await fc.assert(
      fc.asyncProperty(damaged(sound), async (body) => {
        const { status } = await api.send('POST', '/v1/runs?agent=damaged', body, { 'content-type': type });
        expect([200, 207, 400, 422]).toContain(status);
      }),
      { seed: 11, numRuns: trials(40, 200) },
    );
  });
});
