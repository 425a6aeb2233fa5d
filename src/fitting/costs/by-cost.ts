import { sum } from 'simple-statistics';
import type { Gate, GateSet, ScoreGates } from '../../contract/policy.js';
import type { Settings } from '../../contract/settings.js';
import { perScore, SCORE_NAMES, type ScoreName } from '../../contract/vocabulary.js';
import { type GateName, gateAt, inForce, type PerGate, PREFERRED_SCORES } from '../../decision/gates.js';
import { boundOf, fewestToCertify } from '../../decision/risks.js';
import { type Basis, certify } from '../certify.js';
import type { Example } from '../example.js';
import { type PricedGate, type Prices, priceAnswerGate } from './answer-gate.js';
import { cheapestCuts, type Saving, savedUnseen } from './cheapest.js';
import { recoveryEffectOf } from './recovery.js';

export function pricesOf(examples: readonly Example[], settings: Settings): Prices {
  return {
    wrongAnswer: settings.wrongAnswerCost ?? 0,
    handOver: settings.handOverCost,
    recovery: recoveryEffectOf(examples, settings),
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
  settings: Settings,
  servedOn: (score: ScoreName) => number,
): GateSet {
  const prices = pricesOf(examples, settings);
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
  const costOn = (score: ScoreName): number => sum(examples.map(answers[score].answerCost));
  const [recommended] = PREFERRED_SCORES.filter(mayServe).sort((a, b) => costOn(a) - costOn(b));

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
      const lows = scorer.lowsOf(example);
      // The steps of a run that recovered include its recovery.
      const ending = example.recovery ? prices.wrongAnswer * Number(!example.correct) : answerCost(example);
      // Each higher low adds what stopping there saves over stopping at the next.
      return lows.map(([score, costToCome], i): Saving => {
        const gate = costToCome - (lows[i + 1]?.[1] ?? stopCost - ending);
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
