import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/contract/defaults.js';
import { reportSchema } from '../../src/contract/report.js';
import type { PostedEvent } from '../../src/contract/run.js';
import { defaultPolicy } from '../../src/decision/policy.js';
import { FLAT_SCORES, reportOn, type Sketch, seeded, times, variedRuns } from './fixtures.js';

const near = (value: number) => expect.closeTo(value, 6);

test('fifty flat scores give the figures worked out by hand', () => {
  const report = reportOn(FLAT_SCORES);
  expect(report).toMatchObject({ runs: 50, labelled: 50, accuracy: 0.98 });
  expect(report.scores).toMatchObject({
    reported: { meanScore: near(0.59256), ece: near(0.38744), brier: near(0.153689) },
    evidence: null,
    probability: null,
  });
  expect(report.histograms.reported.filter(({ runs }) => runs > 0)).toEqual([
    { lo: 0, hi: 0.05, runs: 1, correct: 0, wrong: 1 },
    { lo: 0.55, hi: 0.6, runs: 11, correct: 11, wrong: 0 },
    { lo: 0.6, hi: 0.65, runs: 38, correct: 38, wrong: 0 },
  ]);
});

test.each<[string, Sketch[]]>([
  ['no runs', []],
  ['a bare run', [{}]],
  ['a label and no score', [{ correct: true }]],
  ['calls that cost nothing', [{ correct: false, events: [{ confidence: 1, cost: 0 }] }]],
  ['varied runs', variedRuns(120, '__proto__')],
])('the report on %s fits its schema and survives JSON', (_, runs) => {
  const report = reportOn(runs);
  expect(reportSchema.parse(JSON.parse(JSON.stringify(report)))).toEqual(report);
});

test('the order of the runs changes nothing beyond rounding', () => {
  const rounded = (runs: Sketch[]): unknown =>
    JSON.parse(JSON.stringify(reportOn(runs)), (_, value) =>
      typeof value === 'number' ? Math.fround(value) : value,
    );
  const runs = variedRuns(80);
  const expected = rounded(runs);
  const property = fc.property(fc.shuffledSubarray(runs, { minLength: runs.length }), (shuffled) => {
    expect(rounded(shuffled)).toEqual(expected);
  });
  fc.assert(property, { seed: 7, numRuns: 10 });
});

describe('labels', () => {
  test("the agent's own verdict, an unknown one and a stopped run are not labelled runs", () => {
    const runs: Sketch[] = [
      { confidence: 0.9, correct: true },
      { confidence: 0.9, labels: [{ correct: true, source: 'self' }] },
      { confidence: 0.9, labels: [{ correct: null }] },
      { confidence: 0.1, policy: 1, outcome: 'stopped', correct: false },
    ];
    expect(reportOn(runs, { waitingLabels: 3 })).toMatchObject({
      runs: 4,
      labelled: 1,
      accuracy: 1,
      scores: { reported: { n: 1 } },
      labels: { self: 1, stopped: 1, waiting: 3 },
    });
  });

  test('a control run that ran out of its own budget has an outcome', () => {
    const report = reportOn([{ control: true, outcome: 'stopped', correct: false }]);
    expect(report).toMatchObject({ labelled: 1, accuracy: 0, labels: { stopped: 0 } });
  });

  test('coverage is given by score band', () => {
    const { coverage } = reportOn([
      { confidence: 0.2, correct: true },
      { confidence: 0 },
      { confidence: 1 },
    ]).labels;
    expect(coverage.bands.map(({ share }) => share)).toEqual([0.5, null, null, null, 0]);
  });
});

describe('calls', () => {
  test('a call that is both repeated and failed is wasted once', () => {
    const denied: PostedEvent = { tool: 'read_file', target: 'a.ts', status: 'rejected', stage: 'plan' };
    const list: PostedEvent = { tool: 'list_dir', args: 'web', output: 'src', stage: 'review' };
    const { waste, stages } = reportOn([{ events: [list, list, list, denied, denied, { tool: 'grep' }] }]);
    expect(waste).toEqual({ calls: 6, repeated: 3, failed: 2, wasted: 4 });
    expect(stages).toEqual([
      { stage: 'review', calls: 3, repeated: 2, failed: 0, wasted: 2 },
      { stage: 'plan', calls: 2, repeated: 1, failed: 2, wasted: 2 },
    ]);
  });

  test("a tool is calibrated against its own events' labels, and scored by its runs' verdicts", () => {
    const [tool] = reportOn([
      { correct: true, events: [{ tool: 'ask', confidence: 0.9 }], labels: [{ event: '1', correct: false }] },
      { correct: false, events: [{ tool: 'ask', confidence: 0.3 }] },
      { events: [{ tool: 'ask', confidence: 0.6 }], labels: [{ event: '1', correct: true, source: 'self' }] },
    ]).tools;
    expect(tool).toMatchObject({
      calls: 3,
      labelled: 2,
      meanConfidence: near(0.6),
      meanScoreCorrect: near(0.9),
      meanScoreWrong: near(0.3),
      calibration: { n: 1, ece: near(0.9) },
    });
  });

  test("the tools' contributions add up to the mean evidence", () => {
    const { tools, evidenceRise } = reportOn(variedRuns(40));
    expect(tools.reduce((sum, { contribution }) => sum + contribution, 0)).toBeCloseTo(
      evidenceRise?.last ?? -1,
      4,
    );
  });
});

describe('retries', () => {
  const attempt = (task: string, number: number, output: string, more: Sketch = {}): Sketch => ({
    task,
    attempt: number,
    correct: false,
    events: [{ tool: 'review', kind: 'review', args: 'art.py', status: 'failed', output }],
    ...more,
  });
  const runs = [
    attempt('same', 2, 'too short'),
    attempt('same', 1, 'too short'),
    attempt('other', 1, 'too long'),
    attempt('other', 2, 'too short'),
    attempt('other', 3, 'too wide'),
    attempt('watched', 3, 'too wide', { control: true }),
    { task: 'late', attempt: 2, correct: true },
  ];
  const fired = (code: string, settings = DEFAULT_SETTINGS) =>
    reportOn(runs, { policy: defaultPolicy('finder', settings) }).gates.findings.find(
      (row) => row.code === code,
    );

  test('success is counted by attempt', () => {
    expect(reportOn(runs).attempts).toMatchObject([
      { attempt: 1, runs: 2, correct: 0 },
      { attempt: 2, runs: 3, correct: 1 },
      { attempt: 3, runs: 2, correct: 0 },
    ]);
  });

  test('no_progress takes the same failure twice at one task', () => {
    expect(fired('no_progress')).toMatchObject({ runs: 1, decides: true, caught: 1 / 6, disturbed: 0 });
  });

  test("attempts_exhausted follows today's budget, and spares control runs", () => {
    expect(fired('attempts_exhausted')).toMatchObject({ runs: 1, muted: false });
    expect(
      fired('attempts_exhausted', {
        ...DEFAULT_SETTINGS,
        defaultMaxAttempts: 2,
        mutedFindings: ['attempts_exhausted'],
      }),
    ).toMatchObject({ runs: 3, muted: true });
  });
});

describe('what-if curves', () => {
  const step = fc.record({ runConfidence: fc.nat(80).map((n) => n / 80), cost: fc.nat(3) });
  const run = fc.record({ correct: fc.boolean(), steps: fc.array(step, { minLength: 1, maxLength: 9 }) });
  type Stepped = { correct: boolean; steps: { runConfidence: number; cost: number }[] };

  /** Plays a rule out step by step. It returns how many steps are taken before it fires, or 0. */
  function play(runs: Stepped[], firesAfter: (run: Stepped) => number) {
    const cost = (steps: Stepped['steps']) => steps.reduce((sum, { cost }) => sum + cost, 0);
    const share = (some: Stepped[]) => (some.length ? some.filter(firesAfter).length / some.length : null);
    const total = cost(runs.flatMap(({ steps }) => steps));
    const stoppedWrong = runs.filter((one) => !one.correct && firesAfter(one));
    const saved = cost(stoppedWrong.flatMap((one) => one.steps.slice(firesAfter(one))));
    return {
      caught: share(runs.filter(({ correct }) => !correct)),
      disturbed: share(runs.filter(({ correct }) => correct)),
      costSaved: total ? near(saved / total) : null,
    };
  }

  test('equal a step-by-step replay of each threshold and cap', () => {
    const property = fc.property(fc.array(run, { minLength: 1 }), (runs) => {
      const { whatIf } = reportOn(
        runs.map(({ correct, steps }) => ({
          correct,
          events: steps.map((one) => ({ tool: 'step', ...one })),
        })),
      ).gates;
      const everFires = play(runs, ({ steps }) => 1 + steps.findIndex((s) => s.runConfidence < 1));
      if (everFires.caught || everFires.disturbed)
        expect(whatIf.stop.reported.at(-1)).toMatchObject(everFires);
      for (const { threshold, ...effect } of whatIf.stop.reported) {
        expect(effect).toEqual(
          play(runs, ({ steps }) => 1 + steps.findIndex((s) => s.runConfidence < threshold)),
        );
      }
      for (const { steps: cap, ...effect } of whatIf.stepCap) {
        expect(effect).toEqual(play(runs, ({ steps }) => (steps.length > cap ? cap : 0)));
      }
      for (const { threshold, ...effect } of whatIf.recovery.reported) {
        const played = play(runs, ({ steps }) => Number((steps.at(-1)?.runConfidence ?? 1) < threshold));
        expect(played).toMatchObject(effect);
      }
    });
    fc.assert(property, { seed: 11, numRuns: 60 });
  });

  test('leave out gated runs, and take a recovered run at the score that it had before', () => {
    const events = [
      { tool: 'a', runConfidence: 0.3 },
      { tool: 'b', runConfidence: 0.9, recovery: true },
    ];
    const { whatIf } = reportOn([
      { correct: true, events },
      { correct: true, confidence: 0.9, policy: 2 },
    ]).gates;
    expect(whatIf.runs).toBe(1);
    expect(whatIf.recovery.reported.find(({ disturbed }) => disturbed === 1)?.threshold).toBe(0.301);
  });
});

describe('whether recovery helps', () => {
  const arm = (control: boolean, count: number, accuracy: number): Sketch[] =>
    times(count, (index) => ({ policy: 1, control, correct: index < accuracy * count }));
  const effect = (runs: Sketch[]) => reportOn(runs).gates.recovery.effect;

  test('is not judged against runs from before the gates', () => {
    expect(effect([...arm(false, 100, 0.9), ...times(100, () => ({ correct: false }))])).toBeNull();
  });

  test('is a difference with an interval', () => {
    const events = [
      { id: '1', draft: 'Lyon' },
      { id: '2', tool: 'look', recovery: true },
    ];
    const rescued = (correct) => times(10, () => ({ policy: 1, events, result: 'Paris', correct }));
    const { difference, low, high, helps } = effect([
      ...arm(false, 80, 0.8),
      ...rescued(true),
      ...rescued(undefined),
      ...arm(true, 80, 0.6),
    ]);
    expect([difference, low > 0.1 && low < 0.2, high >= difference, helps]).toEqual([
      near(0.2),
      true,
      true,
      true,
    ]);
  });

  test('is not credited with the wrong runs that a stop gate removed', () => {
    const stopped = times(300, (): Sketch => ({ policy: 1, outcome: 'stopped' }));
    const result = effect([...arm(false, 700, 6 / 7), ...stopped, ...arm(true, 500, 0.6)]);
    expect(result).toMatchObject({ gated: { accuracy: 6 / 7, stopped: 300 }, helps: null });
  });
});

test.each([
  [0.25, 'hour', '2026-03-04T09:00:00.000Z'],
  [20, 'day', '2026-03-04T00:00:00.000Z'],
  [100, 'week', '2026-03-02T00:00:00.000Z'],
  [700, 'month', '2026-03-01T00:00:00.000Z'],
  [7000, 'year', '2026-01-01T00:00:00.000Z'],
])('runs over %d days are followed by the %s', (days, period, from) => {
  const random = seeded(days);
  const start = Date.parse('2026-03-04T09:30:00Z');
  const runs = times(60, (index) => ({
    at: new Date(start + (index / 60) * days * 86_400_000).toISOString(),
    confidence: random(),
    correct: index < 30,
  }));
  const { timeline } = reportOn(runs);
  expect(timeline.period).toBe(period);
  expect(timeline.periods.at(0)).toMatchObject({ from, accuracy: 1 });
  expect(timeline.periods.at(-1)).toMatchObject({ accuracy: 0 });
  expect(timeline.periods.reduce((sum, { runs }) => sum + runs, 0)).toBe(60);
});
