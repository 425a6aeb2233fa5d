import { randomBytes } from 'node:crypto';
import { independentVerdict } from '../contract/verdict.js';
import type { Item } from '../formats/items.js';
import type { Database, Queries } from '../store/database.js';
import {
  createOrLockRuns,
  type Mark,
  type RunHead,
  type RunKey,
  readLockedRuns,
  saveChanges,
  type WantedRun,
} from '../store/ingest.js';
import { type Draft, isChanged, mergeItem, type Outcome, startDraft } from './merge.js';

/** What one commit did to one run. */
export type RunChange = RunKey & {
  items: Item[];
  draft: Draft;
  correct: boolean | null;
  /** Null for a run that this commit created. */
  previousRevision: string | null;
  revision: string;
};

export type Committed = { outcomes: Map<Item, Outcome>; changes: Map<string, RunChange> };

/** Names hold no control character, so this cannot confuse two runs. */
export function keyOf(agent: string, run: string): string {
  return `${agent}\n${run}`;
}

/**
 * Stores the items in one transaction. Most runs are new, so each is first merged as if it were,
 * and written once. Those that turn out to exist are locked, read and merged again.
 */
export async function commitItems(database: Database, items: Item[]): Promise<Committed> {
  const mark = { revision: randomBytes(9).toString('base64url'), now: new Date().toISOString() };
  const committed: Committed = { outcomes: new Map(), changes: groupByRun(items, mark) };
  for (const change of committed.changes.values()) merge(change, committed, mark);

  const changes = [...committed.changes.values()].filter(({ draft }) => isChanged(draft));
  if (changes.length > 0) await database.transaction((queries) => write(queries, changes, committed, mark));
  return committed;
}

async function write(
  queries: Queries,
  changes: RunChange[],
  committed: Committed,
  mark: Mark,
): Promise<void> {
  const created = await createOrLockRuns(queries, changes.map(headOf), mark);
  const isNew = new Set(created.map(({ agent, id }) => keyOf(agent, id)));
  const existing = changes.filter(({ agent, id }) => !isNew.has(keyOf(agent, id)));

  for (const stored of existing.length > 0 ? await readLockedRuns(queries, existing.map(wantedOf)) : []) {
    const change = committed.changes.get(keyOf(stored.agent, stored.id)) as RunChange;
    change.draft = startDraft(stored);
    change.correct = stored.correct;
    change.previousRevision = stored.revision;
    merge(change, committed, mark);
    if (!isChanged(change.draft)) change.revision = stored.revision;
  }

  const heads = existing.filter(({ draft }) => isChanged(draft)).map(headOf);
  const events = changes.flatMap(({ agent, id: run, draft }) =>
    draft.newEvents.map((body) => ({ agent, run, id: body.id, body })),
  );
  const labels = changes.flatMap(({ agent, id: run, draft }) =>
    draft.labels
      .map((body, ordinal) => ({ agent, run, ordinal, body }))
      .slice(draft.labels.length - draft.newLabels),
  );
  if (heads.length + events.length + labels.length > 0)
    await saveChanges(queries, { heads, events, labels }, mark);
}

function groupByRun(items: Item[], { revision }: Mark): Map<string, RunChange> {
  const changes = new Map<string, RunChange>();
  for (const item of items) {
    const { agent, run: id } = item;
    const key = keyOf(agent, id);
    const change = changes.get(key);
    if (change) change.items.push(item);
    else
      changes.set(key, {
        agent,
        id,
        items: [item],
        draft: startDraft(),
        correct: null,
        previousRevision: null,
        revision,
      });
  }
  return changes;
}

function merge(change: RunChange, { outcomes }: Committed, { now }: Mark): void {
  for (const item of change.items) outcomes.set(item, mergeItem(change.draft, item, now));
  if (change.draft.newLabels > 0) change.correct = independentVerdict(change.draft.labels);
}

function headOf({ agent, id, draft, correct }: RunChange): RunHead {
  return { agent, id, fields: draft.fields, eventCount: draft.eventCount, correct };
}

function wantedOf({ agent, id, items }: RunChange): WantedRun {
  const eventIds = items.flatMap(({ events }) => events.flatMap((event) => event.id ?? []));
  return { agent, id, eventIds, withLabels: items.some(({ labels }) => labels.length > 0) };
}
