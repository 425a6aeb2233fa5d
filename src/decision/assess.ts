import type { Assessment, Step } from '../contract/assessment.js';
import type { Policy } from '../contract/policy.js';
import type { Run, RunEvent } from '../contract/run.js';
import { assessedCall } from '../scoring/calls/call.js';
import { addEvent, reachTurns, startRunState } from '../scoring/run-state.js';
import { decide, decideProposal, decideStep } from './decide.js';

/** `steps`: also decide after each event. */
export type AssessOptions = { steps?: boolean | undefined };

/** Takes a run's events one at a time, in order, so that a caller can pause between them. */
export type Assessor = { add(event: RunEvent): void; finish(): Assessment };

export function startAssessment(policy: Policy, run: Omit<Run, 'events'>, options: AssessOptions): Assessor {
  const state = startRunState(run, policy.settings.toolKinds);
  const midRun = {
    ...run,
    confidence: undefined,
    result: undefined,
    signals: undefined,
    judgement: undefined,
    outcome: undefined,
  };
  const steps: Step[] = [];
  const stepOf = ({ scores, next, answer }: Step): Step => ({ scores, next, answer });
  let started = false;
  return {
    add(event) {
      // The step before is decided only now, when it is known not to be the last.
      if (options.steps && started) steps.push(stepOf(decideStep(policy, state, midRun)));
      addEvent(state, event);
      started = true;
    },
    finish() {
      const { proposed, judgement } = run;
      reachTurns(state, run);
      const decision = decide(policy, state, proposed ? { ...run, judgement: undefined } : run);
      if (started) steps.push(stepOf(decision));
      const calls = state.calls.map(assessedCall);
      const { agent, id, control = false } = run;
      return {
        agent,
        run: id,
        policy: policy.policy,
        control,
        ...decision,
        ...(proposed && { judgement, proposed: decideProposal(policy, state, proposed, run) }),
        calls,
        ...(options.steps && { steps }),
      };
    },
  };
}

/** Scores a whole run in one pass. */
export function assess(policy: Policy, run: Run, options: AssessOptions = {}): Assessment {
  const assessor = startAssessment(policy, run, options);
  for (const event of run.events) assessor.add(event);
  return assessor.finish();
}
