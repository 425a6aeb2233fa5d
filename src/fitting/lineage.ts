// What one fit hands to the next: the times that part usable runs from the rest.

import type { GateSet, Lineage, Policy, ScoreGates } from '../contract/policy.js';
import {
  buildGates,
  GATE_NAMES,
  type GateName,
  gateAt,
  gatesOfIntent,
  intentKey,
  type PerGate,
  someGateIs,
} from '../decision/gates.js';
import { modelOf, predictorFor } from '../decision/model.js';
import { isTrusted } from './audit.js';
import { currentOf, findDrift, lastDrift } from './drift.js';
import { type Example, newestTime, type Scope, since } from './example.js';
import type { History } from './sample.js';
import { type Scorer, servedScorer } from './scorer.js';

type Release = Omit<Scope, 'served'> & { now: string };

/** Where this fit starts from. One release's drift says nothing of another's runs, but the agent's way of obeying does. */
export function lineageFrom(
  previous: Policy | null,
  { version, environments, now }: Release,
  examples: readonly Example[],
): Lineage {
  const newest = newestTime(examples, now);
  const fresh = { gatedPolicies: [], driftedAt: null, watchedFrom: null, unstoppedUntil: newest };
  if (!previous) return fresh;
  const isSame =
    previous.version === version && previous.environments.some((name) => environments.includes(name));
  const { driftedAt, intentsDriftedAt = {}, watchedFrom, unstoppedFrom } = previous.lineage;
  const checked = previous.lineage.unstoppedUntil ?? watchedFrom;
  return {
    ...fresh,
    ...(isSame && { driftedAt, watchedFrom, intentsDriftedAt }),
    ...(unstoppedFrom && { unstoppedFrom }),
    unstoppedUntil: newest && unstoppedUntil(previous, examples, checked ?? newest, newest),
  };
}

/** Holds the previous policy's gates, and those of each intent, to the release's runs that came since. */
export function withDrift(
  history: History,
  previous: Policy | null,
  scorers: PerGate<Scorer>,
  intents: readonly string[],
): Lineage {
  const { labelled, lineage, judgeRefuted } = history;
  const { watchedFrom } = lineage;
  if (!previous || !watchedFrom) return lineage;
  const own = labelled.filter((run) => run.origin === 'own' && (!judgeRefuted || isTrusted(run)));
  const served = servedScorers(previous);
  const driftOf = (set: GateSet | undefined, intent?: string): string | null => {
    const watched = set
      ? GATE_NAMES.map((name) => ({
          gate: gateAt(set.gates, name),
          served: gateAt(served, name),
          scorer: gateAt(scorers, name),
        }))
      : [];
    return findDrift(watched, currentOf(own, lineage, intent), watchedFrom) ?? lastDrift(lineage, intent);
  };
  const driftedAt = driftOf(previous);
  const ofIntents = intents.flatMap((intent) => {
    const at = driftOf(gatesOfIntent(previous, intent), intent);
    return at && at > (driftedAt ?? '') ? [[intentKey(intent), at]] : [];
  });
  return {
    ...lineage,
    driftedAt,
    intentsDriftedAt: { ...lineage.intentsDriftedAt, ...Object.fromEntries(ofIntents) },
    watchedFrom: driftedAt === lineage.driftedAt ? watchedFrom : null,
  };
}

/** What the next fit starts from, given the gates that will be served until then. */
export function lineageAfter({ lineage, labelled }: History, gates: ScoreGates, now: string): Lineage {
  const newest = newestTime(labelled, now);
  // Once no gate stops them, runs are a fair sample again, but not the survivors until now.
  const survived = since(labelled, lineage.unstoppedUntil).some(
    ({ stamped, at }) => !stamped && at <= (newest ?? ''),
  );
  const freed = survived && tracedStops(gates).length === 0 && newest;
  return {
    ...lineage,
    watchedFrom: lineage.watchedFrom ?? (someGateIs(gates, 'certified', 'estimated') ? newest : null),
    ...(freed && { unstoppedFrom: newest, unstoppedUntil: newest }),
  };
}

function servedScorers(policy: Policy): PerGate<Scorer> {
  return buildGates((name) => servedScorer(name, predictorFor(modelOf(policy), name)));
}

/** A gate that stops fewer wrong runs than this leaves too little trace to look for. */
const LEAST_CAUGHT = 0.02;

/** This many runs in a row with no defiance are taken for an agent that has begun to obey. */
const MOST_WITHOUT_DEFIANCE = 100;

function tracedStops(gates: ScoreGates): GateName[] {
  return GATE_NAMES.filter(
    (name) => name.action === 'stop' && (gateAt(gates, name).caught ?? 0) >= LEAST_CAUGHT,
  );
}

/**
 * An agent may obey a stop gate and name no policy. Its runs then pass for a fair sample though they are the gate's
 * survivors, and certifying on them would raise the gate at every fit. So while a stop gate is served, such runs
 * count only as long as some are seen to defy it: to go on, or end correct, after it fired.
 */
function unstoppedUntil(
  previous: Policy,
  examples: readonly Example[],
  checked: string,
  newest: string,
): string {
  const later = since(examples, checked).filter(({ stamped }) => !stamped);
  const scorers = servedScorers(previous);
  const times = tracedStops(previous.gates).map((name) => {
    const { threshold = 0 } = gateAt(previous.gates, name);
    const last = later.findLastIndex((run) => {
      const fired = gateAt(scorers, name)
        .lowsOf(run)
        .find(([score]) => score < threshold);
      return fired !== undefined && (run.correct || fired[1] > 0);
    });
    if (last < 0) return checked;
    return later.length - last > MOST_WITHOUT_DEFIANCE ? (later[last]?.at ?? checked) : newest;
  });
  return times.sort()[0] ?? newest;
}
