import { sum } from 'simple-statistics';
import type { ScoreBlock } from '../../contract/figures.js';
import { wilsonInterval } from '../bounds/intervals.js';
import { type Block, coarsened, curveOf, isotonicBlocks } from '../models/isotonic.js';
import { aurocInterval, aurocOfLevels } from './auroc.js';
import { type Bin, type Binning, binsOf, calibrationError } from './bins.js';
import { type Levels, levelsOf, type Verdicts } from './levels.js';

export type BinOptions = { bins: number; binning: Binning };

export const DEFAULT_BINS: BinOptions = { bins: 10, binning: 'width' };

/** Enough to draw the curve to within 0.025, and small however many pairs there are. */
const MOST_CURVE_BLOCKS = 40;

/** Every figure on how well scores from 0 to 1 match their verdicts. Null when there are none. */
export function calibrationOf(
  scores: ArrayLike<number>,
  verdicts: Verdicts,
  options: BinOptions = DEFAULT_BINS,
): ScoreBlock | null {
  const levels = levelsOf(scores, verdicts);
  if (levels.n === 0) return null;
  const bins = binsOf(levels, options.bins, options.binning);
  const blocks = isotonicBlocks(levels);
  const auroc = aurocOfLevels(levels);
  const brier = meanLoss(levels, squaredError);
  const decomposition = decompose(brier, blocks, levels);
  return {
    n: levels.n,
    meanScore: sum(bins.map(({ scoreSum }) => scoreSum)) / levels.n,
    accuracy: levels.correct / levels.n,
    ...calibrationError(bins),
    brier,
    logLoss: meanLoss(levels, surprise),
    auroc,
    aurocInterval: auroc === null ? null : aurocInterval(auroc, levels),
    skill: decomposition.uncertainty > 0 ? 1 - brier / decomposition.uncertainty : null,
    decomposition,
    bins: bins.map(reliabilityBin),
    curve: curveOf(coarsened(blocks, MOST_CURVE_BLOCKS)),
  };
}

function reliabilityBin({ lo, hi, n, correct, scoreSum }: Bin): ScoreBlock['bins'][number] {
  if (n === 0) return { lo, hi, n, meanScore: null, accuracy: null, low: null, high: null };
  const interval = wilsonInterval({ count: correct, n });
  return { lo, hi, n, meanScore: scoreSum / n, accuracy: correct / n, ...interval };
}

/** The losses of a case whose true verdict was given this chance. */
const squaredError = (chance: number): number => (1 - chance) ** 2;
/** In nats. As in scikit-learn, a sure score that is wrong costs 36, not infinity. */
const surprise = (chance: number): number => -Math.log(Math.max(chance, Number.EPSILON));

function meanLoss({ scores, counts, corrects, n }: Levels, loss: (chance: number) => number): number {
  let total = 0;
  for (let level = 0; level < scores.length; level++) {
    const [score, right] = [scores[level] ?? 0, corrects[level] ?? 0];
    const wrong = (counts[level] ?? 0) - right;
    if (right > 0) total += right * loss(score);
    if (wrong > 0) total += wrong * loss(1 - score);
  }
  return total / n;
}

/**
 * Brier = miscalibration − discrimination + uncertainty, with no bins to choose. The score is
 * compared with its isotonic fit, and that with the base rate (CORP: Dimitriadis, Gneiting and
 * Jordan, 2021).
 */
function decompose(brier: number, blocks: readonly Block[], levels: Levels): ScoreBlock['decomposition'] {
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
