import { describe, expect, test } from 'vitest';
import { renderReport } from '../../src/cli/terminal/report.js';
import { assess } from '../../src/decision/assess.js';
import { GATE_RULES } from '../../src/report/findings/gates.js';
import { thresholdText } from '../../src/report/present/guarantees.js';
import { WHAT_IF } from '../../src/report/sections/gates.js';
import { trials } from '../support/trials.js';
import { analysisOf, findingOf, scoredRuns } from './analysis.js';
import { codesOf, reportOn, runOf, seeded, times } from './fixtures.js';

/** Wrong runs go on longer, and more of their calls find nothing. */
function runsWithCalls(random, count) {
  return times(count, () => {
    const correct = random() < 0.6;
    const calls = 2 + Math.floor(random() * (correct ? 4 : 14));
    const status = () => (random() < (correct ? 0.1 : 0.6) ? 'empty' : 'ok');
    return { correct, events: times(calls, (call) => ({ tool: 'grep', args: `${call}`, status: status() })) };
  });
}

describe('an agent without a confidence', () => {
  const runs = runsWithCalls(seeded(1), 900);
  const { report, policy } = analysisOf(runs);
  const assessed = runs.map((run, index) => ({
    ...run,
    ...assess(policy, runOf(run, index), { steps: true }),
  }));
  const shareOfWrong = (did) =>
    assessed.filter((run) => !run.correct && did(run)).length / (900 - report.correct);

  test('is shown the gates that its assessments follow', () => {
    const { served } = report;
    expect(assessed.filter(({ decidedBy }) => decidedBy === served.score).length).toBeGreaterThan(800);
    expect(served.next).toMatchObject({ score: 'next', status: 'certified' });
    expect(served.next.caught).toBeCloseTo(
      shareOfWrong(({ steps }) => steps.some(({ next }) => next === 'stop')),
      1,
    );
    expect(served.next.costSaved).toBeGreaterThan(0.2);
    expect(renderReport(report, true)).toMatch(
      /^finder: .*\n\nWhat it is served\n.*Stop when the stop rule/s,
    );
  });

  test('is not told that evidence is overconfident or underconfident', () => {
    const { meanScore, accuracy } = report.scores.evidence;
    expect(Math.abs(meanScore - accuracy)).toBeGreaterThan(0.05);
    expect(codesOf(report).filter((code) => code.endsWith('confident'))).toEqual([]);
  });
});

test('an agent that posts only results is judged by them', () => {
  const random = seeded(2);
  const runs = times(400, (index) => {
    const sure = random() < 0.6;
    const result = `${sure ? 'It is' : 'I am not sure, but perhaps'} platform ${index}.`;
    return { result, correct: random() < (sure ? 0.9 : 0.3) };
  });
  const { report } = analysisOf(runs);
  expect(report.trust.headline).toBe('Its answers help to tell right from wrong.');
  expect(report.gates.findings).toEqual([]);
});

test('advice names the gate that is served', () => {
  const runs = scoredRuns(seeded(3), 600).map((run) => ({ ...run, confidence: run.confidence ** 0.2 }));
  const { report } = analysisOf(runs);
  expect(findingOf(report, 'overconfident').advice).toContain(`threshold on ${report.served.score}.`);
});

test("what-if lists each score's boldest threshold within each allowance of harm", () => {
  const { report } = analysisOf(scoredRuns(seeded(4), 1500));
  const { rows } = WHAT_IF['What if it recovered at other thresholds'](report);
  const ofReported = rows.filter(({ rule }) => rule.startsWith('reported'));
  expect(ofReported.map((row) => row['correct disturbed'])).toEqual(['5%', '10%', '25%']);
});

describe('control runs', () => {
  const gated = (count) => scoredRuns(seeded(5), count, { policy: 1, control: false });
  const codes = (runs) => codesOf(analysisOf([...scoredRuns(seeded(6), 300), ...runs]).report);

  test('are missed once chance cannot explain it', () => {
    expect(codes(gated(50))).not.toContain('no_control_runs');
    expect(codes(gated(120))).toContain('no_control_runs');
  });

  test('are not missed while they keep coming, and are once they stop', () => {
    const mixed = gated(400).map((run, index) => ({ ...run, control: index % 20 === 0 }));
    expect(codes(mixed)).not.toContain('no_control_runs');
    expect(codes([...mixed, ...gated(120)])).toContain('no_control_runs');
  });
});

describe('unlabelled runs whose scores', () => {
  const shiftOf = (seed, shift, settings) => {
    const random = seeded(seed);
    const runs = [...scoredRuns(random, 500), ...scoredRuns(random, 400, { correct: undefined }, shift)];
    return findingOf(analysisOf(runs, settings).report, 'score_shift');
  };

  test('fall are noticed', () => {
    expect(shiftOf(7, 0.15).message).toContain('fallen');
  });

  test('stay level raise nothing', () => {
    expect(times(trials(3, 20), (seed) => shiftOf(seed, 0)).filter(Boolean)).toEqual([]);
  });

  test('rise matter only to a bound on accepted answers', () => {
    expect(shiftOf(7, -0.2)).toBeUndefined();
    expect(shiftOf(7, -0.2, { maxAcceptedError: 0.2 }).message).toContain('risen');
  });
});

describe('two intents', () => {
  const random = seeded(8);
  const faq = scoredRuns(random, 1800, { intent: 'faq' });
  const refunds = (shift) => scoredRuns(random, 200, { intent: 'refund' }, shift);
  const mixed = (shift) =>
    refunds(shift).flatMap((run, index) => [run, ...faq.slice(9 * index, 9 * index + 9)]);

  test('that score alike raise nothing', () => {
    expect(findingOf(analysisOf(mixed(0)).report, 'uneven_gate')).toBeUndefined();
  });

  test("warn an agent with its own `if`, though the model makes up for the intent's low scores", () => {
    const { report, policy } = analysisOf(mixed(0.2));
    const [refund] = Object.values(policy.gates.recovery.reported.byIntent).sort((a, b) => a.n - b.n);
    const even = { ...policy.gates.recovery.probability, byIntent: {} };
    const gates = { ...policy.gates, recovery: { ...policy.gates.recovery, probability: even } };
    const [finding] = GATE_RULES.uneven_gate({
      figures: report,
      policy: { ...policy, gates, recommended: 'probability' },
    });
    expect(finding.message).toContain("agent's own confidence");
    expect(finding.data).toMatchObject({ intent: 'refund', rate: refund.count / refund.n });
  });

  test('show what a pooled gate does to each', () => {
    // Too few wrong runs are labelled for a model, so the gate is on the confidence itself.
    let wrong = 0;
    const runs = mixed(0.2).filter((run) => run.correct || wrong++ < 3);
    const { report } = analysisOf(runs);
    const correctRefunds = runs.filter((run) => run.correct && run.intent === 'refund');
    const rate =
      correctRefunds.filter((run) => run.confidence < report.served.recovery).length / correctRefunds.length;
    expect(rate).toBeGreaterThan(0.35);
    expect(findingOf(report, 'uneven_gate').data).toMatchObject({ intent: 'refund', gate: 'recovery', rate });

    const own = analysisOf(runs, { gatesByIntent: true }).report;
    expect(findingOf(own, 'uneven_gate')).toBeUndefined();
    expect(own.intents.map(({ gateRates }) => gateRates.recovery.rate < 0.1)).toEqual([true, true]);
  });
});

describe('drafts', () => {
  const recovered = (draft, result, correct) => ({
    result,
    correct,
    events: [
      { tool: 'grep', runConfidence: 0.2, draft },
      { tool: 'read_file', recovery: true, cost: 4 },
    ],
  });
  const report = reportOn([
    ...times(30, () => recovered('Lyon', 'Paris', true)),
    ...times(5, () => recovered('Paris', 'Paris', true)),
    ...times(4, () => recovered('Lyon', 'Lyon', false)),
    ...times(15, () => ({ correct: true, events: [{ tool: 'grep', runConfidence: 0.9 }] })),
  ]);

  test('tell rescues from needless recoveries', () => {
    expect(report.gates.recovery).toMatchObject({
      meanCost: 4,
      drafts: { rescued: 30, needless: 5, unmended: 4, spoiled: 0 },
    });
    expect(codesOf(report)).not.toContain('needless_recovery');
  });

  test('make what-if judge a gate by first answers', () => {
    expect(report.gates.whatIf.recovery.reported[0]).toMatchObject({ caught: 1, disturbed: 0.25 });
  });
});

test.each([
  [0.324812, 'maxNeedlessRecovery', '0.324'],
  [0.324212, 'maxAcceptedError', '0.325'],
  [0.6304, 'maxNeedlessRecovery', '0.63'],
  [0.57, 'maxNeedlessRecovery', '0.57'],
  [0.0012345, 'maxNeedlessRecovery', '0.00123'],
])(
  'a threshold of %d that keeps %s is shown as %s, where its bound still holds',
  (threshold, bounds, text) => {
    expect(thresholdText(threshold, { bounds })).toBe(text);
  },
);
