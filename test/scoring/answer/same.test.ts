import { expect, test } from 'vitest';
import { agreementsOf, similaritiesOf } from '../../../src/scoring/agreement/agreement.js';
import { sketchOf } from '../../../src/scoring/agreement/sketch.js';
import { answerChanged, isNonAnswer } from '../../../src/scoring/answer/same.js';
import { stateOf } from '../shorthand.js';

const agreement = (...answers) =>
  agreementsOf(similaritiesOf(answers.map((answer) => sketchOf(stateOf([]), answer))))[0];

test.each([
  ['1/4', '0.25'],
  ['.250', '25%'],
  ['¼', '$\\boxed{\\frac{1}{4}}$'],
  ['-$40', '$-40.00'],
  ['−40', 'It is -40.'],
  ['$1,200.50', 1200.5],
  ['1.5e3', '1,500'],
  ['2.5 million', '2500000'],
  ['-0.0', '0'],
  ['1 1/2', '1.5'],
  ['40.0kg', '40 kg'],
  ['The answer is A.', 'A'],
  ['Option A is correct', '**(a)**'],
  ['The answer is I.', 'I'],
  ['It is a cat', 'Cat'],
  ['x + 1', 'x+1'],
])('%j and %j are one answer, for drafts and for choosing', (first, second) => {
  expect([answerChanged(first, second), agreement(first, second)]).toEqual([false, 1]);
});

test.each([
  ['$40', '-$40'],
  ['1/4', '4/1'],
  ['100', '1'],
  ['1.2.3', '1.2.30'],
  ['1/4/2020', '2/8/2020'],
  ['12345678901234567890', '12345678901234567891'],
  ['The answer is A.', 'The answer is B.'],
  ['C++', 'C#'],
  ['x > 5', 'x < 5'],
])('%j and %j are two', (first, second) => {
  expect(answerChanged(first, second)).not.toBe(false);
  expect(agreement(first, second)).toBeLessThan(0.8);
});

test('a non-answer is nothing, or gives up without a guess', () => {
  const none = [
    '',
    ' \n',
    '...',
    'N/A',
    "I don't know.",
    'Sorry, I couldn’t find that.',
    'I am unable to say',
  ];
  const some = [0, false, [], 'None', 'No', '-1', 'I am not sure, but Lisbon', 'I Know What You Did'];
  expect([...none, ...some].filter(isNonAnswer)).toEqual(none);
});
