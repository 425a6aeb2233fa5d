import { expect, test } from 'vitest';
import { readAnswer } from '../../../src/scoring/answer/reading.js';
import { tokensOf } from '../../../src/scoring/answer/tokens.js';
import { featuresOf, packSteps, unpackStep } from '../../../src/scoring/features/features.js';
import { answersOf, stepsOf, trajectoryOf } from '../../../src/scoring/trajectory.js';
import { stateOf } from '../shorthand.js';

function read(answer, events = [], goal = '') {
  return readAnswer(answer, goal, stateOf(events).featureState.returned);
}

test.each([
  ['1,200.50', '1200.5'],
  ['42.0', '４２'],
  ['ÉTÉ', 'e\u0301te\u0301'],
  ['3-4', '3 4'],
])('%s reads as %s', (one, other) => expect(tokensOf(one)).toEqual(tokensOf(other)));

test.each([
  ['1.5', '15'],
  ['1,2', '12'],
  ['x = -4', 'x = 4'],
  ['100', '1'],
])('%s does not read as %s', (one, other) => expect(tokensOf(one)).not.toEqual(tokensOf(other)));

test('hedges, refusals and blanks are counted', () => {
  expect(read('Sorry, I couldn’t find it. Perhaps Oslo.')).toMatchObject({ refusals: 2, hedges: 1 });
  expect(read({ price: null, tags: [] })).toMatchObject({ blanks: 2, refusals: 0 });
});

test("names and numbers are looked for in what the tools returned, unless they are the goal's own", () => {
  const events = [{ tool: 'search', args: 'Bergen', output: { city: 'oslo', people: 709000 } }];
  const reading = read('in Norway: Oslo has 709,000 and Bergen has 291,000', events, 'cities of Norway');
  expect(reading).toMatchObject({ newFacts: 4, groundedFacts: 2 });
});

test('what the tools returned is remembered however long the run', () => {
  const events = Array.from({ length: 100 }, (_, i) => ({
    tool: 'search',
    output: `${'word '.repeat(i)} ${i}`,
  }));
  expect(read('0, 50, 99 and 100', events)).toMatchObject({ newFacts: 4, groundedFacts: 3 });
});

const search = { id: '1', tool: 'search', output: 'Bergen', signals: { logprob: -1 } };
const draft = { id: '2', draft: 'Bergen', runConfidence: 0.4, signals: { judge: 1 } };
const recovery = { id: '3', tool: 'search', output: 'Oslo', recovery: true, signals: { logprob: -3 } };
const finalFields = { result: 'Oslo', confidence: 0.9, signals: { judge: 5 } };
const trajectory = trajectoryOf(
  { ...finalFields, events: [search, draft, recovery] },
  {},
  { stepFeatures: true },
);
const {
  answers: [first],
  final,
} = answersOf(trajectory);

test('the first answer has the features that the agent saw then, and nothing of the final one', () => {
  const live = featuresOf(stateOf([search, draft]), {
    result: 'Bergen',
    confidence: 0.4,
    signals: { judge: 1 },
  });
  expect(first.features).toEqual(live);
  expect(first.features.named).toEqual({ 'run:judge': 1, 'last:logprob': -1, 'mean:logprob': -1 });
  expect(final.features.named).toEqual({ 'run:judge': 5, 'last:logprob': -3, 'mean:logprob': -2 });
  expect(final.features.answerWords).not.toBe(first.features.answerWords);
});

test('a fit keeps every state in which the run could have asked to go on', () => {
  const steps = stepsOf(trajectory, final.features);
  expect(steps.map(({ calls }) => calls)).toEqual([1, 1, 2, 2]);
  const packed = packSteps(steps.map(({ features }) => features));
  const live = [[search], [search, draft], [search, draft, recovery]].map((events) =>
    featuresOf(stateOf(events)),
  );
  expect(steps.map((_, step) => unpackStep(packed, step))).toEqual([...live, final.features]);
});

test('every character can be read, beside any other', () => {
  const all = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code));
  for (const between of ['', ' ', 'a', '1'])
    expect(tokensOf(all.join(between)).length).toBeGreaterThan(20_000);
});
