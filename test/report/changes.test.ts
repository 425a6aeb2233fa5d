import { describe, expect, test } from 'vitest';
import { defaultPolicy } from '../../src/decision/policy.js';
import { startTally, tallyRun } from '../../src/report/aggregate/tally.js';
import { changes } from '../../src/report/findings/changes.js';
import { summarise } from '../../src/report/summary/summary.js';
import { trajectoryOf } from '../../src/scoring/trajectory.js';
import { seededRandom } from '../../src/statistics/random.js';
import { trials } from '../support/trials.js';
import { findingOf } from './analysis.js';
import { codesOf, reportOn, runOf, times } from './fixtures.js';

const DAY = 24 * 60 * 60_000;
const dated = (runs, apart = DAY / 100) =>
  runs.map((run, index) => ({
    at: new Date(Date.UTC(2024, 0, 1) + index * apart).toISOString(),
    task: `task${index}`,
    ...run,
  }));

const USUAL_ERRORS = ['Error: no such order 17', 'Error: timed out after 30 s', 'Error: card was declined'];
const OUTAGE = 'Error: connect ECONNREFUSED: connection refused';
const calling = (output) => ({ events: [{ tool: 'get_order', output }] });

/** Right 85% of the time, and meets one of its usual errors in 15% of its runs. */
function steadyRun(random) {
  const output = USUAL_ERRORS[Math.floor(20 * random())] ?? 'shipped';
  return { ...calling(output), correct: random() < 0.85 };
}

/** Looks after every `step` runs, as the service does, and gives each alert with the run after which it was raised. */
function alertsOver(runs, step) {
  const policy = defaultPolicy('finder');
  const tally = startTally(policy);
  const raised = [];
  let standing = [];
  for (const [number, sketch] of runs.entries()) {
    const run = runOf(sketch, number);
    tallyRun(tally, summarise(run, trajectoryOf(run, {})), null);
    if ((number + 1) % step > 0) continue;
    const codes = changes({ tally, policy, standing }).map(({ code }) => code);
    raised.push(...codes.filter((code) => !standing.includes(code)).map((code) => [code, number + 1]));
    standing = codes;
  }
  return { raised, standing };
}

describe('watching an agent', () => {
  test.each([
    ['one run a year', 1, 365 * DAY],
    ['one run some hours', 1, DAY / 2],
    ['200 runs a week', 200, 7 * DAY],
  ])('keeps a long outage standing after %s ahead', (_, count, ahead) => {
    const baseline = dated(
      times(400, () => calling('shipped')),
      1,
    );
    const outage = times(2_000, (index) => ({
      ...calling(OUTAGE),
      at: new Date(Date.UTC(2024, 0, 1, 2) + index).toISOString(),
    }));
    const misdated = times(count, () => ({
      ...calling('shipped'),
      at: new Date(Date.now() + ahead).toISOString(),
    }));
    const runs = [...baseline, ...outage, ...misdated];
    expect(alertsOver(runs, runs.length).standing).toEqual(['errors_rose']);
  });

  test('raises at most one false alert a year, at 30 labelled runs a day and a release a week', () => {
    const random = seededRandom(1);
    const years = trials(1, 10);
    const alerts = times(years, () => {
      const year = times(365 * 30, (index) => ({
        ...steadyRun(random),
        version: `${Math.floor(index / 210)}`,
      }));
      return alertsOver(dated(year, DAY / 30), trials(30, 15)).raised;
    }).flat();
    console.log(`${alerts.length} false alerts in ${years} years`);
    expect(alerts.length).toBeLessThanOrEqual(years);
  });

  test.each([
    ['every run', 1, 15],
    ['a third of the runs', 1 / 3, 50],
  ])('notices an outage of %s, once, and sees it end', (name, share, within) => {
    const random = seededRandom(2);
    const delays = times(trials(2, 20), () => {
      const runs = times(700, (index) =>
        index >= 300 && index < 400 && random() < share ? calling(OUTAGE) : steadyRun(random),
      );
      const { raised, standing } = alertsOver(dated(runs), 5);
      expect(raised.map(([code]) => code)).toEqual(['errors_rose']);
      expect(standing).toEqual([]);
      return raised[0][1] - 300;
    });
    console.log(
      `An outage of ${name} was noticed after ${Math.min(...delays)} to ${Math.max(...delays)} runs`,
    );
    expect(Math.max(...delays)).toBeLessThanOrEqual(within);
  });
});

describe('the report', () => {
  const random = seededRandom(3);
  const steady = times(400, () => steadyRun(random));

  test('names the error that rose, without labels', () => {
    const runs = [...steady, ...times(60, () => calling(OUTAGE))].map(({ events }) => ({ events }));
    const [first] = reportOn(dated(runs)).findings;
    expect(first.code).toBe('errors_rose');
    expect(first.message).toMatch(
      /^get_order fails with “.*connection refused” in (9\d|100)% of \d+ runs since 2024-/,
    );
  });

  test('says since when accuracy fell', () => {
    const worse = times(150, () => ({ correct: random() < 0.42 }));
    const { data } = findingOf(reportOn(dated([...steady, ...worse])), 'accuracy_fell');
    expect(data.before).toBeCloseTo(0.85, 1);
    expect(data.newest).toBeLessThan(0.55);
    expect(data.from).toMatch(/^2024-01-0[45]/);
  });

  test('sees no change in runs without times, or in one task tried again and again', () => {
    const failing = times(80, () => ({ ...calling(OUTAGE), correct: false }));
    for (const more of [{ undated: true }, { task: 'the same' }]) {
      const runs = dated([...steady, ...failing.map((run) => ({ ...run, ...more }))], 1_000);
      expect(codesOf(reportOn(runs)).filter((code) => /_rose|_fell/.test(code))).toEqual([]);
    }
  });

  test('calls a release worse by the tasks that both met, though it also met easier ones', () => {
    const hard = (version, solved) =>
      times(200, (task) => ({ version, task: `hard${task}`, correct: (task * 37) % 100 < solved }));
    const easy = times(400, (task) => ({ version: '2', task: `easy${task}`, correct: task % 20 > 0 }));
    const report = reportOn(dated([...hard('1', 65), ...hard('2', 52), ...easy]));
    const accuracyOf = (name) => report.versions.find(({ version }) => version === name).accuracy;
    expect(accuracyOf('2')).toBeGreaterThan(accuracyOf('1'));
    expect(findingOf(report, 'release_worse').data).toMatchObject({ base: '1', candidate: '2' });
  });
});
