import { unitHash } from '../statistics/hash.js';

/**
 * Whether a task's runs are control runs. Every attempt and every replica gets the same answer,
 * and a larger share only adds tasks. docs/guarantees.md gives the hash for other languages.
 */
export function isControl(agent: string, task: string, share: number): boolean {
  return unitHash(`${agent}\n${task}`) < share;
}
