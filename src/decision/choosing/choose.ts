// Which of several attempts at one task to answer with, and whether to make another. The service and the client share it.

import type { Decision } from '../../contract/assessment.js';
import type { Choice } from '../../contract/choice.js';
import type { Policy } from '../../contract/policy.js';
import type { RunFields } from '../../contract/run.js';
import { SCORE_NAMES } from '../../contract/vocabulary.js';
import {
  agreementFeaturesOf,
  agreementsOf,
  type Similarities,
  similaritiesOf,
} from '../../scoring/agreement/agreement.js';
import { type Sketch, sketchOf } from '../../scoring/agreement/sketch.js';
import { isNonAnswer } from '../../scoring/answer/same.js';
import type { RunState } from '../../scoring/run-state.js';
import { costOf } from '../../scoring/trajectory.js';
import { logit, logOddsOf, type Predictor, sigmoid } from '../../statistics/models/predictor.js';
import { decideStep } from '../decide.js';
import { modelOf } from '../model.js';
import { maxAttemptsOf } from '../thresholds.js';
import { anotherPays, anotherShouldPay, costOfEnding } from './another-attempt.js';

/** One attempt, judged alone. */
export type Attempt = Pick<Decision, 'scores' | 'answer'> & {
  run: string;
  sketch: Sketch;
  cost: number;
  /** A finding, such as a failed check, forbids answering with it. Having used no tool does not, as the others can confirm it. */
  blocked: boolean;
  /** It gave no answer and did no work, or its answer is empty or "I don't know". */
  unanswered: boolean;
  /** Its probability, else its evidence or its own confidence. */
  chance: number;
};

export function attemptOf(policy: Policy, state: RunState, run: RunFields & { id: string }): Attempt {
  const { scores, answer, decidedBy } = decideStep(policy, state, run);
  const sketch = sketchOf(state, run.result);
  const plain = state.calls.length > 0 ? scores.evidence : scores.reported;
  const result = run.result ?? state.draft?.draft;
  const givesUp = result !== undefined && isNonAnswer(result);
  return {
    run: run.id,
    scores,
    answer: givesUp && answer === 'accept' ? 'recover' : answer,
    sketch,
    cost: costOf({ state }, run),
    blocked:
      givesUp ||
      (decidedBy === 'no_evidence'
        ? result === undefined && !run.signals
        : !SCORE_NAMES.some((score) => score === decidedBy)),
    unanswered: givesUp || (result === undefined && state.calls.length === 0),
    chance: scores.probability ?? plain ?? 0.5,
  };
}

/** Each attempt's chance given the others, and the position of the best. Blocked attempts come after the others, and non-answers last. */
export function rank(
  policy: Policy,
  attempts: readonly Attempt[],
  similarities: Similarities,
): { chances: number[]; best: number } {
  const logOdds = attempts.map(({ chance }) => logit(chance));
  const chances = chancesOf(similarities, logOdds, modelOf(policy)?.chooser?.predictor ?? null);
  const ranks = attempts.map(
    ({ blocked, unanswered }, i) => (chances[i] ?? 0) - Number(blocked) - 2 * Number(unanswered),
  );
  return { chances, best: positionOfHighest(ranks) };
}

/** Takes one attempt or more, oldest first. */
export function choose(policy: Policy, attempts: readonly Attempt[]): Choice {
  const similarities = similaritiesOf(attempts.map(({ sketch }) => sketch));
  const agreements = agreementsOf(similarities);
  const { chances, best } = rank(policy, attempts, similarities);
  const isJoint = modelOf(policy)?.chooser && attempts.length > 1;
  return {
    agent: policy.agent,
    policy: policy.policy,
    best,
    next: nextOf(policy, attempts, best, chances[best] ?? 0),
    attempts: attempts.map(({ run, scores }, i) => ({
      run,
      agreement: agreements[i] ?? null,
      scores: isJoint ? { ...scores, probability: chances[i] ?? null } : scores,
    })),
  };
}

function nextOf(policy: Policy, attempts: readonly Attempt[], best: number, chance: number): Choice['next'] {
  const { wrongAnswerCost, handOverCost } = policy.settings;
  const count = attempts.length;
  const hasBudget = count < maxAttemptsOf(policy);
  if (attempts[best]?.blocked || wrongAnswerCost === null) {
    if (attempts[best]?.answer === 'accept') return 'accept';
    return hasBudget ? 'another' : 'escalate';
  }
  const attempt = attempts.reduce((sum, { cost }) => sum + cost, 0) / count;
  const costs = { attempt, wrongAnswer: wrongAnswerCost, handOver: handOverCost };
  const stages = modelOf(policy)?.chooser?.stages;
  if (stages ? anotherPays(stages, count, chance, costs) : hasBudget && anotherShouldPay(chance, costs))
    return 'another';
  return costOfEnding(chance, costs) < (1 - chance) * wrongAnswerCost ? 'escalate' : 'accept';
}

/** Until a model of attempts is fitted: how far full agreement lifts an attempt's log-odds above none. */
const WORTH_OF_AGREEMENT = 4;

/** The agreement that neither lifts nor lowers them. */
const USUAL_AGREEMENT = 0.4;

/**
 * Each attempt's chance of being correct, given the others. `logOdds` is its own. Without a predictor
 * the result is a guess, which serves to rank them and is never shown.
 */
export function chancesOf(
  similarities: Similarities,
  logOdds: readonly number[],
  predictor: Predictor | null,
): number[] {
  if (predictor && logOdds.length > 1)
    return agreementFeaturesOf(similarities, logOdds).map((input) => sigmoid(logOddsOf(predictor, input)));
  return agreementsOf(similarities).map((agreement, i) =>
    sigmoid((logOdds[i] ?? 0) + WORTH_OF_AGREEMENT * ((agreement ?? USUAL_AGREEMENT) - USUAL_AGREEMENT)),
  );
}

/** The earliest wins a tie. */
export function positionOfHighest(values: readonly number[]): number {
  return values.indexOf(Math.max(...values));
}
