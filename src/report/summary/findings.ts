// What a summary keeps of a run's findings.

import type { Run } from '../../contract/run.js';
import type { FindingCode } from '../../contract/vocabulary.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { findingsOf, showsAnswer } from '../../scoring/findings.js';
import { failureOf } from '../../scoring/run-state.js';
import type { Trajectory } from '../../scoring/trajectory.js';

/**
 * For a run that ends on a failed check: a fingerprint of its task, attempt and failure, and
 * the one that the attempt before it would have if it failed alike. `no_progress` and
 * `attempts_exhausted` depend on other runs and on the policy, so the tally derives them from this.
 */
type Ending = [own: number, previous: number | null];

export type FindingsSummary = ReturnType<typeof summariseFindings>;

export function summariseFindings(run: Omit<Run, 'events'>, { state, earlierFindings }: Trajectory) {
  const { attempt = 1, previousFailure, task = run.id } = run;
  const raised = findingsOf(state, { ...run, maxAttempts: Number.POSITIVE_INFINITY });
  const codes = (decides: boolean): FindingCode[] =>
    raised.filter(({ answer }) => (answer !== undefined) === decides).map(({ code }) => code);
  const deciding = [...new Set([...codes(true), ...earlierFindings])];
  const informing = codes(false);
  const failure = failureOf(state);
  const failedAt = (number: number): number => fingerprint([task, number, failure]);
  const lookedUp = attempt > 1 && previousFailure === undefined;
  return {
    ...(deciding.length > 0 && { deciding }),
    ...(informing.length > 0 && { informing }),
    // Its `no_evidence` holds only while answers do not follow `probability`.
    ...(deciding.includes('no_evidence') && showsAnswer(state, run) && { showsAnswer: true }),
    ...(failure !== null && {
      failure: [failedAt(attempt), lookedUp ? failedAt(attempt - 1) : null] as Ending,
    }),
  };
}
