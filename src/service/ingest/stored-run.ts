// What a merge needs of a stored run. However large the run, that is no more than was posted.
import type { Label, PostedLabel, RunEvent } from '../../contract/run.js';
import type { Item } from '../../formats/items.js';
import type { RunRecord, WantedRun } from '../../store/queries/runs.js';
import { decidingLabels } from '../runs/deciding-labels.js';
import { contentOf, indexLabel, type LabelIndex, startLabelIndex, voiceOf } from './labels.js';
import { type PendingRun, startPendingRun } from './merge.js';
import { combineCopies, differOnlyInMasks, fullerCopy } from './resend.js';

export function leavesFields({ fields, span, implied }: Item): boolean {
  return !span && !implied && Object.keys(fields ?? {}).length === 0;
}

export function wantedFor({ agent, id, items }: { agent: string; id: string; items: Item[] }): WantedRun {
  const eventIds = items
    .flatMap(({ events }) => events.flatMap((event) => event.id ?? []))
    .concat(callsExited(items));
  const withoutLabels = items.every(({ labels }) => labels.length === 0);
  return { agent, id, eventIds, withoutLabels, withTrace: true, withoutFields: items.every(leavesFields) };
}

/** The calls whose exit codes these items bring. */
function callsExited(items: Item[]): string[] {
  return items.flatMap(({ span }) => (span?.exitCode === undefined ? [] : (span.parent ?? [])));
}

export async function resumePendingRun(record: RunRecord, items: Item[]): Promise<PendingRun> {
  const { fields, trace, eventCount, eventBytes, fieldBytes, labelCount } = record;
  const labelIndex = startLabelIndex();
  const postedLabels = items.flatMap(({ labels }) => labels);
  const labels = await decidingLabels(indexing(record.labels, postedLabels, labelIndex));
  const events = await eventsNamedBy(items, record.events);
  const sizes = { eventCount, eventBytes, fieldBytes, labelCount };
  return { ...startPendingRun(), ...sizes, fields, trace, events, labels, labelIndex };
}

const isCopy = (first: RunEvent, again: RunEvent): boolean =>
  (combineCopies(first, again, () => {}) ?? fullerCopy(first, again)) !== null ||
  differOnlyInMasks(first, again);

/** An event that no item repeats is kept as its id and time, which still differ from any posted event. */
async function eventsNamedBy(items: Item[], stored: RunRecord['events']): Promise<Map<string, RunEvent>> {
  const posted = new Map<string | undefined, Item['events']>();
  for (const event of items.flatMap(({ events }) => events)) {
    if (!posted.get(event.id)?.push(event)) posted.set(event.id, [event]);
  }
  const events = new Map<string, RunEvent>();
  const exited = new Set(callsExited(items));
  for await (const event of stored) {
    const isRepeated = posted.get(event.id)?.some((again) => isCopy(event, { ...again, id: event.id }));
    events.set(event.id, isRepeated || exited.has(event.id) ? event : { id: event.id, at: event.at });
  }
  return events;
}

/** Passes the stored labels on, and notes in the index what the posted ones will look up. */
async function* indexing(
  stored: RunRecord['labels'],
  posted: PostedLabel[],
  index: LabelIndex,
): AsyncGenerator<Label> {
  const contents = new Set(posted.map(contentOf));
  const voices = new Set(posted.map(voiceOf));
  for await (const label of stored) {
    const content = contentOf(label);
    if (voices.has(voiceOf(label))) indexLabel(index, label, contents.has(content) ? content : '');
    yield label;
  }
}
