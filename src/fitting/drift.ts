// Finds the run from which on the agent's runs are unlike those that set a threshold.

import type { Gate, Lineage } from '../contract/policy.js';
import { inForce, intentKey, isInherited } from '../decision/gates.js';
import { type Bound, riskOf } from '../decision/risks.js';
import { shiryaevRobertsAlarm } from '../statistics/bounds/shiryaev-roberts.js';
import { type Example, type Observation, since } from './example.js';
import { casesOf, type Scorer } from './scorer.js';

/** The odds on a rise at which the detector sounds. */
const ALARM = 5000;

const MOST_WATCHED = 2000;

/** The fewest recent runs that are compared with those before them. Fewer could hardly sound the alarm. */
const SHORTEST_STRETCH = 8;

/** Surer than a gate's own level, since a lucky sample here would pass for drift. */
const COMPARISON_LEVEL = 0.99;

/** A gate of the previous policy, with its score as it was served and as this fit has it. */
export type Watched = { gate: Gate; served: Scorer; scorer: Scorer };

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

/** When the first of these gates was seen to break its bound, on the runs that began after `from`. */
export function findDrift(
  gates: readonly Watched[],
  examples: readonly Example[],
  from: string,
): string | undefined {
  const later = since(examples, from);
  const alarms = gates.flatMap(({ gate, served, scorer }) => {
    const { bounds, maxRate, guaranteeLevel } = gate;
    if (!inForce(gate) || isInherited(gate) || !bounds || !maxRate || !guaranteeLevel) return [];
    // Each fit moves a gate towards the newest runs, which can hide a change from the gate that was served.
    const shifts = shiftsIn(examples, later.length, scorer, { bounds, maxRate, guaranteeLevel });
    return [...alarmsIn(later, served, gate), ...shifts];
  });
  return alarms.map(({ at }) => at).sort()[0];
}

/** Those of the `older` runs that came after the last shift, if there is one among them or the `newer`. */
export function sinceLastShift(
  older: readonly Example[],
  newer: readonly Example[],
  scorer: Scorer,
  bound: Bound,
): Example[] {
  if (older.length === 0) return [];
  const all = [...older, ...newer];
  const longest = [newer.length, Math.floor(all.length / 2)];
  const alarms = longest.flatMap((runs) => shiftsIn(all, runs, scorer, bound));
  return older.slice(Math.max(-1, ...alarms.map((run) => all.indexOf(run))) + 1);
}

/** Holds the newest `longest` runs, then half as many and so on, to the threshold that the runs before them give. */
function shiftsIn(examples: readonly Example[], longest: number, scorer: Scorer, bound: Bound): Example[] {
  const risk = riskOf(bound);
  const alarms: Example[] = [];
  for (let stretch = Math.min(longest, MOST_WATCHED); stretch >= SHORTEST_STRETCH; stretch >>= 1) {
    const earlier = examples.slice(0, -stretch).filter(({ ungated }) => ungated);
    const cases = casesOf(earlier.slice(-MOST_WATCHED), scorer, risk);
    const threshold =
      risk.threshold(cases, { ...bound, guaranteeLevel: COMPARISON_LEVEL }) ?? risk.threshold(cases, bound);
    if (threshold !== null)
      alarms.push(...alarmsIn(examples.slice(-stretch), scorer, { ...bound, threshold }));
  }
  return alarms;
}

/** A gated run still shows its score from before recovery, so it can refute a recovery gate though it certifies none. */
function alarmsIn(examples: readonly Example[], scorer: Scorer, gate: Omit<Gate, 'status'>): Example[] {
  const { maxRate = 1, threshold = 0, caught } = gate;
  const risk = riskOf(gate);
  const alarmAbove = (rate: number, runs: readonly Example[]): Example[] => {
    const record = casesOf(runs.slice(-MOST_WATCHED), scorer, risk).flatMap(({ score, verdict, example }) => {
      const violated = risk.violation({ fires: score < threshold, verdict });
      return violated === null ? [] : { example, violated };
    });
    const alarm = shiryaevRobertsAlarm(
      record.map(({ violated }) => violated),
      rate,
      ALARM,
    );
    return alarm === null ? [] : record.slice(alarm, alarm + 1).map(({ example }) => example);
  };
  const gated = scorer.name.action === 'recovery' ? examples.filter(({ ungated }) => !ungated) : [];
  // Without a draft, a rescue looks like a needless recovery. So the bound makes room for every answer that was caught.
  const unclear = gated.some(({ recovery }) => recovery?.changed === null) && !risk.counts(false);
  const right = (1 + gated.filter(({ firstCorrect }) => firstCorrect).length) / (2 + gated.length);
  const rescued = unclear ? (caught ?? 1) * (1 - right) : 0;
  return [
    ...alarmAbove(
      maxRate,
      examples.filter(({ ungated }) => ungated),
    ),
    ...alarmAbove((maxRate * right + rescued) / (right + rescued), gated),
  ];
}
