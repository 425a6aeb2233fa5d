// What `choose` would have made of the repeated tasks that a policy did not see.

import type { AttemptCount } from '../contract/choice.js';
import type { Policy } from '../contract/policy.js';
import type { LabelledRun } from '../contract/run.js';
import { type Attempt, attemptOf, rank } from '../decision/choosing/choose.js';
import { attemptCountsOf, followsLabels, repeatedTasks, roundOf } from '../fitting/choosing/series.js';
import { amongFirst, similaritiesOf } from '../scoring/agreement/agreement.js';
import { trajectoryOf } from '../scoring/trajectory.js';

/** Empty where the labels decided which tasks were retried, as any later attempt would then beat the first. */
export function replayAttempts(
  folds: readonly { policy: Policy; runs: readonly LabelledRun[] }[],
): AttemptCount[] {
  const tasks = folds.flatMap(({ policy, runs }) => {
    const attempts = runs.map((run) => ({ run, task: run.task ?? run.id, attempt: run.attempt ?? 1 }));
    const judge = ({ run }: { run: LabelledRun }): Attempt & { correct: boolean } => ({
      ...attemptOf(policy, trajectoryOf(run, policy.settings.toolKinds).state, run),
      correct: run.correct,
    });
    return repeatedTasks(attempts).map((series) => ({ policy, attempts: series.map(judge) }));
  });
  if (followsLabels(tasks.flatMap(({ attempts }) => attempts[0] ?? []))) return [];
  return attemptCountsOf(
    tasks.map(({ policy, attempts }) => {
      const similarities = similaritiesOf(attempts.map(({ sketch }) => sketch));
      return attempts.map((_, last) => {
        const [made, among] = [attempts.slice(0, last + 1), amongFirst(similarities, last + 1)];
        return roundOf(made, among, rank(policy, made, among).best);
      });
    }),
  );
}
