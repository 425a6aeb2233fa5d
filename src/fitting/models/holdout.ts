import type { Settings } from '../../contract/settings.js';
import type { GateName } from '../../decision/gates.js';
import { boundOf, riskOf } from '../../decision/risks.js';
import { unitHash } from '../../statistics/random.js';
import { type Example, hasSteps } from '../example.js';
import { isRightFor } from '../sample.js';

/** Tasks that a model must not see, so that they can certify its gates. */
export type Holdout = {
  tasks: ReadonlySet<string>;
  /** The weight that makes up, in training, for the like tasks that were held out. */
  weightOf: (example: Example) => number;
};

/** The tasks that could certify a gate on a model's score. */
export function tasksThatCount(
  { action }: GateName,
  eligible: readonly Example[],
  settings: Settings,
): string[] {
  const { counts } = riskOf(boundOf(settings, action));
  const able = eligible.filter(
    (example) => counts(isRightFor(action, example)) && (action !== 'stop' || hasSteps(example)),
  );
  return [...new Set(able.map(({ task }) => task))];
}

/**
 * Holds out `count` of the tasks, chosen by name and never by score. Tasks that only went wrong are
 * of no use in bounding a rate on correct runs, so they are not among `tasks` and all stay in training.
 */
export function holdOut(tasks: readonly string[], count: number): Holdout {
  const ranked = tasks.map((task) => ({ task, rank: unitHash(`held out\n${task}`) }));
  const order = ranked.sort((a, b) => a.rank - b.rank).map(({ task }) => task);
  const kept = new Set(order.slice(count));
  return {
    tasks: new Set(order.slice(0, count)),
    weightOf: ({ task }) => (kept.has(task) ? order.length / kept.size : 1),
  };
}
