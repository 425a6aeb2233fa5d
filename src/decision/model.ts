import type { AttemptCount } from '../contract/choice.js';
import type { Policy } from '../contract/policy.js';
import { FEATURE_NAMES, type Features, inputOf } from '../scoring/features/features.js';
import { SCORER_REVISION } from '../scoring/revision.js';
import { logOddsOf, type Predictor, sigmoid } from '../statistics/models/predictor.js';
import type { Stages } from './choosing/another-attempt.js';
import type { GateName } from './gates.js';

const MODEL_FORMAT = 2;

/** What is learnt from tasks that were attempted several times. */
export type Chooser = {
  /** The chance that an attempt is correct given the others, from `AGREEMENT_FEATURES`. */
  predictor: Predictor;
  stages: Stages;
  /** What the report shows. Only a fit has a task's attempts side by side. */
  byAttempts: AttemptCount[];
};

/** What a policy's `model` holds. Both predictors read the same features. */
export type Model = {
  format: typeof MODEL_FORMAT;
  /** The name of the feature that each of the predictors' first positions stands for. Their `scales` name the rest. */
  features: readonly string[];
  /** The chance that the run is correct if it answers now. */
  probability: Predictor | null;
  /** The stop model: the odds of success, over the cost that a failing run has still to spend. */
  prospect: Predictor | null;
  chooser: Chooser | null;
};

export const NO_MODEL: Model = {
  format: MODEL_FORMAT,
  features: FEATURE_NAMES,
  probability: null,
  prospect: null,
  chooser: null,
};

/** The policy's model, unless it is in another format or rests on another scorer's features. */
export function modelOf({ model, scorer }: Policy): Model | null {
  return model?.format === MODEL_FORMAT && scorer === SCORER_REVISION ? (model as Model) : null;
}

/** The predictor behind a gate's score, if it takes one. */
export function predictorFor(model: Model | null, { score }: GateName): Predictor | null {
  if (score === 'next') return model?.prospect ?? null;
  return score === 'probability' ? (model?.probability ?? null) : null;
}

/** A predictor's score, from 0 to 1. */
export function scoreOf(predictor: Predictor, features: Features): number {
  return sigmoid(logOddsOf(predictor, inputOf(features, predictor.scales)));
}

export function probabilityOf(policy: Policy, features: Features): number | null {
  const predictor = modelOf(policy)?.probability;
  return predictor ? scoreOf(predictor, features) : null;
}
