import type { Gate, GateSet, Policy, ScoreGates } from '../contract/policy.js';
import { perScore, SCORE_NAMES, type ScoreName } from '../contract/vocabulary.js';
import { fingerprint } from '../scoring/calls/fingerprint.js';

/** Names one of a policy's gates. `next` is the stop rule, whose score is its own. */
export type GateName = { action: 'recovery' | 'stop'; score: ScoreName } | { action: 'stop'; score: 'next' };

export const GATE_NAMES: readonly GateName[] = [
  ...SCORE_NAMES.map((score) => ({ action: 'recovery' as const, score })),
  ...SCORE_NAMES.map((score) => ({ action: 'stop' as const, score })),
  { action: 'stop', score: 'next' },
];

/** A value for each gate, laid out as a policy's gates are. */
export type PerGate<Value> = Record<GateName['action'], Record<ScoreName, Value>> & { next: Value };

export function gateAt<Value>(gates: PerGate<Value>, { action, score }: GateName): Value {
  return score === 'next' ? gates.next : gates[action][score];
}

export function someGateIs(gates: ScoreGates, ...statuses: Gate['status'][]): boolean {
  return GATE_NAMES.some((name) => statuses.includes(gateAt(gates, name).status));
}

/** Every gate that has a threshold, each made by `make`. */
export function buildGates<Value = Gate>(make: (name: GateName) => Value): PerGate<Value> {
  return {
    recovery: perScore((score) => make({ action: 'recovery', score })),
    stop: perScore((score) => make({ action: 'stop', score })),
    next: make({ action: 'stop', score: 'next' }),
  };
}

const IN_FORCE = ['certified', 'estimated', 'inherited'] as const;

/** Whether the gate serves a fitted number, from this release or an earlier one. */
export function inForce({ status }: Gate): boolean {
  return IN_FORCE.some((each) => each === status);
}

/** A gate that rests on the runs of another release or environment. Its promise does not carry over. */
export function inherited(gate: Gate, from: Pick<Gate, 'fromVersion' | 'fromEnvironment'>): Gate {
  if (!inForce(gate) || isInherited(gate)) return gate;
  return { ...gate, status: gate.bounds ? 'inherited' : 'estimated', ...from };
}

export function isInherited({ fromVersion }: Gate): boolean {
  return fromVersion !== undefined;
}

/** The same with every gate changed, those of its intents and its other states too. */
export function mapGates<Holder extends GateSet & Partial<Pick<Policy, 'intents' | 'otherStates'>>>(
  holder: Holder,
  change: (gate: Gate, name: GateName) => Gate,
): Holder {
  const { intents, otherStates } = holder;
  return {
    ...holder,
    gates: { ...holder.gates, ...buildGates((name) => change(gateAt(holder.gates, name), name)) },
    ...(intents && {
      intents: Object.fromEntries(Object.entries(intents).map(([key, own]) => [key, mapGates(own, change)])),
    }),
    ...(otherStates && { otherStates: otherStates.map((state) => mapGates(state, change)) }),
  };
}

/** A policy holds no words of users' text, so it knows an intent by this. */
export function intentKey(intent: string): string {
  return `#${fingerprint(intent).toString(36)}`;
}

export function gatesOfIntent({ intents }: Pick<Policy, 'intents'>, intent: string): GateSet | undefined {
  return intents?.[intentKey(intent)];
}

/** Where runs do not show which score is best. `probability` comes first because it learns from the others. */
export const PREFERRED_SCORES: readonly ScoreName[] = ['probability', 'judge', 'evidence', 'reported'];

/** The one stop gate that `next` follows. Each has its own allowance of false stops, and two would add up. */
export function followedStopOf(set: GateSet): GateName {
  return { action: 'stop', score: inForce(set.gates.next) ? 'next' : stopScoreOf(set, () => true) };
}

/** Of the scores that a run has, the one whose stop gate is followed where there is no stop rule. */
export function stopScoreOf({ gates }: GateSet, has: (score: ScoreName) => boolean): ScoreName {
  return PREFERRED_SCORES.find((name) => has(name) && inForce(gates.stop[name])) ?? 'evidence';
}

/** The score whose recovery gate `answer` follows. */
export function recommendedOf({ recommended = 'evidence' }: GateSet): ScoreName {
  return recommended;
}
