import { describe, expect, it } from 'vitest';
import { fixesOf } from '../../src/report/overview/fixes.js';
import { hasTrait } from '../../src/report/patterns/traits.js';
import { summarise } from '../../src/report/summary/summary.js';
import { trajectoryOf } from '../../src/scoring/trajectory.js';
import { seededRandom } from '../../src/statistics/random.js';
import { trials } from '../support/trials.js';
import { reportOn, runOf, shopRuns, times } from './fixtures.js';

const errorsIn = (...calls) =>
  reportOn(
    calls.map((call) => ({
      events: [{ tool: 'api', status: 'error', ...(call.output ? call : { output: call }) }],
    })),
  ).errors;

describe('errors', () => {
  it.each([
    ['Error: amount 12.50 does not match the total 13', 'Error: amount $7 does not match the total $1,200'],
    ["Unknown column 'age' in 'field list'", "Unknown column 'T1.name' in 'where clause'"],
    ['no such table: singers', 'no such table: concerts'],
    ['Sorry, user Ann Smith is unknown', 'Sorry, user Bob is unknown'],
    ['cannot open /tmp/a/b.txt for ann@example.com', 'cannot open C:\\data\\x.csv for bob@example.org'],
    [
      '{"ok": false, "data": null, "error": "no policy for SKU-11"}',
      "{'error': {'message': 'no policy for SKU-2'}}",
    ],
    [
      'Traceback (most recent call last):\n  File "a.py"\nKeyError: \'a\'',
      "Exit code 1\nstarting\nKeyError: 'b'",
    ],
    [
      { args: { from: 'paris' }, output: 'no flights leave paris today' },
      { args: '{"from": "new york"}', output: 'no flights leave new york today' },
    ],
  ])('takes %j and %j for one', (first, second) => {
    expect(errorsIn(first, second)).toMatchObject([{ tool: 'api', runs: 2, calls: 2 }]);
  });

  it.each([
    ['HTTP 404', 'HTTP 500'],
    ['Error: timeout', 'Error: forbidden'],
    ['Error: Order not found', 'Error: User not found'],
    ["ToolError('the card was declined')", "ToolError('the basket is empty')"],
    ['KeyError: 1', 'IndexError: 1'],
    ['timeout', { tool: 'other', output: 'timeout' }],
  ])('keeps %j and %j apart', (first, second) => {
    expect(errorsIn(first, second)).toHaveLength(2);
  });

  it('says which is growing, unless the runs have no times', () => {
    const runs = times(400, (index) => ({
      at: new Date(1e12 + index * 60_000).toISOString(),
      events: [
        { tool: 'api', output: index % 10 === 0 ? 'Error: busy' : index > 350 ? 'Error: refused' : 'fine' },
      ],
    }));
    const trends = (more) =>
      reportOn(runs.map((run) => ({ ...run, ...more }))).errors.map(({ kind, trend }) => [kind, trend]);
    expect(trends({})).toEqual([
      ['refused', 'growing'],
      ['busy', 'steady'],
    ]);
    expect(trends({ undated: true })).toEqual([
      ['refused', null],
      ['busy', null],
    ]);
  });

  it('lead the report while there are no labels', () => {
    const [first] = fixesOf(reportOn(shopRuns(200).map(({ correct: _, ...run }) => run)));
    expect(first.text).toMatch(/charge_card fails with an error such as “Error: amount \d+ does not match/);
  });

  describe('are ranked by harm', () => {
    const flaky = [
      { tool: 'fetch', output: 'Error: busy' },
      { tool: 'fetch', output: 'a page' },
    ];
    const broken = [{ tool: 'save', output: 'Error: disk full' }];
    const ignored = [{ tool: 'ping', output: 'Error: no route' }];
    const toolsToFix = (runs) =>
      fixesOf(reportOn(runs)).flatMap(({ text }) => /^(\w+) fails/.exec(text)?.[1] ?? []);

    it('which is none where every run gets over it', () => {
      expect(toolsToFix(times(100, (index) => ({ events: index < 90 ? flaky : broken })))).toEqual(['save']);
    });

    it('or where labels show that its runs end well', () => {
      const runs = times(100, (index) =>
        index < 50 ? { events: ignored, correct: true } : { events: broken },
      );
      expect(toolsToFix([...runs, { correct: false }])).toEqual(['save']);
    });
  });
});

describe('patterns', () => {
  it('finds the planted faults, with counts that are those of their runs', () => {
    const runs = shopRuns(600).map((run) => ({ ...run, confidence: 0.9 }));
    const report = reportOn(runs);
    const clear = report.patterns.filter(({ strength }) => strength === 'clear');
    expect(clear.map(({ description }) => description).sort()).toEqual([
      'Runs in which charge_card fails with “amount … does not match the total …”',
      'Runs that never call verify_identity',
    ]);
    const summaries = runs.map(runOf).map((run) => summarise(run, trajectoryOf(run, {})));
    for (const { id, runs: count, accuracy } of clear) {
      const own = summaries.filter((summary) => hasTrait(summary, id));
      expect([own.length, own.filter(({ correct }) => correct).length / own.length]).toEqual([
        count,
        accuracy,
      ]);
    }
    expect(fixesOf(report)[0].advice).toContain('its confidence in them averages 0.90');
  });

  it('says how few labels a pattern rests on', () => {
    const runs = shopRuns(3000).map((run, index) => (index < 100 ? run : { ...run, correct: undefined }));
    const report = reportOn(runs);
    const [{ labelled, runs: count, low, high }] = report.patterns;
    expect([labelled < 20, count > 300, high - low > 0.2]).toEqual([true, true, true]);
    expect(fixesOf(report)[0].text).toMatch(
      new RegExp(`\\d+ of ${labelled} labelled are right \\(probably \\d+% to \\d+%\\)`),
    );
  });

  it('is no surer for running the same tasks again', () => {
    const tasks = shopRuns(200).map((run, task) => ({ ...run, task: `t${task}` }));
    const [once, often] = [1, 10].map(
      (repeats) => reportOn(tasks.flatMap((run) => times(repeats, () => run))).patterns[0],
    );
    expect([often.id, often.labelled, often.high]).toEqual([
      once.id,
      10 * once.labelled,
      expect.closeTo(once.high, 2),
    ]);
  });

  it.each([0.3, 0.6, 0.9])(
    'calls hardly any clear where %d of tasks are right by chance, each ten times over',
    (accuracy) => {
      const random = seededRandom(100 * accuracy);
      const tasks = shopRuns(40).map((run, task) => ({ ...run, task: `t${task}` }));
      const fooled = times(trials(8, 40), () => {
        const runs = tasks
          .map((run) => ({ ...run, correct: random() < accuracy }))
          .flatMap((run) => times(10, () => run));
        return reportOn(runs).patterns.some(({ strength }) => strength === 'clear');
      });
      expect(fooled.filter(Boolean).length).toBeLessThanOrEqual(trials(1, 2));
    },
  );

  it('puts long runs last, however many wrong runs they have', () => {
    const runs = times(400, (index) => ({
      events: times(index % 2 ? 25 : 2, (step) => ({ tool: 'shell', args: `${step}` })),
      intent: 'help',
      goal: index % 20 === 0 ? 'cancel it' : 'check it',
      correct: index % 20 > 0 && (index % 2 === 0 || index % 3 === 0),
    }));
    expect(reportOn(runs).patterns.map(({ id }) => id)).toEqual([
      'word:cancel',
      expect.stringMatching(/^\d+:tool:shell$|^calls:/),
    ]);
  });

  it('says when nothing stands out, and names the tasks that always fail', () => {
    const runs = times(30, (index) => ({ task: `t${index % 10}`, correct: index % 10 > 0 && index > 9 }));
    expect(reportOn(runs)).toMatchObject({
      patterns: [],
      failingTasks: { count: 1, tasks: [{ task: 't0', wrong: 3 }] },
    });
  });
});
