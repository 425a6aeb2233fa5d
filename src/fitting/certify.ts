import type { Gate } from '../contract/policy.js';
import { isBelow } from '../decision/decide.js';
import { fewestRuns, type GateName, type Target } from '../decision/gates.js';
import { roundScore } from '../statistics/levels.js';
import { type Example, onePerTask } from './example.js';
import { answeredWrongly } from './gate-score.js';
import { boundAcceptedError, boundFiring, fewestAnswers } from './threshold.js';

/** The runs that a gate rests on, and how they score. */
export type Trial = {
  /** Ungated runs since the last drift, oldest first. */
  eligible: readonly Example[];
  /** Those of them that the served score never learned from. */
  certifying: readonly Example[];
  /** The gate's score for a run, by a model that did not see it. */
  score: (example: Example) => number | null;
};

/** Whether a run can help to certify: a bound on firing needs correct runs, one on error needs all. */
export function counts(example: Example, target: Target): boolean {
  return example.correct || target.bounds === 'maxAcceptedError';
}

export function fewestToCertify(target: Target): number {
  return target.bounds === 'maxAcceptedError' ? fewestAnswers(target) : fewestRuns(target);
}

/** The default gate of an agent that has `runs` of the `fewest` runs that certifying takes. */
export function tooFewRuns(name: GateName, runs: number, fewest: number): Gate {
  const needed = Math.max(0, fewest - runs);
  if (runs > 0)
    return { status: 'default', runs, needed, reason: `only ${runs} of the ${fewest} runs that it takes` };
  const lacks = name.action === 'stop' ? 'step scores' : `a score for ${name.score}`;
  return { status: 'default', needed, reason: `no eligible run has ${lacks}` };
}

/** A certified gate, or a default one that says why not. */
export function certify(name: GateName, target: Target, trial: Trial): Gate {
  const scores = new Map<Example, number>();
  const note = (example: Example): boolean => {
    const score = trial.score(example);
    if (score !== null) scores.set(example, score);
    return score !== null;
  };
  const sample = onePerTask(trial.certifying.filter((example) => counts(example, target) && note(example)));
  const fewest = fewestToCertify(target);
  if (sample.length < fewest) return tooFewRuns(name, sample.length, fewest);

  const refuse = (reason: string): Gate => ({ status: 'default', runs: sample.length, needed: 0, reason });
  const wrong = trial.eligible.filter((example) => !example.correct && note(example));
  if (new Set([...scores.values()].map(roundScore)).size === 1) {
    return refuse('every run has the same score, so no threshold can tell them apart');
  }

  const answers = sample.map((example) => ({
    score: scores.get(example) ?? 0,
    wrong: answeredWrongly(example),
  }));
  const threshold =
    target.bounds === 'maxAcceptedError'
      ? boundAcceptedError(answers, target)
      : boundFiring(
          answers.map(({ score }) => score),
          target,
        );
  if (threshold === null) {
    return refuse(
      `no threshold can be shown to keep wrong answers under ${target.maxRate} of those accepted`,
    );
  }
  const fired = wrong.filter((example) => isBelow(scores.get(example) ?? null, threshold));
  const caught = wrong.length > 0 ? fired.length / wrong.length : null;
  return { status: 'certified', threshold, ...target, runs: sample.length, caught };
}
