import { describe, expect, test } from 'vitest';
import { analysisOf, findingOf } from './analysis.js';
import { codesOf, reportOn, seeded, times } from './fixtures.js';

/** A calibrated agent that is right two times in three. The judge passes `lenience` of its wrong runs. */
function judgedRuns(count, lenience, isAudited) {
  const random = seeded(count);
  return times(count, (index) => {
    const confidence = 0.35 + 0.64 * random();
    const correct = random() < confidence;
    const passed = correct ? random() > 0.03 : random() < lenience;
    const audit = isAudited({ index, confidence, passed }) ? [{ source: 'human', correct }] : [];
    return { confidence, labels: [{ source: 'judge', correct: passed }, ...audit] };
  });
}

const everyFifth = ({ index }) => index % 5 === 0;

test('an agent without a judge has none in its report', () => {
  expect(reportOn([{ correct: true }]).judge).toBeNull();
});

test("a judge's error rates are counted on the audited runs", () => {
  const labelled = (judge, tested) => ({
    labels: [
      { source: 'judge', correct: judge },
      ...(tested === undefined ? [] : [{ source: 'test', correct: tested }]),
    ],
  });
  const runs = [
    ...times(3, () => labelled(true, true)),
    labelled(false, true),
    labelled(true, false),
    labelled(false, false),
    ...times(4, () => labelled(true)),
  ];
  expect(reportOn(runs).judge).toMatchObject({
    judged: 10,
    audited: 6,
    sensitivity: 0.75,
    specificity: 0.5,
    passed: 0.8,
    accuracy: { estimate: expect.closeTo(0.8 * 0.75 + 0.2 * 0.5, 9) },
  });
});

describe('a lenient judge', () => {
  test('is taken at its word without an audit, and the report says so', () => {
    const { report } = analysisOf(judgedRuns(1500, 0.6, () => false));
    expect(report.accuracy).toBeGreaterThan(0.82);
    expect(report.judge.accuracy.estimate).toBeNull();
    expect(findingOf(report, 'unaudited_judge').data).toEqual({ judged: 1500, audited: 0, needed: 58 });
    expect(report.served.gates.recovery.status).toBe('default');
  });

  test('carries no verdict or finding once an audit exposes it', () => {
    const { report } = analysisOf(judgedRuns(1500, 0.6, everyFifth));
    expect(codesOf(report)).toEqual(['biased_judge']);
    expect(report).toMatchObject({ labelled: 300, labels: { refuted: 1200 }, trust: { level: 'high' } });
    expect(Math.abs(report.accuracy - 0.67)).toBeLessThan(0.05);
    expect(Math.abs(report.judge.accuracy.estimate - 0.67)).toBeLessThan(0.05);
  });

  test('stays exposed under a filter that leaves out the audit', () => {
    const runs = judgedRuns(1500, 0.6, ({ index }) => index < 300);
    const { report } = analysisOf(runs, {}, { from: '2026-03-01T10:00:00Z' });
    expect(report).toMatchObject({ runs: 900, labelled: 0 });
    expect(codesOf(report)).toEqual(['biased_judge']);
  });

  test('is exposed by the audit of an earlier release', () => {
    const old = judgedRuns(1500, 0.6, everyFifth).map((run) => ({ ...run, version: 'old' }));
    const recent = judgedRuns(500, 0.6, () => false).map((run) => ({ ...run, version: 'new' }));
    const { report, policy } = analysisOf([...old, ...recent]);
    expect([policy.judgeRefuted, report.labelled]).toEqual([true, 300]);
  });
});

test('a fair judge that was audited counts in full', () => {
  const { report } = analysisOf(judgedRuns(1500, 0.06, everyFifth));
  expect([report.labelled, codesOf(report)]).toEqual([1500, []]);
});

test.each([
  ['score', ({ confidence }) => confidence < 0.5],
  ['verdict', ({ index, passed }) => index % 10 === 0 || (!passed && index % 2 === 0)],
])('an audit that follows the %s is called lopsided', (follows, isAudited) => {
  const runs = judgedRuns(1500, 0.06, isAudited).map((run) =>
    follows === 'verdict' ? { ...run, confidence: 0.67 } : run,
  );
  expect(findingOf(reportOn(runs), 'lopsided_labels').data).toMatchObject({ audit: true, follows });
});
