import { isDeepStrictEqual } from 'node:util';
import type { Gate, Policy } from '../contract/policy.js';
import type { Settings } from '../contract/settings.js';
import { type GateName, gateAt, inForce, inherited, targetOf } from '../decision/gates.js';
import { SCORER_REVISION } from '../scoring/revision.js';

/** Whether scores still mean what they meant when `previous` was fitted. */
export function scoresAlike(previous: Policy, settings: Settings): boolean {
  return (
    previous.scorer === SCORER_REVISION && isDeepStrictEqual(previous.settings.toolKinds, settings.toolKinds)
  );
}

/** The gate that `previous` leaves to a fit of release `version`, if it still makes the promise asked for. */
export function bequest(
  previous: Policy,
  name: GateName,
  settings: Settings,
  version: string | null,
): Gate | null {
  const gate = gateAt(previous.gates, name);
  const sameRelease = previous.version === version;
  if (gate.status === 'withdrawn') return sameRelease ? gate : null;
  const { bounds, maxRate, guaranteeLevel } = gate;
  const asked = isDeepStrictEqual({ bounds, maxRate, guaranteeLevel }, targetOf(settings, name.action));
  if (!inForce(gate) || !asked) return null;
  return sameRelease ? gate : inherited(gate, previous.version);
}

export function withdrawn({ threshold }: Gate): Gate {
  const reason =
    'the data drifted: a gate broke its bound on recent runs, and only later runs can certify a new one';
  return { status: 'withdrawn', threshold, reason };
}

/** Whether a fresh gate is a default for want of runs, and not for something that its runs showed. */
export function lacksRuns(gate: Gate): boolean {
  return gate.status === 'default' && (gate.needed ?? 0) > 0;
}

/** The gate to serve, given what this fit found and what the last one left. */
export function successor(fresh: Gate, left: Gate | null): Gate {
  if (fresh.status === 'certified' || !left) return fresh;
  if (left.status !== 'withdrawn' && !lacksRuns(fresh)) return fresh;
  return left.status === 'certified' ? left : { ...left, needed: fresh.needed };
}
