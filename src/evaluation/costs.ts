// What a run would have cost under the gates, beside three rules that need no fit.

import { mean } from 'simple-statistics';
import type { Step } from '../contract/assessment.js';
import type { Policy } from '../contract/policy.js';
import type { LabelledRun } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import { isBelow } from '../decision/decide.js';
import { pricesOf } from '../fitting/costs/by-cost.js';
import { type Example, isExample, sampledOf } from '../fitting/example.js';
import { trajectoryOf } from '../scoring/trajectory.js';
import { answerTo } from './replay.js';

/** The threshold that agents most often make up. */
const FIXED_THRESHOLD = 0.7;

/** The mean cost of a run with its recovery, hand-over and wrong answers. Stopping early is not counted. */
export type CostFigures = {
  rules: Record<'gates' | 'never' | 'always' | 'fixed', number>;
  /** What is taken to be true of recovery where it did not run. */
  recovery: string;
};

/** `policyFor` gives a policy that was fitted without the run. Null unless `wrongAnswerCost` is set. */
export function costFigures(
  runs: readonly LabelledRun[],
  settings: Settings,
  policyFor: (task: string) => Policy,
): CostFigures | null {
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
    recovery: recovery.description,
  };
}
