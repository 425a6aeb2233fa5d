// What a certificate rests on. Each promise stands beside a fit that lacks the knowledge, and breaks it.

import { mean } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/contract/defaults.js';
import { independentVerdict } from '../../src/contract/rules/verdict.js';
import { perScore, SCORE_NAMES } from '../../src/contract/vocabulary.js';
import { assess } from '../../src/decision/assess.js';
import { intentKey } from '../../src/decision/gates.js';
import { servedPolicy } from '../../src/decision/policy.js';
import { thresholdsOf } from '../../src/decision/thresholds.js';
import { basisOf, certify } from '../../src/fitting/certify.js';
import { recommend } from '../../src/fitting/choose.js';
import { seededRandom } from '../../src/statistics/random.js';
import { times } from '../scoring/shorthand.js';
import { simulation } from '../support/trials.js';
import { recoveringAgent } from './costs/recovering.js';
import { brokenTooOften, correctOnes, fitOf, policyOf, shareOf, simulatedAgent } from './simulation.js';
import { asStep, labelled, trueRate, uniformAgent } from './uniform.js';

const reported = (policy, intent?) => thresholdsOf(policy, 'reported', intent);
const statusOf = (policy) => policy.gates.recovery.reported.status;

describe('a lenient judge', () => {
  const [agent, random] = [simulatedAgent(1), seededRandom(1)];
  const runs = agent.answers(2500).map((run) => ({ run, judged: random() < (run.correct ? 0.98 : 0.6) }));
  const withAudit = (every) =>
    runs.map(({ run, judged }, i) =>
      labelled(run, ['judge', judged], ...(i % every === 1 ? [['human', run.correct]] : [])),
    );
  const fresh = agent.answers(3000);
  const errorOf = (policy) =>
    shareOf(
      fresh.filter((run) => assess(policy, run).answer === 'accept'),
      (run) => !run.correct,
    );

  test('alone, certifies nothing, and the gate says so', () => {
    const { status, reason } = policyOf(withAudit(1), { maxAcceptedError: 0.2 }).gates.recovery.reported;
    expect([status, reason]).toEqual(['default', expect.stringContaining('audit')]);
  });

  test('with an audit, certifies nothing and does not bias the model', () => {
    const policy = policyOf(withAudit(3), { maxAcceptedError: 0.2 });
    expect(policy.gates.recovery.reported).toMatchObject({ status: 'certified', basis: 'human' });
    expect(errorOf(policy)).toBeLessThan(0.2);
    const stated = mean(fresh.map((run) => assess(policy, run).scores.probability));
    expect(Math.abs(stated - shareOf(fresh, (run) => run.correct))).toBeLessThan(0.04);
  });

  test('certifies nothing for the next release either', () => {
    const next = agent
      .answers(120)
      .map((run) => labelled({ ...run, version: 'v2' }, ['judge', run.correct || random() < 0.6]));
    const policy = policyOf([...withAudit(3).map((run) => ({ ...run, version: 'v1' })), ...next], {
      version: 'v2',
    });
    expect(policy.gates.recovery.reported).toMatchObject({ status: 'inherited', basis: 'human' });
  });

  test('is not trusted once an audit has exposed it, though that is too small to certify', () => {
    const { status, reason } = policyOf(withAudit(40), { maxNeedlessRecovery: 0.02 }).gates.recovery.reported;
    expect([status, reason]).toEqual(['default', expect.stringContaining('audit')]);
  });
});

test('thumbs certify nothing', () => {
  const runs = uniformAgent(2)(300).map((run) => ({ ...labelled(run, ['user', run.correct]), agent: 'sim' }));
  expect(runs.map(({ labels }) => independentVerdict(labels))).toEqual(runs.map(() => null));
});

describe('a model that was fitted on answers', () => {
  const [random, agent] = [seededRandom(17), simulatedAgent(17)];
  // Only the answer tells: a right one repeats what the tool said.
  const runs = (count) =>
    times(count, () => {
      const [correct, total] = [random() < 0.7, 100 + Math.floor(900 * random())];
      const events = [{ id: '1', tool: 'get_order', args: `${random()}`, output: `total ${total}` }];
      return agent.run({ correct, events, result: `The total is ${correct ? total : total + 7}.` });
    });
  const logs = runs(400);
  const policy = policyOf(logs);
  const bare = ({ result, ...run }) => run;

  test('leaves a run that asks without one to a model that never saw any', () => {
    const assessed = correctOnes(runs(600)).map((run) => assess(policy, bare(run)));
    expect(mean(assessed.map(({ scores }) => scores.probability))).toBeCloseTo(0.7, 1);
    expect(shareOf(assessed, ({ answer }) => answer !== 'accept')).toBeLessThan(0.1);
    const wrong = runs(300).filter((run) => !run.correct);
    expect(shareOf(wrong, (run) => assess(policy, run).answer === 'recover')).toBeGreaterThan(0.9);
  });

  test('gives way in `thresholds` once the agent is seen to ask so', () => {
    const decisions = [{ question: 'answer', after: 1, action: 'accept' }];
    const live = runs(300).map((run) => ({ ...run, policy: 1, decisions }));
    expect([policy.needs, policyOf([...logs, ...live]).needs]).toEqual([['result'], []]);
  });
});

describe.each([45, 400])('%i logs that end surer than their calls were', (count) => {
  const [agent, random] = [simulatedAgent(21), seededRandom(21)];
  const runs = (many) =>
    times(many, () => {
      const sure = random();
      const events = [{ id: '1', tool: 'look', output: 'found', runConfidence: 0.6 * sure }];
      return agent.run({ events, confidence: 0.6 + 0.4 * sure, correct: random() < 0.55 + 0.45 * sure });
    });
  const logs = runs(count);
  const policy = policyOf(logs);
  const bare = ({ confidence, ...run }) => run;
  const heldBack = (some, asked) =>
    shareOf(correctOnes(asked), (run) => assess(some, run).answer !== 'accept');

  test('certify their own confidence', () => {
    expect(policy.gates.recovery.reported.status).toBe('certified');
    expect(policy.gates.recovery.reported.threshold).toBeGreaterThan(0.59);
  });

  test('hold back few right answers of an agent that asks on its calls alone', () => {
    expect(heldBack(policy, runs(1000).map(bare))).toBeLessThan(0.1);
  });

  test('leave the running confidence to be certified by the runs that asked on it', () => {
    const decisions = [{ question: 'answer', after: 1, action: 'accept' }];
    const live = runs(600).map((run) => ({ ...run, policy: 1, decisions }));
    const { status, threshold } = policyOf([...logs, ...live]).gates.recovery.reported;
    expect([status, threshold > 0.02, threshold < 0.1]).toEqual(['certified', true, true]);
  });
});

test('a certificate ends with the labels that it rested on', () => {
  const runs = uniformAgent(2)(45).map((run) => labelled(run, ['external', run.confidence > 0.55]));
  const previous = policyOf(runs);
  const overruled = runs.map((run, i) => labelled(run, ['external', run.correct], ['human', i % 3 === 0]));
  expect([previous, policyOf(overruled, { previous })].map(statusOf)).toEqual(['certified', 'default']);
});

test('with every run erased, a fit leaves nothing of them', () => {
  const previous = policyOf(simulatedAgent(2).walks(300));
  const [after, never] = [fitOf([], { previous }), fitOf([])];
  expect(after.outOfFold).toEqual([]);
  expect({ ...after.policy, policy: 1, lineage: null }).toEqual({ ...never.policy, lineage: null });
});

simulation('a recovery that spoils half of the right answers that it sees does not break the bound', () => {
  const rates = times(60, (seed) => {
    const agent = recoveringAgent(seed, { mends: () => 0.4, spoils: 0.5 });
    const ungated = agent.runs(300, 0.5);
    return agent.needlessAt(reported(policyOf(ungated)).recovery);
  });
  expect(brokenTooOften(rates, 0.1, 0.05)).toBe(false);
  expect(mean(rates)).toBeGreaterThan(0.03);
});

describe('environments', () => {
  const agent = uniformAgent(14);
  const easy = (environment) =>
    agent(600, { environment }).map((run) => ({ ...run, confidence: 0.9 + run.confidence / 10 }));

  test.each([
    [undefined, 'staging'],
    ['PROD', 'staging'],
    ['live', 'Test'],
  ])('gates for %s do not rest on %s', (environment, other) => {
    const own = agent(150, { environment });
    const policy = policyOf([...own, ...easy(other)]);
    expect(policy.environments).toEqual([environment ?? 'production']);
    expect(policy.gates).toEqual(policyOf(own).gates);
    expect(statusOf(policy)).toBe('certified');
  });

  test('the setting names another', () => {
    const policy = policyOf([...agent(150), ...easy('staging')], { environment: 'staging' });
    expect([statusOf(policy), reported(policy).recovery > 0.9]).toEqual(['certified', true]);
  });

  test("another's runs serve only as inherited, and not once the first runs refute them", () => {
    const staged = policyOf([...agent(300, { environment: 'staging' }), ...agent(20)]);
    expect(staged.gates.recovery.reported).toMatchObject({ status: 'inherited', fromEnvironment: 'staging' });
    expect(reported(policyOf([...easy('staging'), ...agent(20)]))).toMatchObject({
      recovery: 0.5,
      gates: { recovery: { status: 'default' } },
    });
  });
});

describe('gated runs', () => {
  const stamp = { policy: 1, control: false };

  test.each([0.2, 0])('whose scores fall by %d are served a gate that holds for them', (shift) => {
    const agent = uniformAgent(3);
    const before = agent(300);
    const policy = policyOf([...before, ...agent(500, stamp, shift)], { previous: policyOf(before) });
    expect([statusOf(policy), policy.lineage.driftedAt !== null]).toEqual(['certified', shift > 0]);
    expect(trueRate(reported(policy).recovery, shift)).toBeLessThan(0.1);
  });

  test('withdraw a gate without a label while they score far lower, and give it back afterwards', () => {
    const agent = uniformAgent(3);
    const [logs, live] = [agent(300), (count, shift) => agent(count, { ...stamp, correct: null }, shift)];
    const [steady, outage, after] = [live(300, 0), live(60, 0.2), live(500, 0)];
    const statuses = [[steady], [steady, outage], [steady, outage, after]].map((later) =>
      statusOf(policyOf([...logs, ...later.flat()])),
    );
    expect(statuses).toEqual(['certified', 'withdrawn', 'certified']);
  });

  test('that recovery rescues are no drift, even without drafts', () => {
    const agent = recoveringAgent(4, { mends: () => 1, drafts: false });
    const before = agent.runs(600, 0);
    const previous = policyOf(before);
    const after = agent.runs(1500, reported(previous).recovery, stamp);
    expect(shareOf(correctOnes(after), ({ events }) => events.length > 1)).toBeGreaterThan(0.13);
    expect(statusOf(policyOf([...before, ...after], { previous }))).toBe('certified');
  });
});

test('runs that an agent stops by a rule of its own count against a stop gate', () => {
  // Wrong runs are dear, so that stopping pays even among those that the agent lets through.
  const runs = uniformAgent(5)(600).map(asStep);
  for (const { correct, events } of runs) if (!correct) events[1].cost *= 10;
  const isStopped = (run) => run.events[0].runConfidence < 0.55;
  const stopOf = (some) => reported(policyOf(some)).stop;
  expect(
    trueRate(stopOf(runs.map((run) => (isStopped(run) ? { ...run, outcome: 'stopped' } : run)))),
  ).toBeLessThan(0.05);
  expect(trueRate(stopOf(runs.filter((run) => !isStopped(run))))).toBeGreaterThan(0.1);
});

describe('a version for each deploy', () => {
  /** The policy of the last of twelve releases with 25 runs each. */
  function deploy(agent, first, shift, pools = true) {
    let runs = first;
    let policy = policyOf(runs, { version: 'first' });
    for (const version of times(12, (i) => `v${i}`)) {
      const own = agent(25, { version, control: true }, shift);
      runs = [...runs, ...own];
      policy = policyOf(pools ? runs : own, { previous: policy, version });
    }
    return policy;
  }

  test('gets a gate from the pooled runs, which no release has enough for', () => {
    const { recovery, gates } = reported(deploy(uniformAgent(6), [], 0));
    expect(gates.recovery).toMatchObject({ status: 'inherited', fromVersion: 'v10' });
    expect(trueRate(recovery)).toBeLessThan(0.1);
    expect(statusOf(deploy(uniformAgent(6), [], 0, false))).toBe('default');
  });

  test('is watched, and leaves out the runs from before its scores fell', () => {
    const agent = uniformAgent(7);
    const first = agent(400, { version: 'first' });
    const { recovery, gates } = reported(deploy(agent, first, 0.2));
    expect(gates.recovery.status).toBe('inherited');
    expect(trueRate(recovery, 0.2)).toBeLessThan(0.1);
    expect(trueRate(reported(policyOf(first, { version: 'first' })).recovery, 0.2)).toBeGreaterThan(0.4);
  });
});

describe('a bound that is too strict to certify', () => {
  test('fires no more than the runs allow, nor than the looser bound did', () => {
    const runs = uniformAgent(8)(200, {}, 0.2);
    const loose = policyOf(runs);
    expect(reported(policyOf(runs, { maxNeedlessRecovery: 0.01 })).recovery).toBeLessThanOrEqual(
      reported(loose).recovery,
    );
    const few = runs.slice(0, 25);
    const previous = policyOf(few, { maxNeedlessRecovery: 0.3 });
    const strict = policyOf(few, { previous: policyOf(few, { previous }) });
    expect([statusOf(strict), reported(strict).recovery]).toEqual(['default', reported(previous).recovery]);
    expect(reported(previous).recovery).toBeLessThan(0.5);
  });

  test('on accepted error, accepts no more than the looser bound did', () => {
    const runs = simulatedAgent(9).answers(1000);
    const previous = policyOf(runs, { maxAcceptedError: 0.2 });
    const strict = policyOf(runs, { previous, maxAcceptedError: 0.001 });
    expect([statusOf(strict), reported(strict).recovery]).toEqual(['default', reported(previous).recovery]);
    expect(reported(previous).recovery).toBeGreaterThan(0.5);
  });
});

describe('two kinds of task', () => {
  const agent = uniformAgent(10);
  const policy = policyOf(
    times(150, () => [...agent(9, { intent: 'faq' }), ...agent(1, { intent: 'refund' }, 0.2)]).flat(),
  );

  test('each get a gate that holds for it, which the pooled one does not', () => {
    expect(reported(policy, 'refund').intent).toBe('refund');
    expect(trueRate(reported(policy, 'refund').recovery, 0.2)).toBeLessThan(0.1);
    expect(trueRate(reported(policy).recovery, 0.2)).toBeGreaterThan(0.3);
    expect(reported(policy, 'rare')).toEqual(reported(policy));
    expect(JSON.stringify(policy)).not.toContain('refund');
  });

  test('are each watched for drift, which the pooled gate would not see', () => {
    const mixed = (rounds, fields, shift) =>
      times(rounds, () => [
        ...agent(9, { intent: 'faq', ...fields }, 0.2),
        ...agent(1, { intent: 'refund', ...fields }, shift),
      ]).flat();
    const before = mixed(200, {}, 0);
    const previous = policyOf(before);
    const after = policyOf([...before, ...mixed(100, { policy: 1, control: true }, 0.2)], { previous });
    expect(trueRate(reported(previous, 'refund').recovery, 0.2)).toBeGreaterThan(0.4);
    expect(reported(after, 'refund').intent).toBe('refund');
    expect(trueRate(reported(after, 'refund').recovery, 0.2)).toBeLessThan(0.1);
    expect(after.lineage.driftedAt).toBeNull();
  });

  test('are decided by their own gates under gatesByIntent', () => {
    const refunds = correctOnes(agent(1000, { intent: 'refund' }, 0.2));
    const served = servedPolicy(policy, { ...DEFAULT_SETTINGS, gatesByIntent: true }, null);
    expect(shareOf(refunds, (run) => assess(served, run).answer === 'recover')).toBeLessThan(0.1);
  });

  test('are given the very numbers that decide them, also where those are defaults', () => {
    const settings = { ...DEFAULT_SETTINGS, gatesByIntent: true };
    const { gates } = policy.intents[intentKey('refund')];
    const own = {
      gates: { ...gates, recovery: { ...gates.recovery, reported: { status: 'default' } } },
      recommended: 'reported',
    };
    const served = servedPolicy({ ...policy, intents: { [intentKey('refund')]: own } }, settings, null);
    const { gate } = assess(served, agent(1, { intent: 'refund' })[0]);
    expect(reported(served, 'refund').recovery).toBe(gate.threshold);
  });
});

test('`caught` is what the served gate catches on tied scores', () => {
  const agent = simulatedAgent(11);
  const tied = (count) =>
    agent.answers(count).map((run) => ({ ...run, confidence: Math.round(5 * run.confidence) / 5 }));
  const wrong = tied(4000).filter((run) => !run.correct);
  for (const policy of times(3, () => policyOf(tied(800)))) {
    const { threshold, caught } = policy.gates.recovery.probability;
    expect(
      Math.abs(caught - shareOf(wrong, (run) => assess(policy, run).scores.probability < threshold)),
    ).toBeLessThan(0.07);
  }
});

describe('the recommended gate', () => {
  test('is the one that catches most, and answers follow it', () => {
    const runs = uniformAgent(12)(120).map((run, i) => ({
      ...run,
      events: [{ id: '1', tool: 'grep', matches: i % 7 }],
    }));
    const policy = policyOf(runs);
    const { recommended } = reported(policy);
    expect(policy.gates.recovery.evidence.status).toBe('certified');
    expect(recommended).not.toBe('evidence');
    expect(assess(policy, runs[0]).decidedBy).toBe(recommended);
  });

  const bound = { bounds: 'maxNeedlessRecovery', maxRate: 0.1, guaranteeLevel: 0.95 };

  /** Three scores on which correct runs lie evenly from 0 to 1, and wrong ones from 0 to the score's `reach`. */
  function contest(random, reach) {
    const bases = perScore((score) => {
      const examples = times(400, (i) => ({
        correct: i < 200,
        firstCorrect: i < 200,
        score: random() * (i < 200 ? 1 : reach[score]),
      }));
      const scorer = {
        name: { action: 'recovery', score },
        scoreOf: (run) => run.score,
      };
      const cases = examples.map((example) => ({
        score: example.score,
        verdict: example.correct,
        run: example,
      }));
      return basisOf(scorer, { examples, all: cases, ungated: cases, unlabelled: [] }, bound);
    });
    const recovery = perScore((score) => certify(bases[score]));
    return { alone: recovery, ...recommend({ recovery }, bases) };
  }

  test('is `probability` unless another is clearly better', () => {
    const random = seededRandom(15);
    const winners = (reach) => times(50, () => contest(random, reach).recommended);
    expect(
      shareOf(
        winners({ reported: 0.3, evidence: 0.3, probability: 0.3 }),
        (score) => score === 'probability',
      ),
    ).toBeGreaterThan(0.6);
    expect(new Set(winners({ reported: 0.05, evidence: 1, probability: 0.5 }))).toEqual(
      new Set(['reported']),
    );
  });

  test('keeps its promise though it is the best of three, which the luckiest of three does not', () => {
    const random = seededRandom(13);
    const contests = times(1000, () => contest(random, { reported: 0.2, evidence: 0.2, probability: 0.2 }));
    const served = contests.map(({ gates, recommended }) => gates.recovery[recommended].threshold);
    const luckiest = contests.map(({ alone }) =>
      Math.max(...SCORE_NAMES.map((score) => alone[score].threshold)),
    );
    expect([served, luckiest].map((rates) => brokenTooOften(rates, 0.1, 0.05))).toEqual([false, true]);
  });

  test('is a default that beats chance, while no certified gate does', () => {
    const agent = uniformAgent(16);
    const scored = (count, correct, confidence) => agent(count, { correct, confidence });
    // One correct run of the thirty scores lowest of all, so a certified threshold can never fire.
    const runs = [
      ...scored(1, true, 0.1),
      ...scored(6, false, 0.2),
      ...scored(10, false, 0.9),
      ...scored(29, true, 0.9),
    ];
    const { recovery, gates } = reported(
      policyOf(
        [...runs, ...scored(10, null, 0.9)].map((run, i) => ({ ...run, task: i < 46 ? run.id : 'same' })),
      ),
    );
    expect(gates.recovery).toMatchObject({
      status: 'default',
      caught: 6 / 16,
      reason: expect.stringContaining('beat chance'),
    });
    expect(recovery).toBeGreaterThan(0.2);
  });
});
