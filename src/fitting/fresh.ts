import type { Gate } from '../contract/policy.js';
import type { Settings } from '../contract/settings.js';
import { type GateName, targetOf } from '../decision/gates.js';
import { certify, tooFewRuns } from './certify.js';
import { type Example, hasSteps } from './example.js';
import { gateScore } from './gate-score.js';
import { fewestToSpare, tasksThatCount } from './holdout.js';
import type { Learned } from './learn.js';
import { FEWEST_LABELS, MOST_HELD_OUT } from './probability.js';
import { MOST_HELD_OUT_FOR_FIRST_RULE } from './prospect.js';

export type Models = { probability: Learned | null; prospect: Learned | null };

/** A gate as this fit's own runs and models have it, with nothing taken from earlier policies. */
export function freshGate(
  name: GateName,
  eligible: readonly Example[],
  models: Models,
  settings: Settings,
): Gate {
  const target = targetOf(settings, name.action);
  if (name.score === 'reported' || name.score === 'evidence') {
    return certify(name, target, {
      eligible,
      certifying: eligible,
      score: (example) => gateScore(name, example, null),
    });
  }

  const runs = tasksThatCount(name.action === 'stop' ? eligible.filter(hasSteps) : eligible, target).length;
  const fewest = fewestToSpare(
    target,
    name.score === 'next' ? MOST_HELD_OUT_FOR_FIRST_RULE : MOST_HELD_OUT[name.action],
  );
  if (runs < fewest) return tooFewRuns(name, runs, fewest);
  const learned = name.score === 'next' ? models.prospect : models.probability;
  if (!learned) {
    const labels = `${FEWEST_LABELS.runs} labelled runs, with ${FEWEST_LABELS.ofEachVerdict} of each verdict`;
    const reason = `a model takes ${labels}${name.score === 'next' ? ', and wrong runs of several steps' : ''}`;
    return { status: 'default', runs, needed: 0, reason };
  }
  return certify(name, target, {
    eligible,
    certifying: eligible.filter(({ task }) => learned.heldOut.has(task)),
    score: (example) => gateScore(name, example, learned.blindTo(example)),
  });
}
