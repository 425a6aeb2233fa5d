// Runs in, policy out. The same input always gives the same policy.
//
//   runs ──► models ──► drift ──► for each state and gate: sample ──► threshold ──► effect ──► policy

import { isDeepStrictEqual } from 'node:util';
import type { Policy, StatePolicy } from '../contract/policy.js';
import type { RunFields } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import type { Known } from '../contract/vocabulary.js';
import { inForce, intentKey, recommendedOf, someGateIs } from '../decision/gates.js';
import { NO_MODEL, readsJudge, statesOf } from '../decision/model.js';
import { controlShareOf, forScorer, withReportedOnly } from '../decision/policy.js';
import { sketchOf } from '../scoring/agreement/sketch.js';
import { fingerprint } from '../scoring/calls/fingerprint.js';
import { knows, withoutJudgement } from '../scoring/features/known.js';
import { SCORER_REVISION } from '../scoring/revision.js';
import { startTrajectory, type Trajectory } from '../scoring/trajectory.js';
import { isTrusted } from './audit.js';
import type { Basis } from './certify.js';
import { learnChooser } from './choosing/chooser.js';
import { comparedTasksOf } from './choosing/series.js';
import { fitDefaults } from './defaults.js';
import { lineageFrom, withDrift } from './drift.js';
import {
  type Example,
  type Gating,
  isExample,
  newestTime,
  type Observation,
  type ObservedRun,
  observationOf,
  type Sampled,
  type SampledRun,
  type Scope,
  sampledOf,
} from './example.js';
import { type Context, certifyProposals, fitGates } from './gates.js';
import { learnModels, type State } from './models/states.js';
import { outlookOf } from './outlook.js';
import { adviseAttempts } from './retries.js';
import type { History } from './sample.js';
import { heldOutScore, type Scorer } from './scorer.js';
import { oldestFirst } from './windows.js';

export type FitInput = Scope & {
  agent: string;
  /** The number of the policy to make. */
  number: number;
  settings: Settings;
  now: string;
  /** The policy that this release has been served. Nothing of it is served again: it shows what to watch for drift. */
  previous: Policy | null;
  /** By all of the agent's audits. */
  judgeRefuted: boolean;
};

export type Fitting = ReturnType<typeof startFit>;

export type Fit = { policy: Policy; outOfFold: OutOfFold };

/** For each run that the model learned from, by a fingerprint of its id: the probability from one that did not see its task. */
export type OutOfFold = [run: number, probability: number | null][];

const MOST_INTENTS = 20;

/** A fit that reads its runs one at a time, oldest first. `labelled` are those that it will be given. */
export function startFit(input: FitInput, labelled: Parameters<typeof comparedTasksOf>[0]) {
  const comparedTasks = comparedTasksOf(labelled);
  const sampled: Sampled[] = [];
  const unlabelled: Observation[] = [];
  return {
    /** The trajectory to add a run's events to, before `readLabelled`. */
    trajectoryFor: (run: RunFields) => startTrajectory(run, input.settings.toolKinds, { stepFeatures: true }),
    readLabelled(run: SampledRun, trajectory: Trajectory): void {
      const isCompared = comparedTasks.has(run.task ?? run.id);
      const sketch = isCompared ? sketchOf(trajectory.state, run.result) : undefined;
      sampled.push(sampledOf(run, trajectory, input, sketch));
    },
    readUnlabelled(run: ObservedRun, gating: Gating): void {
      unlabelled.push(observationOf(run, gating, input));
    },
    finish: (): Fit => fitOn(input, sampled, unlabelled),
  };
}

function fitOn(input: FitInput, sampled: Sampled[], unlabelled: Observation[]): Fit {
  const { agent, number, version, environments, settings, now, judgeRefuted } = input;
  const labelled = sampled.filter(isExample);
  const runs = oldestFirst([...unlabelled, ...sampled]);
  // With every run erased, not even a number is left of them.
  const previous = runs.length > 0 ? comparable(input) : null;
  const intents = largestIntents(labelled);
  const before: History = {
    runs,
    labelled,
    sampled: sampled.filter((run) => !isExample(run) || isTrusted(run)),
    settings,
    judgeRefuted,
    lineage: lineageFrom(previous, input),
  };
  let models = learnModels(before);
  const watched = models.states.flatMap(({ needs, scorers }, index) => {
    const served = index === 0 ? previous : servedFor(previous, needs);
    return served ? { served, scorers } : [];
  });
  const lineage = previous ? withDrift(before, previous, watched, { intents, now }) : before.lineage;
  const history = { ...before, lineage };
  if (lineage.driftedAt !== before.lineage.driftedAt) models = learnModels(history);

  const { states, probabilities, stopRule, trainedOn, judge } = models;
  const shared = { intents, now, bases: new Map<Scorer, Basis>() };
  const [usual, ...others] = states.map((state) => fitState(history, state, previous, shared));
  const { basis, ...main } = usual as FittedState;
  const heldOut = (run: Example): number | null =>
    heldOutScore(probabilities, run.task, isTrusted(run) ? run.final : withoutJudgement(run.final));
  const chooser = probabilities.length > 0 ? learnChooser(trainedOn, heldOut) : null;
  const own = labelled.filter(({ origin }) => origin === 'own');
  const isWatched = someGateIs(main.gates, 'certified', 'estimated');
  const policy: Policy = {
    agent,
    policy: number,
    version,
    environments: [...environments],
    fittedAt: now,
    labelled: own.length,
    ungated: own.filter(({ ungated }) => ungated).length,
    scorer: SCORER_REVISION,
    settings,
    controlShare: controlShareOf(main, settings.controlShare),
    ...main,
    model: (main.model || stopRule) && {
      ...NO_MODEL,
      ...main.model,
      stopRule: stopRule?.predictor ?? null,
      chooser,
    },
    gates: { ...main.gates, attempts: adviseAttempts(own, settings) },
    ...(others.length > 0 && { otherStates: others.map(({ basis: _, ...state }) => state) }),
    ...(judge && { proposals: { ...certifyProposals(history, judge), judge } }),
    turns: turnsOf(runs),
    ...(judgeRefuted && { judgeRefuted }),
    outlook: outlookOf(history, basis),
    lineage: {
      ...lineage,
      watchedFrom: lineage.watchedFrom ?? (isWatched ? newestTime(labelled, now) : null),
    },
  };
  const outOfFold = (probabilities.length > 0 ? trainedOn : []).map((run): OutOfFold[number] => {
    const probability = heldOut(run);
    return [fingerprint(run.id), probability && +probability.toFixed(6)];
  });
  return { policy, outOfFold };
}

/** Where no user replies, a question is how a run ends, and most often how it gives up. */
function turnsOf(runs: readonly Observation[]): Policy['turns'] {
  const count = (kind: Observation['user']): number => runs.filter(({ user }) => user === kind).length;
  if (count('silent') >= 3 + 10 * count('replied')) return 'one';
  return count('replied') > runs.length / 4 ? 'many' : undefined;
}

/** The previous policy, without what a change of the scorer or of `toolKinds` has made meaningless. */
function comparable({ previous, settings }: FitInput): Policy | null {
  if (!previous) return null;
  return isDeepStrictEqual(previous.settings.toolKinds, settings.toolKinds)
    ? forScorer(previous, SCORER_REVISION)
    : withReportedOnly(previous);
}

function servedFor(previous: Policy | null, needs: readonly Known[]): Policy | undefined {
  return (previous ? statesOf(previous) : []).find((state) => isDeepStrictEqual(state.needs ?? [], needs));
}

/** `basis` is that of the recovery gate that answers follow. */
type FittedState = StatePolicy & { basis: Basis };

function fitState(
  history: History,
  { needs, probability, scorers }: State,
  previous: Policy | null,
  { intents, now, bases: known }: Pick<Context, 'intents' | 'bases'> & { now: string },
): FittedState {
  const served = servedFor(previous, needs) ?? previous ?? undefined;
  const defaults = fitDefaults(history, scorers.recovery, served?.defaults, now);
  // No judge marks its own work, so what reads one is priced on other labels alone.
  const labelled = history.labelled.filter(
    (run) => !readsJudge({ needs }) || (isTrusted(run) && knows(run.final, needs)),
  );
  const context = { history: { ...history, labelled }, scorers, defaults, intents };
  const { set, bases } = fitGates({ ...context, bases: known }, served);
  const ofIntents = intents
    .map((intent) => [intentKey(intent), fitGates(context, undefined, intent).set] as const)
    .filter(([, own]) => Object.values(own.gates.recovery).some(inForce));
  return {
    ...set,
    needs,
    model: probability ? { ...NO_MODEL, probability: probability.predictor } : null,
    ...(defaults && { defaults }),
    ...(ofIntents.length > 0 && { intents: Object.fromEntries(ofIntents) }),
    basis: bases.recovery[recommendedOf(set)],
  };
}

function largestIntents(examples: readonly Example[]): string[] {
  const sizes = new Map<string, number>();
  for (const { intent } of examples) sizes.set(intent, (sizes.get(intent) ?? 0) + 1);
  const largest = [...sizes].sort((a, b) => b[1] - a[1]).slice(0, MOST_INTENTS);
  return sizes.size < 2 ? [] : largest.map(([intent]) => intent);
}
