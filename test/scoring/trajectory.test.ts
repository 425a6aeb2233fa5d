import { expect, test } from 'vitest';
import { assess } from '../../src/decision/assess.js';
import { defaultPolicy } from '../../src/decision/policy.js';
import { replay } from '../../src/evaluation/replay.js';
import { policyOf, simulatedAgent, ungatedExample } from '../fitting/simulation.js';
import { reportOn } from '../report/fixtures.js';

const baselines = { baseRate: 0.5, stepCap: 1 };

test('fit, evaluation and report agree on the score that a recovered run would have answered on', () => {
  const events = [
    { id: '1', draft: '4', runConfidence: 0.2 },
    { id: '2', tool: 'look', recovery: true },
  ];
  const run = { confidence: 0.9, result: '4', events, correct: true };
  expect(ungatedExample(run).answers[0].reported).toBe(0.2);
  expect(replay(run, defaultPolicy('a'), baselines).recovers.reported).toBe(true);
  expect(reportOn([run]).gates.whatIf.recovery.reported).toMatchObject([{ threshold: 0.201, disturbed: 1 }]);
});

test('stopping saves the cost to come of wrong runs, and none of correct ones', () => {
  const events = [1, 3].map((cost) => ({ id: `${cost}`, tool: `t${cost}`, cost }));
  const { stepCap } = reportOn([true, false].map((correct) => ({ events, correct }))).gates.whatIf;
  expect(stepCap).toEqual([{ steps: 1, caught: 1, disturbed: 1, costSaved: 3 / 8 }]);
  expect(replay({ events, correct: false }, defaultPolicy('a'), baselines).costToCome.stepCap).toBe(3);
});

test('a report replays the runs that no gate touched, default or fitted', () => {
  const replayed = (control, policy) =>
    reportOn(simulatedAgent(1).answers(10, { policy: 1, control }), { policy }).gates.whatIf.runs;
  for (const policy of [policyOf([]), policyOf(simulatedAgent(2).answers(100))])
    expect([replayed(true, policy), replayed(false, policy)]).toEqual([10, 0]);
});

test('a draft on its own is no call', () => {
  const run = (events) => assess(defaultPolicy('a'), { agent: 'a', id: 'r', events }, { steps: true });
  const [call, draft] = [
    { id: '1', tool: 'grep' },
    { id: '2', draft: 'x' },
  ];
  expect(run([draft]).decidedBy).toBe('no_evidence');
  expect(run([{ ...draft, runConfidence: 0.3 }]).decidedBy).toBe('reported');
  expect(run([call, draft])).toEqual({ ...run([call]), steps: [...run([call]).steps, ...run([call]).steps] });
  expect(run([call, { ...draft, runConfidence: 0.3 }]).scores.reported).toBe(0.3);
});
