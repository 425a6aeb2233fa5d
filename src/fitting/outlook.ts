// What further labels would bring.

import type { Outlook } from '../contract/thresholds.js';
import { type Bound, fewestToCertify, riskOf } from '../decision/risks.js';
import type { Case } from '../statistics/bounds/thresholds.js';
import { type Basis, caughtAt, firingOf } from './certify.js';
import { type Observation, type Sampled, since } from './example.js';
import { type History, tasksThatCount } from './sample.js';
import { casesOf } from './scorer.js';

export const MORE_LABELS = 100;

/** The lowest `guaranteeLevel`: a gate is then as likely to keep its bound as not. */
export const ON_AVERAGE = 0.5;

/** Fewer wrong runs than this say too little of what a gate would catch. */
const FEWEST_WRONG = 5;

/** `basis` is that of the recovery gate that answers follow. */
export function outlookOf({ runs, sampled, settings, lineage }: History, basis: Basis): Outlook {
  const { bound, scorer, sample } = basis;
  const ownAmong = <Run extends Observation>(some: readonly Run[]): Run[] =>
    since(some, lineage.driftedAt).filter(({ origin }) => origin === 'own');
  const own = ownAmong(sampled);
  const need = needOf(own, new Set(ownAmong(runs).map(({ task }) => task)).size, bound);
  const byCost = settings.wrongAnswerCost !== null;
  const isTelling =
    !byCost && settings.maxAcceptedError === null && firingOf(basis, 0).wrong.n >= FEWEST_WRONG;

  const cases = casesOf(sample.examples, scorer, riskOf(bound));
  const caughtOn = (some: readonly Case[], under: Bound): number | null => {
    const threshold = isTelling ? riskOf(bound).threshold(some, under) : null;
    return threshold === null ? null : caughtAt(basis, threshold);
  };
  // Further labels are taken to be like those so far, and the model to learn nothing from them.
  const sorted = cases.toSorted((a, b) => a.score - b.score);
  const length = cases.length + Math.round(MORE_LABELS * chanceOfNewTask(own));
  const projected = Array.from(
    { length },
    (_, i) => sorted[Math.floor((i * sorted.length) / length)] ?? [],
  ).flat();
  return {
    certificate: need,
    audit: need,
    caughtWithMoreLabels: caughtOn(projected, bound),
    caughtOnAverage: caughtOn(cases, { ...bound, guaranteeLevel: ON_AVERAGE }),
    byCost,
  };
}

/** What a recovery gate still lacks, given these labelled runs and the number of tasks with any run. */
function needOf(examples: readonly Sampled[], tasksMet: number, bound: Bound): Outlook['certificate'] {
  const { counts, verdictOf } = riskOf(bound);
  const tasks = Math.max(0, fewestToCertify(bound) - tasksThatCount(examples, bound));
  const counting = examples.filter((run) => counts(verdictOf(run)));
  // Laplace's rule of succession, which guesses a half before the first label.
  const chanceToCount = counts(false) ? 1 : (counting.length + 1) / (examples.length + 2);
  const newTasks = Math.max(0, fewestToCertify(bound) - tasksMet);
  return { tasks, newTasks, labels: Math.ceil(tasks / (chanceToCount * chanceOfNewTask(counting))) };
}

/** Good and Turing's estimate: the next run is of a new task about as often as a run so far was its task's only one. */
function chanceOfNewTask(examples: readonly Sampled[]): number {
  const sizes = new Map<string, number>();
  for (const { task } of examples) sizes.set(task, (sizes.get(task) ?? 0) + 1);
  return ([...sizes.values()].filter((size) => size === 1).length + 1) / (examples.length + 1);
}
