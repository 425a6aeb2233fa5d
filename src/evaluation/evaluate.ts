import { mean, sum } from 'simple-statistics';
import type { Step } from '../contract/assessment.js';
import type { Gate, Policy } from '../contract/policy.js';
import { Problem } from '../contract/problem.js';
import { isUngated, wasCutShort } from '../contract/rules/eligibility.js';
import { verdictOf } from '../contract/rules/verdict.js';
import type { LabelledRun } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import { SCORE_NAMES, type ScoreName } from '../contract/vocabulary.js';
import { isBelow } from '../decision/decide.js';
import { followedStopOf, gateAt } from '../decision/gates.js';
import { pricesOf } from '../fitting/costs/by-cost.js';
import { type Example, isExample, sampledOf } from '../fitting/example.js';
import { dealFolds } from '../fitting/models/learn.js';
import type { Features } from '../scoring/features/features.js';
import { withoutJudgement } from '../scoring/features/known.js';
import { costSaved, trajectoryOf } from '../scoring/trajectory.js';
import { auroc } from '../statistics/metrics/auroc.js';
import { calibrationOf } from '../statistics/metrics/calibration.js';
import {
  answerTo,
  baselinesOf,
  type Firing,
  firingAmong,
  learningCurveOf,
  policyOn,
  RANKERS,
  type Ranker,
  type Replayed,
  replay,
  replayAttempts,
  replayWithFewLabels,
  STOP_RULES,
  type StopRule,
  tabulate,
} from './replay.js';

/** A score or gate that no run has is null. */
export type Evaluation = ReturnType<typeof evaluate>;

export type EvaluationOptions = {
  agent: string;
  settings: Settings;
  folds: number;
  /** Called before each fold is fitted, counting from 1. */
  onFold?: (fold: number, folds: number) => void;
};

type FoldResult = ReturnType<typeof replayFold>;

/** Fits on all folds but one, as the service would, and replays that one. Runs are oldest first. */
export function evaluate(labelled: readonly LabelledRun[], options: EvaluationOptions) {
  const { agent, settings } = options;
  // A judge would mark its own work on a run that only it has labelled.
  const runs = labelled
    .filter((run) => isUngated(run) && !wasCutShort(run))
    .map((run) => (verdictOf(run.labels ?? [])?.source === 'judge' ? { ...run, judgement: undefined } : run));
  const foldOfTask = dealFolds(
    runs.map(({ id, task = id, correct }) => ({ task, correct })),
    options.folds,
  );
  const folds = Math.min(options.folds, foldOfTask.size);
  if (folds < 2) {
    throw new Problem(
      422,
      'evaluating takes independently labelled runs of 2 tasks or more that obeyed no gate',
    );
  }
  const results = Array.from({ length: folds }, (_, fold) => {
    options.onFold?.(fold + 1, folds);
    return replayFold(runs, ({ id, task = id }) => foldOfTask.get(task) === fold, options);
  });
  return {
    agent,
    runs: runs.length,
    tasks: foldOfTask.size,
    accuracy: mean(runs.map(({ correct }) => Number(correct))),
    folds,
    /** Labelled runs that a gate stopped, or could have. They are no fair sample to replay. */
    leftOut: labelled.length - runs.length,
    scores: tabulate(RANKERS, (name) => scoreFigures(results, name)),
    recovery: tabulate(SCORE_NAMES, (name) => recoveryFigures(results, name)),
    secondOpinion: secondOpinionOf(results),
    stop: tabulate(STOP_RULES, (rule) => stopFigures(results, rule)),
    learning: learningCurveOf(results.map(({ curve }) => curve)),
    /** By number of attempts at a task. Empty for an agent without repeated tasks. */
    choosing: replayAttempts(results),
    cost: costFigures(runs, settings, (task) => (results[foldOfTask.get(task) ?? 0] as FoldResult).policy),
  };
}

function replayFold(all: LabelledRun[], inFold: (run: LabelledRun) => boolean, options: EvaluationOptions) {
  const [runs, training] = [all.filter(inFold), all.filter((run) => !inFold(run))];
  const policy = policyOn(training, options);
  const baselines = baselinesOf(training, policy);
  const replayed = runs.map((run) => replay(run, policy, baselines));
  return { policy, baselines, runs, replayed, curve: replayWithFewLabels(training, replayed, options) };
}

function scoreFigures(results: readonly FoldResult[], name: Ranker) {
  const byFold = results.map(({ replayed }) => {
    const scored = replayed.filter(({ scores }) => scores[name] !== null);
    return {
      scores: scored.map(({ scores }) => scores[name] ?? 0),
      verdicts: scored.map(({ correct }) => correct),
    };
  });
  const scores = byFold.flatMap((fold) => fold.scores);
  if (scores.length === 0) return null;
  // Within each fold, since scores from different models do not rank against each other.
  const areas = byFold.flatMap((fold) => auroc(fold.scores, fold.verdicts) ?? []);
  const verdicts = byFold.flatMap((fold) => fold.verdicts);
  const calibration = name === 'runLength' ? null : calibrationOf(scores, verdicts);
  return {
    runs: scores.length,
    auroc: areas.length > 0 ? mean(areas) : null,
    brier: calibration?.brier ?? null,
    ece: calibration?.ece ?? null,
  };
}

export type GateFigures = Firing & ReturnType<typeof foldsByStatus>;

function recoveryFigures(results: readonly FoldResult[], name: ScoreName): GateFigures | null {
  const runs = runsWith(results, name);
  if (runs.length === 0) return null;
  const statuses = results.map(({ policy }) => policy.gates.recovery[name].status);
  return { ...foldsByStatus(statuses), ...firingAmong(runs, ({ recovers }) => recovers[name]) };
}

/** What the served gate does to the judged runs, with their judgements and without. */
function secondOpinionOf(results: readonly FoldResult[]): Record<'asked' | 'notAsked', Firing> | null {
  const judged = results.flatMap(({ policy, replayed }) =>
    replayed.flatMap((run) => (run.scores.judge === null ? [] : { ...run, policy })),
  );
  const firing = (known: (features: Features) => Features): Firing =>
    firingAmong(judged, ({ policy, intent, answers }) => {
      const states = answers.map((state) => ({ ...state, features: known(state.features) }));
      return answerTo(policy, intent, states) !== 'accept';
    });
  return judged.length > 0
    ? { asked: firing((features) => features), notAsked: firing(withoutJudgement) }
    : null;
}

function stopFigures(results: readonly FoldResult[], rule: StopRule) {
  const scored = runsWith(results, rule === 'next' || rule === 'stepCap' ? 'runLength' : rule);
  const runs = scored.filter(({ scores }) => scores.runLength !== null);
  if (runs.length === 0) return null;
  const cost = sum(runs.map((run) => run.cost));
  const saved = sum(runs.map(({ correct, costToCome }) => costSaved(costToCome[rule] ?? 0, correct)));
  return {
    ...foldsByStatus(results.map((result) => stopStatus(result, rule))),
    ...firingAmong(runs, ({ costToCome }) => costToCome[rule] !== null),
    /** The cost after the stop on wrong runs, as a share of all cost. */
    saved: cost > 0 ? saved / cost : null,
  };
}

function stopStatus({ policy, baselines }: FoldResult, rule: StopRule): Gate['status'] {
  if (rule === 'stepCap') return baselines.stepCap === null ? 'default' : 'certified';
  return gateAt(policy.gates, rule === 'next' ? followedStopOf(policy) : { action: 'stop', score: rule })
    .status;
}

/** In how many of the folds the gate was certified, and chosen by cost. In the others its default was replayed. */
function foldsByStatus(statuses: readonly Gate['status'][]) {
  const count = (wanted: Gate['status']): number => statuses.filter((status) => status === wanted).length;
  return { certifiedFolds: count('certified'), estimatedFolds: count('estimated') };
}

function runsWith(results: readonly FoldResult[], name: Ranker): Replayed[] {
  return results.flatMap(({ replayed }) => replayed.filter(({ scores }) => scores[name] !== null));
}

// What a run would have cost under the gates, beside three rules that need no fit.

/** The threshold that agents most often make up. */
const FIXED_THRESHOLD = 0.7;

/** `policyFor` gives a policy that was fitted without the run. Null unless `wrongAnswerCost` is set. */
function costFigures(runs: readonly LabelledRun[], settings: Settings, policyFor: (task: string) => Policy) {
  if (settings.wrongAnswerCost === null) return null;
  const scope = { version: null, environments: [] };
  const sampled = runs.map((run) => sampledOf(run, trajectoryOf(run, settings.toolKinds), scope));
  const examples = sampled.filter(isExample);
  const { wrongAnswer, handOver, recovery } = pricesOf(examples, { sampled, settings });

  const costOf = (example: Example, answer: Step['answer']): number => {
    const { wrong, yield: mends } = recovery.on(example);
    if (answer === 'accept') return wrongAnswer * wrong;
    if (answer === 'escalate') return handOver ?? wrongAnswer;
    if (example.intervention)
      return (settings.recoveryCost ?? example.intervention.cost) + wrongAnswer * Number(!example.correct);
    return recovery.cost + wrongAnswer * wrong * (1 - mends);
  };
  const meanCost = (decide: (example: Example) => Step['answer']): number =>
    mean(examples.map((example) => example.cost + costOf(example, decide(example))));
  return {
    /** The mean cost of a run with its recovery, hand-over and wrong answers. Stopping early is not counted. */
    rules: {
      gates: meanCost(({ task, intent, answers }) => answerTo(policyFor(task), intent, answers)),
      never: meanCost(() => 'accept'),
      always: meanCost(() => 'recover'),
      fixed: meanCost(({ answers }) =>
        answers.some(({ reported, evidence }) => isBelow(reported ?? evidence, FIXED_THRESHOLD))
          ? 'recover'
          : 'accept',
      ),
    },
    /** What is taken to be true of recovery where it did not run. */
    recovery: recovery.description,
  };
}
