// The inputs that differ from agent to agent: its own signals, its intents and its judge. A model reads them by name.

import { LIMITS } from '../../contract/limits.js';
import type { Judgement } from '../../contract/run.js';
import type { Signals } from '../../contract/signals.js';
import { fingerprint } from '../calls/fingerprint.js';
import { extend, meanOf, type Series, startSeries } from '../series.js';

/** An input is named by its source and the signal's name, such as `run:logprob` or `mean:logprob`. */
export type InputSource = 'run' | 'last' | 'mean' | 'intent' | 'judge';

export type NamedInputs = Record<string, number>;

export interface NamedState {
  /** The posted intent, hashed, since a policy holds none of an agent's text. */
  intent: NamedInputs | undefined;
  /** The signals of the calls, by name. */
  series: Map<string, Series>;
  /** The run's own signals as they stood at its latest bare draft. */
  atDraft: Signals | undefined;
}

export function partsOfName(input: string): { source: InputSource; name: string } {
  const colon = input.indexOf(':');
  return { source: input.slice(0, colon) as InputSource, name: input.slice(colon + 1) };
}

/** Each judge's score is an input of its own, so that a model of one reads nothing of another. */
export function judgeOf({ model = '', guidance = '' }: Judgement): `judge:${string}` {
  return `judge:${fingerprint([model, guidance]).toString(36)}`;
}

export function startNamedState(intent: string): NamedState {
  const named = intent ? { [`intent:${fingerprint(intent).toString(36)}`]: 1 } : undefined;
  return { intent: named, series: new Map(), atDraft: undefined };
}

/** Names are taken in order, because a database may hand them back in any, and only the first fit. */
export function addCallSignals({ series }: NamedState, signals: Signals): void {
  for (const name of Object.keys(signals).sort()) {
    if (!series.has(name) && series.size < LIMITS.signals) series.set(name, startSeries());
    const values = series.get(name);
    if (values) extend(values, signals[name] ?? 0);
  }
}

export function namedInputsOf(state: NamedState, runSignals = state.atDraft): NamedInputs | undefined {
  if (!runSignals && state.series.size === 0) return state.intent;
  const inputs = { ...state.intent };
  for (const [name, value] of Object.entries(runSignals ?? {})) inputs[`run:${name}`] = value;
  for (const [name, series] of state.series) {
    inputs[`last:${name}`] = series.last;
    inputs[`mean:${name}`] = meanOf(series) ?? 0;
  }
  return inputs;
}
