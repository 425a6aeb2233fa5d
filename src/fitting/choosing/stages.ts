// The Markov chain behind `next`: how the chance of the best attempt moves as attempts are added.

import { mean, sum } from 'simple-statistics';
import { bandOf, type Stages } from '../../decision/choosing/another-attempt.js';
import { FEWEST_TASKS } from './series.js';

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
