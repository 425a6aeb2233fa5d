import { EVENT_KINDS } from '../contract/vocabulary.js';
import { evidenceOf, type Fold, reportedOf } from './fold.js';
import { meanOf } from './tally.js';

/**
 * What a model knows of a run, in thousandths: whole numbers are short in JSON and the same
 * after a trip through it. Stored models weigh them by position, so any change to the list
 * needs a new `SCORER_REVISION`.
 */
export type Features = number[];

export const FEATURE_UNIT = 1000;

/** The positions that single-score models read. */
export const FEATURE = { reported: 0, reportedLogOdds: 1, hasReported: 2, evidence: 3, length: 4 } as const;

function logOdds(score: number): number {
  const bounded = Math.min(0.9999, Math.max(0.0001, score));
  return Math.log(bounded / (1 - bounded));
}

/** The features of a run as it stands. None reads an id, a label, the outcome or the attempt. */
export function featuresOf(fold: Fold, finalConfidence?: number): Features {
  const { tally, calls } = fold;
  const { confidences, scores, statuses } = tally;
  const reported = reportedOf(fold, finalConfidence);
  const count = Math.max(1, calls.length);
  const values = [
    reported ?? 0.5,
    logOdds(reported ?? 0.5),
    Number(reported !== null),
    evidenceOf(fold),
    Math.log1p(calls.length),
    Math.log1p(tally.cost) / 2,
    confidences.first,
    confidences.last,
    confidences.lowest,
    meanOf(confidences) ?? 0,
    scores.last,
    scores.highest,
    meanOf(scores) ?? 0,
    statuses.empty / count,
    statuses.failed / count,
    (statuses.error + statuses.rejected) / count,
    tally.repeated / count,
    tally.converged / count,
    Math.log1p(tally.sinceNovel),
  ];
  for (const kind of EVENT_KINDS) values.push(Math.log1p(tally.kinds[kind]));
  return values.map((value) => Math.round(value * FEATURE_UNIT) | 0);
}
