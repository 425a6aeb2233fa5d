import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/contract/defaults.js';
import { evaluate } from '../../src/evaluation/evaluate.js';
import { baselinesOf } from '../../src/evaluation/replay.js';
import { policyOf, simulatedAgent } from '../fitting/simulation.js';
import { times } from '../scoring/shorthand.js';
import { calibrant } from '../support/command.js';

const agent = simulatedAgent(1);
const options = { agent: 'sim', settings: DEFAULT_SETTINGS, folds: 3 };

test('each score and gate stands beside its baseline', () => {
  const { scores, recovery, stop, learning } = evaluate(agent.walks(900), options);
  expect(scores.baseRate?.auroc).toBe(0.5);
  expect(scores.runLength?.auroc).toBeCloseTo(0.5, 1);
  expect(scores.probability?.auroc).toBeGreaterThan((scores.reported?.auroc ?? 1) + 0.03);
  expect(scores.probability?.brier).toBeLessThan(scores.baseRate?.brier ?? 0);
  expect(recovery.probability?.certifiedFolds).toBe(3);
  expect(recovery.probability?.caught).toBeGreaterThan(2 * (recovery.probability?.disturbed ?? 1));
  expect(stop.next?.disturbed).toBeLessThan(0.05);
  expect(stop.next?.saved).toBeGreaterThan(stop.stepCap?.saved ?? 1);

  expect(learning.map(({ labels }) => labels)).toEqual([0, 50, 100, 200]);
  expect([learning[0].certifiedFolds, learning[3].certifiedFolds]).toEqual([0, 3]);
  expect(learning[3].served.caught).toBeGreaterThan(learning[0].served.caught + 0.1);
  for (const { served } of learning) expect(served.disturbed).toBeLessThan(0.12);
  // These runs' lengths say nothing.
  expect(learning[3].stepCap.caught).toBeLessThan(0.1);
});

test('folds keep a task together, so learning tasks by heart earns nothing', () => {
  const runs = agent
    .walks(90)
    .flatMap(({ id, goal, correct }) => times(4, () => agent.run({ task: id, goal, correct })));
  expect(evaluate(runs, options).scores.probability?.auroc).toBeLessThan(0.65);
  const ungrouped = runs.map(({ task, ...run }) => run);
  expect(evaluate(ungrouped, options).scores.probability?.auroc).toBeGreaterThan(0.8);
});

test('runs that obeyed a gate are left out, and a score that no run has is null', () => {
  const runs = [
    ...agent.answers(20),
    ...agent.answers(5, { policy: 2 }),
    ...agent.answers(2, { outcome: 'stopped' }),
  ];
  expect(evaluate(runs, options)).toMatchObject({
    runs: 20,
    leftOut: 7,
    scores: { evidence: null, probability: null, runLength: null },
    recovery: { reported: { certifiedFolds: 0 } },
    stop: { next: null, stepCap: null },
  });
});

test('the step cap lets the longest of 59 correct runs finish', () => {
  const runs = times(59, (i) =>
    agent.run({ correct: true, events: times(i + 1, (id) => ({ id: `${id}`, tool: 'a' })) }),
  );
  expect(baselinesOf(runs, policyOf([])).stepCap).toBe(59);
  expect(baselinesOf(runs.slice(1), policyOf([])).stepCap).toBeNull();
});

describe('calibrant evaluate', () => {
  const input = agent
    .walks(60)
    .map((run) => JSON.stringify({ ...run, agent: 'si\u202em' }))
    .join('\n');

  test('prints tables, with progress apart from them', async () => {
    const { code, stdout, stderr } = await calibrant(['evaluate', '-', '--folds', '2'], { input });
    expect(code).toBe(0);
    expect(stdout).toContain('si\\u202em: 60 labelled runs of 60 tasks');
    expect(stdout).toMatch(/base rate \(baseline\) +60 +0\.500/);
    expect(stdout).toMatch(/labels +certified.*step cap: wrong\n +0 +0 of 2 .*\n\n/);
    expect(stderr).toContain('fitting fold 2 of 2');
  });

  test('does not call a gate certified that was chosen by cost', async () => {
    const { stdout } = await calibrant(['evaluate', '-', '--set', 'wrongAnswerCost=50'], { input });
    expect(stdout).toMatch(/certified +chosen by cost.*\n +reported +0 of 5 +5 of 5/);
    expect(stdout).toMatch(/always recover +\d/);
  });

  test('prints JSON for scripts', async () => {
    const { stdout } = await calibrant(['evaluate', '-', '--json'], { input });
    expect(JSON.parse(stdout)).toMatchObject({ runs: 60, folds: 5, scores: { reported: { runs: 60 } } });
  });

  test.each([
    [[], '{"id": "a", "confidence": 0.5}', 'labelled runs of 2 tasks or more'],
    [['--folds', '1'], '', 'from 2 to 20'],
  ])('refuses %o on %s in one line', async (flags, text, message) => {
    const { code, stderr } = await calibrant(['evaluate', '-', ...flags], { input: text });
    expect([code, stderr.trim().split('\n')]).toEqual([1, [expect.stringContaining(message)]]);
  });
});
