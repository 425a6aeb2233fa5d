// What a fit keeps of a run: a few numbers a step, and no events.

import {
  isUngated,
  isUnstamped,
  type Obedience,
  type ServedPolicies,
} from '../contract/rules/eligibility.js';
import { DEFAULT_ENVIRONMENT, isIn } from '../contract/rules/environment.js';
import { verdictOf } from '../contract/rules/verdict.js';
import type { LabelledRun } from '../contract/run.js';
import type { LabelSource } from '../contract/vocabulary.js';
import type { GateName } from '../decision/gates.js';
import type { Verdicts } from '../decision/risks.js';
import type { Sketch } from '../scoring/agreement/sketch.js';
import { type FirstAnswer, firstAnswerOf } from '../scoring/drafts.js';
import type { Features } from '../scoring/features/features.js';
import { type PackedSteps, packSteps } from '../scoring/features/packed.js';
import {
  answersOf,
  costOf,
  costsToCome,
  type PlainScores,
  recoveryCostOf,
  type Snapshot,
  stepsOf,
  type Trajectory,
} from '../scoring/trajectory.js';
import { unitHash } from '../statistics/random.js';

/** Whose run it is: the fitted release's, another release's in the same environment, or another environment's. */
export type Origin = 'own' | 'release' | 'environment';

/** A run as it stood when it would have answered. That takes no label. */
export type Observation = {
  id: string;
  task: string;
  at: string;
  intent: string;
  version: string | null;
  environment: string;
  origin: Origin;
  /** No gate could have cut it short, so runs like it are a fair sample of the agent's runs. */
  ungated: boolean;
  /** A hash of its id. Of a task's runs, the lowest is sampled. */
  lot: number;
  /** Its state before its first recovery call. */
  answer: Snapshot;
};

/** A step at which a score was lower than ever before in its run, with the cost of the calls after it. */
export type Low = [score: number, costToCome: number];

/** A labelled run. */
export type Example = Observation &
  Verdicts & {
    source: LabelSource;
    attempt: number;
    /** It says whether it obeyed the gates. */
    stamped: boolean;
    /** What it had cost when it would have answered. */
    cost: number;
    /** Null for a run that did not recover. */
    recovery: (Pick<FirstAnswer, 'changed'> & { cost: number }) | null;
    /** The state that was labelled. */
    final: Features;
    lows: Record<keyof PlainScores, Low[]>;
    /** Each state in which it could have asked whether to go on. Kept for ungated runs only. */
    steps: PackedSteps;
    /** For each of those steps, the cost of the calls after it. */
    costToCome: Float32Array;
    /** For comparing it with the other attempts at its task, where the fit does. */
    sketch: Sketch | undefined;
  };

/** The release that is fitted, and the policies that its runs may have obeyed. */
export type Scope = { version: string | null; environments: readonly string[]; served: ServedPolicies };

export type ObservedRun = Pick<LabelledRun, 'id' | 'task' | 'at' | 'version' | 'environment'> & Obedience;

export function originOf(run: Pick<ObservedRun, 'version' | 'environment'>, scope: Scope): Origin {
  if (!isIn(scope.environments, run)) return 'environment';
  return (run.version ?? null) === scope.version ? 'own' : 'release';
}

export function observationOf(run: ObservedRun, intent: string, answer: Snapshot, scope: Scope): Observation {
  return {
    id: run.id,
    task: run.task ?? run.id,
    at: run.at,
    intent,
    version: run.version ?? null,
    environment: run.environment ?? DEFAULT_ENVIRONMENT,
    origin: originOf(run, scope),
    ungated: isUngated(run, scope.served),
    lot: unitHash(`sample\n${run.id}`),
    answer,
  };
}

export function exampleOf(
  run: Omit<LabelledRun, 'events'>,
  trajectory: Trajectory,
  scope: Scope,
  sketch?: Sketch,
): Example {
  const { first, final } = answersOf(trajectory);
  const costToCome = costsToCome(trajectory);
  const steps = stepsOf(trajectory, final.features);
  const lowsIn = (name: keyof PlainScores): Low[] => {
    const scores = trajectory.scores.map((step) => step[name]);
    return scores.some((score) => score !== null) ? lowsOf([...scores, final[name]], costToCome) : [];
  };
  const firstAnswer = firstAnswerOf(run, trajectory);
  const recoveryCost = recoveryCostOf(trajectory);
  return {
    correct: run.correct,
    firstCorrect: firstAnswer ? firstAnswer.correct : run.correct,
    source: verdictOf(run.labels ?? [])?.source ?? 'external',
    attempt: run.attempt ?? 1,
    stamped: !isUnstamped(run),
    cost: costOf(trajectory, run) - recoveryCost,
    recovery: firstAnswer && { changed: firstAnswer.changed, cost: recoveryCost },
    final: final.features,
    lows: { reported: lowsIn('reported'), evidence: lowsIn('evidence') },
    steps: packSteps(steps.map(({ features }) => features)),
    costToCome: Float32Array.from(steps, ({ calls }) => costToCome[calls - 1] ?? 0),
    sketch,
    // Last, since an object that starts with a spread and then grows is several times slower to read.
    ...observationOf(run, trajectory.state.intent, first, scope),
  };
}

export function lowsOf(scores: readonly (number | null)[], costToCome: ArrayLike<number>): Low[] {
  const lows: Low[] = [];
  for (const [step, score] of scores.entries()) {
    if (score !== null && score < (lows.at(-1)?.[0] ?? 2)) lows.push([score, costToCome[step] ?? 0]);
  }
  return lows;
}

/** The best guess at the verdict that a gate acts on: the first answer's for recovery, and the run's for stopping. */
export function isRight(
  { correct, firstCorrect }: Verdicts,
  action: GateName['action'] = 'recovery',
): boolean {
  return action === 'stop' ? correct : (firstCorrect ?? correct);
}

export function since<Run extends { at: string }>(
  runs: readonly Run[],
  time: string | null | undefined,
): Run[] {
  return runs.filter(({ at }) => at > (time ?? ''));
}

/**
 * When the newest run began, which parts the runs seen from later ones. A stray run dated in the
 * future is passed over, or no run would be later until that day came.
 */
export function newestTime(runs: readonly { at: string }[], now: string): string | null {
  const nearlyNewest = runs[Math.floor(0.98 * (runs.length - 1))]?.at ?? now;
  return runs.findLast(({ at }) => at <= now || at <= nearlyNewest)?.at ?? null;
}
