// What a summary keeps of a run's course.
import { costsToCome, type PlainScores, type Trajectory } from '../../scoring/trajectory.js';
import { roundScore } from '../../statistics/metrics/levels.js';
import { brief } from './calls.js';

/** Thresholds are replayed at 0.001, 0.002, … 1. */
export const THRESHOLDS = 1000;

export const STEP_CAPS = [
  1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500, 1000,
];

/** Each step at which a score fell under a further threshold, with the cost that was still to come. */
export type Lows = [firstThreshold: number, costToCome: number][];

/** The index of the lowest threshold that a score is strictly below. */
export function firstThresholdAbove(score: number): number {
  return Math.floor(roundScore(roundScore(score) * THRESHOLDS));
}

/** As much of a run's course as it takes to replay any stop gate or cap on it. */
export function pathOf(trajectory: Trajectory, cost: number) {
  const { scores, state } = trajectory;
  const costToCome = costsToCome(trajectory).map(brief);
  const lowsOf = (name: keyof PlainScores): Lows => {
    const lows: Lows = [];
    for (const [step, { [name]: score }] of scores.entries()) {
      const threshold = firstThresholdAbove(score ?? Number.POSITIVE_INFINITY);
      if (threshold < (lows.at(-1)?.[0] ?? THRESHOLDS + 1)) lows.push([threshold, costToCome[step] ?? 0]);
    }
    return lows;
  };
  const costsDiffer = state.calls.some((call) => Math.abs(call.cost - cost / scores.length) > 1e-9);
  const caps = STEP_CAPS.filter((cap) => cap < scores.length);
  return {
    firstEvidence: brief(scores[0]?.evidence ?? 0),
    reported: lowsOf('reported'),
    evidence: lowsOf('evidence'),
    // The cost still to come at each cap that the run exceeds, unless its calls share its cost evenly.
    ...(costsDiffer && { costToCome: caps.map((cap) => costToCome[cap - 1] ?? 0) }),
  };
}
