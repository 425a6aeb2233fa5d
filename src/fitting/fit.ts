import type { Lineage, Policy } from '../contract/policy.js';
import type { PolicyRanges, ServedPolicies } from '../contract/rules/eligibility.js';
import { isUngated, servedUpTo, wasCutShort, withPolicies } from '../contract/rules/eligibility.js';
import type { LabelledRun, RunFields } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import { IN_FORCE, inherited, mapGates, someGateIs } from '../decision/gates.js';
import { scoreOf } from '../decision/model.js';
import { controlShareOf, defaultPolicy } from '../decision/policy.js';
import { sketchOf } from '../scoring/agreement/sketch.js';
import { SCORER_REVISION } from '../scoring/revision.js';
import type { Trajectory } from '../scoring/trajectory.js';
import { addStep, startTrajectory } from '../scoring/trajectory.js';
import { isJudgeRefuted } from './audit.js';
import { learnChooser } from './choosing/chooser.js';
import { comparedTasksOf } from './choosing/series.js';
import { withDoubtsSettled } from './costs/recovery.js';
import { type Example, exampleOf } from './example.js';
import type { Gated } from './gates/fit-gates.js';
import { fitGates } from './gates/fit-gates.js';
import { mergeGates, outweighs, standsIn } from './history/carry-over.js';
import { newestTime, since } from './history/lineage.js';
import { reviewPrevious } from './history/review.js';
import type { Learned } from './models/learn.js';
import { adviseAttempts } from './retries.js';
import type { UnmarkedStops } from './sample.js';

export type FitInput = {
  agent: string;
  /** The number that the new policy gets. */
  number: number;
  version: string | null;
  settings: Settings;
  now: string;
  /** This release's latest policy, else that of the newest release. */
  previous: Policy | null;
  /** The policies that were served with gates. Default: as `previous` knows them. */
  gatedPolicies?: PolicyRanges;
  unmarkedStops?: UnmarkedStops;
};

/** A fit that is reading its runs. It keeps a few numbers for each step, and no events. */
export type Fitting = {
  input: FitInput;
  served: ServedPolicies;
  comparedTasks: ReadonlySet<string>;
  examples: Example[];
  highestPolicy: number;
};

export type Fit = {
  policy: Policy;
  /**
   * Each run that the model may have seen, with the probability from one that did not see its task.
   * Null when the previous policy's model is kept, and so its list still holds.
   */
  outOfFold: [runId: string, probability: number | null][] | null;
};

/** Runs in, policy out. The same input always gives the same policy. */
export function fitPolicy({ runs, ...input }: FitInput & { runs: readonly LabelledRun[] }): Fit {
  const fitting = startFit(input, comparedTasksOf(runs));
  for (const run of runs) {
    const trajectory = trajectoryFor(fitting, run);
    for (const event of run.events) addStep(trajectory, event);
    readRun(fitting, run, trajectory);
  }
  return finishFit(fitting);
}

export function startFit(input: FitInput, comparedTasks: ReadonlySet<string>): Fitting {
  const { agent, number, settings, previous } = input;
  const gated = input.gatedPolicies ?? servedUpTo(previous ?? defaultPolicy(agent, settings)).gated;
  return { input, served: { latest: number - 1, gated }, comparedTasks, examples: [], highestPolicy: 0 };
}

/** The trajectory to add the run's events to, before `readRun`. Only ungated runs teach the stop rule. */
export function trajectoryFor({ input, served }: Fitting, run: RunFields): Trajectory {
  return startTrajectory(run, input.settings.toolKinds, { stepFeatures: isUngated(run, served) });
}

/** Takes independently labelled runs, oldest first. Those of other releases are pooled, for gates that its own lack. */
export function readRun(fitting: Fitting, run: Omit<LabelledRun, 'events'>, trajectory: Trajectory): void {
  fitting.highestPolicy = Math.max(fitting.highestPolicy, run.policy ?? 0);
  if (wasCutShort(run)) return;
  const sketch = fitting.comparedTasks.has(run.task ?? run.id)
    ? sketchOf(trajectory.state, run.result)
    : undefined;
  fitting.examples.push(exampleOf(run, trajectory, isUngated(run, fitting.served), sketch));
}

export function finishFit({ input, served, examples, highestPolicy }: Fitting): Fit {
  const { agent, number, version, settings, now, unmarkedStops = { times: [], labelledShare: 1 } } = input;
  const all = withDoubtsSettled(examples);
  const own = all.filter((example) => example.version === version);
  const { left, lineage: reviewed } = reviewPrevious(input, own, all);

  const until = reviewed.unstoppedUntil ?? '';
  const unstopped = ({ stamped, at }: Example): boolean => stamped || at <= until;
  const fitOn = (some: readonly Example[], from: string | null | undefined): Gated =>
    fitGates({ examples: some, current: since(some, from), unstopped, unmarkedStops }, input);
  let standIns = left;
  const newestOther = all.findLast((example) => example.version !== version);
  if (newestOther) {
    const { intents: _, ...pooled } = mapGates(fitOn(all, reviewed.pooledFrom), (gate) =>
      inherited(gate, newestOther.version),
    );
    standIns = left ? mergeGates(pooled, left, outweighs) : pooled;
  }
  const fresh = fitOn(own, reviewed.driftedAt);
  const { gates, recommended, intents, model, probability } = standIns
    ? mergeGates(fresh, standIns, standsIn)
    : fresh;

  // The model of attempts is stacked on that of one run, so the two stay or go together.
  const seen = probability === fresh.probability ? own : all;
  const chooser = probability === undefined ? (left?.model.chooser ?? null) : learnChooser(seen, probability);

  const hasGates = someGateIs(gates, ...IN_FORCE);
  const isGated = hasGates || settings.defaultStop > 0;
  // Runs that already name this number obeyed some other service's policy, which may have had any gates.
  const foreign: PolicyRanges = highestPolicy >= number ? [[number, highestPolicy]] : [];
  const gatedPolicies = withPolicies([...served.gated, ...foreign], isGated ? [number] : []);
  const lineage: Lineage = {
    ...reviewed,
    gatedFrom: gatedPolicies[0]?.[0] ?? null,
    gatedPolicies,
    watchedFrom: reviewed.watchedFrom ?? (hasGates ? newestTime(all, now) : null),
  };
  const policy: Policy = {
    agent,
    policy: number,
    version,
    fittedAt: now,
    labelled: own.length,
    scorer: SCORER_REVISION,
    settings,
    controlShare: controlShareOf(gates, settings.controlShare),
    model: model.probability || model.prospect ? { ...model, chooser } : null,
    gates: { ...gates, attempts: adviseAttempts(own, settings) },
    recommended,
    ...(intents && { intents }),
    ...(isJudgeRefuted(all) && { judgeRefuted: true }),
    lineage,
  };
  return { policy, outOfFold: probability === undefined ? null : outOfFoldOf(probability) };
}

function outOfFoldOf(learned: Learned | null): Fit['outOfFold'] {
  if (!learned) return [];
  return learned.trainedOn.map((example) => {
    const predictor = learned.blindTo(example);
    return [example.id, predictor && scoreOf(predictor, example.final)];
  });
}
