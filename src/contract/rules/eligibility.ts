// Which runs are a fair sample of what an agent does when no gate interferes.
import type { Lineage, Policy } from '../policy.js';
import type { RunFields } from '../run.js';

/** What a run says about the gates that it obeyed. */
export type Obedience = Pick<RunFields, 'policy' | 'control' | 'gated' | 'outcome'>;

/**
 * A run that a gate cut short has no outcome, whatever its label says. No score gate stops a control
 * run, so however that ends is what happens without them.
 */
export function wasCutShort({ outcome, control }: Obedience): boolean {
  return outcome === 'stopped' && !control;
}

/** It does not say whether it obeyed any gate. */
export function isUnstamped({ policy, control }: Obedience): boolean {
  return policy === undefined && control === undefined;
}

/** Stretches of policy numbers, each as its first and last. */
export type PolicyRanges = Lineage['gatedPolicies'];

/** The newest policy that was served, and which of them had gates. This is recorded as they are served. */
export type ServedPolicies = { latest: number; gated: PolicyRanges };

/**
 * Whether no gate could have cut the run short. The survivors of a gate all score above it, so
 * certifying on them would raise it at every fit. A policy that was never served here may have had any gates.
 */
export function isUngated(run: Obedience, { latest, gated }: ServedPolicies): boolean {
  const { policy, control } = run;
  if (control || wasCutShort(run)) return control === true;
  if (policy === undefined) return control === undefined;
  return policy <= latest && !gated.some(([first, last]) => first <= policy && policy <= last);
}

/** As far as this policy knows. */
export function servedUpTo({ policy, lineage, settings }: Policy): ServedPolicies {
  return {
    latest: policy,
    gated: withPolicies(lineage.gatedPolicies, settings.defaultStop > 0 ? [policy] : []),
  };
}

export function withPolicies(ranges: PolicyRanges, numbers: readonly number[]): PolicyRanges {
  const all = [...ranges, ...numbers.map((number) => [number, number] as const)].sort((a, b) => a[0] - b[0]);
  const joined: PolicyRanges = [];
  for (const [first, last] of all) {
    const before = joined.at(-1);
    if (before && first <= before[1] + 1) before[1] = Math.max(before[1], last);
    else joined.push([first, last]);
  }
  return joined;
}
