// What a task looked like after each of its attempts, and what that adds up to over many tasks.

import { mean } from 'simple-statistics';
import type { AttemptCount } from '../../contract/choice.js';
import { positionOfHighest } from '../../decision/choosing/choose.js';
import type { Similarities, Similarity } from '../../scoring/agreement/agreement.js';

/** A task after some of its attempts: what they cost, and whether each way of answering would be right. */
export type Round = Record<'first' | 'majority' | 'chosen' | 'bestPossible', boolean> & { cost: number };

/** Figures on fewer tasks than this are mostly noise. */
export const FEWEST_TASKS = 20;

/** Two attempts vote alike when they end on the same line, or else did the same last thing. */
function votesAlike({ shared: { ending, lastTarget, lastArgs } }: Similarity): boolean {
  return (ending ?? lastTarget ?? lastArgs) === 1;
}

export function roundOf(
  attempts: readonly { correct: boolean; cost: number }[],
  similarities: Similarities,
  chosen: number,
): Round {
  const isCorrect = (position: number): boolean => attempts[position]?.correct ?? false;
  const votes = similarities.map((row) => row.filter((other) => other && votesAlike(other)).length);
  return {
    cost: attempts.reduce((sum, { cost }) => sum + cost, 0),
    first: isCorrect(0),
    majority: isCorrect(positionOfHighest(votes)),
    chosen: isCorrect(chosen),
    bestPossible: attempts.some(({ correct }) => correct),
  };
}

/** Takes each task's rounds, from its first attempt on. */
export function attemptCountsOf(tasks: readonly (readonly Round[])[]): AttemptCount[] {
  const counts: AttemptCount[] = [];
  for (let attempts = 1; ; attempts++) {
    const rounds = tasks.flatMap((task) => task[attempts - 1] ?? []);
    if (rounds.length < FEWEST_TASKS) return counts;
    const meanOf = (name: keyof Round): number => mean(rounds.map((round) => Number(round[name])));
    counts.push({
      attempts,
      tasks: rounds.length,
      cost: meanOf('cost'),
      first: meanOf('first'),
      majority: meanOf('majority'),
      chosen: meanOf('chosen'),
      bestPossible: meanOf('bestPossible'),
    });
  }
}
