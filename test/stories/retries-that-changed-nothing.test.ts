// A script ran well in its sandbox, and a reviewer rejected it for leading spaces that the sandbox
// had probably trimmed. The agent wrote the script again and again, and met the same rejection.

import { expect, it } from 'vitest';
import { edit, failed, passed, times } from '../scoring/shorthand.js';
import { findingIn, useAgents } from './agent.js';

const as = useAgents();
const SPACES = 'The first line should be\n      *\nand it is\n*';

function attempt(number: number, complaint: string, task = 'tree') {
  const script = `# draft ${number}\nprint("      *")`;
  return {
    id: `${task}-${number}`,
    task,
    attempt: number,
    goal: 'Write a script that prints a tree',
    events: [
      edit('tree.py', script),
      passed('test', { status: 'ok', output: '*' }),
      failed('review', complaint, { args: script }),
    ],
  };
}

it('shows the conflict at the first attempt, and escalates at the second', async () => {
  const coder = as('coder');
  const first = await coder.postRun(attempt(1, SPACES));
  expect(first).toMatchObject({ answer: 'recover', decidedBy: 'conflicting_checks' });

  const second = await coder.postRun(attempt(2, SPACES));
  expect(second).toMatchObject({
    next: 'continue',
    answer: 'escalate',
    decidedBy: 'no_progress',
    failure: first.failure,
  });
  expect(findingIn(second, 'no_progress')?.data.failure).toBe(SPACES);
});

it('does the same for an agent that stores nothing and hands the failure on', async () => {
  const coder = as('stateless');
  const { failure } = await coder.assess(attempt(1, SPACES));
  expect((await coder.assess({ ...attempt(2, SPACES), previousFailure: failure ?? '' })).decidedBy).toBe(
    'no_progress',
  );
});

it('lets an agent that makes progress use its whole budget', async () => {
  const coder = as('learner');
  const decisions = [];
  for (const [index, complaint] of [SPACES, 'The trunk is missing', 'There is no final newline'].entries()) {
    const { answer, decidedBy } = await coder.postRun(attempt(index + 1, complaint));
    decisions.push(`${answer}: ${decidedBy}`);
  }
  expect(decisions).toEqual([
    'recover: conflicting_checks',
    'recover: conflicting_checks',
    'escalate: attempts_exhausted',
  ]);
});

it('still shows a muted finding, and lets the next one decide', async () => {
  const coder = as('persistent');
  await coder.postRun(attempt(1, SPACES));
  await coder.mute('no_progress');
  const second = await coder.postRun(attempt(2, SPACES));

  expect(findingIn(second, 'no_progress')).toBeDefined();
  expect(second).toMatchObject({ answer: 'recover', decidedBy: 'conflicting_checks' });
});

it("lets a human verdict override the judge's, and keeps the spaces to judge by", async () => {
  const coder = as('appealed');
  await coder.postRun(attempt(1, SPACES));
  await coder.postLabels([
    { run: 'tree-1', correct: true, source: 'human' },
    { run: 'tree-1', correct: false, source: 'judge' },
  ]);
  const { correct, events } = await coder.storedRun('tree-1');

  expect(correct).toBe(true);
  expect(events[2].output).toBe(SPACES);
});

it('advises a single attempt once retries are seen never to work', async () => {
  const coder = as('repeater');
  const solved = times(60, (index) => ({ id: `easy${index}`, attempt: 1, correct: true }));
  const retried = times(80, (index) =>
    [1, 2, 3].map((number) => ({ ...attempt(number, SPACES, `hard${index}`), correct: false })),
  );
  await coder.postRuns([...solved, ...retried.flat()]);
  const { maxAttempts, gates } = await coder.fitThresholds();

  expect([maxAttempts, gates.attempts.status]).toEqual([1, 'estimated']);
  expect((await coder.report()).attempts.map(({ correct }) => correct)).toEqual([60, 0, 0]);
});
