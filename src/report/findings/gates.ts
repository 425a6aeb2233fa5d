// Gates and findings that do more harm than good.
import type { ReportFinding } from '../../contract/report.js';
import { wilsonInterval } from '../../statistics/bounds/intervals.js';
import { ENOUGH_OF_A_VERDICT } from '../aggregate/counting.js';
import { counted, named, percent } from '../present/format.js';
import { type Facts, followServed } from './rule.js';

/** A run that recovery rescued is correct, but its first answer was not. */
export function needlessRecovery(facts: Facts): ReportFinding[] {
  const { runs, foundNew, drafts } = facts.figures.gates.recovery;
  const rescued = drafts?.rescued ?? 0;
  const right = facts.figures.correct - rescued;
  const ofCorrect = (facts.tally.recovery.recovered.correct - rescued) / right;
  if (right < ENOUGH_OF_A_VERDICT || ofCorrect <= 0.5) return [];
  // Where costs are set, a gate that fires this often may be the cheapest.
  if (facts.figures.served.expectedCost && (facts.figures.gates.whatIf.served.recovery.disturbed ?? 0) > 0.5)
    return [];
  return [
    {
      code: 'needless_recovery',
      message: `Recovery ran on ${percent(ofCorrect)} of ${drafts ? 'runs that were right already' : 'correct runs'}. It brought something new in ${percent(foundNew)} of the ${counted(runs, 'run')} that tried it.`,
      advice: `The agent's recovery threshold is too high for its scores. ${followServed(facts)}`,
      data: { runs, ofCorrect, foundNew },
    },
  ];
}

export function recoveryHurts({ figures }: Facts): ReportFinding[] {
  const { effect } = figures.gates.recovery;
  if (effect?.helps !== false) return [];
  return [
    {
      code: 'recovery_hurts',
      message: `Recovery turns about ${percent(-effect.difference)} of runs from right to wrong, net of those that it mends.`,
      advice: 'Look at what the agent does when told to recover: it may be discarding good answers.',
      data: { difference: effect.difference, low: effect.low, high: effect.high },
    },
  ];
}

/** A finding may refuse this share of correct runs before it counts as a nuisance. */
const NUISANCE = 0.1;

export function noisyFindings({ figures }: Facts): ReportFinding[] {
  return figures.gates.findings
    .filter(({ decides, muted, correct, caught, disturbed }) => {
      const nuisance = wilsonInterval({ count: correct, n: figures.correct }).low > NUISANCE;
      return decides && !muted && nuisance && caught !== null && caught <= (disturbed ?? 0);
    })
    .map(({ code, caught, disturbed }) => ({
      code: 'noisy_finding',
      message: `The finding ${named(code)} refuses ${percent(disturbed)} of correct runs, and no more of the wrong ones (${percent(caught)}).`,
      advice: 'If it does not fit this agent, add it to the setting mutedFindings.',
      data: { finding: code, caught, disturbed },
    }));
}
