// What a fit takes over from the policy before it, where its own runs are too few.

import { isDeepStrictEqual } from 'node:util';
import type { Gate, Policy } from '../../contract/policy.js';
import type { Settings } from '../../contract/settings.js';
import type { GateName } from '../../decision/gates.js';
import {
  buildGates,
  gateAt,
  inForce,
  inherited,
  isInherited,
  mapGates,
  recommendedOf,
  usesModel,
} from '../../decision/gates.js';
import { modelOf, NO_MODEL, predictorFor } from '../../decision/model.js';
import { forScorer, withReportedGatesOnly } from '../../decision/policy.js';
import { boundOf, riskOf } from '../../decision/risks.js';
import { SCORER_REVISION } from '../../scoring/revision.js';
import type { Example } from '../example.js';
import { ifSafer } from '../gates/certify.js';
import type { Gated } from '../gates/fit-gates.js';
import { ENOUGH_OWN_RUNS } from '../window.js';

const NO_GATE: Gate = { status: 'default', reason: 'it waits for a model of its own release' };

const DRIFTED =
  'the data drifted: a gate broke its bound on recent runs, and only later runs can certify a new one';

/** The settings that gates are chosen by, beside their bounds. */
export const COST_SETTINGS = ['wrongAnswerCost', 'handOverCost', 'recoveryCost', 'recoveryYield'] as const;

/** The gates that `previous` leaves to release `version`: those that still make the promise asked for. */
export function reusableGates(previous: Policy, settings: Settings, version: string | null): Gated {
  const sameKinds = isDeepStrictEqual(previous.settings.toolKinds, settings.toolKinds);
  const policy = sameKinds ? forScorer(previous, SCORER_REVISION) : withReportedGatesOnly(previous);
  const model = modelOf(policy) ?? NO_MODEL;
  const sameCosts = COST_SETTINGS.every((name) => (policy.settings[name] ?? null) === settings[name]);
  const gates = buildGates((name): Gate => {
    const gate = gateAt(policy.gates, name);
    const bound = boundOf(settings, name.action);
    if (gate.status === 'withdrawn') return policy.version === version ? gate : NO_GATE;
    if (!sameCosts || (usesModel(name) && !predictorFor(model, name))) return NO_GATE;
    const { bounds, maxRate, guaranteeLevel } = gate.bounds ? gate : bound;
    // A bound that cannot be certified yet must not be served a riskier number than the last one was.
    if (!inForce(gate) || !isDeepStrictEqual({ bounds, maxRate, guaranteeLevel }, bound))
      return { ...NO_GATE, ...(gate.bounds === bound.bounds && ifSafer(gate, name.action, settings)) };
    return policy.version === version ? gate : inherited(gate, policy.version);
  });
  return { gates, recommended: policy.recommended, model };
}

export function withdraw(left: Gated, which: (gate: Gate) => boolean): Gated {
  return mapGates(left, (gate) =>
    inForce(gate) && which(gate) ? { status: 'withdrawn', threshold: gate.threshold, reason: DRIFTED } : gate,
  );
}

/**
 * A certificate outlives its runs only by their growing old. While a fit still reads them it certifies
 * anew or not at all, and a verdict that was overruled since ends it in any case.
 */
export function withoutLapsed(left: Gated, own: readonly Example[], pooled: readonly Example[]): Gated {
  const overruled = [...own, ...pooled].filter(({ overruledAt }) => overruledAt !== null);
  return mapGates(left, (gate) => {
    if (!gate.certifiedOn) return gate;
    const { from, at } = gate.certifiedOn;
    const stillRead = !isInherited(gate) && own[0] !== undefined && own[0].at <= from;
    const relabelled = overruled.some((run) => run.at <= at && (run.overruledAt ?? '') > at);
    return stillRead || relabelled ? NO_GATE : gate;
  });
}

/** An old gate stands in while runs are lacking, but not once enough have failed to certify one. */
export function standsIn(old: Gate, own: Gate): boolean {
  if (!inForce(old)) return false;
  if (own.status === 'default') return own.needed !== 0;
  const fewerRuns = (own.runs ?? 0) < Math.min(old.runs ?? 0, ENOUGH_OWN_RUNS);
  return own.status === 'estimated' && !own.bounds && isInherited(old) && fewerRuns;
}

/** Pooled runs are recent, so their gate replaces an inherited one unless that rests on far more. */
export function outweighs(old: Gate, pooled: Gate): boolean {
  return (
    standsIn(old, pooled) || (inForce(old) && inForce(pooled) && (old.runs ?? 0) > 2 * (pooled.runs ?? 0))
  );
}

/** What to serve, given what this fit found and what was left to it. `stays` says where the old gate wins. */
export function mergeGates(fresh: Gated, left: Gated, stays: (old: Gate, own: Gate) => boolean): Gated {
  // A gate on a model's score means nothing with another model, so the two stay or go together.
  const keepsProbability = stays(left.gates.recovery.probability, fresh.gates.recovery.probability);
  const keepsStopModel = stays(left.gates.next, fresh.gates.next);
  const keeps = (name: GateName): boolean =>
    name.score === 'probability'
      ? keepsProbability
      : stays(gateAt(left.gates, name), gateAt(fresh.gates, name));
  const gates = buildGates((name): Gate => {
    const [own, old] = [gateAt(fresh.gates, name), gateAt(left.gates, name)];
    if (inForce(own) && !keeps(name)) return own;
    if (old.status === 'withdrawn' || (inForce(old) && keeps(name)))
      return old.status === 'certified'
        ? old
        : { ...old, ...(own.needed !== undefined && { needed: own.needed }) };
    if (inForce(own)) return NO_GATE;
    if (inForce(old) || old.threshold === undefined) return own;
    return {
      ...own,
      bounds: old.bounds,
      threshold: riskOf(old).safer(old.threshold, own.threshold ?? old.threshold),
    };
  });
  const withProbability = keepsProbability ? left : fresh;
  const choiceStays = keeps({ action: 'recovery', score: recommendedOf(left) });
  const intents = mapGates(fresh, (gate, { score }) =>
    (score === 'probability' && keepsProbability) || (score === 'next' && keepsStopModel) ? NO_GATE : gate,
  ).intents;
  return {
    gates,
    recommended: choiceStays ? recommendedOf(left) : fresh.recommended,
    ...(intents && { intents }),
    model: {
      ...fresh.model,
      probability: withProbability.model.probability,
      prospect: (keepsStopModel ? left : fresh).model.prospect,
    },
    probability: withProbability.probability,
  };
}
