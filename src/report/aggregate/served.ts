// The gates that an agent's assessments really follow.

import type { Gate, Policy } from '../../contract/policy.js';
import type { Report } from '../../contract/report.js';
import { gatesFor } from '../../decision/decide.js';
import { followedStopOf, gateAt, inForce, intentKey, recommendedOf } from '../../decision/gates.js';
import { thresholdsOf } from '../../decision/thresholds.js';

/** The recovery gate that `answer` follows and the stop gate that `next` does, for one intent or for all. */
export function followedGates(policy: Policy, intent?: string): Record<'recovery' | 'stop', Gate> {
  const set = intent === undefined ? policy : gatesFor(policy, intent);
  return { recovery: set.gates.recovery[recommendedOf(set)], stop: gateAt(set.gates, followedStopOf(set)) };
}

export function servedOf(policy: Policy, hasEvents: boolean, intent?: string): Report['served'] {
  const set = intent === undefined ? policy : gatesFor(policy, intent);
  // Until a gate is in force, a run without calls is decided on its own confidence.
  const score =
    hasEvents || inForce(followedGates(policy, intent).recovery) ? recommendedOf(set) : 'reported';
  const thresholds = thresholdsOf(policy, score, set === policy ? undefined : intent);
  return { ...thresholds, recommended: score, version: policy.version };
}

/** How often a gate breaks its promise among the runs of one intent. */
export function rateOf({ byIntent }: Gate, intent: string): { runs: number; rate: number } | null {
  const { count = 0, n = 0 } = byIntent?.[intentKey(intent)] ?? {};
  return n > 0 ? { runs: n, rate: count / n } : null;
}

export function gateRatesOf(policy: Policy, intent: string): Report['intents'][number]['gateRates'] {
  const { recovery, stop } = followedGates(policy, intent);
  return { recovery: rateOf(recovery, intent), stop: rateOf(stop, intent) };
}

/** The recovery gate that this intent is served in place of the one for all, if any. */
export function ownGateOf(policy: Policy, intent: string): Report['intents'][number]['ownGate'] {
  const set = gatesFor(policy, intent);
  if (set === policy) return null;
  const { score, recovery, handOver, gates } = thresholdsOf(policy, recommendedOf(set), intent);
  return { score, recovery, handOver, status: gates.recovery.status };
}
