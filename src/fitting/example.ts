// What a fit keeps of a run: a few numbers a step, and no events.

import { isUngated } from '../contract/rules/eligibility.js';
import { DEFAULT_ENVIRONMENT, isIn } from '../contract/rules/environment.js';
import { verdictOf } from '../contract/rules/verdict.js';
import type { LabelledRun, Reading } from '../contract/run.js';
import type { LabelSource } from '../contract/vocabulary.js';
import type { GateName } from '../decision/gates.js';
import type { Sketch } from '../scoring/agreement/sketch.js';
import { type Features, type PackedSteps, packSteps } from '../scoring/features/features.js';
import { judgeOf } from '../scoring/features/named-inputs.js';
import { asksUser } from '../scoring/findings.js';
import { type Intervention, interventionOf, lowestReadingOf } from '../scoring/intervention.js';
import {
  answersOf,
  costOf,
  costsToCome,
  type PlainScores,
  type Snapshot,
  stepsOf,
  type Trajectory,
} from '../scoring/trajectory.js';
import { unitHash } from '../statistics/random.js';

/** Whose run it is: the fitted release's, another release's in the same environment, or another environment's. */
export type Origin = 'own' | 'release' | 'environment';

/** What the gates read of a run, and did to it. */
export type Gating = {
  /** Its final state, where that is also its last answer's, with what it gave only at its end. */
  ending?: Snapshot;
  /** The earlier answers of a conversation that was judged afterwards, at the judge's lowest score for them. */
  judgedAnswers?: Snapshot[];
  intent: string;
  answers: Snapshot[];
  reading?: Reading;
  intervention?: Intervention;
  /** The user spoke again, or else left the run's question without a reply. */
  user?: 'replied' | 'silent';
};

/** A run as the gates met it. That takes no label. */
export type Observation = Gating & {
  id: string;
  task: string;
  at: string;
  version: string | null;
  environment: string;
  origin: Origin;
  ungated: boolean;
  /** It names the policy that it obeyed, so it is live traffic and not part of a file. */
  live: boolean;
  /** A hash of its id. Of a task's runs, the one with the lowest is sampled. */
  draw: number;
};

/** A step at which a score was lower than ever before in its run, with the cost of the calls after it. */
export type Minimum = [score: number, costToCome: number];

/** A labelled run that came to its own end. */
export type Example = Observation & {
  correct: boolean;
  firstCorrect: boolean | null;
  source: LabelSource;
  attempt: number;
  /** A judge's lowest score for any of its actions. */
  lowestAction: number | undefined;
  /** What it had cost when it would have answered. */
  cost: number;
  /** The state that was labelled. */
  final: Features;
  minima: Record<keyof PlainScores, Minimum[]>;
  /** Each state in which it could have asked whether to go on. */
  steps: PackedSteps;
  /** For each of those steps, the cost of the calls after it. */
  costToCome: Float32Array;
  /** For comparing it with the other attempts at its task, where the fit does. */
  sketch: Sketch | undefined;
};

/** A run that was stopped or handed over. `delivered` is its label, which judges whoever took it over. */
export type CutShort = Observation & {
  correct: null;
  firstCorrect: boolean | null;
  delivered: boolean | null;
};

/** A run in the calibration set. */
export type Sampled = Example | CutShort;

/** The release that is fitted. */
export type Scope = { version: string | null; environments: readonly string[] };

export type ObservedRun = Pick<
  LabelledRun,
  'id' | 'task' | 'at' | 'version' | 'environment' | 'policy' | 'control'
>;

/** `correct` is its independent verdict, which only a run that was cut short may lack. */
export type SampledRun = Omit<LabelledRun, 'events' | 'correct'> & { correct: boolean | null };

export function originOf(run: Pick<ObservedRun, 'version' | 'environment'>, scope: Scope): Origin {
  if (!isIn(scope.environments, run)) return 'environment';
  return (run.version ?? null) === scope.version ? 'own' : 'release';
}

export function gatingOf(run: SampledRun, trajectory: Trajectory): Gating & { final: Snapshot } {
  const { answers, final } = answersOf(trajectory);
  const [reading, intervention] = [lowestReadingOf(run), interventionOf(run, trajectory)];
  const ending = intervention || answers[0] === final ? undefined : final;
  const { state } = trajectory;
  const user = state.turn > 1 ? 'replied' : asksUser(state, { result: run.result }) ? 'silent' : undefined;
  const { judgement } = run;
  const lowest = judgement?.lowestAnswer !== undefined && { [judgeOf(judgement)]: judgement.lowestAnswer };
  const judgedAnswers = (lowest ? answers.slice(0, -1) : undefined)?.map((answer) => ({
    ...answer,
    features: { ...answer.features, named: { ...lowest, ...answer.features.named } },
  }));
  return {
    intent: state.intent,
    answers,
    judgedAnswers,
    ending,
    reading,
    intervention,
    user,
    final,
  };
}

export function observationOf(run: ObservedRun, gating: Gating, scope: Scope): Observation {
  return {
    id: run.id,
    task: run.task ?? run.id,
    at: run.at,
    version: run.version ?? null,
    environment: run.environment ?? DEFAULT_ENVIRONMENT,
    origin: originOf(run, scope),
    ungated: isUngated(run),
    live: run.policy !== undefined,
    draw: unitHash(`sample\n${run.id}`),
    intent: gating.intent,
    answers: gating.answers,
    ending: gating.ending,
    judgedAnswers: gating.judgedAnswers,
    reading: gating.reading,
    intervention: gating.intervention,
    user: gating.user,
  };
}

export function sampledOf(run: SampledRun, trajectory: Trajectory, scope: Scope, sketch?: Sketch): Sampled {
  const gating = gatingOf(run, trajectory);
  const { final, intervention } = gating;
  const observation = observationOf(run, gating, scope);
  const firstCorrect = intervention ? intervention.firstCorrect : run.correct;
  if (run.correct === null || (intervention && intervention.kind !== 'recovered'))
    return { correct: null, firstCorrect, delivered: run.correct, ...observation };

  const costToCome = costsToCome(trajectory);
  const steps = stepsOf(trajectory, final.features);
  const minimaIn = (name: keyof PlainScores): Minimum[] => {
    const scores = trajectory.scores.map((step) => step[name]);
    return scores.some((score) => score !== null) ? minimaOf([...scores, final[name]], costToCome) : [];
  };
  return {
    correct: run.correct,
    firstCorrect,
    source: verdictOf(run.labels ?? [])?.source ?? 'external',
    attempt: run.attempt ?? 1,
    lowestAction: run.judgement?.lowestAction,
    cost: costOf(trajectory, run) - (intervention?.cost ?? 0),
    final: final.features,
    minima: { reported: minimaIn('reported'), evidence: minimaIn('evidence') },
    steps: packSteps(steps.map(({ features }) => features)),
    costToCome: Float32Array.from(steps, ({ calls }) => costToCome[calls - 1] ?? 0),
    sketch,
    // Last, since an object that starts with a spread and then grows is several times slower to read.
    ...observation,
  };
}

export function isExample(run: Sampled): run is Example {
  return run.correct !== null;
}

export function minimaOf(scores: readonly (number | null)[], costToCome: ArrayLike<number>): Minimum[] {
  const minima: Minimum[] = [];
  for (const [step, score] of scores.entries()) {
    if (score !== null && score < (minima.at(-1)?.[0] ?? 2)) minima.push([score, costToCome[step] ?? 0]);
  }
  return minima;
}

/** The best guess at the verdict that a gate acts on. It serves to describe a gate, and never to certify one. */
export function isRight(
  { correct, firstCorrect }: Example,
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
