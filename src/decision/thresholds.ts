import type { Gate, Policy } from '../contract/policy.js';
import type { Guarantee, Thresholds } from '../contract/thresholds.js';
import type { ScoreName } from '../contract/vocabulary.js';
import { thresholdOf } from './gates.js';

/** The plain numbers for one score, which an agent can put into its own `if`. */
export function thresholdsOf(policy: Policy, score: ScoreName): Thresholds {
  const { gates, settings } = policy;
  const { maxAttempts: _, ...attempts } = gates.attempts;
  return {
    agent: policy.agent,
    policy: policy.policy,
    score,
    recovery: thresholdOf(gates.recovery[score], settings.defaultRecovery),
    stop: thresholdOf(gates.stop[score], settings.defaultStop),
    maxAttempts: maxAttemptsOf(policy),
    controlShare: policy.controlShare,
    gates: { recovery: guaranteeOf(gates.recovery[score]), stop: guaranteeOf(gates.stop[score]), attempts },
  };
}

export function maxAttemptsOf({ gates, settings }: Policy): number {
  return gates.attempts.maxAttempts ?? settings.defaultMaxAttempts;
}

function guaranteeOf({ threshold: _, ...guarantee }: Gate): Guarantee {
  return guarantee;
}
