import type { Gate, Policy } from '../contract/policy.js';
import { isBelow } from '../decision/decide.js';
import { GATE_NAMES, type GateName, gateAt } from '../decision/gates.js';
import { modelOf, predictorFor } from '../decision/model.js';
import { evidenceOfRise } from '../statistics/change.js';
import { type Example, onePerTask } from './example.js';
import { answeredWrongly, gateScore } from './gate-score.js';

/** The odds on a rise at which gates are withdrawn. */
const ALARM = 5000;

const MOST_WATCHED = 2000;

/** Whether a gate that `policy` certified has lately broken its promise on ungated runs. */
export function hasDrifted(policy: Policy, examples: readonly Example[]): boolean {
  const { watchedFrom } = policy.lineage;
  const watched = examples
    .filter(({ at, ungated }) => ungated && watchedFrom !== null && at > watchedFrom)
    .slice(-MOST_WATCHED);
  return GATE_NAMES.some((name) => {
    const gate = gateAt(policy.gates, name);
    if (gate.status !== 'certified') return false;
    return evidenceOfRise(lapses(policy, name, gate, watched), gate.maxRate ?? 1) >= ALARM;
  });
}

/** For each run that the gate's promise covers, oldest first: whether the gate got it wrong. */
function lapses(policy: Policy, name: GateName, gate: Gate, watched: readonly Example[]): boolean[] {
  const boundsError = gate.bounds === 'maxAcceptedError';
  const predictor = predictorFor(modelOf(policy), name);
  const covered = watched.filter((example) => boundsError || example.correct);
  const newestOfEachTask = onePerTask(covered.toReversed()).reverse();
  return newestOfEachTask.flatMap((example) => {
    const score = gateScore(name, example, predictor);
    const fires = isBelow(score, gate.threshold ?? 0);
    if (score === null || (boundsError && fires)) return [];
    return boundsError ? answeredWrongly(example) : fires;
  });
}
