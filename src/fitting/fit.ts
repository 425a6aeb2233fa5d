// Runs in, policy out. The same input always gives the same policy.
//
//   runs ──► models ──► drift ──► for each gate: sample ──► threshold ──► effect ──► policy

import { isDeepStrictEqual } from 'node:util';
import type { Policy } from '../contract/policy.js';
import { isUngated, type PolicyRanges, withPolicies } from '../contract/rules/eligibility.js';
import type { LabelledRun, RunFields } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import {
  buildGates,
  IN_FORCE,
  inForce,
  intentKey,
  type PerGate,
  recommendedOf,
  someGateIs,
} from '../decision/gates.js';
import { NO_MODEL, scoreOf } from '../decision/model.js';
import { controlShareOf, forScorer, withReportedOnly } from '../decision/policy.js';
import { boundOf } from '../decision/risks.js';
import { sketchOf } from '../scoring/agreement/sketch.js';
import { fingerprint } from '../scoring/calls/fingerprint.js';
import { SCORER_REVISION } from '../scoring/revision.js';
import { type Snapshot, startTrajectory, type Trajectory } from '../scoring/trajectory.js';
import { withoutJudgeBias } from './audit.js';
import { learnChooser } from './choosing/chooser.js';
import { comparedTasksOf } from './choosing/series.js';
import { fitDefaults } from './defaults.js';
import {
  type Example,
  exampleOf,
  type Observation,
  type ObservedRun,
  observationOf,
  type Scope,
} from './example.js';
import { fitGates } from './gates.js';
import { lineageAfter, lineageFrom, withDrift } from './lineage.js';
import { type Learned, trainingWeights } from './models/learn.js';
import { learnProbability } from './models/probability.js';
import { learnStopRule } from './models/stop-rule.js';
import { outlookOf } from './outlook.js';
import { adviseAttempts } from './retries.js';
import { type History, type UnmarkedStops, wasUnstopped } from './sample.js';
import { type Scorer, scorerOf } from './scorer.js';

export type FitInput = Scope & {
  agent: string;
  settings: Settings;
  now: string;
  /** The policy that this release has been served. Nothing of it is served again: it shows what to watch for drift. */
  previous: Policy | null;
  /** By all of the agent's audits. */
  judgeRefuted: boolean;
  unmarkedStops: UnmarkedStops;
};

/** A fit that is reading its runs, oldest first. */
export type Fitting = {
  input: FitInput;
  comparedTasks: ReadonlySet<string>;
  labelled: Example[];
  unlabelled: Observation[];
  highestPolicy: number;
};

export type Fit = { policy: Policy; outOfFold: OutOfFold };

/** For each run that the model learned from, by a fingerprint of its id: the probability from one that did not see its task. */
export type OutOfFold = [run: number, probability: number | null][];

const MOST_INTENTS = 20;

/** `labelled` are the runs that will be read. */
export function startFit(input: FitInput, labelled: Parameters<typeof comparedTasksOf>[0]): Fitting {
  return { input, comparedTasks: comparedTasksOf(labelled), labelled: [], unlabelled: [], highestPolicy: 0 };
}

/** The trajectory to add a labelled run's events to, before `readLabelled`. Only ungated runs teach the stop rule. */
export function trajectoryFor({ input }: Fitting, run: RunFields): Trajectory {
  return startTrajectory(run, input.settings.toolKinds, { stepFeatures: isUngated(run, input.served) });
}

export function readLabelled(
  fitting: Fitting,
  run: Omit<LabelledRun, 'events'>,
  trajectory: Trajectory,
): void {
  fitting.highestPolicy = Math.max(fitting.highestPolicy, run.policy ?? 0);
  const sketch = fitting.comparedTasks.has(run.task ?? run.id)
    ? sketchOf(trajectory.state, run.result)
    : undefined;
  fitting.labelled.push(exampleOf(run, trajectory, fitting.input, sketch));
}

export function readUnlabelled(fitting: Fitting, run: ObservedRun, intent: string, answer: Snapshot): void {
  fitting.highestPolicy = Math.max(fitting.highestPolicy, run.policy ?? 0);
  fitting.unlabelled.push(observationOf(run, intent, answer, fitting.input));
}

export function finishFit({ input, labelled, unlabelled, highestPolicy }: Fitting): Fit {
  const { agent, version, environments, served, settings, now, judgeRefuted, unmarkedStops } = input;
  // With every run erased, not even a number is left of them.
  const previous = labelled.length + unlabelled.length > 0 ? comparable(input) : null;
  const intents = largestIntents(labelled);
  const lineage = lineageFrom(previous, input, labelled);
  const known = { labelled, unlabelled, settings, judgeRefuted, unmarkedStops, lineage };
  let models = learnModels(known);
  const history = { ...known, lineage: withDrift(known, previous, models.scorers, intents) };
  if (history.lineage.driftedAt !== lineage.driftedAt) models = learnModels(history);

  const { scorers, probability, stopRule, trainedOn } = models;
  const defaults = fitDefaults(history, scorers.recovery, previous?.defaults, now);
  const context = { history, scorers, defaults, intents };
  const { set, bases } = fitGates(context, previous ?? undefined);
  const { gates, recommended } = set;
  const ofIntents = intents
    .map((intent) => [intentKey(intent), fitGates(context, undefined, intent).set] as const)
    .filter(([, own]) => Object.values(own.gates.recovery).some(inForce));
  const predictors = { probability: probability?.predictor ?? null, prospect: stopRule?.predictor ?? null };
  const chooser = learnChooser(trainedOn, probability);

  const number = served.latest + 1;
  const isGated = someGateIs(gates, ...IN_FORCE) || settings.defaultStop > 0;
  // Runs that already name this number obeyed some other service's policy, which may have had any gates.
  const foreign: PolicyRanges = highestPolicy >= number ? [[number, highestPolicy]] : [];
  const own = labelled.filter(({ origin }) => origin === 'own');
  const policy: Policy = {
    agent,
    policy: number,
    version,
    environments: [...environments],
    fittedAt: now,
    labelled: own.length,
    scorer: SCORER_REVISION,
    settings,
    controlShare: controlShareOf(gates, settings.controlShare),
    model: probability || stopRule ? { ...NO_MODEL, ...predictors, chooser } : null,
    gates: { ...gates, attempts: adviseAttempts(own, settings) },
    recommended,
    ...(defaults && { defaults }),
    ...(ofIntents.length > 0 && { intents: Object.fromEntries(ofIntents) }),
    ...(judgeRefuted && { judgeRefuted }),
    outlook: outlookOf(history, bases.recovery[recommendedOf(set)]),
    lineage: {
      ...lineageAfter(history, gates, now),
      gatedPolicies: withPolicies([...served.gated, ...foreign], isGated ? [number] : []),
    },
  };
  return { policy, outOfFold: probability ? trainedOn.map((run) => outOfFoldOf(run, probability)) : [] };
}

/** The previous policy, without what a change of the scorer or of `toolKinds` has made meaningless. */
function comparable({ previous, settings }: FitInput): Policy | null {
  if (!previous) return null;
  return isDeepStrictEqual(previous.settings.toolKinds, settings.toolKinds)
    ? forScorer(previous, SCORER_REVISION)
    : withReportedOnly(previous);
}

type Models = Record<'probability' | 'stopRule', Learned | null> & {
  trainedOn: Example[];
  scorers: PerGate<Scorer>;
};

function learnModels({ labelled, lineage, settings, judgeRefuted }: History): Models {
  const weights = trainingWeights(labelled, lineage.driftedAt);
  const trainedOn = [...weights.keys()];
  const learned = learnProbability(weights);
  const probability = learned && judgeRefuted ? withoutJudgeBias(learned, trainedOn) : learned;
  const unstopped = trainedOn.filter((run) => run.ungated && wasUnstopped(run, lineage));
  const stopRule = learnStopRule(unstopped, weights, boundOf(settings, 'stop'));
  const byScore = { reported: null, evidence: null, probability, next: stopRule };
  return {
    probability,
    stopRule,
    trainedOn,
    scorers: buildGates((name) => scorerOf(name, byScore[name.score])),
  };
}

function largestIntents(examples: readonly Example[]): string[] {
  const sizes = new Map<string, number>();
  for (const { intent } of examples) sizes.set(intent, (sizes.get(intent) ?? 0) + 1);
  const largest = [...sizes].sort((a, b) => b[1] - a[1]).slice(0, MOST_INTENTS);
  return sizes.size < 2 ? [] : largest.map(([intent]) => intent);
}

function outOfFoldOf({ id, task, final }: Example, { blindTo }: Learned): OutOfFold[number] {
  const predictor = blindTo(task);
  return [fingerprint(id), predictor && +scoreOf(predictor, final).toFixed(6)];
}
