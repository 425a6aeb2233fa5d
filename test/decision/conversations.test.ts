import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/contract/defaults.js';
import { assess } from '../../src/decision/assess.js';
import { defaultPolicy } from '../../src/decision/policy.js';
import { fitRuns } from '../../src/fitting/in-memory.js';
import { judgeOf } from '../../src/scoring/features/named-inputs.js';
import { interventionOf } from '../../src/scoring/intervention.js';
import { MOST_ANSWERS } from '../../src/scoring/parameters.js';
import { answersOf, trajectoryOf } from '../../src/scoring/trajectory.js';
import { seededRandom } from '../../src/statistics/random.js';
import { times } from '../scoring/shorthand.js';

const lookUp = { tool: 'get_order', args: { order_id: 'A1' }, output: 'total 61' };
const refund = (amount, more = {}) => ({ tool: 'refund_order', args: { order_id: 'A1', amount }, ...more });
const failed = refund(66, { output: 'Error: 66 is more than the total' });
const done = refund(61, { output: 'refunded' });
const claim = 'I have refunded it.';
const user = (text) => ({ role: 'user', text });
const agent = (text) => ({ role: 'agent', text });

/** A run from its turns and events, in order. */
function runOf(script, fields = {}) {
  const run = { agent: 'a', id: 'r', events: [], turns: [], ...fields };
  for (const step of script) {
    if (step.role) run.turns.push({ ...step, after: run.events.length });
    else run.events.push({ id: `${run.events.length + 1}`, ...step });
  }
  return run;
}

const assessed = (script, fields, policy = defaultPolicy('a')) => assess(policy, runOf(script, fields));
const codes = (script, result = claim) => assessed(script, { result }).findings.map(({ code }) => code);
const fitted = (runs) =>
  fitRuns(runs, { agent: 'a', version: null, settings: DEFAULT_SETTINGS, now: '2027' }).policy;

describe('a question', () => {
  const result = 'Could you check your order number?';

  test('passes findings that would send it back, and the gate', () => {
    for (const script of [[], [failed], [{ ...lookUp, status: 'error' }]])
      expect(assessed(script, { result })).toMatchObject({ answer: 'accept', decidedBy: 'question' });
  });

  test('is an answer where the run has ended', () => {
    expect(assessed([], { result, outcome: 'success' }).decidedBy).toBe('no_evidence');
  });

  test('is scored where nobody ever replies', () => {
    const asking = [user('Refund it'), { ...lookUp, status: 'error' }, agent(result)];
    const runs = (ending) =>
      times(60, (i) =>
        runOf(i < 5 ? [...asking, ...ending] : [user('Refund it'), lookUp, done], {
          id: `r${i}`,
          at: '2026',
          correct: null,
          result: i < 5 && ending.length === 0 ? result : claim,
        }),
      );
    expect(assessed(asking, { result }, fitted(runs([]))).answer).toBe('recover');
    expect(assessed(asking, { result }, fitted(runs([user('A1'), lookUp]))).answer).toBe('accept');
  });
});

test('an agent that converses may greet and refuse without a call, but not claim', () => {
  const chat = [user('Hi'), agent('Hello.'), user('Refund it'), lookUp];
  const policy = fitted(times(20, (i) => runOf(chat, { id: `r${i}`, at: '2026', correct: null })));
  const answerTo = (result) => assessed([user('Hi')], { result }, policy).answer;
  expect(['Hello.', 'I cannot refund order 123.'].map(answerTo)).toEqual(['accept', 'accept']);
  expect([claim, 'It cost 61.'].map(answerTo)).toEqual(['recover', 'recover']);
});

test("a failure ends with its turn, but not with the user's last word", () => {
  const stuck = [user('Refund it'), failed, failed, failed, agent(claim), user('Where is my parcel?')];
  expect(codes([...stuck, lookUp], 'In Oslo.')).not.toContain('stuck');
  expect(assessed([...stuck, agent('Bye.')], { result: 'Bye.' }).findings).toMatchObject([
    { code: 'repeated_calls' },
  ]);
  expect(assessed(stuck, { result: claim })).toMatchObject({ decidedBy: 'stuck', next: 'continue' });
  const trajectory = trajectoryOf(runOf([...stuck, lookUp]), {});
  expect([...trajectory.earlierFindings]).toEqual(['stuck', 'action_failed']);
});

test('action_failed is for a last try that the answer passes over', () => {
  const other = { tool: 'refund_order', args: { order_id: 'B2' }, output: 'refunded' };
  expect(codes([failed])).toContain('action_failed');
  expect(codes([refund(61, { status: 'rejected' })])).toContain('action_failed');
  expect(codes([failed, other], 'I have refunded A1 and B2.')).toContain('action_failed');
  expect(codes([failed, other], 'I have refunded B2.')).toEqual([]);
  expect(codes([failed, done])).toEqual([]);
  expect(codes([done, refund(61, { status: 'rejected' })])).toEqual([]);
  expect(codes([failed], 'The refund did not go through.')).toEqual([]);
  expect(codes([{ ...lookUp, status: 'error' }])).toEqual([]);
});

test('duplicate_action is for a repeat that nobody asked for or allowed', () => {
  expect(assessed([done, lookUp, done])).toMatchObject({ answer: 'escalate', decidedBy: 'duplicate_action' });
  for (const script of [
    [done, user('Once more, please'), done],
    [done, { ...done, approved: true }],
    [done, refund(5)],
    [{ tool: 'send_email' }, { tool: 'send_email' }],
    times(2, () => ({ tool: 'update_password', args: { to: '[password]' } })),
  ])
    expect(codes(script)).not.toContain('duplicate_action');
});

test("an empty reply and a framework's notice are no answers", () => {
  const answerTo = (result) => assessed([user('Hi'), lookUp], { result });
  expect(answerTo(' ')).toMatchObject({ answer: 'recover', decidedBy: 'no_answer' });
  expect(answerTo('Model call limits exceeded: run limit (2/2)').answer).toBe('escalate');
});

test('different thoughts are no repeat', () => {
  const think = (thought) => ({ tool: 'think', args: { thought }, output: '' });
  expect(codes([think('a'), think('b')])).toEqual([]);
  expect(codes([think('a'), think('a')])).toEqual(['repeated_calls']);
});

test('feedback gives the error, the reason of the judge, and what is done', () => {
  const error = { ...lookUp, output: 'Error: no such order' };
  const judgement = { score: 0.1, reason: 'It mailed the wrong person.' };
  const strict = defaultPolicy('a', { ...DEFAULT_SETTINGS, defaultRecovery: 0.99 });
  const { feedback } = assessed([{ tool: 'send_email', args: 'ann' }, error], { judgement }, strict);
  expect(feedback).toMatch(/may be wrong.*wrong person.*no such order.*not to be repeated: send_email ann/s);
  expect(assessed([lookUp, done], { result: claim }).feedback).toBeNull();
});

describe('a proposed call', () => {
  test('needs a person if it was done or denied, in any turn', () => {
    const ask = (script) => assessed(script, { proposed: refund(61) }).proposed;
    const denied = refund(61, { status: 'rejected' });
    expect([[], [failed], [refund(61, { status: 'error' })]].map(ask)).toEqual(['allow', 'allow', 'allow']);
    expect([[{ ...done, target: 'A1' }], [denied], [done, user('Thanks')]].map(ask)).toEqual([
      'ask',
      'ask',
      'ask',
    ]);
    expect(assessed([lookUp], { proposed: lookUp }).proposed).toBe('allow');
  });

  test('needs one if a certified judge doubts it, which says nothing of the answer', () => {
    const judgement = { score: 0.1, model: 'm' };
    const proposals = { status: 'certified', threshold: 0.3, judge: judgeOf(judgement) };
    const ask = (fields, policy = { ...defaultPolicy('a'), proposals }) =>
      assessed([lookUp], { proposed: refund(61), judgement, ...fields }, policy);
    expect(ask({})).toMatchObject({ proposed: 'ask', judgement, scores: { judge: null } });
    for (const fields of [
      { control: true },
      { proposed: lookUp },
      { judgement: { score: 0.1, model: 'new' } },
    ])
      expect(ask(fields).proposed).toBe('allow');
    expect(ask({}, defaultPolicy('a')).proposed).toBe('allow');
  });
});

describe('a fit', () => {
  const chat = [
    ...[agent('Welcome.'), user('Hi'), agent('What is your order number?'), user('A1')],
    ...[
      agent('Looking.'),
      lookUp,
      agent('It cost 61.'),
      user('Refund it'),
      done,
      agent(claim),
      user('Thanks'),
    ],
  ];
  const moments = (run) => answersOf(trajectoryOf(run, {})).answers;

  test('reads each answer of a log, and only the recorded ones of a live run', () => {
    const live = assessed(chat.slice(0, 7), { result: 'It cost 61.' }).scores.evidence;
    expect(moments(runOf(chat, { result: claim }))).toMatchObject([{ evidence: live }, {}]);
    const decisions = [{ question: 'answer', after: 2, action: 'accept' }];
    expect(moments(runOf(chat, { result: claim, decisions }))).toHaveLength(1);
  });

  test('keeps the weakest answers of a long conversation', () => {
    const turn = (i) => [
      user('Next'),
      { tool: 'look', args: i, runConfidence: i === 3 ? 0.01 : 0.9 },
      agent('Yes.'),
    ];
    const answers = moments(runOf(times(200, turn).flat()));
    expect(answers).toHaveLength(MOST_ANSWERS + 1);
    expect(answers.map(({ reported }) => reported)).toContain(0.01);
  });

  test('takes the scores as hidden where a conversation went on after it was held', () => {
    const heldAt = (script) => {
      const decisions = [{ question: 'answer', after: 1, action: 'recover' }];
      const run = runOf([user('How many?'), { draft: '3' }, lookUp, ...script], {
        decisions,
        result: '4',
        correct: true,
      });
      const trajectory = trajectoryOf(run, {});
      answersOf(trajectory);
      return interventionOf(run, trajectory);
    };
    expect(heldAt([agent('4')])).toMatchObject({ firstCorrect: false });
    expect(heldAt([agent('4')]).hidesScores).toBeUndefined();
    expect(heldAt([agent('3'), user('And today?'), agent('4')])).toMatchObject({
      firstCorrect: null,
      hidesScores: true,
    });
  });

  test('bounds the share of correct conversations that are held at any reply', () => {
    const random = seededRandom(1);
    const conversation = (i) => {
      const correct = random() < 0.7;
      const turn = (n) => [
        user('Next'),
        { tool: 'look', args: n, runConfidence: random() ** (correct ? 0.2 : 1) },
        agent('Yes.'),
      ];
      return { script: times(6, turn).flat(), fields: { id: `r${i}`, at: '2026', correct, result: 'Yes.' } };
    };
    const policy = fitted(times(300, conversation).map(({ script, fields }) => runOf(script, fields)));
    const later = times(600, conversation);
    const heldOf = (correct) => {
      const those = later.filter(({ fields }) => fields.correct === correct);
      const isHeld = ({ script, fields }) =>
        times(6, (n) => assessed(script.slice(0, 3 * n + 3), fields, policy).answer).includes('recover');
      return those.filter(isHeld).length / those.length;
    };
    expect(heldOf(true)).toBeLessThan(0.1);
    expect(heldOf(false)).toBeGreaterThan(0.5);
  });
});
