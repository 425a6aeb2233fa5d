// What a recovery costs, mends and spoils.
import { chunk, mean, sum } from 'simple-statistics';
import type { Settings } from '../../contract/settings.js';
import type { Example } from '../example.js';

export type RecoveryEffect = {
  cost: number;
  /** The share of wrong answers that it mends, and of right ones that it spoils. */
  yield: number;
  spoils: number;
  /** The chance that a run's first answer was wrong. */
  firstWrong(example: Example): number;
  /** Each recovered run with a draft: how surely that was wrong, and how much the run still counts. */
  trials: Trial[];
  /** Where these figures come from, in words. */
  description: string;
};

type Trial = { example: Example; wrong: number; weight: number };

const ASSUMED_YIELD = 0.5;

/** The assumption counts for this many wrong answers, so a few unlucky recoveries do not end all trying. */
const WORTH_OF_ASSUMPTION = 8;

/** A recovery counts half after this many further runs. So one that stopped paying is tried again in time. */
const HALF_LIFE = 1_500;

/** The yield is measured apart for each stretch of scores that holds this many wrong answers. */
const WRONG_IN_STRETCH = 30;

/** `examples` are oldest first. A setting overrules a measurement. */
export function recoveryEffectOf(examples: readonly Example[], settings: Settings): RecoveryEffect {
  const guesses = guessDoubtful(examples);
  const drafted = (run: Example): number | undefined =>
    run.firstCorrect === null ? guesses.get(run) : Number(!run.firstCorrect);
  const trials = examples.flatMap((example, index) => {
    const wrong = example.recovery ? drafted(example) : undefined;
    return wrong === undefined
      ? []
      : { example, wrong, weight: 0.5 ** ((examples.length - 1 - index) / HALF_LIFE) };
  });
  const costs = examples.flatMap(({ recovery }) => recovery?.cost ?? []);
  // Until there is one to measure, a recovery is taken for a second go at the task.
  const cost = settings.recoveryCost ?? mean(costs.length > 0 ? costs : examples.map((run) => run.cost));
  const mends = settings.recoveryYield ?? yieldOf(trials, ASSUMED_YIELD);
  const spoiled = sum(
    trials.map(({ example, wrong, weight }) => (example.correct ? 0 : weight * (1 - wrong))),
  );
  const spoils =
    spoiled / (WORTH_OF_ASSUMPTION + sum(trials.map(({ wrong, weight }) => weight * (1 - wrong))));

  const wrong = Math.round(sum(trials.map((trial) => trial.wrong)));
  const percent = (share: number): string => `${Math.round(100 * share)}%`;
  const costSource = settings.recoveryCost !== null ? 'as set' : costs.length > 0 ? 'measured' : 'assumed';
  const measured =
    wrong >= WORTH_OF_ASSUMPTION ? `measured on ${wrong} wrong drafts` : 'assumed, until drafts show it';
  const description = `a recovery costs ${+cost.toPrecision(3)} (${costSource}) and mends ${percent(mends)} of wrong answers (${settings.recoveryYield === null ? measured : 'as set'})${spoiled >= 1 ? `, and spoils ${percent(spoils)} of right ones` : ''}`;
  // Without a draft, each wrong run stands for those that were mended too.
  const firstWrong = (run: Example): number =>
    drafted(run) ?? Number(!run.correct) / Math.max(0.1, 1 - mends);
  return {
    cost,
    yield: mends,
    spoils,
    firstWrong,
    trials: settings.recoveryYield === null ? trials : [],
    description,
  };
}

function yieldOf(trials: readonly Trial[], prior: number): number {
  const mended = sum(trials.map(({ example, wrong, weight }) => (example.correct ? weight * wrong : 0)));
  const tried = sum(trials.map(({ wrong, weight }) => weight * wrong));
  return (mended + WORTH_OF_ASSUMPTION * prior) / (tried + WORTH_OF_ASSUMPTION);
}

/**
 * The yield by score. Recovery may mend an empty search more often than a confident mistake, so
 * where it never ran it is taken to do as at the nearest scores where it did.
 */
export function yieldByScore(
  effect: RecoveryEffect,
  scoreOf: (example: Example) => number | null,
): (score: number) => number {
  const highestFirst = effect.trials
    .map((trial) => ({ ...trial, score: scoreOf(trial.example) ?? 0 }))
    .sort((a, b) => b.score - a.score);
  const stretches: { from: number; yield: number }[] = [];
  for (let start = 0, end = 0, wrong = 0; end < highestFirst.length; end++) {
    const { score = 0, wrong: more = 0 } = highestFirst[end] ?? {};
    wrong += more;
    const next = highestFirst[end + 1];
    if (next && (wrong < WRONG_IN_STRETCH || next.score === score)) continue;
    stretches.push({
      from: next ? score : 0,
      yield: yieldOf(highestFirst.slice(start, end + 1), effect.yield),
    });
    [start, wrong] = [end + 1, 0];
  }
  return (score) => stretches.find(({ from }) => score >= from)?.yield ?? effect.yield;
}

/** Of the recovered runs in one band of scores: drafts known to be right or wrong, and those in doubt. */
type Band = { right: number; wrong: number; doubtful: Example[]; spoiledChance: number };

const MOST_BANDS = 10;
const FEWEST_IN_BAND = 30;
const ROUNDS = 200;

/** Before any data, recovery spoils 1 right answer in 20, and changes 1 wrong answer in 4 to another wrong one. */
const PRIOR = { spoils: { count: 0.5, of: 10 }, changes: { count: 1, of: 4 } };

/**
 * When recovery changes an answer and the run is wrong, the draft was either wrong too, or right and spoiled. Spoiled
 * answers grow commoner with the score and twice-wrong ones rarer, so expectation-maximisation can tell them apart.
 * It gives the chance that each such draft was wrong.
 */
function guessDoubtful(examples: readonly Example[]): Map<Example, number> {
  const scoreOf = ({ answer }: Example): number => answer.reported ?? answer.evidence ?? 0;
  const drafted = examples
    .filter(({ recovery, firstCorrect }) => recovery && (firstCorrect !== null || recovery.changed))
    .sort((a, b) => scoreOf(a) - scoreOf(b));
  const size = Math.max(FEWEST_IN_BAND, Math.ceil(drafted.length / MOST_BANDS));
  const bands = (drafted.length > 0 ? chunk(drafted, size) : []).map((runs): Band => {
    const those = (verdict: boolean | null): Example[] => runs.filter((run) => run.firstCorrect === verdict);
    return {
      right: those(true).length,
      wrong: those(false).length,
      doubtful: those(null),
      spoiledChance: 0.5,
    };
  });
  const changedToWrong = drafted.filter(({ recovery, correct }) => recovery?.changed && !correct);
  const known = (verdict: boolean): number =>
    changedToWrong.filter((run) => run.firstCorrect === verdict).length;
  const [knownSpoiled, knownChanged] = [known(true), known(false)];
  const total = (count: (band: Band) => number): number => sum(bands.map(count));

  for (let round = 0; round < ROUNDS; round++) {
    const spoiled = total(({ doubtful, spoiledChance }) => doubtful.length * spoiledChance);
    const changed = total(({ doubtful }) => doubtful.length) - spoiled;
    const spoils =
      (PRIOR.spoils.count + knownSpoiled + spoiled) /
      (PRIOR.spoils.of + total(({ right }) => right) + spoiled);
    const changes =
      (PRIOR.changes.count + knownChanged + changed) /
      (PRIOR.changes.of + total(({ wrong }) => wrong) + changed);
    for (const band of bands) {
      const { right, wrong, doubtful, spoiledChance } = band;
      const accuracy = (1 + right + doubtful.length * spoiledChance) / (2 + right + wrong + doubtful.length);
      band.spoiledChance = (accuracy * spoils) / (accuracy * spoils + (1 - accuracy) * changes);
    }
  }
  return new Map(
    bands.flatMap(({ doubtful, spoiledChance }) => doubtful.map((run) => [run, 1 - spoiledChance])),
  );
}
