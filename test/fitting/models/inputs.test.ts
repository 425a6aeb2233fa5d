// What the models make of an answer's text, an agent's own signals and its intents.
import { mean } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { reportQuery } from '../../../src/contract/queries.js';
import { assess } from '../../../src/decision/assess.js';
import { analyze } from '../../../src/service/offline.js';
import { auroc } from '../../../src/statistics/metrics/auroc.js';
import { sigmoid } from '../../../src/statistics/models/predictor.js';
import { seededRandom } from '../../../src/statistics/random.js';
import { times } from '../../scoring/shorthand.js';
import { probabilityOf } from '../choosing/solver.js';
import { normal, policyOf, shareOf, simulatedAgent } from '../simulation.js';

const [agent, random] = [simulatedAgent(1), seededRandom(7)];

function aurocOf(policy, runs) {
  return auroc(
    runs.map((run) => probabilityOf(policy, run)),
    runs.map((run) => run.correct),
  );
}

describe('signals', () => {
  function signalled() {
    const quality = 2 * normal(random);
    const signals = { perplexity: 1e9 * Math.exp(-3 * quality), noise: random() };
    return agent.run({ signals, correct: random() < sigmoid(quality) });
  }
  const policy = policyOf([
    ...times(400, signalled),
    agent.run({ signals: { perplexity: 1e308 }, correct: true }),
  ]);
  const chanceWith = (signals) => probabilityOf(policy, agent.run({ signals }));

  test('count on any scale', () => expect(aurocOf(policy, times(500, signalled))).toBeGreaterThan(0.8));

  test('do no harm when new, missing or wild', () => {
    expect(chanceWith({ perplexity: 1e9, unheardOf: 1e300 })).toBe(chanceWith({ perplexity: 1e9 }));
    // The model has seen no run without them, so it gives no number for one.
    expect(chanceWith(undefined)).toBeNull();
    expect(chanceWith({ perplexity: -1e308 })).toBe(chanceWith({ perplexity: 0 }));
    expect(JSON.parse(JSON.stringify(policy.model))).toEqual(policy.model);
  });

  test('have rows in the report, which warns of those that look like the label', () => {
    const runs = times(200, signalled).map(({ correct, signals, ...run }, i) => ({
      ...run,
      signals: { ...signals, reward: Number(correct), ...(!correct && { errorCode: 7 }) },
      events: i % 2 ? [{ id: '1', tool: 'ask', signals: { tokens: i } }] : [],
      labels: [{ correct, source: 'test', at: run.at }],
    }));
    const { report } = analyze('sim', { runs, waitingLabels: 0 }, reportQuery.parse({}));
    const rows = Object.fromEntries(report.signals.map((row) => [row.signal, row]));
    expect(rows).toMatchObject({
      reward: { on: 'run', coverage: 1, auroc: 1 },
      tokens: { on: 'event', coverage: 0.5 },
    });
    expect(rows.perplexity.auroc).toBeLessThan(0.25);
    const leaks = report.findings
      .filter(({ code }) => code === 'leaky_signal')
      .map(({ data }) => [data.signal, data.by]);
    expect(leaks).toEqual([
      ['reward', 'value'],
      ['errorCode', 'presence'],
    ]);
  });
});

test.each([
  ['signals on events', (correct) => ({ signals: { verifier: normal(random) + 2 * correct } })],
  ['drafts', (correct, step) => ({ draft: `${random() < (correct ? 0.95 : 0.3) ? 1 : step + 2}` })],
])('%s feed the stop rule, which keeps its bound and catches what it says', (_, show) => {
  function walk() {
    const correct = random() < 0.6;
    return agent.run({
      correct,
      events: times(6, (step) => ({ id: `${step}`, tool: 'think', args: step, ...show(correct, step) })),
    });
  }
  const policy = policyOf(times(700, walk));
  const stops = (run) => assess(policy, run, { steps: true }).steps.some(({ next }) => next === 'stop');
  const fresh = times(600, walk);
  expect(
    shareOf(
      fresh.filter((run) => run.correct),
      stops,
    ),
  ).toBeLessThan(0.07);
  const caught = shareOf(
    fresh.filter((run) => !run.correct),
    stops,
  );
  expect(caught).toBeGreaterThan(0.5);
  expect(Math.abs(policy.gates.next.caught - caught)).toBeLessThan(0.1);
});

test.each([
  ['alone', () => ({})],
  ['beside a confidence that says nothing', () => ({ confidence: 0.6 + 0.3 * random() })],
])('an intent shifts the probability, %s', (_, more) => {
  const rates = { refund: 0.14, rebook: 0.77 };
  const runsOf = (intent) =>
    times(200, () => agent.run({ intent, ...more(), correct: random() < rates[intent] }));
  const policy = policyOf(Object.keys(rates).flatMap(runsOf));
  for (const [intent, rate] of Object.entries(rates))
    expect(Math.abs(mean(runsOf(intent).map((run) => probabilityOf(policy, run))) - rate)).toBeLessThan(0.08);
  expect(JSON.stringify(policy.model)).not.toMatch(/refund|rebook/);
});

test('an answer whose number no tool returned is doubted', () => {
  function looked() {
    const [found, madeUp] = times(2, () => Math.floor(1e6 * random()));
    const grounded = random() < 0.6;
    const events = [{ id: '1', tool: 'lookup', output: `balance ${found}` }];
    return agent.run({
      events,
      result: `It is ${grounded ? found : madeUp}.`,
      correct: random() < (grounded ? 0.95 : 0.1),
    });
  }
  expect(aurocOf(policyOf(times(300, looked)), times(300, looked))).toBeGreaterThan(0.85);
});

test("an answer's words are learnt in any language, and none is in the policy", () => {
  function answered() {
    const sure = random() < 0.5;
    return agent.run({
      result: `Ответ ${sure ? 'проверен' : 'угаданый'}`,
      correct: random() < (sure ? 0.9 : 0.2),
    });
  }
  const policy = policyOf(times(300, answered));
  expect(aurocOf(policy, times(300, answered))).toBeGreaterThan(0.8);
  expect(JSON.stringify(policy)).not.toMatch(/[а-я]/);
  const toolless = agent.run({ result: 'Ответ проверен' });
  expect(assess(policy, toolless)).toMatchObject({ decidedBy: 'probability', findings: [] });
});
