// What a recovery costs, and what share of wrong answers it mends, less the right ones that it spoils.
import { mean, sum } from 'simple-statistics';
import type { Settings } from '../../contract/settings.js';
import { addTreated, noTreated, rightAtFirst } from '../effect.js';
import type { Example } from '../example.js';

export type RecoveryEffect = ReturnType<typeof recoveryEffectOf>;

const ASSUMED_YIELD = 0.5;

/** An assumption counts for this many runs, so a few unlucky recoveries do not end all trying. */
export const WORTH_OF_ASSUMPTION = 8;

/** A recovery counts half after this many further runs. So one that stopped paying is tried again in time. */
const HALF_LIFE = 1_500;

/** Recovery may mend an empty search more often than a confident mistake, so each stretch of scores is measured apart. */
const WRONG_IN_STRETCH = 30;

type Weighed = { example: Example; score: number; weight: number; expected: number };

/** What the recoveries in a stretch of scores did. `seen` counts the wrong first answers there that were not inferred. */
type Stretch = { from: number; wrong: number; gained: number; seen: number; wrongIfCensored: number };

/** `examples` are oldest first, and `scoreOf` is the best score that they have. A setting overrules a measurement. */
export function recoveryEffectOf(
  examples: readonly Example[],
  scoreOf: (example: Example) => number,
  settings: Settings,
) {
  const assumed = settings.recoveryYield ?? ASSUMED_YIELD;
  const highestFirst = examples
    .map((example, index) => ({
      example,
      score: scoreOf(example),
      weight: 0.5 ** ((examples.length - 1 - index) / HALF_LIFE),
      expected: expectedRight(example, assumed),
    }))
    .sort((a, b) => b.score - a.score);
  const groups = stretchesOf(highestFirst);
  const spoiled = spoiledChances(groups);
  const stretches = groups.map((runs, index) => measure(runs, spoiled[index] ?? 0));
  const total = (part: keyof Stretch): number => sum(stretches.map((stretch) => stretch[part]));
  const yieldOf = ({ gained, wrong }: Pick<Stretch, 'gained' | 'wrong'>, prior: number): number =>
    settings.recoveryYield ?? (gained + WORTH_OF_ASSUMPTION * prior) / (wrong + WORTH_OF_ASSUMPTION);
  const overall = yieldOf({ gained: total('gained'), wrong: total('wrong') }, assumed);

  const costs = examples.flatMap(({ intervention }) => intervention?.cost ?? []);
  // Until there is one to measure, a recovery is taken for a second go at the task.
  const cost = settings.recoveryCost ?? mean(costs.length > 0 ? costs : examples.map((run) => run.cost));
  const seen = Math.round(Math.min(total('seen'), total('wrong')));
  const isAssumed = settings.recoveryYield === null && seen < WORTH_OF_ASSUMPTION;
  const costSource = settings.recoveryCost !== null ? 'as set' : costs.length > 0 ? 'measured' : 'assumed';
  const yieldSource = settings.recoveryYield === null ? `measured on ${seen} of them` : 'as set';
  const mends = isAssumed
    ? `is assumed to mend ${Math.round(100 * overall)}% of wrong answers, which has yet to be measured`
    : `mends ${Math.round(100 * overall)}% of wrong answers, net of those it spoils (${yieldSource})`;
  return {
    cost,
    yield: overall,
    /** For one run: the chance that its first answer was wrong, and the yield at its score. */
    on(example: Example): { wrong: number; yield: number } {
      // Where recovery never ran, it is taken to do as at the nearest scores where it did.
      const stretch = stretches.find(({ from }) => scoreOf(example) >= from) ?? stretches.at(-1);
      const { firstCorrect } = example;
      return {
        wrong: firstCorrect === null ? (stretch?.wrongIfCensored ?? 0) : Number(!firstCorrect),
        yield: stretch ? yieldOf(stretch, overall) : overall,
      };
    },
    /** Too little has been seen to measure the yield. */
    isAssumed,
    /** Where these figures come from, in words. */
    description: `a recovery costs ${+cost.toPrecision(3)} (${settings.costUnit}, ${costSource}) and ${mends}`,
  };
}

/** What a run alone suggests of its first answer. Only the sum over many runs means anything. */
function expectedRight({ firstCorrect, correct, intervention }: Example, assumedYield: number): number {
  if (firstCorrect !== null) return Number(firstCorrect);
  if (correct || intervention?.changed) return Number(correct);
  // Each that stayed wrong stands for those that were mended too.
  return 1 - 1 / Math.max(0.1, 1 - assumedYield);
}

function changedToWrong({ example }: Weighed): boolean {
  return example.firstCorrect === null && example.intervention?.changed === true;
}

/** Before any data, recovery spoils 1 right answer in 20, and changes 1 wrong answer in 4 to another wrong one. */
const PRIOR = { right: { changed: 0.5, of: 10 }, wrong: { changed: 1, of: 4 } };
const ROUNDS = 200;

/**
 * A number that changed and ended wrong was spoiled, or wrong twice. The first goes with the right first answers in
 * its stretch and the second with the wrong ones, so expectation-maximisation gives each stretch's chance of the first.
 */
function spoiledChances(stretches: readonly Weighed[][]): number[] {
  const counts = stretches.map((runs) => {
    const seen = (verdict: boolean): number =>
      runs.filter(({ example }) => example.intervention && example.firstCorrect === verdict).length;
    return {
      right: 1 + seen(true),
      wrong: 1 + seen(false),
      doubtful: runs.filter(changedToWrong).length,
      spoiled: 0.5,
    };
  });
  const rateAmong = (verdict: 'right' | 'wrong'): number =>
    (PRIOR[verdict].changed +
      sum(counts.map(({ doubtful, spoiled }) => doubtful * (verdict === 'right' ? spoiled : 1 - spoiled)))) /
    (PRIOR[verdict].of + sum(counts.map((stretch) => stretch[verdict])));
  for (let round = 0; round < ROUNDS; round++) {
    const [spoils, changes] = [rateAmong('right'), rateAmong('wrong')];
    for (const each of counts)
      each.spoiled = (spoils * each.right) / (spoils * each.right + changes * each.wrong);
  }
  return counts.map(({ spoiled }) => spoiled);
}

/** Covers the scores at which recovery ran, from the highest down. */
function stretchesOf(highestFirst: readonly Weighed[]): Weighed[][] {
  const recovered = highestFirst.filter(({ example }) => example.intervention);
  const [highest = -1, lowest = 2] = [recovered[0]?.score, recovered.at(-1)?.score];
  const runs = highestFirst.filter(({ score }) => score <= highest && score >= lowest);
  const stretches: Weighed[][] = [];
  let wrong = Number.POSITIVE_INFINITY;
  for (const [index, run] of runs.entries()) {
    if (wrong >= WRONG_IN_STRETCH && run.score !== runs[index - 1]?.score) {
      stretches.push([]);
      wrong = 0;
    }
    stretches.at(-1)?.push(run);
    if (run.example.intervention) wrong += 1 - run.expected;
  }
  return stretches;
}

function measure(runs: readonly Weighed[], spoiledChance: number): Stretch {
  const treated = noTreated();
  let rightAtLast = 0;
  for (const run of runs.filter(({ example }) => example.intervention)) {
    const { example, weight, expected } = run;
    addTreated(treated, changedToWrong(run) ? spoiledChance : expected, example.firstCorrect, weight);
    rightAtLast += example.correct ? weight : 0;
  }
  const others = runs.filter(({ example }) => !example.intervention);
  const right = others.filter(({ example }) => example.correct).length;
  const expected = (others.length * treated.expected) / treated.runs;
  const censored = treated.runs - treated.seenRight - treated.seenWrong;
  // The fewer verdicts are censored, the less other runs can add to what is seen.
  const worth = WORTH_OF_ASSUMPTION * (treated.runs / Math.max(1, censored)) ** 2;
  const first = rightAtFirst(treated, { runs: others.length, right, expected }, worth);
  const wrong = treated.runs - first;
  return {
    from: runs.at(-1)?.score ?? 0,
    wrong,
    gained: rightAtLast - first,
    seen: treated.seenWrong + others.length - right,
    wrongIfCensored: censored > 0 ? (wrong - treated.seenWrong) / censored : 0,
  };
}
