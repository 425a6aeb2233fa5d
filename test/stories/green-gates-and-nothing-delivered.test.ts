// Asked for eight views, an agent planned none, went round in circles through green local checks,
// and ended by failing six times on a build that had been broken before it began.

import { beforeAll, expect, it } from 'vitest';
import type { Assessment } from '../../src/contract/assessment.js';
import type { PostedEvent } from '../../src/contract/run.js';
import { edit, failed, passed, read, times } from '../scoring/shorthand.js';
import { codesOf, findingIn, useAgents } from './agent.js';

const as = useAgents();
const VIEWS = ['home', 'search', 'list', 'detail', 'cart', 'checkout', 'account', 'settings'];

/** The server's build, which the agent's web files have nothing to do with. */
function brokenBuild(minute: number, more?: PostedEvent): PostedEvent {
  const output = `14:${10 + minute}:07 Could not resolve the database driver\nBUILD FAILED in ${9 + minute}s`;
  return failed('build', output, { target: 'server', ...more });
}

function stage(name: string, ...parts: PostedEvent[][]): PostedEvent[] {
  return parts.flat().map((call) => ({ ...call, stage: name }));
}

/** Reads some files, then goes back over the first four. */
function browse(folder: string, files: number, repeats: number): PostedEvent[] {
  const look = (index: number) => read(`web/${folder}/file${index}.ts`, { output: `// part ${index}` });
  return [...times(files, look), ...times(repeats, (index) => look(index % 4))];
}

function misses(folder: string, count: number, status: 'error' | 'rejected'): PostedEvent[] {
  return times(count, (index) => read(`${folder}/guess${index}.ts`, { status }));
}

const rewrites = times(8, (draft) => [
  edit('web/router.ts', `draft ${draft}`),
  passed('test', { target: 'web' }),
]);
const retries = times(6, (turn) => [edit(`web/config${turn}.json`), brokenBuild(turn + 1)]);
const CALLS = [
  ...stage('plan', [brokenBuild(0, { baseline: true })], browse('plan', 30, 9), misses('plan', 4, 'error')),
  ...stage('design', browse('design', 33, 12), misses('design', 5, 'error')),
  ...stage('implement', browse('parts', 30, 12), misses('parts', 4, 'error'), ...rewrites),
  ...stage('review', browse('review', 24, 41), misses('outside', 14, 'rejected')),
  ...stage('verify', browse('verify', 9, 2), ...retries),
];
/** Where the six failures of the build stand. */
const FAILURES = CALLS.flatMap(({ kind, baseline }, index) => (kind === 'build' && !baseline ? [index] : []));

const assessments: Assessment[] = [];

function after(call: number | undefined): Assessment {
  const assessment = assessments.at(call ?? assessments.length);
  if (!assessment) throw new Error(`there is no call ${call}`);
  return assessment;
}

beforeAll(async () => {
  const builder = as('builder');
  await builder.postRun({ id: 'views', goal: 'Add the eight views of the shop', scope: VIEWS });
  for (const [index, call] of CALLS.entries())
    assessments.push(await builder.postCall('views', { seq: index + 1, ...call }));
});

it('says at the first call that no view is covered, and never accepts', () => {
  expect(after(0)).toMatchObject({ answer: 'recover', decidedBy: 'scope_uncovered' });
  expect(findingIn(after(0), 'scope_uncovered')?.data.missing).toEqual(VIEWS);
  expect(assessments.filter(({ answer }) => answer === 'accept')).toEqual([]);
});

it('does not blame the run for the broken build', () => {
  const [first = 0] = FAILURES;
  expect(codesOf(after(first))).toEqual(
    expect.arrayContaining(['preexisting_failure', 'check_out_of_scope']),
  );
  expect(after(first).scores.evidence).toBe(after(first - 1).scores.evidence);
});

it('escalates while it reads the same four files round and round', () => {
  const escalated = assessments
    .slice(0, FAILURES[2])
    .flatMap(({ next, decidedBy }, index) =>
      next === 'continue' ? [] : [`${CALLS[index].stage} ${decidedBy}`],
    );
  expect(new Set(escalated)).toEqual(new Set(['review looping']));
});

it('escalates at the third of the six identical failures, and from then on', () => {
  expect(FAILURES).toHaveLength(6);
  expect(assessments.findIndex(({ decidedBy }) => decidedBy === 'stuck')).toBe(FAILURES[2]);
  for (const assessment of assessments.slice(FAILURES[2])) {
    expect(assessment).toMatchObject({ next: 'escalate', answer: 'escalate', decidedBy: 'stuck' });
  }
});

it('points out the repeats and the file written eight times', () => {
  expect(findingIn(after(-1), 'repeated_calls')?.data).toEqual({ count: 76 });
  expect(findingIn(after(-1), 'edit_churn')?.data).toEqual({ target: 'web/router.ts', count: 8 });
});

it('reports the waste, and the stage that held half of it', async () => {
  const { waste, stages, labelled } = await as('builder').report();
  expect(waste).toMatchObject({ calls: 258, repeated: 76, wasted: 110 });
  expect(stages.find(({ stage }) => stage === 'review')).toMatchObject({ calls: 79, wasted: 55 });
  expect(labelled).toBe(0);
});

it('accepts a run of 3,000 calls that does deliver', async () => {
  const views = VIEWS.map((view) => ({ ...edit(`web/views/${view}.ts`), covers: [view] }));
  const events = [
    brokenBuild(0, { baseline: true }),
    ...browse('all', 2_989, 0),
    ...views,
    passed('test'),
    brokenBuild(1),
  ];
  const assessment = await as('thorough').postRun({ scope: VIEWS, events });

  expect(assessment.calls).toHaveLength(3_000);
  expect(assessment.answer).toBe('accept');
});
