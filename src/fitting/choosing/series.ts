// A fit's examples as series of attempts at one task.
import { mean, sum } from 'simple-statistics';
import type { AttemptCount } from '../../contract/choice.js';
import { LIMITS } from '../../contract/limits.js';
import { positionOfHighest } from '../../decision/choosing/choose.js';
import type { Similarities, Similarity } from '../../scoring/agreement/agreement.js';

type Placed = { task: string; attempt: number };

/** Each task's attempts in order, for the tasks that have several. `runs` are oldest first. */
export function repeatedTasks<Run extends Placed>(runs: readonly Run[]): Run[][] {
  const tasks = new Map<string, Run[]>();
  for (const run of runs) if (!tasks.get(run.task)?.push(run)) tasks.set(run.task, [run]);
  return [...tasks.values()]
    .filter((attempts) => attempts.length > 1)
    .map((attempts) => attempts.sort((a, b) => a.attempt - b.attempt).slice(0, LIMITS.attempts));
}

/** A task is learnt from as it stood after each of these many attempts, since agreement among two says less than among five. */
export function countsUpTo(attempts: number): number[] {
  return [2, 3, 4, 5, 7, 10, 16, 32].filter((count) => count <= attempts);
}

const MOST_ROWS = 12_000;

/**
 * The tasks whose attempts a fit compares: the newest repeated ones, until they give `MOST_ROWS`.
 * They are picked before any run is read, so that no other run need be sketched. `runs` are oldest first.
 */
export function comparedTasksOf(
  runs: readonly { id: string; task?: string | null | undefined }[],
): Set<string> {
  const sizes = new Map<string, number>();
  for (const { id, task } of runs) sizes.set(task ?? id, (sizes.get(task ?? id) ?? 0) + 1);
  const tasks = new Set<string>();
  let rows = 0;
  for (const [task, size] of [...sizes].reverse()) {
    rows += sum(countsUpTo(size));
    if (size > 1 && rows <= MOST_ROWS) tasks.add(task);
  }
  return tasks;
}

/**
 * Whether attempts were repeated by someone who knew their labels. Then the mere presence of a later
 * attempt says that the earlier ones were wrong, which no agent that has to choose will know. It shows
 * as far fewer correct first attempts among the repeated tasks than their own chances foretell.
 */
export function followsLabels(firstAttempts: readonly { correct: boolean; chance: number }[]): boolean {
  let [excess, expected, variance] = [0, 0, 0];
  for (const { correct, chance } of firstAttempts) {
    excess += Number(correct) - chance;
    expected += chance;
    variance += chance * (1 - chance);
  }
  const noneCorrect = !firstAttempts.some(({ correct }) => correct);
  return noneCorrect || excess < -Math.max(expected / 3, 3 * Math.sqrt(variance));
}

// What a task looked like after each of its attempts, and what that adds up to over many tasks.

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
    cost: sum(attempts.map(({ cost }) => cost)),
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
