import type { Policy } from '../../contract/policy.js';
import { modelOf, probabilityOf } from '../../decision/model.js';
import type { OutOfFold } from '../../fitting/fit.js';
import { isJudgedOnly, type RunSummary } from '../../report/summary/summary.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { withoutJudgement } from '../../scoring/features/known.js';

/** Gives each run's probability from a model that did not see it, so that no figure flatters the model. */
export function heldOutProbability(
  policy: Policy,
  outOfFold: OutOfFold,
): (id: string, summary: RunSummary) => number | null {
  const trainedOn = new Map(modelOf(policy) ? outOfFold : []);
  return (id, summary) => {
    const heldOut = trainedOn.get(fingerprint(id));
    return heldOut === undefined
      ? probabilityOf(policy, isJudgedOnly(summary) ? withoutJudgement(summary.features) : summary.features)
      : heldOut;
  };
}
