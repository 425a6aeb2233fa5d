// What a run may give when it asks, or keep until it ends. Features say which it gave, and can leave any out.
import type { Known, NEEDS } from '../../contract/vocabulary.js';
import { ANSWER_FEATURES, VALUES_WITHOUT_ANSWER } from './answer-values.js';
import { type Features, positionsOf } from './features.js';
import { partsOfName } from './named-inputs.js';
import { unit } from './units.js';

const [REPORTED = 0, LOG_ODDS = 0, HAS_REPORTED = 0] = positionsOf(
  'reported',
  'reportedLogOdds',
  'hasReported',
);
const [HAS_FINAL = 0, HAS_ANSWER = 0] = positionsOf('hasFinalConfidence', 'hasAnswer');

type Field = (typeof NEEDS)[number];

const isSignal = (input: string): boolean => partsOfName(input).source === 'run';

const FIELDS: Record<Field, { isIn(features: Features): boolean; leaveOut(features: Features): Features }> = {
  confidence: {
    isIn: ({ values }) => values[HAS_REPORTED] !== 0,
    leaveOut: (features) => ({
      ...features,
      values: features.values.with(REPORTED, unit(0.5)).with(LOG_ODDS, 0).with(HAS_REPORTED, 0),
    }),
  },
  finalConfidence: {
    isIn: ({ values }) => values[HAS_FINAL] !== 0,
    leaveOut: (features) => ({ ...features, values: features.values.with(HAS_FINAL, 0) }),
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
    leaveOut: (features) => withoutInputs(features, isSignal),
  },
};

export function isJudge(known: string): known is `judge:${string}` {
  return known.startsWith('judge:');
}

export function knows(features: Features, fields: readonly Known[]): boolean {
  return fields.every((field) =>
    isJudge(field) ? field in (features.named ?? {}) : FIELDS[field].isIn(features),
  );
}

/** The features as they would be had the run not given these fields. */
export function without(features: Features, fields: readonly Known[] = []): Features {
  return fields.reduce(
    (rest, field) => (isJudge(field) ? withoutJudgement(rest) : FIELDS[field].leaveOut(rest)),
    features,
  );
}

export function judgeIn({ named = {} }: Features): `judge:${string}` | undefined {
  return Object.keys(named).find(isJudge);
}

/** The score of this judge, or by default of whichever one the run has. */
export function judgeScoreIn(
  features: Features,
  judge: string | undefined = judgeIn(features),
): number | null {
  return features.named?.[judge ?? ''] ?? null;
}

export function withoutJudgement(features: Features): Features {
  return judgeIn(features) ? withoutInputs(features, isJudge) : features;
}

function withoutInputs(features: Features, isLeftOut: (input: string) => boolean): Features {
  const kept = Object.entries(features.named ?? {}).filter(([input]) => !isLeftOut(input));
  return { ...features, named: Object.fromEntries(kept) };
}
