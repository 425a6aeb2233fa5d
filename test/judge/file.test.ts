import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { times } from '../scoring/shorthand.js';
import { calibrant } from '../support/command.js';
import { scratchFolder } from '../support/databases.js';
import { useJudge } from '../support/judge.js';

/** Every fourth run is about billing, and wrong. */
function fileOf(count, labelled) {
  const path = join(scratchFolder(), 'runs.ndjson');
  const runs = times(count, (id) => ({
    id: `run-${id}`,
    // Of one length, which would otherwise give some wrong runs away.
    goal: `Task ${1000 + id}, score=${(id % 4 ? 60 : 10) + (id % 37)}`,
    events: [{ tool: !labelled && id % 4 === 0 ? 'billing' : 'search' }],
    result: 'An answer',
    ...(labelled && { correct: id % 4 > 0 }),
  }));
  writeFileSync(path, runs.map((run) => JSON.stringify(run)).join('\n'));
  return path;
}

it('gives an accuracy, patterns and reasons for runs with no labels', async () => {
  const judge = await useJudge();
  const { stdout, stderr } = await calibrant(['analyze', fileOf(80), ...judge.flags, '--full']);
  expect(stdout).toContain('Right 75% of the time, says a model judge');
  expect(stdout).toMatch(/Runs that never call search.*\n.*\n\s+The judge on run-\d+: “It deserves/);
  expect(stdout.split('Wrong runs, newest first')[1].match(/The judge on/g)).toHaveLength(20);
  expect(stderr).toContain('the judge read 80 runs, in 80 calls and 8,000 tokens');
});

it('says how many runs the limit left unjudged', async () => {
  const judge = await useJudge();
  const { stderr } = await calibrant(['analyze', fileOf(30), ...judge.flags, '--judge-calls-per-day', '10']);
  expect(stderr).toContain('20 runs got no judgement, since the calls are spent');
  expect(judge.requests).toHaveLength(10);
});

it('stops at a wrong key, and does not print it', async () => {
  const judge = await useJudge();
  judge.reply = () => ({ status: 401, error: 'Incorrect key: sesame' });
  const { code, stderr } = await calibrant(['analyze', fileOf(30), ...judge.flags], {
    env: { CALIBRANT_JUDGE_KEY: 'sesame' },
  });
  expect([code, stderr]).toEqual([
    1,
    'error: the judge answered 401: check the key in CALIBRANT_JUDGE_KEY\n',
  ]);
  expect(judge.requests[0].headers.authorization).toBe('Bearer sesame');
  expect(judge.requests.length).toBeLessThanOrEqual(4);
});

it('evaluates the gate with the judge and without', async () => {
  const judge = await useJudge();
  const { stdout } = await calibrant([
    'evaluate',
    fileOf(160, true),
    ...judge.flags,
    '--folds',
    '2',
    '--json',
  ]);
  const { asked, notAsked } = JSON.parse(stdout).secondOpinion;
  expect(asked.caught).toBeGreaterThan(0.9);
  expect(notAsked.caught).toBeLessThan(0.2);
});
