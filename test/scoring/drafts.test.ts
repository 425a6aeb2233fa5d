import { expect, test } from 'vitest';
import { firstAnswerOf } from '../../src/scoring/drafts.js';
import { trajectoryOf } from '../../src/scoring/trajectory.js';

const [draft, recovery] = [
  { id: '1', draft: 'Lyon' },
  { id: '2', tool: 'search', recovery: true },
];
const onDraft = [{ event: '1', correct: true, source: 'human', at: '2026' }];

test.each([
  ['no recovery', { events: [draft], result: 'Paris', correct: true }, null],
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
  expect(firstAnswerOf(run, trajectoryOf(run, {}))).toEqual(expected);
});
