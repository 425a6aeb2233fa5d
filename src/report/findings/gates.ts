// Gates and findings that do more harm than good, and promises that may not be kept or cannot be checked.
import { DEFAULT_SETTINGS } from '../../contract/defaults.js';
import type { Gate } from '../../contract/policy.js';
import { gatesFor } from '../../decision/decide.js';
import { riskOf } from '../../decision/risks.js';
import { wilsonInterval } from '../../statistics/bounds/intervals.js';
import { BEYOND_NOISE, ENOUGH_OF_A_VERDICT, ENOUGH_RUNS } from '../aggregate/counting.js';
import { GATING } from '../aggregate/run-table.js';
import { followedGates, rateOf } from '../aggregate/served.js';
import { counted, named, percent } from '../present/format.js';
import { followServed, type Rules } from './rule.js';

/** A finding may refuse this share of correct runs before it counts as a nuisance. */
const NUISANCE = 0.1;
/** The chance that an agent which picks its control runs rightly goes so long without one. */
const BY_CHANCE = 0.01;
/** A gate that keeps its bound overall is bound to pass it a little on some intents. */
const FAR_OVER = 1.5;

export const GATE_RULES = {
  /** A run that recovery rescued is correct, but its first answer was not. */
  needless_recovery(facts) {
    const { gates, correct, served } = facts.figures;
    const { runs, foundNew, drafts } = gates.recovery;
    const rescued = drafts?.rescued ?? 0;
    const ofCorrect = (facts.tally.recovery.recovered.correct - rescued) / (correct - rescued);
    if (correct - rescued < ENOUGH_OF_A_VERDICT || ofCorrect <= 0.5) return null;
    // Where costs are set, a gate that fires this often may be the cheapest.
    if (served.expectedCost && (gates.whatIf.served.recovery.disturbed ?? 0) > 0.5) return null;
    const message = `Recovery ran on ${percent(ofCorrect)} of ${drafts ? 'runs that were right already' : 'correct runs'}. It brought something new in ${percent(foundNew)} of the ${counted(runs, 'run')} that tried it.`;
    const advice = `The agent's recovery threshold is too high for its scores. ${followServed(facts)}`;
    return { message, advice, data: { runs, ofCorrect, foundNew } };
  },

  recovery_hurts({ figures }) {
    const { effect } = figures.gates.recovery;
    if (effect?.helps !== false) return null;
    const message = `Recovery turns about ${percent(-effect.difference)} of runs from right to wrong, net of those that it mends.`;
    const advice = 'Look at what the agent does when told to recover: it may be discarding good answers.';
    return { message, advice, data: { difference: effect.difference, low: effect.low, high: effect.high } };
  },

  noisy_finding: ({ figures }) =>
    figures.gates.findings.flatMap(({ code, decides, muted, correct, caught, disturbed }) => {
      const isNuisance = wilsonInterval({ count: correct, n: figures.correct }).low > NUISANCE;
      if (!decides || muted || !isNuisance || caught === null || caught > (disturbed ?? 0)) return [];
      const message = `The finding ${named(code)} refuses ${percent(disturbed)} of correct runs, and no more of the wrong ones (${percent(caught)}).`;
      const advice = 'If it does not fit this agent, add it to the setting mutedFindings.';
      return { message, advice, data: { finding: code, caught, disturbed } };
    }),

  no_control_runs({ tally: { table }, policy: { settings } }) {
    const [times, gating] = [table.at.values, table.gating.values];
    let [lastControl, gated] = [Number.NEGATIVE_INFINITY, 0];
    for (let row = 0; row < times.length; row++) {
      const time = times[row] ?? 0;
      if (gating[row] === GATING.control) [lastControl, gated] = [time, 0];
      else if (gating[row] === GATING.gated && time > lastControl) gated++;
    }
    const share = settings.controlShare || DEFAULT_SETTINGS.controlShare;
    if (gated < ENOUGH_RUNS || (1 - share) ** gated > BY_CHANCE) return null;
    const message = `The last ${counted(gated, 'run')} that obeyed the gates came with no control run, so no gate can be certified anew, and a stop gate cannot be checked.`;
    const picking = 'Post runs with "gated": true, or use a client, and the control runs are picked for you.';
    const advice = settings.controlShare > 0 ? picking : 'Set controlShare above 0.';
    return { message, advice, data: { gated } };
  },

  uneven_gate: ({ figures, policy }) =>
    figures.intents.flatMap(({ intent }) => {
      const { recovery, stop } = followedGates(policy, intent);
      // A model may make up for an intent that scores low. An agent's own `if` reads `reported` all the same.
      const own = unevenOn(gatesFor(policy, intent).gates.recovery.reported, intent);
      const uneven = { recovery: unevenOn(recovery, intent) ?? own, stop: unevenOn(stop, intent) };
      return Object.entries(uneven).flatMap(([action, found]) => {
        if (!found) return [];
        const { gate, rate, runs, maxRate } = found;
        const name = found === own ? "recovery gate on the agent's own confidence" : `${action} gate`;
        const message = `The ${name} has a bound of ${percent(maxRate)} for all intents together. For ${named(intent)} alone, ${riskOf(gate).describe(percent(rate))}.`;
        const advice = policy.settings.gatesByIntent
          ? 'Label more runs of that intent, until it has gates of its own.'
          : 'Set gatesByIntent, to give each intent with runs enough its own gates.';
        return { message, advice, data: { gate: action, intent, rate, runs, maxRate } };
      });
    }),
} satisfies Rules;

function unevenOn(
  gate: Gate,
  intent: string,
): { gate: Gate; rate: number; runs: number; maxRate: number } | undefined {
  const { maxRate = 1 } = gate;
  const { runs = 0, rate = 0 } = rateOf(gate, intent) ?? {};
  const { low } = wilsonInterval({ count: rate * runs, n: runs }, BEYOND_NOISE);
  return runs >= ENOUGH_RUNS && low > maxRate && rate >= FAR_OVER * maxRate
    ? { gate, rate, runs, maxRate }
    : undefined;
}
