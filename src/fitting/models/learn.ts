import type { Known } from '../../contract/vocabulary.js';
import type { RunPredictor } from '../../decision/model.js';
import { FEATURE_NAMES, type Features, inputOf } from '../../scoring/features/features.js';
import { type InputSource, partsOfName } from '../../scoring/features/named-inputs.js';
import { fitAdditive, type Hyperparameters, type Row } from '../../statistics/models/additive.js';
import type { Expectation } from '../../statistics/models/design.js';
import { fitScale, type Scale } from '../../statistics/models/scales.js';
import { unitHash } from '../../statistics/random.js';
import { type Example, isRight, since } from '../example.js';
import { RUNS_TO_STAND_ALONE } from '../windows.js';

export type Learned = {
  /** What a state must give, for this model to score it. */
  needs: readonly Known[];
  predictor: RunPredictor;
  /** A predictor that never saw this task. Null when that was the only one to learn from. */
  blindTo: (task: string) => RunPredictor | null;
};

export type StateKind = { needs: readonly Known[]; without: readonly Known[] };

export type FeatureRow = Omit<Row, 'fold'> & { x: Features };

export type Training = {
  /** The kind of state that it is for, if it is not for all. */
  state?: StateKind;
  rowsOf: (example: Example) => FeatureRow[];
  /** Which of the agent's named inputs it may read. */
  sources: readonly InputSource[];
  /** `main` is by the feature's name. `named` is for each of the agent's named inputs. */
  priors: Omit<Hyperparameters, 'main'> & { main: Record<string, Expectation>; named: Expectation };
};

const FOLDS = 5;

/** With fewer labels than this, a fitted model tends to do more harm than good. */
export const FEWEST_LABELS = { runs: 50, ofEachVerdict: 8 } as const;

export function hasEnoughLabels(examples: readonly Example[]): boolean {
  const correct = examples.filter((example) => example.correct && isRight(example)).length;
  const rarer = Math.min(correct, examples.length - correct);
  return examples.length >= FEWEST_LABELS.runs && rarer >= FEWEST_LABELS.ofEachVerdict;
}

/**
 * What each run counts for in training. The release's own since the last drift count in full. Older ones, and those
 * of other releases, count for `RUNS_TO_STAND_ALONE` in all, less one for each of the first.
 */
export function trainingWeights(
  examples: readonly Example[],
  driftedAt: string | null,
): Map<Example, number> {
  const current = new Set(since(examples, driftedAt).filter(({ origin }) => origin === 'own'));
  const worth = RUNS_TO_STAND_ALONE - current.size;
  const inEnvironment = examples.filter(({ origin }) => origin !== 'environment');
  const used = [worth > 0 ? [] : [...current], inEnvironment].find(hasEnoughLabels) ?? examples;
  const oldWeight = Math.min(1, Math.max(1, worth) / (used.length - current.size));
  return new Map(used.map((example) => [example, current.has(example) ? 1 : oldWeight]));
}

/** Deals tasks into folds of even size. Tasks with a wrong run go first, so that each fold gets some. */
export function dealFolds(
  runs: readonly Pick<Example, 'task' | 'correct'>[],
  folds: number,
): Map<string, number> {
  const ranks = new Map<string, number>();
  for (const { task, correct } of runs) {
    ranks.set(task, Math.min(ranks.get(task) ?? 2, Number(correct) + unitHash(`fold\n${task}`)));
  }
  return new Map([...ranks].sort((a, b) => a[1] - b[1]).map(([task], i) => [task, i % folds]));
}

/** Fits a model, with folds grouped by task. */
export function learn(trainedOn: readonly Example[], training: Training): Learned {
  const { needs = [], without = [] } = training.state ?? {};
  const foldOfTask = dealFolds(trainedOn, FOLDS);
  const grouped = foldOfTask.size > 1;
  // Runs of one task say less than as many of different tasks, and a model must not trust them more.
  const worth = Math.max(0.25, Math.sqrt(foldOfTask.size / trainedOn.length));
  const rows = trainedOn.flatMap((example, i) => {
    const fold = grouped ? (foldOfTask.get(example.task) ?? 0) : i % FOLDS;
    return training.rowsOf(example).map(({ x, y, weight }) => ({ x, y, weight: weight * worth, fold }));
  });
  const folds = grouped ? Math.min(FOLDS, foldOfTask.size) : FOLDS;
  const scales = fitScales(
    rows.map(({ x }) => x),
    training.sources,
  );
  const { main, named, ...penalties } = training.priors;
  const expectations = [...FEATURE_NAMES.map((name) => main[name]), ...scales.flatMap(() => [named, named])];
  const model = fitAdditive(
    rows.map((row) => ({ ...row, x: inputOf(row.x, scales) })),
    folds,
    { ...penalties, main: expectations },
  );
  const predictor = { ...model.predictor, scales, without };
  const withoutFold = model.withoutFold.map((each) => ({ ...each, scales, without }));
  const blindTo = (task: string): RunPredictor | null => {
    const fold = foldOfTask.get(task);
    if (fold === undefined) return predictor;
    return grouped ? (withoutFold[fold] ?? null) : null;
  };
  return { needs, predictor, blindTo };
}

// Which of an agent's named inputs a model reads, and where it finds them.

/** An input that fewer rows have teaches nothing, and neither does its absence from fewer. */
const FEWEST_ROWS = 8;

/** Each input costs time in every fit and decision, so a model takes the commonest. */
const MOST_INPUTS = 96;

function fitScales(rows: readonly Features[], sources: readonly InputSource[]): Scale[] {
  const samples = new Map<string, number[]>();
  for (const { named } of rows) {
    for (const [name, value] of Object.entries(named ?? {})) {
      if (!samples.get(name)?.push(value)) samples.set(name, [value]);
    }
  }
  return [...samples]
    .filter(([name, sample]) => sample.length >= FEWEST_ROWS && sources.includes(partsOfName(name).source))
    .sort(([name, a], [other, b]) => b.length - a.length || (name < other ? -1 : 1))
    .slice(0, MOST_INPUTS)
    .map(([name, sample]) => fitScale(name, sample, rows.length - sample.length >= FEWEST_ROWS));
}
