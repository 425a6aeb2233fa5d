// Whether another attempt is worth its cost: optimal stopping, by backward induction on a Markov chain.
// The chain holds chances and no costs, so it serves whatever a wrong answer and an attempt cost.

/** Tasks that were about as likely to be answered rightly, after the same number of attempts. */
export type Band = {
  /** The highest chance of the best attempt that belongs here. */
  upTo: number;
  accuracy: number;
  /** How much one more attempt adds to that, by changing the answer. */
  gain: number;
  /** The share that one more attempt takes to each band of the next stage. Empty where too few went on. */
  onward: number[];
};

/** The bands after one attempt, after two, and so on. Each stage ascends. */
export type Stages = Band[][];

export type Costs = { attempt: number; wrongAnswer: number; handOver: number | null };

/** A saving below this share of a wrong answer is rounding, and no reason for even a free attempt. */
const ROUNDING = 1e-9;

export function bandOf(stage: readonly Pick<Band, 'upTo'>[], chance: number): number {
  return stage.findIndex(({ upTo }) => chance <= upTo);
}

/** The cheaper of answering and handing over. */
export function costOfEnding(chance: number, { wrongAnswer, handOver }: Costs): number {
  return Math.min((1 - chance) * wrongAnswer, handOver ?? Number.POSITIVE_INFINITY);
}

/** A band, with what going on from it in the best way saves. */
type Valued = { accuracy: number; saving: number };

function savingOfGoingOn({ accuracy, gain, onward }: Band, later: readonly Valued[], costs: Costs): number {
  if (onward.length === 0) return 0;
  const expected = (figureOf: (band: Valued) => number): number =>
    later.reduce((sum, band, to) => sum + (onward[to] ?? 0) * figureOf(band), 0);
  // Only a change of answer makes it likelier to be right. Any other drift between the stages is noise.
  const drift = expected((band) => band.accuracy) - accuracy - gain;
  const costThen = expected((band) => costOfEnding(band.accuracy - drift, costs) - band.saving);
  return Math.max(0, costOfEnding(accuracy, costs) - costThen - costs.attempt);
}

/**
 * It looks all the way ahead, because a second attempt seldom pays by itself: two that differ settle
 * nothing, and the third decides. Past the last stage nothing is known, so it advises none.
 */
export function anotherPays(stages: Stages, attempts: number, chance: number, costs: Costs): boolean {
  // A band may hold sure tasks beside doubtful ones, and no attempt saves more than this task stands to lose.
  if (costOfEnding(chance, costs) <= costs.attempt) return false;
  const ahead = stages.slice(attempts - 1);
  const valued = ahead.reduceRight<Valued[]>(
    (later, bands) =>
      bands.map((band) => ({ accuracy: band.accuracy, saving: savingOfGoingOn(band, later, costs) })),
    [],
  );
  return (valued[bandOf(ahead[0] ?? [], chance)]?.saving ?? 0) > ROUNDING * costs.wrongAnswer;
}

/** Until attempts have been measured, another is taken to mend this share of wrong answers. */
const ASSUMED_YIELD = 0.15;

export function anotherShouldPay(chance: number, costs: Costs): boolean {
  return (
    costs.attempt + costOfEnding(chance + ASSUMED_YIELD * (1 - chance), costs) < costOfEnding(chance, costs)
  );
}
