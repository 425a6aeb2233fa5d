// Random histories of posts, audits, settings, deploys, erasures and fits, played against a known truth.
import fc from 'fast-check';
import { expect } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/contract/defaults.js';
import { SCORE_NAMES } from '../../src/contract/vocabulary.js';
import { isControl } from '../../src/decision/control.js';
import { GATE_NAMES, gateAt, gatesOfIntent } from '../../src/decision/gates.js';
import { defaultPolicy, servedPolicy } from '../../src/decision/policy.js';
import { thresholdsOf } from '../../src/decision/thresholds.js';
import { fitRuns } from '../../src/fitting/in-memory.js';
import { binomialCdf } from '../../src/statistics/bounds/binomial.js';
import { seededRandom } from '../../src/statistics/random.js';
import { times } from '../scoring/shorthand.js';
import { simulation } from '../support/trials.js';
import { servedScores, shareOf, simulatedAgent, ungatedExample } from './simulation.js';
import { labelled } from './uniform.js';

const LEVEL = 0.9;
const INTENTS = ['faq', 'refund'];
const SHIFTS = [0, 0.1, 0.2];

/** Runs whose confidence and whose calls each tell something. Refunds score lower, and all do by `shift`. */
function agentOf(seed) {
  const [random, agent] = [seededRandom(seed), simulatedAgent(seed)];
  return (count, shift, fields) =>
    times(count, () => {
      const [correct, intent] = [random() < 0.7, INTENTS[Number(random() < 0.35)]];
      const score = () =>
        Math.max(0, (correct ? 0.5 : 0.25) + 0.5 * random() - shift - (intent === 'refund' ? 0.1 : 0));
      const call = { tool: 'think', runConfidence: score(), confidence: score() };
      return agent.run({
        correct,
        intent,
        events: [
          { id: '1', ...call },
          { id: '2', ...call, cost: 50 },
        ],
        ...fields,
      });
    });
}

const TRUTH = new Map(SHIFTS.map((shift) => [shift, agentOf(999)(2500, shift).map(ungatedExample)]));

const settingsChange = fc.record({
  maxNeedlessRecovery: fc.constantFrom(0.1, 0.3),
  maxAcceptedError: fc.constantFrom(null, null, 0.25),
  maxFalseStop: fc.constantFrom(0.1, 0.2),
  wrongAnswerCost: fc.constantFrom(null, null, null, 60),
  defaultStop: fc.constantFrom(0, 0, 0, 0.5),
  gatesByIntent: fc.boolean(),
});
const action = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      post: fc.integer({ min: 40, max: 110 }),
      by: fc.constantFrom('test', 'test', 'judge', 'few'),
    }),
  },
  { weight: 2, arbitrary: fc.constant({ fit: true }) },
  { weight: 1, arbitrary: fc.record({ stray: fc.constantFrom('staging', 'Test') }) },
  { weight: 1, arbitrary: fc.record({ audit: fc.constantFrom(1, 2, 4) }) },
  { weight: 1, arbitrary: fc.record({ deploy: fc.constantFrom(...SHIFTS) }) },
  { weight: 1, arbitrary: fc.record({ erase: fc.constantFrom(0.3, 1) }) },
  { weight: 2, arbitrary: fc.record({ set: settingsChange }) },
);
const history = fc.record({
  obeys: fc.constantFrom('never', 'openly', 'silently'),
  actions: fc.array(action, { minLength: 9, maxLength: 12 }),
});

/** Plays a history as the service would, and gives the last policy with the runs that it is true of. */
function play({ obeys, actions }, seed) {
  const agent = agentOf(seed);
  let [runs, policy] = [[], null];
  let settings = { ...DEFAULT_SETTINGS, guaranteeLevel: LEVEL, controlShare: 0.3 };
  let release = { version: 'v0', shift: 0 };

  function post(count, by) {
    const served = servedPolicy(policy ?? defaultPolicy('sim', settings), settings, release.version);
    const { stop, recovery, policy: number, controlShare } = thresholdsOf(served, 'reported');
    for (const [i, run] of agent(count, release.shift, { version: release.version }).entries()) {
      const control = obeys === 'openly' && isControl('sim', run.id, controlShare);
      const stamp = obeys === 'openly' && { policy: number, control };
      const { runConfidence } = run.events[0];
      // This judge goes by the agent's own score, which flatters any gate.
      const label = by === 'judge' ? ['judge', runConfidence + release.shift > 0.55] : ['test', run.correct];
      const [stopped, handedOver] = [stop, recovery].map(
        (gate) => obeys !== 'never' && !control && runConfidence < gate,
      );
      const cutShort = stopped
        ? { events: run.events.slice(0, 1) }
        : handedOver && { confidence: runConfidence };
      const ending =
        cutShort || (by === 'few' && i % 4 > 0)
          ? { ...run, correct: null, ...(cutShort && { ...cutShort, outcome: 'stopped' }) }
          : labelled(run, label);
      runs.push({ ...ending, ...stamp, truth: run.correct });
    }
  }

  for (const [index, step] of [...actions, { post: 150, by: 'test' }, { fit: true }].entries()) {
    const { version } = release;
    if (step.post) post(step.post, step.by);
    if (step.stray)
      runs.push(
        ...agent(100, 0, { version, environment: step.stray }).filter(
          ({ correct, events }) => !correct || events[0].runConfidence > 0.7,
        ),
      );
    if (step.audit)
      runs = runs.map((run, i) =>
        run.labels?.at(-1).source === 'judge' && i % step.audit === 0
          ? labelled(run, ['judge', run.correct], ['human', run.truth])
          : run,
      );
    if (step.deploy !== undefined) release = { version: `v${index + 1}`, shift: step.deploy };
    if (step.erase) runs = runs.slice(Math.ceil(step.erase * runs.length));
    if (step.set) settings = { ...settings, ...step.set };
    if (!step.fit) continue;
    const now = runs.at(-1)?.at ?? '2026';
    policy = fitRuns(runs, { agent: 'sim', version, settings, now, previous: policy }).policy;
  }
  return { policy, truth: TRUTH.get(release.shift) };
}

/** Each gate that promises a bound, with whether it breaks that. */
function promisesOf({ policy, truth }) {
  return GATE_NAMES.flatMap((name) => {
    const scores = servedScores(policy, name, truth);
    return [undefined, ...INTENTS].flatMap((intent) => {
      const set = intent ? gatesOfIntent(policy, intent) : policy;
      const { bounds, maxRate, threshold, fromVersion } = set ? gateAt(set.gates, name) : {};
      if (!maxRate || !threshold || fromVersion !== undefined) return [];
      const runs = truth
        .map((run, i) => ({ ...run, fires: scores[i] < threshold }))
        .filter((run) => (intent ?? run.intent) === run.intent);
      const rate =
        bounds === 'maxAcceptedError'
          ? shareOf(
              runs.filter(({ fires }) => !fires),
              ({ correct }) => !correct,
            )
          : shareOf(
              runs.filter(({ correct }) => correct),
              ({ fires }) => fires,
            );
      const kinds = [
        bounds,
        name.score,
        ...(intent ? ['intent'] : []),
        ...(policy.settings.wrongAnswerCost ? ['costs'] : []),
      ];
      return { kinds, broken: rate > maxRate };
    });
  });
}

simulation('gates break their bounds no more often than they state', () => {
  const gates = fc.sample(history, { seed: 1, numRuns: 60 }).map(play).flatMap(promisesOf);
  for (const kind of [
    'maxNeedlessRecovery',
    'maxAcceptedError',
    'maxFalseStop',
    // These agents have no judge: `test/loop` has one that does.
    ...SCORE_NAMES.filter((score) => score !== 'judge'),
    'next',
    'intent',
    'costs',
  ]) {
    const promised = gates.filter(({ kinds }) => kinds.includes(kind));
    const broken = promised.filter((gate) => gate.broken).length;
    expect(promised.length, kind).toBeGreaterThan(50);
    expect(
      binomialCdf(broken - 1, promised.length, 1 - LEVEL),
      `${kind}: ${broken} of ${promised.length}`,
    ).toBeLessThan(0.95);
  }
});
