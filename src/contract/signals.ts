// An agent's own named numbers. The service and the client read and merge them alike.
import { LIMITS } from './limits.js';
import { nameProblem, quoted } from './problem.js';

export type Signals = Record<string, number>;

export const TOO_MANY_SIGNALS = `a run or an event holds at most ${LIMITS.signals} signals, so further names were ignored`;

/** The signals that fit, if any. `warn` is told of the others. Null means absent. */
export function readSignals(given: unknown, warn: (message: string) => void): Signals | undefined {
  if (typeof given !== 'object' || given === null || Array.isArray(given)) {
    warn('"signals" was ignored: give named numbers, such as {"logprob": -0.4}');
    return undefined;
  }
  const kept: [string, number][] = [];
  for (const [name, value] of Object.entries(given)) {
    if (value === null || value === undefined) continue;
    const problem = Number.isFinite(value) ? nameProblem(name) : 'it is not a finite number';
    if (problem) warn(`the signal ${quoted(name)} was ignored: ${problem}`);
    else if (kept.length < LIMITS.signals) kept.push([name, value]);
    else warn(TOO_MANY_SIGNALS);
  }
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/** A name that comes again takes its new value. Past the limit, the earlier names stay. */
export function mergeSignals(earlier: Signals | undefined, later: Signals, onFull: () => void): Signals {
  const merged = new Map(Object.entries(earlier ?? {}));
  for (const [name, value] of Object.entries(later)) {
    if (merged.has(name) || merged.size < LIMITS.signals) merged.set(name, value);
    else onFull();
  }
  return Object.fromEntries(merged);
}
