import { sum } from 'simple-statistics';
import type { Settings } from '../contract/settings.js';
import { targetOf } from '../decision/gates.js';
import { fitLogistic } from '../statistics/logistic.js';
import type { Row } from '../statistics/predictor.js';
import { fitTrees } from '../statistics/trees.js';
import { type Example, hasSteps, stepOf } from './example.js';
import { fewestToSpare, holdOut, tasksThatCount } from './holdout.js';
import { type Learned, learn } from './learn.js';
import { hasEnoughLabels } from './probability.js';

/** The share of the eligible tasks that certifies the stop rule. */
export const HELD_OUT_FOR_RULE = 1 / 2;

const MOST_ROWS = 8000;

/**
 * Fits the stop rule. Each step of a correct run counts once, and each step of a wrong run by the
 * cost that stopping there would save. The fitted odds are then the chance of success over the
 * expected saving, which is what a limited allowance of false stops should be spent by.
 */
export function learnProspect(eligible: readonly Example[], settings: Settings): Learned | null {
  const examples = eligible.filter(hasSteps);
  const target = targetOf(settings, 'stop');
  const tasks = tasksThatCount(examples, target);
  if (!hasEnoughLabels(examples) || tasks.length < fewestToSpare(target, HELD_OUT_FOR_RULE)) return null;
  const holdout = holdOut(tasks, Math.floor(HELD_OUT_FOR_RULE * tasks.length));
  const training = examples.filter(({ task }) => !holdout.tasks.has(task));
  const wrong = training.filter((example) => !example.correct);
  const usualSaving = sum(wrong.map(({ costToCome }) => (costToCome[0] ?? 0) / 2)) / wrong.length;
  if (!(usualSaving > 0)) return null;
  const stepsEach = Math.max(2, Math.floor(MOST_ROWS / training.length));
  const all = [...(examples[0]?.final.keys() ?? [])];
  return learn(examples, holdout, {
    candidates: [
      { train: (rows) => fitLogistic(rows, all, 30), prior: 1 },
      {
        train: (rows) => fitTrees(rows, all, { trees: 40, depth: 3, tries: 6, rate: 0.2, penalty: 20 }),
        prior: 1,
      },
    ],
    folds: 3,
    rowsOf: (example) => stepRows(example, stepsEach, usualSaving),
  });
}

function stepRows(example: Example, most: number, usualSaving: number): Row[] {
  const { correct, costToCome } = example;
  const count = Math.min(most, costToCome.length);
  const stride = costToCome.length / count;
  const rows = Array.from({ length: count }, (_, i) => {
    const step = Math.floor((i + 0.5) * stride);
    const worth = correct ? 1 : (costToCome[step] ?? 0) / usualSaving;
    return { x: stepOf(example, step), y: correct, weight: worth * stride };
  });
  return rows.filter((row) => row.weight > 0);
}
