// What a policy, and the baselines beside it, would have done on runs that it did not see.

import { mean } from 'simple-statistics';
import type { Step } from '../contract/assessment.js';
import type { Policy } from '../contract/policy.js';
import { isBareDraft } from '../contract/rules/events.js';
import type { LabelledRun } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import { perScore, SCORE_NAMES, type ScoreName, tabulate } from '../contract/vocabulary.js';
import { assess } from '../decision/assess.js';
import { gateAnswerOf, isBelow } from '../decision/decide.js';
import { recommendedOf } from '../decision/gates.js';
import { forState, probabilityOf } from '../decision/model.js';
import { type Bound, boundOf, riskOf } from '../decision/risks.js';
import { thresholdsOf } from '../decision/thresholds.js';
import { underLowest } from '../fitting/defaults.js';
import { fitRuns, type RunAtHand } from '../fitting/in-memory.js';
import { onePerTask } from '../fitting/scorer.js';
import { judgeScoreIn } from '../scoring/features/known.js';
import { answersOf, costOf, costsToCome, type Snapshot, trajectoryOf } from '../scoring/trajectory.js';
import { unitHash } from '../statistics/random.js';

/** `next` is the assessment's own decision. The scores' rules are their plain thresholds. */
export const STOP_RULES = ['next', ...SCORE_NAMES, 'stepCap'] as const;
export type StopRule = (typeof STOP_RULES)[number];

/** What can be learned from the training runs with no scoring at all. */
type Baselines = { baseRate: number; stepCap: number | null };

export type Replayed = ReturnType<typeof replay>;
export type Fold = ReturnType<typeof replayFold>;

/** Whose policies are fitted, and under which settings. */
type Subject = { agent: string; settings: Settings };

/** Fits on the runs outside a fold, and replays those in it. */
export function replayFold(all: LabelledRun[], inFold: (run: LabelledRun) => boolean, options: Subject) {
  const [runs, training] = [all.filter(inFold), all.filter((run) => !inFold(run))];
  const policy = policyOn(training, options);
  const baselines = baselinesOf(training, policy);
  const replayed = runs.map((run) => replay(run, policy, baselines));
  return { policy, baselines, runs, replayed, curve: replayWithFewLabels(training, replayed, options) };
}

/** The policy that the service would fit on these runs, if they were all of one release. */
function policyOn(runs: readonly RunAtHand[], { agent, settings }: Subject): Policy {
  const pooled = runs.map((run) => ({ ...run, version: undefined }));
  return fitRuns(pooled, { agent, version: null, settings, now: runs.at(-1)?.at ?? '' }).policy;
}

/** A score that is the higher, the fewer steps a run takes. A threshold on it is a cap on steps. */
function brevityOf(steps: number): number {
  return 1 / (1 + steps);
}

/** The threshold on brevity, certified by the same rule as a gate so that it competes on equal terms. */
function certifiedBrevity(runs: readonly LabelledRun[], bound: Bound): number | null {
  const risk = riskOf(bound);
  const cases = runs
    .filter(({ correct }) => risk.counts(correct))
    .map(({ id, task = id, events, correct }) => ({
      task,
      draw: unitHash(id),
      score: brevityOf(events.length),
      verdict: correct,
    }));
  return risk.threshold(onePerTask(cases), bound);
}

export function baselinesOf(training: readonly LabelledRun[], { settings }: Policy): Baselines {
  const threshold = certifiedBrevity(training, boundOf(settings, 'stop'));
  return {
    baseRate: mean(training.map(({ correct }) => Number(correct))),
    stepCap: threshold ? Math.floor(1 / threshold - 1) : null,
  };
}

export function replay(run: LabelledRun, policy: Policy, { baseRate, stepCap }: Baselines) {
  const events = run.events.filter((event) => !isBareDraft(event));
  const { scores, steps: all = [] } = assess(policy, { ...run, control: false }, { steps: true });
  const steps = all.filter((_, i) => !isBareDraft(run.events[i] ?? {}));
  const trajectory = trajectoryOf(run, policy.settings.toolKinds);
  const { answers, final } = answersOf(trajectory);
  const recovers = (name: ScoreName, { features, ...plain }: Snapshot): boolean =>
    isBelow(
      { ...plain, probability: probabilityOf(policy, features), judge: judgeScoreIn(features) }[name],
      thresholdsOf(forState(policy, features), name).recovery,
    );
  const costToCome = costsToCome(trajectory);
  const stopsAt = (rule: StopRule): number => {
    if (rule === 'next') return steps.findIndex(({ next }) => next === 'stop');
    if (rule === 'stepCap') return stepCap !== null && events.length > stepCap ? stepCap - 1 : -1;
    const { stop } = thresholdsOf(policy, rule);
    return steps.findIndex((step) => isBelow(step.scores[rule], stop));
  };
  return {
    correct: run.correct,
    cost: costOf(trajectory, run),
    steps: run.events.length,
    intent: trajectory.state.intent,
    /** The run each time that it asked to answer, or would have. */
    answers,
    /** Higher is better. All but `runLength` are from 0 to 1. */
    scores: {
      ...scores,
      evidence: final.evidence,
      runLength: events.length > 0 ? -events.length : null,
      baseRate,
    },
    recovers: perScore((name) => answers.some((state) => recovers(name, state))),
    /** The cost still to come when each rule stopped the run, or null if it did not. */
    costToCome: tabulate(STOP_RULES, (rule) => costToCome[stopsAt(rule)] ?? null),
  };
}

/** What the served recovery gate says to a run that asks in these states: its first word that is not `accept`. */
export function answerTo(policy: Policy, intent: string, answers: readonly Snapshot[]): Step['answer'] {
  const said = answers.map((state) => gateAnswerOf(policy, intent, state).answer);
  return said.find((answer) => answer !== 'accept') ?? 'accept';
}

// What the served recovery gate catches when only a few runs have labels, beside a plain cap on steps.

const LABEL_COUNTS = [0, 50, 100, 200];

/** Further unlabelled runs would change little, and each point replays them all. */
const MOST_RUNS = 1_000;

/** For each count of labels, keeps those of runs picked at random, as a team would give them, and replays the `held` runs. */
function replayWithFewLabels(training: readonly LabelledRun[], held: readonly Replayed[], options: Subject) {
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
      labels,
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
