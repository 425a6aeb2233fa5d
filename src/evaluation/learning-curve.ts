// What the served recovery gate catches when only a few runs have labels, beside a plain cap on steps.

import type { LabelledRun } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import { recommendedOf } from '../decision/gates.js';
import { boundOf } from '../decision/risks.js';
import { underLowest } from '../fitting/defaults.js';
import { unitHash } from '../statistics/random.js';
import {
  answerTo,
  brevityOf,
  certifiedBrevity,
  type Firing,
  firingAmong,
  policyOn,
  type Replayed,
} from './replay.js';

const LABEL_COUNTS = [0, 50, 100, 200];

/** Further unlabelled runs would change little, and each point replays them all. */
const MOST_RUNS = 1_000;

/** `stepCap` is null for runs without steps. */
export type CurvePoint = { labels: number; certifiedFolds: number; served: Firing; stepCap: Firing | null };

/** One fold at one count of labels: whether the gate was certified, and what each rule did to each run. */
export type CurveFold = {
  certified: boolean;
  runs: { correct: boolean; steps: number; served: boolean; capped: boolean }[];
};

/** Keeps the labels of runs picked at random, as a team would give them, and replays the `held` runs. */
export function replayWithFewLabels(
  training: readonly LabelledRun[],
  held: readonly Replayed[],
  options: { agent: string; settings: Settings },
): CurveFold[] {
  const { settings } = options;
  const shuffled = training
    .map((run) => ({ run, draw: unitHash(`labelled\n${run.id}`) }))
    .sort((a, b) => a.draw - b.draw)
    .slice(0, MOST_RUNS)
    .map(({ run }) => run);
  const longest = underLowest(
    shuffled.map(({ events }) => brevityOf(events.length)),
    settings.maxNeedlessRecovery,
    0,
  );
  return LABEL_COUNTS.filter((labels) => labels <= shuffled.length).map((labels) => {
    const policy = policyOn(
      shuffled.map((run, i) => (i < labels ? run : { ...run, correct: null, labels: [] })),
      options,
    );
    const cap = certifiedBrevity(shuffled.slice(0, labels), boundOf(settings, 'recovery')) ?? longest;
    return {
      certified: policy.gates.recovery[recommendedOf(policy)].status === 'certified',
      runs: held.map(({ correct, steps, intent, answers }) => ({
        correct,
        steps,
        served: answerTo(policy, intent, answers) !== 'accept',
        capped: brevityOf(steps) < cap,
      })),
    };
  });
}

/** A point for each count of labels that every fold could give. */
export function learningCurveOf(folds: readonly CurveFold[][]): CurvePoint[] {
  return LABEL_COUNTS.flatMap((labels, point) => {
    const results = folds.flatMap((fold) => fold[point] ?? []);
    if (results.length < folds.length) return [];
    const runs = results.flatMap((result) => result.runs);
    return {
      labels,
      certifiedFolds: results.filter(({ certified }) => certified).length,
      served: firingAmong(runs, ({ served }) => served),
      stepCap: runs.some(({ steps }) => steps > 0) ? firingAmong(runs, ({ capped }) => capped) : null,
    };
  });
}
