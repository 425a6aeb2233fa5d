import type { Choice } from '../contract/choice.js';
import { LIMITS } from '../contract/limits.js';
import type { Policy } from '../contract/policy.js';
import { saysSomething } from '../contract/rules/events.js';
import type { RunEvent } from '../contract/run.js';
import { type Attempt, attemptOf, choose } from '../decision/choosing/choose.js';
import { addEvent, startRunState } from '../scoring/run-state.js';
import { storedEvent, storedFields } from './clean.js';
import { HELD, type HeldRun, type Host } from './run.js';
import type { PlainRun, Run } from './types.js';

/** There is no answer to give for a faulty list, so unlike the rest of the client this throws. */
export function chooseAmong(host: Host, runs: readonly (Run | PlainRun)[]): Choice {
  if (!Array.isArray(runs) || runs.length === 0 || runs.length > LIMITS.attempts)
    throw new RangeError(`choose takes a list of 1 to ${LIMITS.attempts} attempts at one task, oldest first`);
  const policy = host.policy();
  return choose(
    policy,
    runs.map((run) => {
      const held = (run as Partial<HeldRun>)[HELD]?.();
      return held
        ? attemptOf(policy, held.state, { ...held.fields, id: (run as Run).id })
        : plainAttempt(host, policy, run);
    }),
  );
}

function plainAttempt({ clean }: Host, policy: Policy, { events = [], ...given }: PlainRun): Attempt {
  const { id = crypto.randomUUID(), ...described } = clean.run(given);
  const fields = storedFields(described);
  const state = startRunState(fields, policy.settings.toolKinds);
  for (const [position, event] of events.map((call) => storedEvent(clean.event(call))).entries()) {
    if (saysSomething(event)) addEvent(state, { id: `${position + 1}`, ...event } as RunEvent);
  }
  return attemptOf(policy, state, { ...fields, id });
}
