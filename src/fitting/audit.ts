// A model judge labels many runs, and a more trusted source audits some of them.

import { bisect, sum } from 'simple-statistics';
import { type RunPredictor, scoreOf } from '../decision/model.js';
import { binomialCdf } from '../statistics/bounds/binomial.js';
import { logit, sigmoid } from '../statistics/models/predictor.js';
import type { Example } from './example.js';
import type { Learned } from './models/learn.js';

/** Of the audited runs, how many the judge passed though they were wrong, and failed though they were right. */
export type Audit = { audited: number; lenient: number; harsh: number };

const SIGNIFICANCE = 0.05;

/** A judge that surely errs more often than this is too noisy to certify on, even without a bias. */
const TOLERABLE_ERROR = 0.1;

/** Takes groups of like runs, or single ones. */
export function auditOf(
  groups: readonly {
    trusted: boolean | null;
    judged: boolean | null;
    correct: boolean | null;
    runs?: number;
  }[],
): Audit {
  const audit = { audited: 0, lenient: 0, harsh: 0 };
  for (const { trusted, judged, correct, runs = 1 } of groups) {
    if (!trusted || judged === null) continue;
    audit.audited += runs;
    if (judged !== correct) audit[judged ? 'lenient' : 'harsh'] += runs;
  }
  return audit;
}

/** Whether the judge errs more one way than the other (McNemar's exact test), or too often. */
export function refutes({ audited, lenient, harsh }: Audit): boolean {
  const isBiased = 2 * binomialCdf(Math.min(lenient, harsh), lenient + harsh, 0.5) < SIGNIFICANCE;
  return isBiased || binomialCdf(audited - lenient - harsh, audited, 1 - TOLERABLE_ERROR) < SIGNIFICANCE;
}

export function isTrusted({ source }: Example): boolean {
  return source !== 'judge';
}

/**
 * A model that learned mostly from a biased judge has that bias too. This moves its log-odds until they match the
 * trusted labels. The shift has a standard normal prior, which keeps a small audit from moving it far.
 */
export function withoutJudgeBias(learned: Learned, examples: readonly Example[]): Learned {
  const audited = examples.filter(isTrusted).flatMap((example) => {
    const predictor = learned.blindTo(example.task);
    return predictor ? { logOdds: logit(scoreOf(predictor, example.final)), y: Number(example.correct) } : [];
  });
  const slope = (shift: number): number =>
    sum(audited.map(({ logOdds, y }) => y - sigmoid(logOdds + shift))) - shift;
  const shift = bisect(slope, -20, 20, 100, 1e-6);
  const move = (predictor: RunPredictor): RunPredictor => ({
    ...predictor,
    intercept: predictor.intercept + shift,
  });
  return {
    ...learned,
    predictor: move(learned.predictor),
    blindTo(task) {
      const predictor = learned.blindTo(task);
      return predictor && move(predictor);
    },
  };
}
