import type { Policy } from '../contract/policy.js';
import type { Run } from '../contract/run.js';
import { unitHash } from '../statistics/random.js';

/**
 * Whether a task's runs are control runs. Every attempt and every replica gets the same answer,
 * and a larger share only adds tasks. docs/gates.md gives the hash for other languages.
 */
export function isControl(agent: string, task: string, share: number): boolean {
  return unitHash(`${agent}\n${task}`) < share;
}

/** What a run that will obey this policy is stamped with. What it already says stands. */
export function stampOf(
  { agent, id, task = id, policy, control }: Omit<Run, 'events'>,
  served: Pick<Policy, 'policy' | 'controlShare'>,
): { policy: number; control: boolean } {
  return { policy: policy ?? served.policy, control: control ?? isControl(agent, task, served.controlShare) };
}
