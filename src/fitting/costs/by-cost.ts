import { mean, standardDeviation, sum } from 'simple-statistics';
import type { Gate, GateSet, ScoreGates } from '../../contract/policy.js';
import { perScore, SCORE_NAMES, type ScoreName } from '../../contract/vocabulary.js';
import { type GateName, gateAt, inForce, type PerGate, PREFERRED_SCORES } from '../../decision/gates.js';
import { boundOf, fewestToCertify } from '../../decision/risks.js';
import { type Basis, certify, leastTrustedSource, tooFewRuns } from '../certify.js';
import { type Example, isExample, isRight } from '../example.js';
import { ENOUGH_TO_PRICE, type History } from '../sample.js';
import type { Scorer } from '../scorer.js';
import { cheapestCuts, type Saving, savedBy, savedUnseen } from './cheapest.js';
import { type RecoveryEffect, recoveryEffectOf, WORTH_OF_ASSUMPTION } from './recovery.js';

/** `probability` gives each run's held-out probability, where there is a model. */
export function pricesOf(
  examples: readonly Example[],
  { sampled, settings }: Pick<History, 'sampled' | 'settings'>,
  probability: (example: Example) => number | null = () => null,
): Prices {
  const wrongAnswer = settings.wrongAnswerCost ?? 0;
  const delivered = sampled.flatMap((run) => (isExample(run) ? [] : (run.delivered ?? [])));
  // Whoever takes over is assumed to get it right, until their labels say otherwise.
  const failing = delivered.filter((correct) => !correct).length / (delivered.length + WORTH_OF_ASSUMPTION);
  const bestScoreOf = (example: Example): number =>
    probability(example) ?? example.answers.at(-1)?.reported ?? example.answers.at(-1)?.evidence ?? 0;
  return {
    wrongAnswer,
    handOver: settings.handOverCost === null ? null : settings.handOverCost + wrongAnswer * failing,
    recovery: recoveryEffectOf(examples, bestScoreOf, settings),
  };
}

/**
 * Sets every gate where it should cost least. Answers are priced on `examples`, and stopping on each gate's own
 * sample. `servedOn` gives the recovery threshold that would be served without costs.
 */
export function chooseByCost(
  gates: ScoreGates,
  bases: PerGate<Basis>,
  examples: readonly Example[],
  history: History,
  servedOn: (score: ScoreName) => number,
): GateSet {
  const { settings } = history;
  const prices = pricesOf(examples, history, bases.recovery.probability.scorer.scoreOf);
  const bound = boundOf(settings, 'recovery');
  // Whichever score is then recommended must keep the limit, so those that could be share its risk.
  const rivals = SCORE_NAMES.filter((score) => (gates.recovery[score].runs ?? 0) >= fewestToCertify(bound));
  const limits = perScore((score): Gate | undefined => {
    if (settings.maxAcceptedError === null) return undefined;
    const limit = certify(bases.recovery[score], 1 / Math.max(1, rivals.length));
    if (inForce(limit)) return limit;
    const alone = gates.recovery[score];
    return { ...(inForce(alone) ? limit : alone), bounds: bound.bounds, threshold: servedOn(score) };
  });
  const answers = perScore((score) =>
    priceAnswerGate(bases.recovery[score].scorer, examples, prices, limits[score]),
  );

  const mayServe = (score: ScoreName): boolean =>
    inForce(answers[score].gate) && inForce(limits[score] ?? answers[score].gate);
  const [preferred, ...others] = PREFERRED_SCORES.filter(mayServe);
  // A saving within one standard error is taken for noise, and does not displace the preferred score.
  const clearSaving = (rival: ScoreName): number => {
    const saved = examples.map(
      (run) => answers[preferred ?? rival].answerCost(run) - answers[rival].answerCost(run),
    );
    return mean(saved) - standardDeviation(saved) / Math.sqrt(saved.length);
  };
  const [recommended = preferred] = others
    .filter((rival) => clearSaving(rival) > 0)
    .sort((a, b) => clearSaving(b) - clearSaving(a));

  const stopOn = (score: ScoreName | 'next'): ReturnType<typeof priceStopGate> => {
    const { answerCost } = answers[score === 'next' ? (recommended ?? 'evidence') : score];
    const name = { action: 'stop', score } as GateName;
    return priceStopGate(gateAt(gates, name), gateAt(bases, name), prices, answerCost);
  };
  const stops = perScore(stopOn);
  const recovery = perScore((score): Gate => {
    const { gate } = answers[score];
    const { expectedCost: cost } = gate;
    return cost ? { ...gate, expectedCost: { ...cost, gated: cost.gated - stops[score].saved } } : gate;
  });
  return {
    gates: { recovery, stop: perScore((score) => stops[score].gate), next: stopOn('next').gate },
    recommended,
  };
}

/**
 * Lowers a certified stop gate to where stopping pays: where the cost to come exceeds what the lost
 * chance of success is worth. A lower threshold stops fewer runs, so its certificate still holds.
 * `saved` is for one run, on runs that did not choose the threshold.
 */
function priceStopGate(
  certified: Gate,
  { scorer, sample: { examples } }: Basis,
  prices: Prices,
  answerCost: PricedGate['answerCost'],
): { gate: Gate; saved: number } {
  if (certified.status !== 'certified') return { gate: certified, saved: 0 };
  const stopCost = prices.handOver ?? prices.wrongAnswer;
  const ceiling = certified.threshold ?? 0;
  const savings = examples
    .flatMap((example) => {
      const minima = scorer.minimaOf(example);
      // The steps of a run that recovered include its recovery.
      const ending = example.intervention
        ? prices.wrongAnswer * Number(!example.correct)
        : answerCost(example);
      // Each higher minimum adds what stopping there saves over stopping at the next.
      return minima.map(([score, costToCome], i): Saving => {
        const gate = costToCome - (minima[i + 1]?.[1] ?? stopCost - ending);
        return { task: example.task, score, gate, handOver: gate };
      });
    })
    .sort((a, b) => a.score - b.score);

  const limits = { floor: 0, ceiling, margin: 0, gateCanPay: true };
  const saved = Math.max(0, sum(savedUnseen(savings, limits))) / examples.length;
  const threshold = saved > 0 ? cheapestCuts(savings, limits).threshold : 0;
  const reason = saved > 0 ? 'it is chosen by cost, within its bound' : 'stopping on this score does not pay';
  return { gate: { ...certified, status: 'estimated', threshold, reason }, saved };
}

// Accepting costs the chance of a wrong answer times its cost. Recovering or handing over is chosen where it costs less.

/** A recovery gate that was chosen by cost. */
export type PricedGate = {
  gate: Gate;
  /** What a run's answer is expected to cost under the gate, by run. */
  answerCost(example: Example): number;
};

/** `handOver` includes the wrong answers of whoever takes over. */
export type Prices = { wrongAnswer: number; handOver: number | null; recovery: RecoveryEffect };

/** With fewer labelled runs than this, the default is served. */
const FEWEST_TO_PRICE = 20;

/** Only with this many wrong answers, or `ENOUGH_TO_PRICE` runs, can the runs show that no gate pays. */
const FEWEST_TO_REFUSE = 10;

/** `limit` is the gate for `maxAcceptedError`, where that is set. Certified or not, its number is the lowest that is served. */
export function priceAnswerGate(
  scorer: Scorer,
  examples: readonly Example[],
  prices: Prices,
  limit: Gate | undefined,
): PricedGate {
  const { wrongAnswer, handOver, recovery } = prices;
  const acceptCost = (example: Example): number => wrongAnswer * recovery.on(example).wrong;
  const savings = examples
    .flatMap((example) => {
      const score = scorer.scoreOf(example);
      if (score === null) return [];
      const accept = acceptCost(example);
      const gate = accept * recovery.on(example).yield - recovery.cost;
      return {
        example,
        task: example.task,
        score,
        gate,
        handOver: accept - (handOver ?? Number.MAX_SAFE_INTEGER),
      };
    })
    .sort((a, b) => a.score - b.score);
  if (savings.length < FEWEST_TO_PRICE) {
    return {
      gate: limit ?? tooFewRuns(scorer.name, savings.length, FEWEST_TO_PRICE),
      answerCost: acceptCost,
    };
  }

  const floor = limit?.threshold ?? 0;
  const [byRecovery, byHandOver] = [
    wrongAnswer * recovery.yield - recovery.cost,
    wrongAnswer - (handOver ?? wrongAnswer),
  ];
  // As if half a wrong answer more lay just above the cut. With few runs that moves it far, and with many hardly at all.
  const limits = {
    floor,
    ceiling: Infinity,
    margin: Math.max(byRecovery, byHandOver) / 2,
    gateCanPay: byRecovery > 0,
  };
  const wrong = savings.filter(({ example }) => !isRight(example));
  const unseen = savedUnseen(savings, limits);
  const isTelling = wrong.length >= FEWEST_TO_REFUSE || savings.length >= ENOUGH_TO_PRICE;
  const pays = limits.margin > 0 && (sum(unseen) > 0 || !isTelling);
  const cuts = pays ? cheapestCuts(savings, limits) : { threshold: floor, handOver: 0 };
  const saved = new Map(
    savings.map((saving, i) => [saving.example, pays ? (unseen[i] ?? 0) : savedBy(cuts, saving)]),
  );
  const answerCost = (example: Example): number => acceptCost(example) - (saved.get(example) ?? 0);

  // Gated runs lack those that were stopped or handed over, so the others are the fairer sample.
  const ungated = examples.filter((example) => example.ungated);
  const sample = ungated.length >= ENOUGH_TO_PRICE ? ungated : examples;
  const meanCost = (answer: typeof acceptCost): number => mean(sample.map((run) => run.cost + answer(run)));
  const priced = {
    handOver: cuts.handOver,
    expectedCost: { gated: meanCost(answerCost), ungated: meanCost(acceptCost) },
  };
  if (limit && floor > 0 && cuts.threshold === floor) return { gate: { ...limit, ...priced }, answerCost };
  const notes = [
    pays ? 'it is chosen by cost' : 'no gate on this score pays, so none is served',
    recovery.description,
    ...(limit && limit.status !== 'certified' ? [`maxAcceptedError is not assured: ${limit.reason}`] : []),
  ];
  const gate: Gate = {
    status: 'estimated',
    threshold: cuts.threshold,
    runs: savings.length,
    basis: leastTrustedSource(examples),
    caught:
      wrong.length > 0 ? wrong.filter(({ score }) => score < cuts.threshold).length / wrong.length : null,
    reason: notes.join('; '),
    ...(recovery.isAssumed && cuts.threshold > cuts.handOver && { awaitsControls: true }),
    ...priced,
  };
  return { gate, answerCost };
}
