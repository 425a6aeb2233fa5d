import { expect, test } from 'vitest';
import { agreementsOf, similaritiesOf } from '../../../src/scoring/agreement/agreement.js';
import { sketchOf } from '../../../src/scoring/agreement/sketch.js';
import { isNonAnswer, isSameAnswer } from '../../../src/scoring/answer/same.js';
import { stateOf } from '../shorthand.js';

test.each([
  ['Paris', 'The capital of France is Paris.'],
  ['The total is 1,042.', 'total: 1042.0'],
  ['It is in src/cache.ts', 'After checking, I believe it is defined in `src/cache.ts`.'],
  [{ a: 1, b: 2 }, '{"b": 2, "a": 1}'],
  [42, '42'],
  ['Столица — Париж', 'париж'],
  ['答案是巴黎', '巴黎'],
  ['def f(x):\n  return x + 1', 'def f(x):\n    return x+1'],
])('%j is reworded as %j', (first, second) => {
  expect(isSameAnswer(first, second, 'What is the capital of France?')).toBe(true);
});

test.each([
  ['The capital of France is Lyon.', 'The capital of France is Paris.'],
  ['The total of all the open invoices comes to 41', 'The total of all the open invoices comes to 42'],
  ['src/pg/column.js', 'src/mysql/column.js'],
  ['The order has shipped', 'The order has not shipped'],
  ['yes', 'no'],
  ['A', 'B'],
  ['-5', '5'],
  ['', 'Paris'],
  [{ seats: [1, 2] }, { seats: [2, 1] }],
  ['def f(x):\n  return x + 1', 'def f(x):\n  return x - 1'],
])('%j is changed to %j', (first, second) => {
  expect(isSameAnswer(first, second, 'What is the capital of France?')).toBe(false);
});

test.each([
  ['Where is Subquery defined?', 'core/dialect.js', 'subquery.js'],
  ['Where can I buy from Acme?', 'acme.com', 'example.com'],
  ['Is Paris or Lyon larger?', 'Paris, France', 'Lyon, France'],
  ['Which is hardier, a cat or a dog?', 'The cat lives longer', 'The dog lives longer'],
])('an answer that takes its word from %j still counts as changed', (goal, first, second) => {
  expect(isSameAnswer(first, second, goal)).toBe(false);
});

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
  expect([isSameAnswer(first, second), agreement(first, second)]).toEqual([true, 1]);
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
  expect(isSameAnswer(first, second)).toBe(false);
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
