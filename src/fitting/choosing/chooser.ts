// Fits the model of attempts. It is stacked on the model of one run, whose probabilities it takes out of fold.

import { mean, sum } from 'simple-statistics';
import { bandOf, type Stages } from '../../decision/choosing/another-attempt.js';
import { chancesOf, positionOfHighest } from '../../decision/choosing/choose.js';
import type { Chooser } from '../../decision/model.js';
import {
  AGREEMENT_FEATURES,
  agreementFeaturesOf,
  amongFirst,
  type Similarities,
  similaritiesOf,
} from '../../scoring/agreement/agreement.js';
import { FEATURE_UNIT } from '../../scoring/features/units.js';
import { fitAdditive, type Hyperparameters, type Row } from '../../statistics/models/additive.js';
import type { Expectation } from '../../statistics/models/design.js';
import { logit, type Predictor } from '../../statistics/models/predictor.js';
import type { Example } from '../example.js';
import { hasEnoughLabels } from '../models/learn.js';
import {
  attemptCountsOf,
  countsUpTo,
  FEWEST_TASKS,
  followsLabels,
  type Round,
  repeatedTasks,
  roundOf,
} from './series.js';

type Task = { attempts: Example[]; logOdds: number[]; similarities: Similarities; fold: number };

const FOLDS = 4;

const TELLING = { penalty: 2 };

const MAIN: Record<string, Expectation> = {
  logOdds: { slope: 1 / FEATURE_UNIT, ...TELLING },
  fewness: TELLING,
  overallMean: TELLING,
  overallSupport: TELLING,
  overallCovered: TELLING,
};

const PRIORS: Hyperparameters = {
  main: AGREEMENT_FEATURES.map((name) => MAIN[name]),
  value: 40,
  step: 40,
  word: 1,
  trust: 5,
};

/** Null where too few tasks were attempted several times, or where the labels decided which were. */
export function learnChooser(
  examples: readonly Example[],
  heldOut: (example: Example) => number | null,
): Chooser | null {
  const series = repeatedTasks(examples.filter(({ sketch }) => sketch));
  if (series.length < FEWEST_TASKS || !hasEnoughLabels(series.flat())) return null;
  const chanceOf = (example: Example): number => heldOut(example) ?? 0.5;
  const firsts = series.flatMap(([first]) =>
    first ? { correct: first.correct, chance: chanceOf(first) } : [],
  );
  if (followsLabels(firsts)) return null;

  const tasks = series.map(
    (attempts, i): Task => ({
      attempts,
      logOdds: attempts.map((example) => logit(chanceOf(example))),
      similarities: similaritiesOf(attempts.flatMap(({ sketch }) => sketch ?? [])),
      fold: i % FOLDS,
    }),
  );
  const { predictor, withoutFold } = fitAdditive(tasks.flatMap(rowsOf), FOLDS, PRIORS);
  const courses = tasks.map((task) => replay(task, withoutFold[task.fold] ?? predictor));
  return { predictor, stages: fitStages(courses), byAttempts: attemptCountsOf(courses) };
}

/**
 * Only a task's first attempts are taken together, never a later few: an agent that obeys `next` made
 * those because of the ones before. No weight depends on how many were still to come.
 */
function rowsOf({ attempts, logOdds, similarities, fold }: Task): Row[] {
  return countsUpTo(attempts.length).flatMap((count) =>
    agreementFeaturesOf(amongFirst(similarities, count), logOdds.slice(0, count)).map((x, i) => ({
      x,
      y: attempts[i]?.correct ?? false,
      weight: 0.6 / count,
      fold,
    })),
  );
}

function replay({ attempts, logOdds, similarities }: Task, predictor: Predictor): (Round & Course[number])[] {
  const made = attempts.map(({ correct, cost, intervention }) => ({
    correct,
    cost: cost + (intervention?.cost ?? 0),
  }));
  let best = 0;
  return attempts.map((_, last) => {
    const among = amongFirst(similarities, last + 1);
    const chances = chancesOf(among, logOdds.slice(0, last + 1), predictor);
    const before = chances[best] ?? 0;
    best = positionOfHighest(chances);
    const chance = chances[best] ?? 0;
    return { ...roundOf(made.slice(0, last + 1), among, best), chance, gain: chance - before };
  });
}

// The Markov chain behind `next`: how the chance of the best attempt moves as attempts are added.

/**
 * A task after each of its attempts. `chance` is that of the best one, and `chosen` says whether it was correct.
 * `gain` is how far it stands above the one that was best before, both judged by what is known now.
 */
export type Course = { chance: number; gain: number; chosen: boolean }[];

const MOST_BANDS = 6;
const TASKS_FOR_BAND = 30;
const FEWEST_MOVES = 8;

/** The model's word on its gains counts for as much as this many answers that were really mended. */
const PRIOR_GAINS = 10;

export function fitStages(courses: readonly Course[]): Stages {
  const limits = limitsOf(courses);
  const realised = realisedShareOf(courses);
  return limits.map((stage, at) =>
    stage.map(({ upTo }, band) => {
      const members = courses.filter(
        (course) => course.length > at && bandOf(stage, course[at]?.chance ?? 0) === band,
      );
      const accuracy = mean(members.map((course) => course[at]?.chance ?? 0));
      const next = limits[at + 1];
      const moves = members.flatMap((course) => course[at + 1] ?? []);
      if (!next || moves.length < FEWEST_MOVES) return { upTo, accuracy, gain: 0, onward: [] };
      const onward = next.map((_, to) =>
        mean(moves.map(({ chance }) => Number(bandOf(next, chance) === to))),
      );
      return { upTo, accuracy, gain: realised * mean(moves.map(({ gain }) => gain)), onward };
    }),
  );
}

/** The model's gains are steadier than the labels' but hopeful, since it picks what it overrates. This scales them to the labels. */
function realisedShareOf(courses: readonly Course[]): number {
  const foretold = sum(courses.flatMap((course) => course.map(({ gain }) => gain)));
  const real = sum(courses.map((course) => Number(course.at(-1)?.chosen) - Number(course[0]?.chosen)));
  return Math.max(0, (real + PRIOR_GAINS) / (foretold + PRIOR_GAINS));
}

/** Bands of equal size, for each number of attempts that enough tasks reached. */
function limitsOf(courses: readonly Course[]): { upTo: number }[][] {
  const limits: { upTo: number }[][] = [];
  for (let at = 0; ; at++) {
    const chances = Float64Array.from(courses.flatMap((course) => course[at]?.chance ?? [])).sort();
    if (chances.length < FEWEST_TASKS) return limits;
    const bands = Math.min(MOST_BANDS, Math.ceil(chances.length / TASKS_FOR_BAND));
    const ends = Array.from(
      { length: bands },
      (_, band) => chances[Math.ceil(((band + 1) * chances.length) / bands) - 1] ?? 1,
    );
    limits.push([...new Set(ends)].map((end) => ({ upTo: end === chances.at(-1) ? 1 : end })));
  }
}
