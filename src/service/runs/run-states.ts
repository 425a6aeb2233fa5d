// Keeps the states of runs that are being assessed as they go, so that the 3,000th event costs what
// the 30th did. A state is used only at the run's exact generation: another replica's post is a miss.

import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { isBareDraft } from '../../contract/rules/events.js';
import { compareEvents } from '../../contract/rules/order.js';
import type { RunEvent, RunFields } from '../../contract/run.js';
import type { Settings } from '../../contract/settings.js';
import { addEvent, type RunState, startRunState } from '../../scoring/run-state.js';
import type { Queries } from '../../store/database.js';
import { fieldsOnly, type RunKey, readRun } from '../../store/queries/runs.js';
import { keyOf, type RunChange } from '../ingest/commit.js';

type ToolKinds = Settings['toolKinds'];

export type KeptState = {
  state: RunState;
  generation: number;
  fields: RunFields | null;
  fieldBytes: number;
  /** What the state was started from. */
  opening: Parameters<typeof startRunState>[0];
  last: Pick<RunEvent, 'seq' | 'at' | 'id'> | null;
  /** Each event's place in `state.calls`, by its id. */
  positions: Map<string, number>;
  /** Roughly how many bytes it holds, besides its fields. */
  weight: number;
};

export type RunStates = ReturnType<typeof createRunStates>;

const MOST_BYTES_KEPT = 80_000_000;
const STATE_BYTES = 10_000;
const CALL_BYTES = 1_000;

export function createRunStates(queries: Queries) {
  const kept = new LRUCache<string, KeptState>({
    maxSize: MOST_BYTES_KEPT,
    sizeCalculation: ({ weight, fieldBytes }) => weight + 2 * fieldBytes,
  });
  return {
    /** Brings a kept state up to date with a commit, or drops it. */
    follow({ agent, id, pending, previousGeneration, generation, abridged }: RunChange): void {
      const key = keyOf(agent, id);
      const entry = kept.get(key);
      if (entry === undefined) return;
      kept.delete(key);
      const events = pending.newEvents.toSorted(compareEvents);
      const appends = !entry.last || !events[0] || compareEvents(entry.last, events[0]) < 0;
      const sameOpening =
        !pending.fieldsChanged ||
        (!abridged && isDeepStrictEqual(entry.opening, openingOf(pending.fields ?? {})));
      if (pending.fieldsChanged) [entry.fields, entry.fieldBytes] = [pending.fields, pending.fieldBytes];
      if (entry.generation === previousGeneration && appends && sameOpening && pending.amended.size === 0)
        kept.set(key, advance(entry, events, generation));
    },

    async fieldsAfter(change: RunChange): Promise<RunFields | null | undefined> {
      if (!change.abridged) return change.pending.fields;
      const entry = kept.get(keyOf(change.agent, change.id));
      return (entry?.generation === change.generation ? entry : await readRun(queries, fieldsOnly(change)))
        ?.fields;
    },

    /** `change` saves a read when the run has only just been created. */
    async get(
      { agent, id, generation }: RunKey & { generation: number },
      toolKinds: ToolKinds,
      change?: RunChange,
    ) {
      const key = keyOf(agent, id);
      const entry = kept.get(key);
      if (entry?.generation === generation && isDeepStrictEqual(entry.state.toolKinds, toolKinds))
        return entry;

      let rebuilt: KeptState;
      if (change?.previousGeneration === null) {
        const events = change.pending.newEvents.toSorted(compareEvents);
        rebuilt = advance(start(change.pending, toolKinds), events, generation);
      } else {
        const record = await readRun(queries, { agent, id, withoutLabels: true });
        rebuilt = start(record ?? { fields: null, fieldBytes: 0 }, toolKinds);
        for await (const event of record?.events ?? []) advance(rebuilt, [event], -1);
        rebuilt.generation = record?.generation ?? -1;
      }
      kept.set(key, rebuilt);
      return rebuilt;
    },
  };
}

function openingOf({ goal, intent, scope, requires, turns = [] }: RunFields): KeptState['opening'] {
  const users = turns.flatMap(({ role, after }) => (role === 'user' ? { role, after } : []));
  return { goal, intent, scope, requires, turns: users };
}

/** A state holds a text more than once: as it was posted, and as keys and words. */
function bytesHeldOf(value: unknown): number {
  return 4 * JSON.stringify(value).length;
}

function start(
  { fields, fieldBytes }: Pick<KeptState, 'fields' | 'fieldBytes'>,
  toolKinds: ToolKinds,
): KeptState {
  const opening = openingOf(fields ?? {});
  return {
    state: startRunState(opening, toolKinds),
    generation: -1,
    fields,
    fieldBytes,
    opening,
    last: null,
    positions: new Map(),
    weight: STATE_BYTES + bytesHeldOf(opening),
  };
}

function advance(entry: KeptState, events: RunEvent[], generation: number): KeptState {
  for (const event of events) {
    if (!isBareDraft(event)) entry.positions.set(event.id, entry.state.calls.length);
    entry.last = { seq: event.seq, at: event.at, id: event.id };
    const { tool, stage, target, failureKey, hits, covers } = event;
    entry.weight += CALL_BYTES + bytesHeldOf([tool, stage, target, failureKey, hits, covers]);
    addEvent(entry.state, event);
  }
  entry.generation = generation;
  return entry;
}
