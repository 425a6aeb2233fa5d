import { mean } from 'simple-statistics';
import { type Bound, fewestToCertify } from '../../decision/risks.js';
import { unpackStep } from '../../scoring/features/features.js';
import { unitHash } from '../../statistics/random.js';
import type { Example } from '../example.js';
import { tasksThatCount } from '../sample.js';
import { type FeatureRow, hasEnoughLabels, type Learned, learn, type Training } from './learn.js';

const MOST_RUNS = 3_000;
const MOST_ROWS = 4_000;

/** The power of a saving that a step counts for. Below 1, as a run can still be stopped a step later. */
const WORTH_OF_SAVING = 0.65;

const TELLING = { penalty: 5 };

const PRIORS: Training['priors'] = {
  main: { reported: TELLING, reportedLogOdds: TELLING, evidence: TELLING, length: TELLING },
  named: TELLING,
  value: 20,
  step: 400,
  word: 0.6,
  // A run's steps are much alike, so they say less than their number suggests.
  trust: 20,
};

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
  return learn(training, {
    // A run's own signals may be posted at any time, so no replay can tell which steps saw them.
    sources: ['intent', 'last', 'mean'],
    priors: PRIORS,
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
