import { sum } from 'simple-statistics';
import type { Gate, GateSet, ScoreGates } from '../../contract/policy.js';
import { perScore, SCORE_NAMES, type ScoreName } from '../../contract/vocabulary.js';
import { type GateName, gateAt, inForce, type PerGate, PREFERRED_SCORES } from '../../decision/gates.js';
import { boundOf, fewestToCertify } from '../../decision/risks.js';
import { type Basis, certify } from '../certify.js';
import { type Example, isExample } from '../example.js';
import type { History } from '../sample.js';
import { type PricedGate, type Prices, priceAnswerGate } from './answer-gate.js';
import { cheapestCuts, type Saving, savedUnseen } from './cheapest.js';
import { recoveryEffectOf, WORTH_OF_ASSUMPTION } from './recovery.js';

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
