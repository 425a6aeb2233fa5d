import { mean, sum } from 'simple-statistics';
import type { Step } from '../contract/assessment.js';
import type { AttemptCount } from '../contract/choice.js';
import type { Gate, Policy } from '../contract/policy.js';
import { Problem } from '../contract/problem.js';
import { isUngated, wasCutShort } from '../contract/rules/eligibility.js';
import { verdictOf } from '../contract/rules/verdict.js';
import type { LabelledRun } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import { perScore, SCORE_NAMES, type ScoreName, tabulate } from '../contract/vocabulary.js';
import { type Attempt, attemptOf, rank } from '../decision/choosing/choose.js';
import { isBelow } from '../decision/decide.js';
import { followedStopOf, gateAt } from '../decision/gates.js';
import { attemptCountsOf, followsLabels, repeatedTasks, roundOf } from '../fitting/choosing/series.js';
import { pricesOf } from '../fitting/costs/by-cost.js';
import { type Example, isExample, sampledOf } from '../fitting/example.js';
import { dealFolds } from '../fitting/models/learn.js';
import { amongFirst, similaritiesOf } from '../scoring/agreement/agreement.js';
import type { Features } from '../scoring/features/features.js';
import { withoutJudgement } from '../scoring/features/known.js';
import { costSaved, type PlainScores, trajectoryOf } from '../scoring/trajectory.js';
import { auroc } from '../statistics/metrics/auroc.js';
import { calibrationOf } from '../statistics/metrics/calibration.js';
import { answerTo, type Fold, type Replayed, replayFold, STOP_RULES, type StopRule } from './replay.js';

const RANKERS = [...SCORE_NAMES, 'runLength', 'baseRate'] as const;
export type Ranker = (typeof RANKERS)[number];

/** The shares of correct and of wrong runs that a rule fired on. */
export type Firing = { disturbed: number | null; caught: number | null };

function firingAmong<Run extends { correct: boolean }>(
  runs: readonly Run[],
  fires: (run: Run) => boolean,
): Firing {
  const shareAmong = (correct: boolean): number | null => {
    const those = runs.filter((run) => run.correct === correct);
    return those.length > 0 ? those.filter(fires).length / those.length : null;
  };
  return { disturbed: shareAmong(true), caught: shareAmong(false) };
}

/** A score or gate that no run has is null. */
export type Evaluation = ReturnType<typeof evaluate>;

export type EvaluationOptions = {
  agent: string;
  settings: Settings;
  folds: number;
  /** Called before each fold is fitted, counting from 1. */
  onFold?: (fold: number, folds: number) => void;
};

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
    recovery: perScore((name) => recoveryFigures(results, name)),
    secondOpinion: secondOpinionOf(results),
    stop: tabulate(STOP_RULES, (rule) => stopFigures(results, rule)),
    learning: learningCurveOf(results),
    /** By number of attempts at a task. Empty for an agent without repeated tasks. */
    choosing: replayAttempts(results),
    cost: costFigures(runs, settings, (task) => (results[foldOfTask.get(task) ?? 0] as Fold).policy),
  };
}

function scoreFigures(results: readonly Fold[], name: Ranker) {
  const pairsOf = (folds: readonly Fold[]): [number[], boolean[]] => {
    const runs = runsWith(folds, name);
    return [runs.map(({ scores }) => scores[name] ?? 0), runs.map(({ correct }) => correct)];
  };
  const [scores, verdicts] = pairsOf(results);
  if (scores.length === 0) return null;
  // Within each fold, since scores from different models do not rank against each other.
  const areas = results.flatMap((fold) => auroc(...pairsOf([fold])) ?? []);
  const calibration = name === 'runLength' ? null : calibrationOf(scores, verdicts);
  return {
    runs: scores.length,
    auroc: areas.length > 0 ? mean(areas) : null,
    brier: calibration?.brier ?? null,
    ece: calibration?.ece ?? null,
  };
}

export type GateFigures = Firing & ReturnType<typeof foldsByStatus>;

function recoveryFigures(results: readonly Fold[], name: ScoreName): GateFigures | null {
  const runs = runsWith(results, name);
  if (runs.length === 0) return null;
  const statuses = results.map(({ policy }) => policy.gates.recovery[name].status);
  return { ...foldsByStatus(statuses), ...firingAmong(runs, ({ recovers }) => recovers[name]) };
}

/** What the served gate does to the judged runs, with their judgements and without. */
function secondOpinionOf(results: readonly Fold[]): Record<'asked' | 'notAsked', Firing> | null {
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

function stopFigures(results: readonly Fold[], rule: StopRule) {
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

function stopStatus({ policy, baselines }: Fold, rule: StopRule): Gate['status'] {
  if (rule === 'stepCap') return baselines.stepCap === null ? 'default' : 'certified';
  return gateAt(policy.gates, rule === 'next' ? followedStopOf(policy) : { action: 'stop', score: rule })
    .status;
}

/** In how many of the folds the gate was certified, and chosen by cost. In the others its default was replayed. */
function foldsByStatus(statuses: readonly Gate['status'][]) {
  const count = (wanted: Gate['status']): number => statuses.filter((status) => status === wanted).length;
  return { certifiedFolds: count('certified'), estimatedFolds: count('estimated') };
}

function runsWith(results: readonly Fold[], name: Ranker): Replayed[] {
  return results.flatMap(({ replayed }) => replayed.filter(({ scores }) => scores[name] !== null));
}

/** A point for each count of labels that every fold could give. `stepCap` is null for runs without steps. */
function learningCurveOf(folds: readonly Fold[]) {
  return (folds[0]?.curve ?? []).flatMap(({ labels }, point) => {
    const results = folds.flatMap(({ curve }) => curve[point] ?? []);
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

// What `choose` would have made of the repeated tasks that a policy did not see.

/** Empty where the labels decided which tasks were retried, as any later attempt would then beat the first. */
function replayAttempts(folds: readonly Fold[]): AttemptCount[] {
  const tasks = folds.flatMap(({ policy, runs }) => {
    const attempts = runs.map((run) => ({ run, task: run.task ?? run.id, attempt: run.attempt ?? 1 }));
    const judge = ({ run }: { run: LabelledRun }): Attempt & { correct: boolean } => ({
      ...attemptOf(policy, trajectoryOf(run, policy.settings.toolKinds).state, run),
      correct: run.correct,
    });
    return repeatedTasks(attempts).map((series) => ({ policy, attempts: series.map(judge) }));
  });
  if (followsLabels(tasks.flatMap(({ attempts }) => attempts[0] ?? []))) return [];
  return attemptCountsOf(
    tasks.map(({ policy, attempts }) => {
      const similarities = similaritiesOf(attempts.map(({ sketch }) => sketch));
      return attempts.map((_, last) => {
        const [made, among] = [attempts.slice(0, last + 1), amongFirst(similarities, last + 1)];
        return roundOf(made, among, rank(policy, made, among).best);
      });
    }),
  );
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
  const isLow = ({ reported, evidence }: PlainScores): boolean =>
    isBelow(reported ?? evidence, FIXED_THRESHOLD);
  const meanCost = (decide: (example: Example) => Step['answer']): number =>
    mean(examples.map((example) => example.cost + costOf(example, decide(example))));
  return {
    /** The mean cost of a run with its recovery, hand-over and wrong answers. Stopping early is not counted. */
    rules: {
      gates: meanCost(({ task, intent, answers }) => answerTo(policyFor(task), intent, answers)),
      never: meanCost(() => 'accept'),
      always: meanCost(() => 'recover'),
      fixed: meanCost(({ answers }) => (answers.some(isLow) ? 'recover' : 'accept')),
    },
    /** What is taken to be true of recovery where it did not run. */
    recovery: recovery.description,
  };
}
