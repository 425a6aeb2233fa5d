// Accepting costs the chance of a wrong answer times its cost. Recovering or handing over is chosen where it costs less.

import { mean, sum } from 'simple-statistics';
import type { Gate } from '../../contract/policy.js';
import { basisOf, tooFewRuns } from '../certify.js';
import { type Example, isRight } from '../example.js';
import { ENOUGH_TO_PRICE } from '../sample.js';
import type { Scorer } from '../scorer.js';
import { cheapestCuts, savedBy, savedUnseen } from './cheapest.js';
import type { RecoveryEffect } from './recovery.js';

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
    basis: basisOf(examples),
    caught:
      wrong.length > 0 ? wrong.filter(({ score }) => score < cuts.threshold).length / wrong.length : null,
    reason: notes.join('; '),
    ...(recovery.isAssumed && cuts.threshold > cuts.handOver && { awaitsControls: true }),
    ...priced,
  };
  return { gate, answerCost };
}
