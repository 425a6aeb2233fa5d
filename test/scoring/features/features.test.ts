import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { PostedEvent } from '../../../src/contract/run.js';
import { featuresOf } from '../../../src/scoring/features/features.js';
import { stateOf, times, WORK } from '../shorthand.js';

function wordsOf(...args: unknown[]): string {
  return featuresOf(stateOf(args.map((each) => ({ tool: 'ask', args: each })))).words;
}

test('nothing that could give the verdict away is read', () => {
  const telling = {
    task: 'easy',
    attempt: 4,
    outcome: 'success',
    policy: 3,
    control: true,
    metadata: 'ok',
  } as const;
  const marked = WORK.map((event, i) => ({ ...event, seq: 10 * i, metadata: { correct: true } }));
  expect(featuresOf(stateOf(marked, telling))).toEqual(featuresOf(stateOf(WORK)));
});

test('words are the same in any case and any order of keys, whatever the numbers among them', () => {
  expect(wordsOf({ seat: 'Aisle 12', action: 'REBOOK' })).toBe(
    wordsOf({ action: 'rebook', seat: 'aisle 40' }),
  );
  expect(wordsOf({ action: 'rebook' })).not.toBe(wordsOf({ action: 'refund' }));
});

test.each([
  ['вернуть билет', 'обменять билет'],
  ['退款订单', '修改订单'],
])('words are read in any script: %s', (one, other) => {
  expect(wordsOf(one)).not.toBe(wordsOf(other));
});

test('the features of a huge run stay small, and still show the tool that it ends on', () => {
  const spelled = (i: number): string =>
    (1e6 + i).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(Number(digit)));
  const long = times(3000, (i): PostedEvent => ({ tool: 'ask', args: spelled(i), cost: 1e15 }));
  const [plain, handedOver] = ['ask', 'hand_over'].map((tool) => featuresOf(stateOf([...long, { tool }])));
  expect(JSON.stringify(handedOver).length).toBeLessThan(900);
  expect(handedOver?.words).not.toBe(plain?.words);
});

test("values fit 16 bits, and a step's words begin the next step's, as a fit assumes", () => {
  const event = fc.record({
    tool: fc.string(),
    args: fc.jsonValue(),
    output: fc.string({ unit: 'grapheme' }),
    confidence: fc.constantFrom(0, 0.5, 1),
    cost: fc.constantFrom(0, 0.001, 1e15),
    matches: fc.maxSafeNat(),
  });
  const property = fc.property(fc.array(event, { maxLength: 8 }), (events) => {
    const { values, words } = featuresOf(stateOf(events));
    expect([...Int16Array.from(values)]).toEqual(values);
    expect(words.startsWith(featuresOf(stateOf(events.slice(0, -1))).words)).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});
