// Shorthand for writing runs in tests.

import type { PostedEvent, RunFields } from '../../src/contract/run.js';
import type { EventKind, EventStatus, FindingCode } from '../../src/contract/vocabulary.js';
import { evidenceOf } from '../../src/scoring/evidence/evidence.js';
import { type FindingContext, findingsOf, type RaisedFinding } from '../../src/scoring/findings.js';
import { addEvent, type RunState, startRunState } from '../../src/scoring/run-state.js';

export function search(tool: string, query: string, ...hits: string[]): PostedEvent {
  return { tool, args: query, hits, matches: hits.length };
}

export function read(target: string, more?: PostedEvent): PostedEvent {
  return { tool: 'read_file', target, ...more };
}

export function edit(target: string, content = 'new text'): PostedEvent {
  return { tool: 'write_file', target, args: content };
}

export function passed(kind: EventKind, more?: PostedEvent): PostedEvent {
  return { tool: `run_${kind}`, kind, args: 'all of it', ...more };
}

export function failed(kind: EventKind, output: string, more?: PostedEvent): PostedEvent {
  return passed(kind, { status: 'failed', output, ...more });
}

export function withStatus(status: EventStatus, event: PostedEvent): PostedEvent {
  return { ...event, status };
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Finds a file, reads it and changes it. */
export const WORK = [
  search('grep', 'checkout', 'src/checkout.ts'),
  read('src/checkout.ts'),
  edit('src/checkout.ts'),
];

export function stateOf(events: PostedEvent[], run: RunFields = {}): RunState {
  const numbered = events.map((event, index) => ({ ...event, id: String(index + 1) }));
  const state = startRunState(run, {});
  for (const event of numbered) addEvent(state, event);
  return state;
}

export function evidence(events: PostedEvent[], run?: RunFields): number {
  return evidenceOf(stateOf(events, run));
}

export function lastScore(events: PostedEvent[], run?: RunFields): number | undefined {
  return stateOf(events, run).calls.at(-1)?.score;
}

type Setting = RunFields & Partial<FindingContext>;

export function findings(events: PostedEvent[], run: Setting = {}): RaisedFinding[] {
  return findingsOf(stateOf(events, run), { maxAttempts: 3, ...run });
}

/** A function that gives one finding of a run, or undefined if it is not raised. */
export function finder(
  code: FindingCode,
): (events: PostedEvent[], run?: Setting) => RaisedFinding | undefined {
  return (events, run) => findings(events, run).find((finding) => finding.code === code);
}
