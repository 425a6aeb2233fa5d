import type { AttemptCount } from '../contract/choice.js';
import type { Policy } from '../contract/policy.js';
import type { Known } from '../contract/vocabulary.js';
import { FEATURE_NAMES, type Features, inputOf } from '../scoring/features/features.js';
import { isJudge, knows } from '../scoring/features/known.js';
import { SCORER_REVISION } from '../scoring/revision.js';
import { logOddsOf, type Predictor, sigmoid } from '../statistics/models/predictor.js';
import type { Stages } from './choosing/another-attempt.js';

const MODEL_FORMAT = 4;

/** What is learnt from tasks that were attempted several times. */
export type Chooser = {
  /** The chance that an attempt is correct given the others, from `AGREEMENT_FEATURES`. */
  predictor: Predictor;
  stages: Stages;
  /** What the report shows. Only a fit has a task's attempts side by side. */
  byAttempts: AttemptCount[];
};

/** It was fitted on states `without` these fields, so it has no term for what they give. */
export type RunPredictor = Predictor & { without?: readonly Known[] };

/** What a policy's `model` holds. Both predictors read the same features. */
export type Model = {
  format: typeof MODEL_FORMAT;
  /** The name of the feature that each of the predictors' first positions stands for. Their `scales` name the rest. */
  features: readonly string[];
  /** The chance that the run is correct if it answers now. */
  probability: RunPredictor | null;
  /** The odds of success, over the cost that a failing run has still to spend. */
  stopRule: RunPredictor | null;
  chooser: Chooser | null;
};

export const NO_MODEL: Model = {
  format: MODEL_FORMAT,
  features: FEATURE_NAMES,
  probability: null,
  stopRule: null,
  chooser: null,
};

/** The policy's model, unless it is in another format or rests on another scorer's features. */
export function modelOf({ model, scorer }: Policy): Model | null {
  return model?.format === MODEL_FORMAT && scorer === SCORER_REVISION ? (model as Model) : null;
}

const policiesByState = new WeakMap<Policy, Policy[]>();

/** The policy as it stands for each kind of state, most informed first. */
export function statesOf(policy: Policy): Policy[] {
  const known = policiesByState.get(policy);
  if (known) return known;
  const { otherStates = [], intents: _, ...shared } = policy;
  const others = otherStates.map((state) => ({
    ...shared,
    ...state,
    gates: { ...policy.gates, ...state.gates },
  }));
  const states = [policy, ...others].sort((a, b) => (b.needs?.length ?? 0) - (a.needs?.length ?? 0));
  policiesByState.set(policy, states);
  return states;
}

/** A model and its thresholds serve only the kind of state that they were fitted on. Any other gets no model. */
export function forState(policy: Policy, features: Features): Policy {
  return (
    statesOf(policy).find(({ needs = [] }) => knows(features, needs)) ?? { ...policy, model: null, needs: [] }
  );
}

export function readsJudge({ needs = [] }: Pick<Policy, 'needs'>): boolean {
  return needs.some(isJudge);
}

export function logOddsFor(predictor: RunPredictor, features: Features): number {
  // Words share their buckets, so an answer's would be taken for others.
  const seen =
    features.answerWords && predictor.without?.includes('result')
      ? { ...features, answerWords: '' }
      : features;
  return logOddsOf(predictor, inputOf(seen, predictor.scales));
}

/** A predictor's score, from 0 to 1. */
export function scoreOf(predictor: RunPredictor, features: Features): number {
  return sigmoid(logOddsFor(predictor, features));
}

export function probabilityOf(policy: Policy, features: Features): number | null {
  const predictor = modelOf(forState(policy, features))?.probability;
  return predictor ? scoreOf(predictor, features) : null;
}
