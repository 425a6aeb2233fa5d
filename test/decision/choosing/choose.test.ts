// With no labels at all.
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/contract/defaults.js';
import { defaultPolicy } from '../../../src/decision/policy.js';
import { chosen } from '../../fitting/choosing/solver.js';
import { times } from '../../scoring/shorthand.js';

const policyWith = (settings = {}) => defaultPolicy('sim', { ...DEFAULT_SETTINGS, ...settings });
const agreementsOf = (runs) => chosen(policyWith(), runs).attempts.map(({ agreement }) => agreement);

const edit = (path, text) => ({ events: [{ id: '1', tool: 'edit_file', args: { path, text } }] });
const answers = (...results) => results.map((result) => ({ result }));

test.each([
  ['numbers', answers('It comes to 1,300.', 'it comes to 1200.50', 'Sum: 1,200.5')],
  ['signs', answers('-7', '7', '7')],
  ['prose', answers('The capital is Sydney.', 'Canberra is the capital.', 'It is Canberra, I think.')],
  ['worked solutions', answers('3 + 4 = 8\nA: 8', '3 + 4 = 7\nA: 7', 'Four and three more\nA: 7')],
  ['code', answers('return a - b', 'return a + b', 'return  a + b;')],
  ['JSON', answers({ city: 'Bergen', n: 2 }, { n: 2, city: 'Oslo' }, '{"city": "Oslo", "n": 2}')],
  ['Russian', answers('Ответ: Казань', 'ответ: МОСКВА', 'Это Москва')],
  ['Chinese', answers('答案是上海', '答案是北京', '我认为是北京')],
  ['Thai', answers('คือเชียงใหม่', 'คือกรุงเทพ', 'กรุงเทพครับ')],
  ['symbols', answers('[]', '{}', '{}')],
  ['tool calls', [edit('src/b.ts', 'sleep()'), edit('src/a.ts', 'retry()'), edit('src/a.ts', 'retry(2)')]],
])('the odd one out loses, wherever it stands: %s', (_, [odd, ...alike]) => {
  for (const place of [0, 1, 2])
    expect(chosen(policyWith(), alike.toSpliced(place, 0, odd)).best).not.toBe(place);
});

test('agreement is 1 for equal answers, 0 for unrelated ones, and null alone', () => {
  expect(agreementsOf(answers('Oslo', ' oslo'))).toEqual([1, 1]);
  expect(agreementsOf(answers('Oslo', 'Rabat'))).toEqual([0, 0]);
  expect(agreementsOf([{}, {}])).toEqual([0, 0]);
  expect(agreementsOf(answers('Oslo'))).toEqual([null]);
});

test('a draft is the answer where there is no result', () => {
  expect(agreementsOf([{ result: 'Oslo' }, { events: [{ id: '1', draft: 'Oslo' }] }])).toEqual([1, 1]);
});

test('an attempt whose check failed loses to one that passed, however many agree with it', () => {
  const tested = (result, status) => ({
    requires: ['test'],
    result,
    events: [...edit('a.py', result).events, { id: '2', tool: 'pytest', status, output: status }],
  });
  expect(chosen(policyWith(), [tested('a', 'failed'), tested('a', 'failed'), tested('b', 'ok')]).best).toBe(
    2,
  );
  expect(chosen(policyWith({ wrongAnswerCost: 1 }), [tested('a', 'failed')]).next).toBe('another');
});

test.each(['', "I don't know."])('%j never wins, however sure and however often it comes', (result) => {
  const none = { result, confidence: 0.99 };
  expect(chosen(policyWith(), [none, none, { result: 'Lisbon', confidence: 0.1 }]).best).toBe(2);
  expect(chosen(policyWith(), [none]).next).toBe('another');
});

test('without costs, next follows the recovery gate up to the most attempts', () => {
  const nextOf = (...confidences) =>
    chosen(
      policyWith(),
      confidences.map((confidence) => ({ confidence })),
    ).next;
  const doubts = times(DEFAULT_SETTINGS.defaultMaxAttempts, () => 0.1);
  expect([nextOf(0.1), nextOf(0.1, 0.95), nextOf(...doubts)]).toEqual(['another', 'accept', 'escalate']);
});

test('with costs, next takes the cheapest way on', () => {
  const nextOf = (settings, confidence) => chosen(policyWith(settings), [{ confidence }]).next;
  expect(nextOf({ wrongAnswerCost: 100 }, 0.5)).toBe('another');
  expect(nextOf({ wrongAnswerCost: 100 }, 0.99)).toBe('accept');
  expect(nextOf({ wrongAnswerCost: 2 }, 0.5)).toBe('accept');
  expect(nextOf({ wrongAnswerCost: 100, handOverCost: 5 }, 0.5)).toBe('escalate');
});
