// What a run may give when it asks, or keep until it ends. Features say which it gave, and can leave any out.
import type { Known } from '../../contract/vocabulary.js';
import { ANSWER_FEATURES, VALUES_WITHOUT_ANSWER } from './answer-values.js';
import { FEATURE_NAMES, type Features, positionsOf } from './features.js';
import { partsOfName } from './named-inputs.js';
import { unit } from './units.js';

const [REPORTED = 0, LOG_ODDS = 0, HAS_REPORTED = 0] = positionsOf(
  'reported',
  'reportedLogOdds',
  'hasReported',
);
const HAS_ANSWER = FEATURE_NAMES.indexOf('hasAnswer');

const isSignal = (input: string): boolean => partsOfName(input).source === 'run';

const FIELDS: Record<Known, { isIn(features: Features): boolean; leaveOut(features: Features): Features }> = {
  confidence: {
    isIn: ({ values }) => values[HAS_REPORTED] !== 0,
    leaveOut: (features) => ({
      ...features,
      values: features.values.with(REPORTED, unit(0.5)).with(LOG_ODDS, 0).with(HAS_REPORTED, 0),
    }),
  },
  result: {
    isIn: ({ values }) => values[HAS_ANSWER] !== 0,
    leaveOut: (features) => ({
      ...features,
      values: features.values.slice(0, -ANSWER_FEATURES.length).concat(VALUES_WITHOUT_ANSWER),
      answerWords: undefined,
    }),
  },
  signals: {
    isIn: ({ named = {} }) => Object.keys(named).some(isSignal),
    leaveOut: (features) => ({
      ...features,
      named: Object.fromEntries(Object.entries(features.named ?? {}).filter(([input]) => !isSignal(input))),
    }),
  },
};

export function knows(features: Features, fields: readonly Known[]): boolean {
  return fields.every((field) => FIELDS[field].isIn(features));
}

/** The features as they would be had the run not given these fields. */
export function without(features: Features, fields: readonly Known[] = []): Features {
  return fields.reduce((rest, field) => FIELDS[field].leaveOut(rest), features);
}
