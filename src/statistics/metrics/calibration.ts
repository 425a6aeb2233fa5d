import { sum } from 'simple-statistics';
import { type Interval, wilsonInterval } from '../bounds/intervals.js';
import { type Block, type Curve, coarsened, curveOf, isotonicBlocks } from '../models/isotonic.js';
import { aurocInterval, aurocOfLevels } from './auroc.js';
import { type Bin, type Binning, binsOf, calibrationError } from './bins.js';
import { type Levels, levelsOf, type Verdicts } from './levels.js';

export type BinOptions = { bins: number; binning: Binning };

export const DEFAULT_BINS: BinOptions = { bins: 10, binning: 'width' };

/** Enough to draw the curve to within 0.025, and small however many pairs there are. */
const MOST_CURVE_BLOCKS = 40;

type ReliabilityBin = Pick<Bin, 'lo' | 'hi' | 'n'> &
  Record<'meanScore' | 'accuracy' | 'low' | 'high', number | null>;

export type Calibration = {
  n: number;
  meanScore: number;
  accuracy: number;
  ece: number;
  eceFloor: number;
  mce: number;
  brier: number;
  logLoss: number;
  auroc: number | null;
  aurocInterval: Interval | null;
  skill: number | null;
  decomposition: Decomposition;
  bins: ReliabilityBin[];
  curve: Curve;
};

/** Every figure on how well scores from 0 to 1 match their verdicts. Null when there are none. */
export function calibrationOf(
  scores: ArrayLike<number>,
  verdicts: Verdicts,
  options: BinOptions = DEFAULT_BINS,
): Calibration | null {
  const levels = levelsOf(scores, verdicts);
  if (levels.n === 0) return null;
  const bins = binsOf(levels, options.bins, options.binning);
  const blocks = isotonicBlocks(levels);
  const auroc = aurocOfLevels(levels);
  const brier = brierScore(levels);
  const decomposition = decompose(brier, blocks, levels);
  return {
    n: levels.n,
    meanScore: sum(bins.map(({ scoreSum }) => scoreSum)) / levels.n,
    accuracy: levels.correct / levels.n,
    ...calibrationError(bins),
    brier,
    logLoss: logLoss(levels),
    auroc,
    aurocInterval: auroc === null ? null : aurocInterval(auroc, levels),
    skill: decomposition.uncertainty > 0 ? 1 - brier / decomposition.uncertainty : null,
    decomposition,
    bins: bins.map(reliabilityBin),
    curve: curveOf(coarsened(blocks, MOST_CURVE_BLOCKS)),
  };
}

function reliabilityBin({ lo, hi, n, correct, scoreSum }: Bin): ReliabilityBin {
  if (n === 0) return { lo, hi, n, meanScore: null, accuracy: null, low: null, high: null };
  const interval = wilsonInterval({ count: correct, n });
  return { lo, hi, n, meanScore: scoreSum / n, accuracy: correct / n, ...interval };
}

/** The mean squared gap between score and verdict. */
function brierScore({ scores, counts, corrects, n }: Levels): number {
  let total = 0;
  for (let level = 0; level < scores.length; level++) {
    const score = scores[level] ?? 0;
    const right = corrects[level] ?? 0;
    total += right * (1 - score) * (1 - score) + ((counts[level] ?? 0) - right) * score * score;
  }
  return total / n;
}

/** The mean surprise, in nats. As in scikit-learn, a sure score that is wrong costs 36, not infinity. */
export function logLoss({ scores, counts, corrects, n }: Levels): number {
  let total = 0;
  for (let level = 0; level < scores.length; level++) {
    const score = scores[level] ?? 0;
    const right = corrects[level] ?? 0;
    const wrong = (counts[level] ?? 0) - right;
    if (right > 0) total -= right * Math.log(Math.max(score, Number.EPSILON));
    if (wrong > 0) total -= wrong * Math.log(Math.max(1 - score, Number.EPSILON));
  }
  return total / n;
}

export type Decomposition = { miscalibration: number; discrimination: number; uncertainty: number };

/**
 * Brier = miscalibration − discrimination + uncertainty, with no bins to choose. The score is
 * compared with its isotonic fit, and that with the base rate (CORP: Dimitriadis, Gneiting and
 * Jordan, 2021).
 */
function decompose(brier: number, blocks: readonly Block[], levels: Levels): Decomposition {
  const lossAtOwnRate = ({ n, correct }: { n: number; correct: number }): number =>
    (correct * (n - correct)) / n / levels.n;
  const recalibrated = sum(blocks.map(lossAtOwnRate));
  const uncertainty = lossAtOwnRate(levels);
  return {
    miscalibration: Math.max(0, brier - recalibrated),
    discrimination: Math.max(0, uncertainty - recalibrated),
    uncertainty,
  };
}
