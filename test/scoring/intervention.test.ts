import { expect, test } from 'vitest';
import { gatingOf } from '../../src/fitting/example.js';
import { trajectoryOf } from '../../src/scoring/trajectory.js';

const [draft, recovery] = [
  { id: '1', draft: 'Lyon' },
  { id: '2', tool: 'search', recovery: true },
];
const gatingIn = (run) => gatingOf(run, trajectoryOf(run, {}));
const onDraft = [{ event: '1', correct: true, source: 'human', at: '2026' }];

test.each([
  ['no recovery', { events: [draft], result: 'Paris', correct: true }, undefined],
  ['no draft', { events: [recovery], result: 'Paris', correct: true }, { changed: null, correct: null }],
  ['no final answer', { events: [draft, recovery], correct: true }, { changed: null, correct: null }],
  [
    'a rescue',
    { events: [draft, recovery], result: 'Paris', correct: true },
    { changed: true, correct: false },
  ],
  [
    'a rescue by a later draft',
    { events: [draft, { ...recovery, draft: 'Paris' }], correct: true },
    { changed: true, correct: false },
  ],
  [
    'a needless recovery',
    { events: [draft, recovery], result: 'lyon.', correct: true },
    { changed: false, correct: true },
  ],
  [
    'an edit that the answer does not show',
    { events: [draft, { ...recovery, tool: 'update_booking' }], result: 'Lyon', correct: true },
    { changed: null, correct: null },
  ],
  [
    'a useless one',
    { events: [draft, recovery], result: 'Lyon', correct: false },
    { changed: false, correct: false },
  ],
  [
    'a change to a wrong answer',
    { events: [draft, recovery], result: 'Nice', correct: false },
    { changed: true, correct: null },
  ],
  [
    'a label on the draft',
    { events: [draft, recovery], result: 'Nice', correct: false, labels: onDraft },
    { changed: true, correct: true },
  ],
])('the first answer after %s', (_, run, expected) => {
  const { intervention } = gatingIn(run);
  expect(intervention && { changed: intervention.changed, correct: intervention.firstCorrect }).toEqual(
    expected,
  );
});

test.each([
  ['The total is 61.', 'The total is 66.', true],
  ['B', 'The answer is C', true],
  [{ total: 61 }, { total: 66 }, true],
  ['The total is $1,000.', 'the total is 1000', false],
  ['It left Oslo yesterday, and arrives on Friday.', 'We shipped it a day ago, so expect it Friday.', null],
  ['It arrives in 2 days.', 'Expect it on 5 January.', null],
  ['Your refund was approved by our team today.', 'Your refund was denied by our team today.', null],
  ['SELECT a FROM t LIMIT 1;', 'SELECT a FROM t LIMIT 2;', null],
])('from %j to %j, the answer changed: %s', (first, last, changed) => {
  const run = { events: [{ id: '1', draft: first }, recovery], result: last, correct: true };
  expect(gatingIn(run).intervention.changed).toBe(changed);
});

const look = { id: '1', tool: 'search', confidence: 0.9 };
const asked = (action, more) => ({ question: 'answer', after: 1, action, decidedBy: 'reported', ...more });

test.each([
  ['a recovery without a call', { decisions: [asked('recover')] }, 'recovered'],
  ['a hand-over, whatever its outcome', { decisions: [asked('escalate')], outcome: 'success' }, 'handedOver'],
  ['a finding that escalates', { decisions: [asked('escalate', { decidedBy: 'stuck' })] }, undefined],
  ["an agent's own hand-over", { outcome: 'stopped', confidence: 0.2 }, 'handedOver'],
  ["an agent's own stop", { outcome: 'stopped' }, 'stopped'],
  [
    'a recorded stop',
    { outcome: 'stopped', confidence: 0.2, decisions: [{ question: 'next', after: 1, action: 'stop' }] },
    'stopped',
  ],
])('%s is read as what it was', (_, fields, kind) => {
  const { intervention } = gatingIn({ events: [look], correct: true, ...fields });
  expect([intervention?.kind, intervention?.firstCorrect ?? null]).toEqual([kind, null]);
});

test('a run is scored with what it gave when it asked, and not with what it gave at its end', () => {
  const ending = { events: [look], result: 'Paris', confidence: 0.6, correct: true };
  const [bare, sure] = [{}, { confidence: 0.3 }].map(
    (given) => gatingIn({ ...ending, decisions: [asked('accept', given)] }).answers[0],
  );
  expect([bare.reported, sure.reported, bare.features.answerWords]).toEqual([0.9, 0.3, undefined]);
});
