import { DEFAULT_SETTINGS, FITTED_SETTINGS } from '../contract/defaults.js';
import type { Gate, GateSet, Policy } from '../contract/policy.js';
import { DEFAULT_ENVIRONMENT } from '../contract/rules/environment.js';
import type { Settings } from '../contract/settings.js';
import { SCORER_REVISION } from '../scoring/revision.js';
import { buildGates, inForce, inherited, mapGates, recommendedOf, someGateIs } from './gates.js';
import { boundOf, fewestToCertify, riskOf } from './risks.js';

/** The share of control runs served while a gate waits for them. */
const CATCH_UP_CONTROL_SHARE = 0.25;

/** Policy 0: what an agent is served before any fit. */
export function defaultPolicy(agent: string, settings: Settings = DEFAULT_SETTINGS): Policy {
  const gates = buildGates<Gate>((name) => ({
    status: 'default',
    needed: fewestToCertify(boundOf(settings, name.action)),
    reason: 'no labelled runs have been fitted yet',
  }));
  const bound = boundOf(settings, 'recovery');
  const tasks = fewestToCertify(bound);
  // Before the first label, half of the runs are taken to be correct.
  const need = { tasks, newTasks: 0, labels: riskOf(bound).counts(false) ? tasks : 2 * tasks };
  return {
    agent,
    policy: 0,
    version: null,
    environments: [settings.environment ?? DEFAULT_ENVIRONMENT],
    fittedAt: null,
    labelled: 0,
    scorer: SCORER_REVISION,
    settings,
    controlShare: settings.controlShare,
    model: null,
    gates: { ...gates, attempts: { status: 'default', reason: 'no retries seen' } },
    outlook: {
      certificate: need,
      audit: need,
      caughtWithMoreLabels: null,
      caughtOnAverage: null,
      byCost: settings.wrongAnswerCost !== null,
    },
    lineage: { driftedAt: null, watchedFrom: null },
  };
}

/** A stored policy as release `version` gets it today: with the settings that it was fitted on, and today's others. */
export function servedPolicy(stored: Policy, today: Settings, version: string | null): Policy {
  const valid = forScorer(stored, SCORER_REVISION);
  const { outlook, ...policy } =
    version === valid.version
      ? valid
      : mapGates(valid, (gate) => inherited(gate, { fromVersion: valid.version }));
  const fitted = Object.fromEntries(FITTED_SETTINGS.map((name) => [name, stored.settings[name]]));
  return {
    ...policy,
    ...(outlook && version === valid.version && today.pinnedPolicy === null && { outlook }),
    settings: { ...today, ...fitted, defaultRecovery: today.defaultRecovery },
    controlShare: controlShareOf(policy, today.controlShare),
  };
}

/** Only control runs show what a gate hides, so more are asked for while one waits. An agent that wants none gets none. */
export function controlShareOf(set: GateSet, setting: number): number {
  const { gates } = set;
  const ruleWaits =
    someGateIs(gates, 'certified', 'estimated') && Boolean(gates.next.runs && gates.next.needed);
  const waiting =
    ruleWaits ||
    gates.recovery[recommendedOf(set)].awaitsControls ||
    someGateIs(gates, 'inherited', 'withdrawn');
  return waiting && setting > 0 ? Math.max(setting, CATCH_UP_CONTROL_SHARE) : setting;
}

const OTHER_SCORER: Gate = {
  status: 'default',
  reason: 'it was certified under another revision of the scorer: refit, or upgrade the client',
};

/**
 * The policy with only what is valid for this revision of the scorer. `evidence` and the models' features
 * belong to one revision. Only `reported`, the agent's own number, is the same in all.
 */
export function forScorer(policy: Policy, scorer: number): Policy {
  return policy.scorer === scorer ? policy : withReportedOnly(policy);
}

export function withReportedOnly({
  defaults: { reported } = {},
  otherStates: _,
  needs: _needs,
  ...policy
}: Policy): Policy {
  const stripped = <Set extends GateSet>(set: Set): Set => ({
    ...mapGates(set, (gate, { score }) =>
      score === 'reported' || gate.threshold === undefined ? gate : OTHER_SCORER,
    ),
    recommended:
      inForce(set.gates.recovery.reported) || set.recommended === 'reported' ? 'reported' : 'evidence',
  });
  const intents = Object.entries(policy.intents ?? {}).map(([key, set]) => [key, stripped(set)]);
  return {
    ...stripped(policy),
    model: null,
    defaults: { ...(reported && { reported }) },
    intents: Object.fromEntries(intents),
  };
}
