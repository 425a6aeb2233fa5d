// What a certificate rests on. Each promise stands beside a fit that lacks the knowledge, and breaks it.
import { mean } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/contract/defaults.js';
import { SCORE_NAMES } from '../../src/contract/vocabulary.js';
import { assess } from '../../src/decision/assess.js';
import { servedPolicy } from '../../src/decision/policy.js';
import { thresholdsOf } from '../../src/decision/thresholds.js';
import { recommend } from '../../src/fitting/choose.js';
import { neymanPearsonThreshold } from '../../src/statistics/bounds/thresholds.js';
import { seededRandom } from '../../src/statistics/random.js';
import { times } from '../scoring/shorthand.js';
import { recoveringAgent } from './costs/recovering.js';
import { brokenTooOften, correctOnes, policyOf, shareOf, simulatedAgent } from './simulation.js';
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

  test('alone, is taken at its word, and the gate says so', () => {
    const policy = policyOf(withAudit(1), { maxAcceptedError: 0.2 });
    expect(policy.gates.recovery.reported).toMatchObject({ status: 'certified', basis: 'judge' });
    expect(errorOf(policy)).toBeGreaterThan(0.3);
  });

  test('with an audit, certifies nothing and does not bias the model', () => {
    const policy = policyOf(withAudit(3), { maxAcceptedError: 0.2 });
    expect(policy.gates.recovery.reported).toMatchObject({ status: 'certified', basis: 'human' });
    expect(errorOf(policy)).toBeLessThan(0.2);
    const stated = mean(fresh.map((run) => assess(policy, run).scores.probability));
    expect(Math.abs(stated - shareOf(fresh, (run) => run.correct))).toBeLessThan(0.04);
  });

  test('is not trusted once an audit has exposed it, though that is too small to certify', () => {
    const { status, reason } = policyOf(withAudit(40), { maxNeedlessRecovery: 0.02 }).gates.recovery.reported;
    expect([status, reason]).toEqual(['default', expect.stringContaining('audited')]);
  });
});

describe('overruled labels', () => {
  const runs = uniformAgent(2)(45);
  const previous = policyOf(runs.map((run) => labelled(run, ['external', run.confidence > 0.55])));
  const later = '2027-02-01T00:00:00.000Z';
  const overruled = runs.map((run, i) =>
    labelled(run, ['external', run.confidence > 0.55], ['human', i % 3 === 0, later]),
  );

  test('end the certificate that rested on them, also when its oldest runs are no longer read', () => {
    expect(statusOf(previous)).toBe('certified');
    expect(statusOf(policyOf(overruled, { previous }))).toBe('default');
    expect(statusOf(policyOf(overruled.slice(20), { previous }))).toBe('default');
    expect(statusOf(policyOf(runs.slice(20), { previous }))).toBe('certified');
  });
});

describe('gated runs', () => {
  const stamp = { policy: 1, control: false };

  test.each([
    [0.2, 'withdrawn'],
    [0, 'certified'],
  ])('whose scores fall by %d leave a recovery gate %s', (shift, status) => {
    const agent = uniformAgent(3);
    const before = agent(300);
    expect(statusOf(policyOf([...before, ...agent(500, stamp, shift)], { previous: policyOf(before) }))).toBe(
      status,
    );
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
  const runs = uniformAgent(5)(600).map(asStep);
  const isStopped = (run) => run.events[0].runConfidence < 0.55;
  const stopOf = (times) => {
    const input = {
      agent: 'sim',
      number: 1,
      version: null,
      settings: DEFAULT_SETTINGS,
      now: '2027',
      previous: null,
    };
    const unmarkedStops = { times, labelledShare: 1 };
    return reported(
      fitPolicy({ ...input, runs: runs.filter((run) => !isStopped(run)), unmarkedStops }).policy,
    ).stop;
  };
  expect(trueRate(stopOf(runs.filter(isStopped).map(({ at }) => at)))).toBeLessThan(0.05);
  expect(trueRate(stopOf([]))).toBeGreaterThan(0.1);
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
    expect(reported(previous).recovery).toBeLessThan(DEFAULT_SETTINGS.defaultRecovery);
  });

  test('on accepted error, accepts no more than the looser bound did', () => {
    const runs = simulatedAgent(9).answers(1000);
    const previous = policyOf(runs, { maxAcceptedError: 0.2 });
    const strict = policyOf(runs, { previous, maxAcceptedError: 0.001 });
    expect([statusOf(strict), reported(strict).recovery]).toEqual(['default', reported(previous).recovery]);
    expect(reported(previous).recovery).toBeGreaterThan(DEFAULT_SETTINGS.defaultRecovery);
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

  test('are decided by their own gates under gatesByIntent', () => {
    const refunds = correctOnes(agent(1000, { intent: 'refund' }, 0.2));
    const served = servedPolicy(policy, { ...DEFAULT_SETTINGS, gatesByIntent: true }, null);
    expect(shareOf(refunds, (run) => assess(served, run).answer === 'recover')).toBeLessThan(0.1);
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

  test('is explained where another gate looks better', () => {
    const bound = { bounds: 'maxNeedlessRecovery', maxRate: 0.1, guaranteeLevel: 0.95 };
    const catches = { reported: [0.3, 0.2], evidence: [0.8, 0.4], probability: [0.7, 0.6] };
    const certifyAt = (score, asked) => ({
      status: 'certified',
      runs: 200,
      caught: catches[score][+(asked !== bound)],
    });
    const recovery = Object.fromEntries(SCORE_NAMES.map((score) => [score, certifyAt(score, bound)]));
    const { gates, recommended } = recommend({ recovery }, bound, certifyAt);
    expect(recommended).toBe('probability');
    expect(SCORE_NAMES.filter((score) => gates.recovery[score].reason)).toEqual(['evidence']);
  });

  test('keeps its promise though it is the best of three, which the luckiest of three does not', () => {
    const random = seededRandom(13);
    const bound = { bounds: 'maxNeedlessRecovery', maxRate: 0.1, guaranteeLevel: 0.95 };
    const rates = times(1000, () => {
      const samples = Object.fromEntries(SCORE_NAMES.map((score) => [score, times(200, random)]));
      const certifyAt = (score, asked) => {
        const threshold = neymanPearsonThreshold(samples[score], asked);
        return { status: 'certified', runs: 200, threshold, caught: threshold };
      };
      const recovery = Object.fromEntries(SCORE_NAMES.map((score) => [score, certifyAt(score, bound)]));
      const { gates, recommended } = recommend({ recovery }, bound, certifyAt);
      return [
        gates.recovery[recommended].threshold,
        Math.max(...SCORE_NAMES.map((score) => recovery[score].threshold)),
      ];
    });
    expect(
      [0, 1].map((way) =>
        brokenTooOften(
          rates.map((pair) => pair[way]),
          0.1,
          0.05,
        ),
      ),
    ).toEqual([false, true]);
  });
});
