import { describe, expect, test } from 'vitest';
import type { Report } from '../../src/contract/report.js';
import type { PostedEvent } from '../../src/contract/run.js';
import { defaultPolicy } from '../../src/decision/policy.js';
import { trials } from '../support/trials.js';
import { codesOf, FLAT_SCORES, reportOn, type Sketch, seeded, times } from './fixtures.js';

function dataOf({ findings }: Report, code: string): unknown[] {
  return findings.filter((finding) => finding.code === code).map(({ data }) => data);
}

/** Its confidence is its true chance, less `bias`. Longer runs do worse, and it knows that. */
function agent(count: number, seed: number, bias: (intent: string) => number = () => 0): Sketch[] {
  const random = seeded(seed);
  return times(count, (index) => {
    const intent = `intent ${index % 6}`;
    const calls = 1 + Math.floor(4 * random());
    const chance = 0.8 - 0.15 * calls + 0.2 * random();
    return {
      intent,
      confidence: chance + bias(intent),
      events: times(calls, () => ({ tool: 'step', confidence: random() })),
      ...(random() < 0.8 && { correct: random() < chance }),
    };
  });
}

test('calibrated agents hardly ever get a finding', () => {
  const reports = times(trials(20, 100), (seed) => reportOn(agent(300, seed)));
  expect(reports.flatMap(codesOf).length).toBeLessThanOrEqual(trials(1, 3));
  expect(reports.filter(({ trust }) => trust.level === 'high').length).toBeGreaterThan(0.9 * reports.length);
});

test('a score that rightly follows length is given the benefit of the doubt on few runs', () => {
  const codes = times(100, (seed) => codesOf(reportOn(agent(50, seed)))).flat();
  expect(codes.filter((code) => code === 'tracks_length').length).toBeLessThanOrEqual(2);
});

describe('calibration', () => {
  test('flat scores are underconfident and collapsed, with too few failures to judge a gate', () => {
    const report = reportOn(FLAT_SCORES);
    expect(codesOf(report)).toEqual(['underconfident', 'collapsed_scores', 'few_failures']);
    expect(report.trust.headline).toContain('far too low');
  });

  test('an agent that is overconfident everywhere is told so once', () => {
    const report = reportOn(agent(2000, 1, () => 0.15));
    expect(dataOf(report, 'overconfident')).toMatchObject([{ intent: null, gap: expect.closeTo(0.15, 1) }]);
  });

  test('opposite errors in two intents do not cancel', () => {
    const biases = new Map(Object.entries({ 'intent 1': 0.15, 'intent 2': -0.15 }));
    const report = reportOn(agent(3000, 2, (intent) => biases.get(intent) ?? 0));
    expect(dataOf(report, 'overconfident')).toMatchObject([{ intent: 'intent 1' }]);
    expect(dataOf(report, 'underconfident')).toMatchObject([{ intent: 'intent 2' }]);
    expect(report.trust.level).toBe('partial');
  });

  test('a score that counts calls tracks length, and is weak', () => {
    const random = seeded(3);
    const runs = times(600, (index) => ({
      confidence: 0.3 + 0.04 * (index % 10),
      events: times(1 + (index % 10), () => ({ tool: 'step' })),
      correct: random() < 0.48,
    }));
    const report = reportOn(runs);
    expect(codesOf(report)).toEqual(['tracks_length', 'weak_score']);
    expect(report.trust.level).toBe('low');
  });

  test('five labels settle nothing', () => {
    expect(reportOn(times(5, (i) => ({ confidence: 0.7, correct: i > 0 }))).trust.level).toBe('unknown');
  });
});

test('a constant tool is named, and so is recovery that brings nothing', () => {
  const report = reportOn(
    times(30, (index) => ({
      correct: true,
      events: [
        { tool: 'find', args: 'Cache', hits: ['cache.h'], confidence: index % 2 ? 0.8 : 0.6 },
        { tool: 'read_file', target: 'cache.h', confidence: 0.55 },
        { tool: 'grep', args: 'more', hits: index < 3 ? ['cache.cpp'] : [], recovery: true },
      ],
    })),
  );
  expect(dataOf(report, 'constant_tool_score')).toEqual([{ tool: 'read_file', confidence: 0.55, calls: 30 }]);
  expect(dataOf(report, 'needless_recovery')).toEqual([{ runs: 30, ofCorrect: 1, foundNew: 0.1 }]);
});

describe('claims of success', () => {
  test('without labels or the required check give no figures, and two findings', () => {
    const report = reportOn(
      times(3, () => ({
        outcome: 'success',
        requires: ['review'],
        events: [{ tool: 'file_write', target: 'a.ts' }],
      })),
    );
    expect(report).toMatchObject({ labelled: 0, accuracy: null, trust: { level: 'unknown' } });
    expect(codesOf(report)).toEqual(['self_reported', 'unverified']);
    expect(dataOf(report, 'unverified')).toEqual([{ count: 3 }]);
  });

  test('are backed by a fair sample of labels', () => {
    const runs = times(500, (i): Sketch => ({ outcome: 'success', ...(i < 50 && { correct: true }) }));
    expect(codesOf(reportOn(runs))).not.toContain('self_reported');
  });

  test('that prove wrong are counted by intent', () => {
    const report = reportOn([
      { intent: 'explain', outcome: 'success', correct: false },
      { intent: 'explain', labels: [{ source: 'self', correct: true }], correct: false },
      { intent: 'locate', outcome: 'success', correct: true },
      { intent: 'locate', outcome: 'failure', correct: false },
    ]);
    expect(dataOf(report, 'false_success')).toEqual([
      { count: 2, checked: 3, byIntent: [{ intent: 'explain', count: 2 }] },
    ]);
  });
});

test('labelling the doubtful runs first is lopsided', () => {
  const runs = agent(1000, 4).map((run, index) =>
    (run.confidence ?? 0) > 0.6 && index % 10 > 0 ? { ...run, correct: undefined } : run,
  );
  expect(dataOf(reportOn(runs), 'lopsided_labels')).toMatchObject([{ least: { lo: 0.6, hi: 0.8 } }]);
});

test('much waste points at its stage and tool', () => {
  const events = [
    ...times(30, () => ({ tool: 'list_dir', args: 'web', stage: 'review' })),
    ...times(30, (index) => ({ tool: 'read_file', target: `${index}.ts`, stage: 'plan' })),
  ];
  expect(dataOf(reportOn([{ events }]), 'wasted_calls')).toMatchObject([
    { wasted: 29, stage: 'review', tool: 'list_dir' },
  ]);
});

test('a tool that hardly ever works is named, and a check that often fails is not', () => {
  const events = times(30, (index): PostedEvent[] => [
    { tool: 'fetch', args: index, status: 'error' },
    { tool: 'pytest', args: index, status: index % 3 ? 'failed' : 'ok' },
  ]).flat();
  expect(dataOf(reportOn([{ events }]), 'failing_tool')).toEqual([{ tool: 'fetch', calls: 30, failed: 30 }]);
});

test('a finding that marks wrong runs is a warning sign, once there are runs enough to be sure', () => {
  const runs = (count: number) =>
    times(count, (i) => ({ correct: i % 2 === 0, ...(i % 4 !== 1 && { confidence: 0.5 }) }));
  expect(dataOf(reportOn(runs(8)), 'warning_sign')).toEqual([]);
  expect(dataOf(reportOn(runs(80)), 'warning_sign')).toEqual([
    { finding: 'no_evidence', caught: 0.5, disturbed: 0 },
  ]);
});

describe('gates', () => {
  test('a finding that refuses correct runs as often as wrong ones is noisy', () => {
    const runs = times(60, (index) => ({
      correct: index % 2 === 0,
      ...(index >= 30 && { confidence: 0.5 }),
    }));
    expect(dataOf(reportOn(runs), 'noisy_finding')).toEqual([
      { finding: 'no_evidence', caught: 0.5, disturbed: 0.5 },
    ]);
  });

  test('gated runs that do worse than control runs show that recovery hurts', () => {
    const events = [
      { id: '1', draft: 'Paris' },
      { id: '2', tool: 'look', recovery: true },
    ];
    const labels = [{ event: '1', correct: true, source: 'human', at: '2026' }];
    const spoiled = {
      policy: 1,
      events,
      result: 'Lyon',
      labels: [...labels, { ...labels[0], event: undefined, correct: false }],
    };
    const runs = [
      ...times(170, (i) => ({ policy: 1, control: i < 100, correct: i % 5 > 0 })),
      ...times(30, () => spoiled),
    ];
    expect(dataOf(reportOn(runs), 'recovery_hurts')).toMatchObject([{ difference: expect.closeTo(-0.3, 9) }]);
  });

  test('a withdrawn gate comes first', () => {
    const policy = defaultPolicy('finder');
    policy.gates.stop.evidence = { status: 'withdrawn' };
    expect(reportOn(FLAT_SCORES, { policy }).findings[0]).toMatchObject({
      code: 'gate_withdrawn',
      data: { gate: 'stop', scores: ['evidence'] },
    });
  });
});
