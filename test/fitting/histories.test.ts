// Random histories of posts, relabels, settings, deploys and fits, played against a known truth.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/contract/defaults.js';
import { servedUpTo, withPolicies } from '../../src/contract/rules/eligibility.js';
import { isControl } from '../../src/decision/control.js';
import { defaultPolicy, servedPolicy } from '../../src/decision/policy.js';
import { thresholdsOf } from '../../src/decision/thresholds.js';
import { binomialCdf } from '../../src/statistics/bounds/binomial.js';
import { asStep, labelled, trueRate, uniformAgent } from './uniform.js';

const LEVEL = 0.9;

const action = fc.oneof(
  { weight: 5, arbitrary: fc.record({ post: fc.integer({ min: 40, max: 110 }), judged: fc.boolean() }) },
  { weight: 3, arbitrary: fc.constant({ fit: true }) },
  { weight: 1, arbitrary: fc.record({ audit: fc.constantFrom(1, 2, 4) }) },
  { weight: 1, arbitrary: fc.record({ deploy: fc.constantFrom(0, 0.1, 0.2) }) },
  {
    weight: 2,
    arbitrary: fc.record({
      set: fc.record({
        maxNeedlessRecovery: fc.constantFrom(0.05, 0.1, 0.3),
        maxFalseStop: fc.constantFrom(0.05, 0.2),
        defaultStop: fc.constantFrom(0, 0, 0.6),
      }),
    }),
  },
);

const history = fc.record({
  obeys: fc.constantFrom('never', 'openly', 'silently'),
  actions: fc.array(action, { minLength: 9, maxLength: 12 }),
});

/** Plays a history as the service would, and gives each gate that ends up certified with its true rate. */
function play({ obeys, actions }, seed) {
  const agent = uniformAgent(seed);
  let [runs, stops, gated] = [[], [], []];
  let settings = { ...DEFAULT_SETTINGS, guaranteeLevel: LEVEL, controlShare: 0.3 };
  let release = { version: 'v0', shift: 0 };
  let policy = null;
  const served = () =>
    policy ? servedPolicy(policy, settings, release.version) : defaultPolicy('sim', settings);

  function post(count, judged) {
    const { stop, policy: number, controlShare } = thresholdsOf(served(), 'reported');
    for (const run of agent(count, { version: release.version }, release.shift)) {
      const control = obeys === 'openly' && isControl('sim', run.id, controlShare);
      const stamp = obeys === 'openly' && { policy: number, control };
      // This judge goes by the agent's own score, which flatters any gate.
      const label = judged ? ['judge', run.confidence + release.shift > 0.6] : ['test', run.correct];
      if (obeys === 'never' || control || run.confidence >= stop)
        runs.push({ ...labelled(asStep(run), label), ...stamp, truth: run.correct, eventCount: 1 });
      else if (!stamp) stops.push(run);
    }
  }

  function audit(every) {
    const audited = (run) => labelled(run, ['judge', run.correct], ['human', run.truth, runs.at(-1).at]);
    runs = runs.map((run, i) =>
      run.labels.at(-1).source === 'judge' && i % every === 0 ? audited(run) : run,
    );
  }

  function refit() {
    const { version } = release;
    const isOwn = (run) => run.version === version;
    const unmarkedStops = { times: stops.filter(isOwn).map(({ at }) => at), labelledShare: 1 };
    const input = { agent: 'sim', number: (policy?.policy ?? 0) + 1, version, settings, previous: policy };
    const window = withPool(runs.filter(isOwn), runs.toReversed());
    const now = runs.at(-1)?.at ?? '2026';
    policy = fitPolicy({ ...input, now, runs: window, gatedPolicies: gated, unmarkedStops }).policy;
    gated = servedUpTo(policy).gated;
  }

  for (const [index, step] of [...actions, { post: 100 }, { fit: true }].entries()) {
    if (step.post) post(step.post, step.judged);
    if (step.audit) audit(step.audit);
    if (step.deploy !== undefined) release = { version: `v${index + 1}`, shift: step.deploy };
    if (step.set) settings = { ...settings, ...step.set };
    if (settings.defaultStop > 0) gated = withPolicies(gated, [policy?.policy ?? 0]);
    if (step.fit) refit();
  }

  const { recovery, stop, gates } = thresholdsOf(served(), 'reported');
  const stopped = obeys === 'never' ? 0 : trueRate(stop, release.shift);
  // A run that was stopped is never sent to recovery.
  const rates = {
    recovery: trueRate(recovery, release.shift) - stopped,
    stop: trueRate(stop, release.shift),
  };
  return Object.entries(rates)
    .filter(([name]) => gates[name].status === 'certified' && gates[name].basis !== 'judge')
    .map(([name, rate]) => ({ name, broken: rate > gates[name].maxRate }));
}

test('certified gates break their bounds no more often than they state', () => {
  const gates = fc.sample(history, { seed: 1, numRuns: 80 }).flatMap(play);
  for (const name of ['recovery', 'stop']) {
    const certified = gates.filter((gate) => gate.name === name);
    const broken = certified.filter((gate) => gate.broken).length;
    console.log(name, broken, certified.length);
    expect(certified.length, name).toBeGreaterThan(30);
    expect(binomialCdf(broken - 1, certified.length, 1 - LEVEL), `${name}: ${broken} broken`).toBeLessThan(
      0.95,
    );
  }
});
