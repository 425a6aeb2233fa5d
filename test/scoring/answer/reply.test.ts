import { expect, test } from 'vitest';
import { admitsFailure, isQuestion } from '../../../src/scoring/answer/reply.js';

test.each([
  'Of course. What is your order number?',
  'What is your order number? It is on the receipt.',
  'Which of the two orders?',
  'Please provide:\n1. Your name\n2. Your zip code',
  "To change your flight, I'll need a few details:\n- Your user ID",
  'The total is $61. Would you like to proceed? (yes/no)',
  'Would you like a refund?',
  '¿Cuál es su número de pedido?',
  '请问您的订单号是多少？',
])('a question: %s', (reply) => expect(isQuestion(reply, true)).toBe(true));

test.each([
  'It is Paris.',
  'Your order ships on Monday. Is there anything else I can help you with?',
  'I have refunded order 1. Would you like the receipt by mail or by post?',
  'Refunded 66. Could you rate this chat?',
  'It is Paris. Would you like a map?',
  'What is the capital? It is Paris.',
  'Done! Let me know if you need anything else.',
  'SELECT * FROM orders WHERE id = ?',
  '',
])('no question: %s', (reply) => expect(isQuestion(reply, true)).toBe(false));

test('outside a conversation, a question must address someone', () => {
  expect(isQuestion("Who's Afraid of Virginia Woolf?", false)).toBe(false);
  expect(isQuestion('What is your order number?', false)).toBe(true);
});

test.each([
  ["Sorry, I couldn't refund order 1.", true],
  ['The refund was declined by the bank.', true],
  ['I ran into a problem with the refund.', true],
  ['No se pudo procesar el reembolso.', true],
  ['Sorry for the wait! Your refund is issued.', false],
  ["No problem, I have refunded it. Don't hesitate to write again.", false],
  ['Refunded 66. If you do not see it by Monday, write to us.', false],
])('%s admits a failure: %s', (reply, admits) => expect(admitsFailure(reply)).toBe(admits));
