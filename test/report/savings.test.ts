import { describe, expect, test } from 'vitest';
import { effectOf, savingsOf } from '../../src/report/aggregate/savings.js';
import { heldOutProbability, startTally, tallyRun } from '../../src/report/aggregate/tally.js';
import { savingsHeadline, savingsText } from '../../src/report/present/savings.js';
import { summarise } from '../../src/report/summary/summary.js';
import { trajectoryOf } from '../../src/scoring/trajectory.js';
import { seededRandom } from '../../src/statistics/random.js';
import { simulation, trials } from '../support/trials.js';
import { analysisOf } from './analysis.js';
import { reportOn, runOf, times } from './fixtures.js';

const COSTS = { wrongAnswerCost: 50, handOverCost: 15 };
const calls = (count, more = {}) => times(count, (call) => ({ tool: 'lookup', args: `${call}`, ...more }));

/** An overconfident agent's first answer. */
function firstTry(random) {
  const confidence = 0.3 + 0.7 * random();
  return { confidence, correct: random() < confidence ** 2, length: 2 + Math.floor(4 * random()) };
}

function policyFrom(random, settings) {
  const runs = times(500, () => firstTry(random));
  return analysisOf(
    runs.map(({ length, ...run }) => ({
      ...run,
      events: calls(length, { confidence: run.confidence }),
      result: 'first',
    })),
    settings,
  ).policy;
}

/** One run under the gates, and how much cheaper it was than its first answer would have been. */
function obey(random, { rescues = 0.5, spoils = 0, handsOver = 0, stops = 0, drafts = true, prose = false }) {
  const { confidence, correct, length } = firstTry(random);
  const atOnce = length + (correct ? 0 : COSTS.wrongAnswerCost);
  const run = {
    confidence,
    events: calls(length, { confidence }),
    result: 'first',
    correct,
    control: random() < 0.1,
  };
  if (run.control || confidence >= 0.7) return { run, saved: 0 };
  const cutShort = { ...run, outcome: 'stopped', correct: undefined };
  if (confidence < handsOver) return { run: cutShort, saved: atOnce - length - COSTS.handOverCost };
  if (confidence < stops)
    return {
      run: { ...cutShort, events: calls(1, { confidence }), result: undefined, confidence: undefined },
      saved: atOnce - 1 - COSTS.wrongAnswerCost,
    };

  const atLast = random() < (correct ? 1 - spoils : rescues);
  const changed = atLast !== correct || (!correct && random() < 0.3);
  const events = [
    ...run.events.map((call) => ({ ...call, ...(drafts && { draft: 'first' }) })),
    ...calls(3, { tool: 'search', recovery: true }),
  ];
  return {
    run: {
      ...run,
      events,
      result: prose ? 'On reflection, much the same' : changed ? 'second' : 'first',
      correct: atLast,
    },
    saved: atOnce - length - 3 - (atLast ? 0 : COSTS.wrongAnswerCost),
  };
}

function weekOf(policy, random, { labelled = 1, ...world }, count = 400) {
  const tally = startTally(policy);
  const probabilityOf = heldOutProbability(policy, []);
  let truth = 0;
  for (let number = 0; number < count; number++) {
    const { run: sketch, saved } = obey(random, world);
    const correct = random() < labelled ? sketch.correct : undefined;
    const run = runOf({ ...sketch, correct, id: `later${number}`, policy: policy.policy });
    const summary = summarise(run, trajectoryOf(run, {}));
    tallyRun(tally, summary, probabilityOf(run.id, summary));
    truth += saved;
  }
  return { truth, savings: savingsOf(tally.savings, policy, effectOf(tally.savings, policy)) };
}

describe('the interval covers what was truly saved', () => {
  const random = seededRandom(1);
  const policiesWith = (settings) => times(trials(1, 50), () => policyFrom(random, settings));
  const [withPerson, alone] = [policiesWith(COSTS), policiesWith({ wrongAnswerCost: COSTS.wrongAnswerCost })];
  // With fewer, the noise in the mean estimate is as large as the bias that is tested for.
  const weeks = 100;

  simulation.each([
    ['with drafts', {}],
    ['with spoiled answers', { spoils: 0.3 }],
    ['without drafts', { spoils: 0.1, drafts: false }],
    ['with answers that are always reworded', { spoils: 0.1, prose: true }],
    ['with hand-overs', { handsOver: 0.5 }],
    ['with stops', { stops: 0.5 }],
    ['with a tenth of the runs labelled', { spoils: 0.1, handsOver: 0.4, labelled: 0.1 }],
  ])('%s', (name, world) => {
    const policies = world.handsOver ? withPerson : alone;
    const results = times(weeks, (week) => weekOf(policies[week % policies.length], random, world));
    const mean = (value) => results.reduce((sum, result) => sum + value(result), 0) / weeks;
    const covered = mean(({ truth, savings: { total } }) => total.low <= truth && truth <= total.high);
    const truth = mean((result) => result.truth);
    const [estimate, width] = [
      mean(({ savings }) => savings.total.estimate),
      mean(({ savings: { total } }) => total.high - total.low),
    ];
    console.log(`${name}: covered ${covered}, mean`, ...[truth, estimate, width].map(Math.round));
    // 95%, less two standard errors.
    expect(covered).toBeGreaterThan(0.95 - 2 * Math.sqrt((0.95 * 0.05) / weeks));
    expect(Math.abs(estimate - truth)).toBeLessThan(width / 4);
  });

  test('and a loss shows as a loss', () => {
    const { truth, savings } = weekOf(alone[0], random, { rescues: 0.05, spoils: 0.8 });
    expect(truth).toBeLessThan(0);
    expect(savings.total.high).toBeLessThan(0);
    expect(savingsHeadline(savings, 'cents')).toMatch(/^They lost about [\d,]+ cents$/);
    expect(savingsText(savings, 'cents')).toMatch(
      /between a loss of [\d,]+ cents and a loss of [\d,]+ cents/,
    );
  });
});

describe('without costs', () => {
  const recovered = (result, correct) => ({
    policy: 0,
    events: [{ tool: 'lookup', draft: 'first' }, ...calls(2, { recovery: true })],
    result,
    correct,
  });

  test('it gives the counts, and the calls that they took', () => {
    const { savings } = reportOn([
      ...times(3, () => recovered('second', true)),
      recovered('first', true),
      { policy: 0, correct: true },
      { policy: 0, control: true, correct: false },
    ]);
    expect(savings).toMatchObject({ runs: 5, recovered: 4, rescued: 3, spoiled: 0, total: null });
    expect(savingsText(savings, 'calls')).toBe(
      'Of 5 runs that obeyed them, the gates sent 4 back, rescued 3, and spoiled 0. Going back took 8 calls.',
    );
  });

  test('runs that obeyed no gate saved nothing', () => {
    expect(reportOn([{ correct: true }]).savings).toBeNull();
  });
});
