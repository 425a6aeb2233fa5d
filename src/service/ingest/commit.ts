import { randomInt } from 'node:crypto';
import { independentVerdict, provenanceOf } from '../../contract/rules/verdict.js';
import type { Item } from '../../formats/items.js';
import type { Database, Queries } from '../../store/database.js';
import {
  amendEvents,
  insertLabels,
  type NewLabel,
  type RunWrite,
  rewriteRuns,
  writeOrLockRuns,
} from '../../store/queries/ingest.js';
import { measureBatches, type RunKey, type RunRecord, readBatch } from '../../store/queries/runs.js';
import { resentWithoutTime } from './labels.js';
import { isChanged, mergeItem, type Outcome, type PendingRun, startPendingRun } from './merge.js';
import { mergeTraced } from './spans.js';
import { leavesFields, resumePendingRun, wantedFor } from './stored-run.js';

type RunItems = RunKey & { items: Item[] };

/** What one commit does to one run. */
export type RunChange = RunItems &
  RunWrite & {
    pending: PendingRun;
    outcomes: Outcome[];
    /** Null for a run that the commit creates. */
    previousGeneration: number | null;
    /** The run's fields were not read, or are too large to keep. `pending` has only the version and environment, if they changed. */
    abridged?: true;
  };

export type Committed = { outcomes: Map<Item, Outcome>; changes: Map<string, RunChange> };

/** Names hold no control character, so this cannot confuse two runs. */
export function keyOf(agent: string, run: string): string {
  return `${agent}\n${run}`;
}

/**
 * Stores the items, each run's whole or not at all. Most runs are new or only gain their next events,
 * and are written without a read. The others are locked, and merged with what is stored.
 */
export async function commitItems(database: Database, items: Item[]): Promise<Committed> {
  const now = new Date().toISOString();
  const drafts = groupByRun(items).map((run) => changeOf(run, startPendingRun(), now));
  // Agents posting as they go are the usual case, and one statement is a whole commit for them.
  const first = drafts.every(({ appends }) => appends)
    ? await writeOrLock(database.queries, drafts, now)
    : { written: [], unwritten: drafts };
  if (first.unwritten.length === 0) return committedOf(first.written);

  return database.transaction(async (queries) => {
    const { written, unwritten } = await writeOrLock(queries, first.unwritten, now);
    const changes = written.concat(await mergeWithStored(queries, unwritten, now));
    await insertLabels(queries, changes.flatMap(labelsOf));
    return committedOf(first.written.concat(changes));
  });
}

/** `drafts` were merged as if their runs were new. */
async function writeOrLock(
  queries: Queries,
  drafts: RunChange[],
  now: string,
): Promise<{ written: RunChange[]; unwritten: RunChange[] }> {
  const changed = drafts.filter(({ pending }) => isChanged(pending));
  const rows = byKey(await writeOrLockRuns(queries, changed, now));
  const written: RunChange[] = [];
  const unwritten: RunChange[] = [];
  for (const draft of drafts) {
    const row = rows.get(keyOf(draft.agent, draft.id));
    if (row === undefined && isChanged(draft.pending)) unwritten.push(draft);
    else if (row === undefined || row.generation === draft.generation) written.push(draft);
    else {
      const pending = { ...draft.pending, fieldsChanged: false };
      const { generation } = row;
      written.push({ ...draft, pending, generation, previousGeneration: generation - 1, abridged: true });
    }
  }
  return { written, unwritten };
}

/** A commit may touch thousands of runs, so it does not hold on to fields longer than this. */
const MOST_FIELD_BYTES_KEPT = 100_000;

async function mergeWithStored(queries: Queries, locked: RunItems[], now: string): Promise<RunChange[]> {
  const posted = byKey(locked);
  const changes: RunChange[] = [];
  for await (const batch of measureBatches(queries, locked.map(wantedFor))) {
    const changed: RunChange[] = [];
    for (const stored of await readBatch(queries, batch)) {
      const run = posted.get(keyOf(stored.agent, stored.id)) as RunItems;
      const change = changeOf(run, await resumePendingRun(stored, run.items), now, stored);
      if (isChanged(change.pending)) changed.push(change);
      const isAbridged =
        stored.fields && (run.items.every(leavesFields) || stored.fieldBytes > MOST_FIELD_BYTES_KEPT);
      changes.push(isAbridged ? abridge(change) : change);
    }
    if (changed.length > 0) await rewriteRuns(queries, changed, now);
    for (const { agent, id, pending } of changed) {
      if (pending.amended.size > 0) await amendEvents(queries, { agent, id }, [...pending.amended.values()]);
      pending.trace = null;
    }
  }
  return changes;
}

function abridge(change: RunChange): RunChange {
  const { at = '', version, environment } = change.pending.fields ?? {};
  return { ...change, pending: { ...change.pending, fields: { at, version, environment } }, abridged: true };
}

function groupByRun(items: Item[]): RunItems[] {
  const runs = new Map<string, RunItems>();
  let run: RunItems | undefined;
  for (const item of items) {
    // A run's items mostly come together.
    if (run?.id !== item.run || run.agent !== item.agent) {
      const key = keyOf(item.agent, item.run);
      run = runs.get(key) ?? { agent: item.agent, id: item.run, items: [] };
      runs.set(key, run);
    }
    run.items.push(item);
  }
  return [...runs.values()];
}

const WHOLE_NUMBER = /^\d{1,15}$/;

function changeOf(
  { agent, id, items }: RunItems,
  pending: PendingRun,
  now: string,
  stored?: RunRecord,
): RunChange {
  const posted = pending.labelIndex ? items.flatMap(({ labels }) => labels) : [];
  const resent = pending.labelIndex && resentWithoutTime(posted, pending.labelIndex);
  const newsOf = (item: Item): Item =>
    resent?.size ? { ...item, labels: item.labels.filter((label) => !resent.has(label)) } : item;
  const outcomes =
    pending.trace || items.some(({ span }) => span)
      ? mergeTraced(pending, items.map(newsOf), now)
      : items.map((item) => mergeItem(pending, newsOf(item), now));
  const correct = pending.newLabels > 0 ? independentVerdict(pending.labels) : (stored?.correct ?? null);
  const topEventId = pending.newEvents.reduce(
    (top, event) => (WHOLE_NUMBER.test(event.id) ? Math.max(top, Number(event.id)) : top),
    stored?.topEventId ?? -1,
  );
  const appends = onlyAppends(items, pending, topEventId);
  const previousGeneration = stored?.generation ?? null;
  // At random, so that a run erased and posted anew cannot pass for its old self in a cache.
  const generation = stored ? stored.generation + Number(isChanged(pending)) : randomInt(2 ** 47);
  const provenance = pending.newLabels > 0 ? provenanceOf(pending.labels) : null;
  const news = { agent, id, items, pending, outcomes, correct, provenance, topEventId, appends };
  return Object.assign(news, { generation, previousGeneration });
}

function onlyAppends(items: Item[], { newEvents }: PendingRun, topEventId: number): boolean {
  const first = topEventId - newEvents.length + 1;
  return (
    first >= 0 &&
    newEvents.length > 0 &&
    newEvents.every(({ id }, index) => id === String(first + index)) &&
    items.every((item) => item.labels.length === 0 && leavesFields(item))
  );
}

function byKey<Run extends RunKey>(runs: Run[]): Map<string, Run> {
  return new Map(runs.map((run) => [keyOf(run.agent, run.id), run]));
}

function committedOf(changes: RunChange[]): Committed {
  const outcomes = new Map<Item, Outcome>();
  for (const change of changes) {
    for (const [index, item] of change.items.entries()) outcomes.set(item, change.outcomes[index] as Outcome);
  }
  return { outcomes, changes: byKey(changes) };
}

function labelsOf({ agent, id: run, pending: { labels, newLabels, labelCount } }: RunChange): NewLabel[] {
  const added = labels.slice(labels.length - newLabels);
  return added.map((body, index) => ({ agent, run, ordinal: labelCount + index, body }));
}
