import { mean } from 'simple-statistics';
import { type Bound, fewestToCertify } from '../../decision/risks.js';
import { positionsOf, unpackStep } from '../../scoring/features/features.js';
import { fitBag } from '../../statistics/models/bag-regression.js';
import { fitLogistic } from '../../statistics/models/logistic.js';
import { fitTrees } from '../../statistics/models/trees.js';
import { unitHash } from '../../statistics/random.js';
import type { Example } from '../example.js';
import { tasksThatCount } from '../sample.js';
import { type FeatureRow, hasEnoughLabels, type Learned, learn } from './learn.js';

const MOST_RUNS = 3_000;
const MOST_ROWS = 4_000;

/** The power of a saving that a step counts for. Below 1, as a run can still be stopped a step later. */
const WORTH_OF_SAVING = 0.65;

const TREES = { trees: 30, depth: 3, tries: 4, rate: 0.15, penalty: 10 };

/**
 * Fits the stop rule. Each step of a correct run counts once, and each step of a wrong run by the
 * cost that stopping there would save. The fitted odds are then the chance of success over the
 * expected saving, which is what a limited allowance of false stops should be spent by.
 */
export function learnStopRule(
  examples: readonly Example[],
  weights: ReadonlyMap<Example, number>,
  bound: Bound,
): Learned | null {
  const training = examples.filter(({ steps }) => steps.length > 0).slice(-MOST_RUNS);
  if (!hasEnoughLabels(training) || tasksThatCount(training, bound) < fewestToCertify(bound)) return null;
  const savings = training.flatMap(({ correct, costToCome }) => (correct ? [] : (costToCome[0] ?? 0)));
  if (!savings.some((saving) => saving > 0)) return null;
  const scale = {
    saving: mean(savings) / 2,
    steps: mean(training.map(({ costToCome }) => costToCome.length)),
    rowsEach: Math.max(2, Math.floor(MOST_ROWS / training.length)),
  };
  const main = positionsOf('reported', 'reportedLogOdds', 'hasReported', 'evidence', 'length');
  return learn(training, {
    // A run's own signals may be posted at any time, so no replay can tell which steps saw them.
    sources: ['intent', 'last', 'mean'],
    candidatesFor: ({ all, named }) => [
      { train: (rows) => fitLogistic(rows, [...main, ...named], 2), prior: 0.15 },
      { train: (rows) => fitLogistic(rows, all, 35), prior: 0.6 },
      { train: (rows) => fitTrees(rows, all, TREES), prior: 0.15 },
      { train: (rows) => fitBag(rows, 1), prior: 0.25 },
    ],
    // A run's steps are much alike, so they say less of the candidates than their number suggests.
    priorStrength: 150,
    folds: 5,
    rowsOf: (example) => stepRows(example, scale, weights.get(example) ?? 0),
  });
}

/** What is usual for a run, so that its rows weigh about 1 in all whatever the agent's units. */
type Scale = { saving: number; steps: number; rowsEach: number };

function stepRows(example: Example, scale: Scale, weight: number): FeatureRow[] {
  const { correct, costToCome } = example;
  const count = Math.min(scale.rowsEach, costToCome.length);
  const stride = costToCome.length / count;
  const offset = unitHash(example.id);
  const rows = Array.from({ length: count }, (_, i) => {
    const step = Math.floor((i + offset) * stride);
    const worth = correct ? 1 : ((costToCome[step] ?? 0) / scale.saving) ** WORTH_OF_SAVING;
    return {
      x: unpackStep(example.steps, step),
      y: correct,
      weight: (weight * worth * stride) / scale.steps,
    };
  });
  return rows.filter((row) => row.weight > 0);
}
