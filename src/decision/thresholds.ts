import { FIRST_RECOVERY } from '../contract/defaults.js';
import type { Gate, Policy } from '../contract/policy.js';
import type { Guarantee, Thresholds } from '../contract/thresholds.js';
import type { ScoreName } from '../contract/vocabulary.js';
import type { PlainScores } from '../scoring/trajectory.js';
import { followedStopOf, gateAt, gatesOfIntent, inForce, recommendedOf } from './gates.js';
import { readsJudge, statesOf } from './model.js';
import { riskOf } from './risks.js';

/** The plain numbers for one score, which an agent can put into its own `if`. */
export function thresholdsOf(served: Policy, score: ScoreName, intent?: string): Thresholds {
  const policy = (score === 'judge' && statesOf(served).find(readsJudge)) || served;
  const own = intent === undefined ? undefined : gatesOfIntent(policy, intent);
  // Under `gatesByIntent`, assessments follow all of an intent's own gates, and so must these numbers.
  const set = own && (policy.settings.gatesByIntent || inForce(own.gates.recovery[score])) ? own : policy;
  const [recovery, stop] = [set.gates.recovery[score], set.gates.stop[score]];
  const followed = followedStopOf(set);
  const next = gateAt(set.gates, followed);
  const { maxAttempts: _, ...attempts } = policy.gates.attempts;
  return {
    agent: policy.agent,
    policy: policy.policy,
    score,
    recommended: recommendedOf(set),
    intent: set === own ? (intent ?? null) : null,
    recovery: Math.max(0, thresholdOf(recovery, defaultRecoveryOf(policy, score))),
    handOver: recovery.handOver ?? 0,
    stop: thresholdOf(stop, policy.settings.defaultStop),
    maxAttempts: maxAttemptsOf(policy),
    controlShare: policy.controlShare,
    expectedCost: recovery.expectedCost ?? null,
    costUnit: policy.settings.costUnit,
    outlook: (set === policy && policy.outlook) || null,
    gates: { recovery: guaranteeOf(recovery), stop: guaranteeOf(stop), attempts },
    next: {
      score: followed.score,
      threshold: thresholdOf(next, policy.settings.defaultStop),
      ...guaranteeOf(next),
    },
  };
}

/** The number that a gate serves, given the agent's default. */
export function thresholdOf(gate: Gate, fallback: number): number {
  const { threshold = fallback } = gate;
  return inForce(gate) ? threshold : riskOf(gate).safer(threshold, fallback);
}

export function defaultRecoveryOf(
  { defaults, settings }: Pick<Policy, 'defaults' | 'settings'>,
  score: ScoreName,
): number {
  return settings.defaultRecovery ?? defaults?.[score]?.threshold ?? FIRST_RECOVERY;
}

export const TIE_BREAK = 0.001;

/**
 * A judge may give a third of all runs its lowest score, and a default may hold back only a tenth. So a default
 * reads it less `TIE_BREAK`, plus this. An agent's own `if` reads it plain, and then lets the whole tie through.
 */
export function tieBreakOf({ evidence, reported }: PlainScores): number {
  return TIE_BREAK * (evidence ?? reported ?? 1);
}

export function maxAttemptsOf({ gates, settings }: Policy): number {
  return gates.attempts.maxAttempts ?? settings.defaultMaxAttempts;
}

function guaranteeOf(gate: Gate): Guarantee {
  const { threshold, handOver, expectedCost, certifiedOn, byIntent, ...guarantee } = gate;
  return guarantee;
}
