// Without costs: which recovery gate answers follow, and whether a stop gate is worth serving.

import { sum } from 'simple-statistics';
import type { Gate, GateSet, Policy, ScoreGates } from '../contract/policy.js';
import { perScore, type ScoreName } from '../contract/vocabulary.js';
import { gateAt, inForce, mapGates, type PerGate, PREFERRED_SCORES } from '../decision/gates.js';
import { fewestToCertify, riskOf, withShareOfRisk } from '../decision/risks.js';
import { differenceInterval, wilsonInterval } from '../statistics/bounds/intervals.js';
import { type Basis, caughtAt, certify, firingOf, sharesSaved } from './certify.js';

/** The preferred score's share of the risk. It is mostly the best, so it should lose little by competing. */
const PREFERRED_SHARE = 0.8;

const LOST =
  'it looks better than the recommended gate, but was not clearly better at the stricter thresholds that keep a choice among gates certified';

export function chooseByBound(gates: ScoreGates, bases: PerGate<Basis>): GateSet {
  return mapGates(recommend(gates, bases.recovery), (gate, name) =>
    name.action === 'stop' ? onlyIfItPays(gate, gateAt(bases, name)) : gate,
  );
}

/**
 * The best of several certified gates is the likeliest to have had a lucky sample. So they compete at
 * thresholds that share one allowance of risk, and the winner is served at that threshold. A lead
 * within one standard error is taken for noise, and does not displace the preferred score.
 */
export function recommend(gates: ScoreGates, bases: Record<ScoreName, Basis>): GateSet {
  const { bound } = bases.reported;
  const meritOf = (score: ScoreName, { threshold = 0 }: Gate): number =>
    riskOf(bound).merit(caughtAt(bases[score], threshold) ?? 0);
  const certified = PREFERRED_SCORES.filter((score) => inForce(gates.recovery[score]));
  const shareOf = (score: ScoreName): number =>
    score === certified[0] ? PREFERRED_SHARE : (1 - PREFERRED_SHARE) / (certified.length - 1);
  // Counts alone say who competes, which leaves nothing to luck.
  const contenders = certified.filter(
    (score) => (gates.recovery[score].runs ?? 0) >= fewestToCertify(withShareOfRisk(bound, shareOf(score))),
  );
  const [first, ...rivals] = (contenders.length > 1 ? contenders : [])
    .map((score) => ({ score, gate: certify(bases[score], shareOf(score)) }))
    .filter(({ gate }) => inForce(gate))
    .map(({ score, gate }) => ({ score, gate, merit: meritOf(score, gate) }));
  const [rival] = rivals.sort((a, b) => b.merit - a.merit);
  const best =
    first && rival && rival.merit > first.merit + standardError(bases[first.score], first.gate)
      ? rival
      : first;
  if (!best) return { gates, recommended: contenders[0] ?? certified[0] };

  const recovery = perScore((score): Gate => {
    const gate = gates.recovery[score];
    if (score === best.score) return best.gate;
    return inForce(gate) && meritOf(score, gate) > best.merit ? { ...gate, reason: LOST } : gate;
  });
  return { gates: { ...gates, recovery }, recommended: best.score };
}

function standardError(basis: Basis, { threshold = 0 }: Gate): number {
  const { count, n } = firingOf(basis, threshold).wrong;
  return Math.sqrt((count * (n - count)) / Math.max(1, n) ** 3);
}

/** The normal quantile of a one-sided test at 5%. */
const BEYOND_CHANCE = 1.645;

const IDLE = 'a certified threshold is not yet shown to beat chance, and this one is';

/**
 * With few tasks, a threshold that can be certified may be so low that it hardly fires. Until it is shown to beat
 * chance, answers follow a default that is, if that catches twice as much and kept the bound on the labelled runs.
 */
export function orBetterDefault(
  set: GateSet,
  bases: Record<ScoreName, Basis>,
  defaults: Policy['defaults'],
): GateSet {
  const { maxRate } = bases.reported.bound;
  const { gates, recommended } = set;
  const effectOf = (
    score: ScoreName,
    threshold = 0,
  ): { caught: number; disturbed: number; beatsChance: boolean } => {
    const { right, wrong } = firingOf(bases[score], threshold);
    const beatsChance = differenceInterval(wrong, right, BEYOND_CHANCE).low > 0;
    // To replace a certificate it must have kept the bound. Otherwise it need only not have broken it for sure.
    const disturbed = recommended ? right.count / right.n : wilsonInterval(right).low;
    return { caught: wrong.count / wrong.n, disturbed, beatsChance };
  };
  const certified = recommended && effectOf(recommended, gates.recovery[recommended].threshold);
  if (certified?.beatsChance) return set;
  const [best] = PREFERRED_SCORES.map((score) => ({
    score,
    ...effectOf(score, defaults?.[score]?.threshold),
  }))
    .filter(
      ({ beatsChance, disturbed, caught }) =>
        beatsChance && disturbed <= maxRate && caught >= 2 * (certified?.caught ?? 0),
    )
    .sort((a, b) => b.caught - a.caught);
  if (!best) return set;
  const gate = gates.recovery[best.score];
  const served: Gate = inForce(gate)
    ? { status: 'default', runs: gate.runs, caught: best.caught, reason: IDLE }
    : gate;
  return {
    gates: { ...gates, recovery: { ...gates.recovery, [best.score]: served } },
    recommended: best.score,
  };
}

/**
 * A certificate bounds the harm that a stop gate does, and says nothing of its use. Unless it saves a greater share
 * of the cost than it loses of the right answers, it is set never to fire, which keeps any bound.
 */
function onlyIfItPays(gate: Gate, basis: Basis): Gate {
  const { threshold = 0 } = gate;
  if (!inForce(gate) || threshold === 0) return gate;
  const { right } = firingOf(basis, threshold);
  const [onWrong, onCorrect] = [sharesSaved(basis, threshold, false), sharesSaved(basis, threshold, true)];
  // Dropping the dearest right answers makes the rest cheaper too. That counts only up to what is surely saved
  // on wrong runs, two standard errors below the estimate, since a few long runs can make that up by luck.
  const sure = Math.max(0, sum(onWrong) - 2 * Math.sqrt(sum(onWrong.map((share) => share ** 2))));
  const saved = sum(onWrong) + Math.min(sure, sum(onCorrect));
  // The threshold lies just under a correct run's score, so the next sample has one more below it.
  if (saved > (right.count + 1) / (right.n + 1)) return gate;
  return { ...gate, threshold: 0, reason: 'stopping would not make a right answer cheaper' };
}
