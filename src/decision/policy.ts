import { DEFAULT_SETTINGS } from '../contract/defaults.js';
import type { Gate, Policy, ScoreGates } from '../contract/policy.js';
import type { Settings } from '../contract/settings.js';
import { SCORER_REVISION } from '../scoring/revision.js';
import { buildGates, inherited, mapGates, someGateIs } from './gates.js';
import { runsNeeded } from './risks.js';

/** The share of control runs served while a gate waits for them. */
const CATCH_UP_CONTROL_SHARE = 0.25;

/** Policy 0: what an agent is served before any fit. */
export function defaultPolicy(agent: string, settings: Settings = DEFAULT_SETTINGS): Policy {
  const gates = buildGates<Gate>((name) => ({
    status: 'default',
    needed: runsNeeded(name, settings),
    reason: 'no labelled runs have been fitted yet',
  }));
  return {
    agent,
    policy: 0,
    version: null,
    fittedAt: null,
    labelled: 0,
    scorer: SCORER_REVISION,
    settings,
    controlShare: settings.controlShare,
    model: null,
    gates: { ...gates, attempts: { status: 'default', reason: 'no retries seen' } },
    lineage: { gatedFrom: null, driftedAt: null, watchedFrom: null },
  };
}

/**
 * A stored policy as release `version` gets it today. Settings that no guarantee rests on take
 * effect at once; the others wait for the next fit.
 */
export function servedPolicy(stored: Policy, settings: Settings, version: string | null): Policy {
  const { defaultRecovery, defaultStop, defaultMaxAttempts, mutedFindings, controlShare, gatesByIntent } =
    settings;
  const today = {
    defaultRecovery,
    defaultStop,
    defaultMaxAttempts,
    mutedFindings,
    controlShare,
    gatesByIntent,
  };
  const policy =
    version === stored.version ? stored : mapGates(stored, (gate) => inherited(gate, stored.version));
  return {
    ...policy,
    settings: { ...DEFAULT_SETTINGS, ...stored.settings, ...today },
    controlShare: controlShareOf(policy.gates, controlShare),
  };
}

/**
 * Once gates are obeyed, only control runs can certify one, so more of them are asked for while a
 * gate waits. An agent that wants none gets none.
 */
export function controlShareOf(gates: ScoreGates, setting: number): number {
  const ruleWaits =
    someGateIs(gates, 'certified', 'estimated') && Boolean(gates.next.runs && gates.next.needed);
  const waiting = ruleWaits || someGateIs(gates, 'inherited', 'withdrawn');
  return waiting && setting > 0 ? Math.max(setting, CATCH_UP_CONTROL_SHARE) : setting;
}

// `evidence` and the models' features belong to one revision of the scorer. A threshold that was
// certified under one says nothing under another. Only `reported`, the agent's own number, is the same in all.

const OTHER_SCORER: Gate = {
  status: 'default',
  reason: 'it was certified under another revision of the scorer: refit, or upgrade the client',
};

/** Callers cache by a policy's identity, so each is stripped once. */
const stripped = new WeakMap<Policy, Policy>();

/** The policy with only those gates that are valid for this revision of the scorer. */
export function forScorer(policy: Policy, scorer: number): Policy {
  return policy.scorer === scorer ? policy : withReportedGatesOnly(policy);
}

export function withReportedGatesOnly(policy: Policy): Policy {
  const known = stripped.get(policy);
  if (known) return known;
  const result = mapGates({ ...policy, model: null }, (gate, { score }) =>
    score === 'reported' || gate.threshold === undefined ? gate : OTHER_SCORER,
  );
  stripped.set(policy, result);
  return result;
}
