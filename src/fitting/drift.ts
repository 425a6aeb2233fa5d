// Finds the run from which on the agent's runs are unlike those that set a threshold.

import type { Gate, GateSet, Lineage, Policy } from '../contract/policy.js';
import {
  GATE_NAMES,
  type GateName,
  gateAt,
  gatesOfIntent,
  inForce,
  intentKey,
  isInherited,
  type PerGate,
} from '../decision/gates.js';
import { modelOf, readsJudge, statesOf } from '../decision/model.js';
import { type Bound, riskOf } from '../decision/risks.js';
import { isJudge } from '../scoring/features/known.js';
import { wilsonInterval } from '../statistics/bounds/intervals.js';
import { shiryaevRobertsAlarm } from '../statistics/bounds/shiryaev-roberts.js';
import { newestTime, type Observation, type Sampled, type Scope, since } from './example.js';
import { casesOf, judgeScorer, reportedScorer, type Scorer, servedScorer } from './scorer.js';

/** The odds on a change at which the detector sounds. */
export const ALARM = 5000;

const MOST_WATCHED = 2000;

/** The fewest recent runs that are compared with those before them. Fewer could hardly sound the alarm. */
const SHORTEST_STRETCH = 8;

/** Surer than a gate's own level, since a lucky sample here would pass for drift. */
const COMPARISON_LEVEL = 0.99;

/** Where a fit starts from. One release's drift says nothing of another's runs. */
export function lineageFrom(previous: Policy | null, { version, environments }: Scope): Lineage {
  const isSame =
    previous?.version === version && previous.environments.some((name) => environments.includes(name));
  if (!isSame) return { driftedAt: null, watchedFrom: null };
  const { driftedAt, intentsDriftedAt, watchedFrom } = previous.lineage;
  return { driftedAt, intentsDriftedAt, watchedFrom };
}

export function lastDrift({ driftedAt, intentsDriftedAt }: Lineage, intent?: string): string | null {
  const ofIntent = intent === undefined ? undefined : intentsDriftedAt?.[intentKey(intent)];
  return ofIntent && ofIntent > (driftedAt ?? '') ? ofIntent : driftedAt;
}

/** The runs since the last drift: all of them, or those of one intent. */
export function currentOf<Run extends Observation>(
  runs: readonly Run[],
  lineage: Lineage,
  intent?: string,
): Run[] {
  return since(runs, lastDrift(lineage, intent)).filter((run) => (intent ?? run.intent) === run.intent);
}

/** The gates that were served for one kind of state, and their scores as this fit has them. */
export type Watched = { served: Policy; scorers: PerGate<Scorer> };

/** Holds the previous policy's gates, and those of each intent, to the release's runs that came since. */
export function withDrift(
  { sampled, lineage }: { sampled: readonly Sampled[]; lineage: Lineage },
  previous: Policy,
  watched: readonly Watched[],
  { intents, now }: { intents: readonly string[]; now: string },
): Lineage {
  const { watchedFrom } = lineage;
  if (!watchedFrom) return lineage;
  const own = sampled.filter(({ origin }) => origin === 'own');
  const gates = watched.flatMap(({ served, scorers }) =>
    // Only these gates differ from state to state.
    GATE_NAMES.filter(
      ({ action, score }) => served === previous || (action === 'recovery' && score !== 'evidence'),
    ).map((name) => ({
      name,
      policy: served,
      served: scorerIn(served, name, previous),
      scorer: gateAt(scorers, name),
    })),
  );

  function driftOf(intent?: string): string | null {
    const runs = currentOf(own, lineage, intent);
    const later = since(runs, watchedFrom);
    const alarms = gates.flatMap(({ name, policy, served, scorer }) => {
      const set: GateSet | undefined = intent === undefined ? policy : gatesOfIntent(policy, intent);
      const gate = set && gateAt(set.gates, name);
      const { bounds, maxRate, guaranteeLevel } = gate ?? {};
      if (!gate || !inForce(gate) || isInherited(gate) || !bounds || !maxRate || !guaranteeLevel) return [];
      // One that never stops a run cannot break its bound, and recovery's own calls would shift its scores.
      if (name.action === 'stop' && gate.threshold === 0) return [];
      // Each fit moves a gate towards the newest runs, which can hide a change from the gate that was served.
      const shifts = shiftsIn(runs, later.length, scorer, { bounds, maxRate, guaranteeLevel });
      const times = [...alarmsIn(later, served, gate), ...shifts].map(({ at }) => at);
      return showsOnlySurvivors(later, served, gate) ? (newestTime(later, now) ?? times) : times;
    });
    return alarms.sort()[0] ?? lastDrift(lineage, intent);
  }

  const driftedAt = driftOf();
  const ofIntents = intents.flatMap((intent) => {
    const at = driftOf(intent);
    return at && at > (driftedAt ?? '') ? [[intentKey(intent), at]] : [];
  });
  return {
    driftedAt,
    intentsDriftedAt: { ...lineage.intentsDriftedAt, ...Object.fromEntries(ofIntents) },
    watchedFrom: driftedAt === lineage.driftedAt ? watchedFrom : null,
  };
}

/** The score that one of a policy's gates reads. `policy` may be one state of the `whole`. */
export function scorerIn(policy: Policy, name: GateName, whole = policy): Scorer {
  if (name.score === 'judge') return judgeScorer(policy.needs?.find(isJudge) ?? 'none');
  const endsOnConfidence = statesOf(whole).some(({ needs }) => needs?.includes('finalConfidence'));
  if (name.action === 'recovery' && name.score === 'reported' && endsOnConfidence)
    return reportedScorer(policy.needs ?? []);
  const states =
    name.action === 'stop' && name.score === 'probability'
      ? statesOf(policy).filter((state) => !readsJudge(state))
      : [policy];
  const models = states.flatMap((state) => {
    const predictor = modelOf(state)?.[name.score === 'next' ? 'stopRule' : 'probability'];
    return predictor ? { predictor, needs: name.score === 'next' ? [] : (state.needs ?? []) } : [];
  });
  return servedScorer(name, models);
}

/** Those of the `older` runs that came after the last shift, if there is one among them or the `newer`. */
export function sinceLastShift(
  older: readonly Sampled[],
  newer: readonly Sampled[],
  scorer: Scorer,
  bound: Bound,
): Sampled[] {
  const all = [...older, ...newer];
  const longest = [newer.length, Math.floor(all.length / 2)];
  const alarms = longest.flatMap((runs) => shiftsIn(all, runs, scorer, bound));
  return older.slice(Math.max(-1, ...alarms.map((run) => all.indexOf(run))) + 1);
}

/** Holds the newest `longest` runs, then half as many and so on, to the threshold that the runs before them give. */
function shiftsIn(runs: readonly Sampled[], longest: number, scorer: Scorer, bound: Bound): Sampled[] {
  const risk = riskOf(bound);
  const alarms: Sampled[] = [];
  for (let stretch = Math.min(longest, MOST_WATCHED); stretch >= SHORTEST_STRETCH; stretch >>= 1) {
    const cases = casesOf(runs.slice(0, -stretch).slice(-MOST_WATCHED), scorer, risk);
    const threshold =
      risk.threshold(cases, { ...bound, guaranteeLevel: COMPARISON_LEVEL }) ?? risk.threshold(cases, bound);
    if (threshold !== null) alarms.push(...alarmsIn(runs.slice(-stretch), scorer, { ...bound, threshold }));
  }
  return alarms;
}

/** Only a verdict that was seen refutes a gate. Gated runs hide theirs where it fires, so control runs are watched alone too. */
function alarmsIn(runs: readonly Sampled[], scorer: Scorer, gate: Omit<Gate, 'status'>): Sampled[] {
  const { maxRate = 1, threshold = 0 } = gate;
  const risk = riskOf(gate);
  const ungated = runs.filter((run) => run.ungated);
  return (ungated.length < runs.length ? [ungated, runs] : [runs]).flatMap((some) => {
    const record = casesOf(some.slice(-MOST_WATCHED), scorer, risk).flatMap(({ score, verdict, run }) => {
      const violated = risk.violation({ fires: score < threshold, verdict });
      return violated === null ? [] : { run, violated };
    });
    const violations = record.map(({ violated }) => violated);
    return record[shiryaevRobertsAlarm(violations, maxRate, ALARM) ?? -1]?.run ?? [];
  });
}

/** An agent may obey a stop gate and never post the runs that it stops. Then the gate is seen to fire far too seldom. */
function showsOnlySurvivors(runs: readonly Sampled[], scorer: Scorer, gate: Gate): boolean {
  const { fires = 0, runs: n = 0, threshold = 0 } = gate;
  if (scorer.name.action !== 'stop' || fires === 0) return false;
  const survived = casesOf(runs.slice(-MOST_WATCHED), scorer, riskOf(gate)).map(
    ({ score }) => score >= threshold,
  );
  return shiryaevRobertsAlarm(survived, 1 - wilsonInterval({ count: fires * n, n }).low, ALARM) !== null;
}
