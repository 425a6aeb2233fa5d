// How a posted item changes a run. Pure, so that a file read without a service merges alike.

import { randomBytes } from 'node:crypto';
import { LIMITS } from '../../contract/limits.js';
import { quoted } from '../../contract/problem.js';
import { compareEvents } from '../../contract/rules/order.js';
import {
  type Label,
  type PostedEvent,
  type PostedLabel,
  type RunEvent,
  type RunFields,
  type StoredRun,
  TOO_MANY_EVENTS,
} from '../../contract/run.js';
import { mergeSignals, TOO_MANY_SIGNALS } from '../../contract/signals.js';
import type { Trace } from '../../contract/trace.js';
import { stampOf } from '../../decision/control.js';
import { type Item, isRefusal, type Refusal } from '../../formats/items.js';
import { CALLS_IGNORED } from '../../formats/transcripts/transcript.js';
import { type LabelIndex, newLabelsIn, startLabelIndex } from './labels.js';
import { combineCopies, differOnlyInMasks, fullerCopy, isSameJson, newFieldsOf } from './resend.js';
import { takeRoom } from './run-size.js';

/** A run while items are merged into it. */
export type PendingRun = ReturnType<typeof startPendingRun>;

export type Outcome = 'accepted' | 'duplicate' | Refusal;

export function startPendingRun() {
  return {
    fields: null as (RunFields & { at: string }) | null,
    trace: undefined as Trace | null | undefined,
    eventCount: 0,
    eventBytes: 0,
    addedBytes: 0,
    fieldBytes: 0,
    eventJson: new Map<string, string>(),
    /** At least the events whose ids the items name. */
    events: new Map<string, RunEvent>(),
    /** Of the labels already stored. */
    labelCount: 0,
    /** The stored ones that the run's verdict rests on, and then the new ones. */
    labels: [] as Label[],
    labelIndex: null as LabelIndex | null,
    newEvents: [] as RunEvent[],
    /** Stored events that a resend added to. */
    amended: new Map<string, RunEvent>(),
    /** What the merges passed over. */
    warnings: [] as string[],
    /** The ids given to events that came without one. */
    appended: new Map<PostedEvent, string>(),
    newLabels: 0,
    fieldsChanged: false,
  };
}

export function isChanged(pending: PendingRun): boolean {
  return (
    pending.fieldsChanged || pending.newEvents.length > 0 || pending.amended.size > 0 || pending.newLabels > 0
  );
}

/** The whole run, from one that started empty. */
export function mergedRun(agent: string, id: string, pending: PendingRun): StoredRun {
  const events = pending.newEvents.toSorted(compareEvents);
  return { agent, id, at: '', ...pending.fields, events, labels: pending.labels };
}

/** Takes the item whole, or leaves the run as it was. Only a transcript's calls are passed over by themselves. */
export function mergeItem(pending: PendingRun, item: Item & { replacing?: RunEvent }, now: string): Outcome {
  const implied = item.implied?.events === true;
  // A transcript's calls are numbered from 1, so a run whose events have other ids has its own.
  const hasOwn = implied && pending.eventCount > 0 && !pending.events.has('1');
  const news = hasOwn ? OWN_EVENTS : item.replacing ? [item.replacing] : newsIn(item, pending);
  if (isRefusal(news) && !implied) return news;
  const events = isRefusal(news) ? [] : news;
  const fields = newFieldsOf(item, pending.fields, events.length > 0, (warning) =>
    pending.warnings.push(warning),
  );
  const tooLarge = takeRoom(pending, events, fields, item.labels);
  if (tooLarge) return tooLarge;
  if (isRefusal(news)) {
    const { message } = news.field === 'id' ? OWN_EVENTS : news;
    pending.warnings.push(`${CALLS_IGNORED}: ${message}`);
  }

  for (const event of events) keepEvent(pending, event);
  const given = stamped(item, fields, pending.fields);
  const fieldsChanged = mergeFields(pending, given && withUndated(given, pending.fields, item), now);
  const labelsAdded = mergeLabels(pending, item.labels, now);
  return events.length > 0 || fieldsChanged || labelsAdded ? 'accepted' : 'duplicate';
}

const OWN_EVENTS: Refusal = {
  field: 'id',
  message: 'their run already has other events; give each transcript its own id, and send it from its start',
};

/** The item's events that are new, or that add to their first copies. */
function newsIn(item: Item, pending: PendingRun): RunEvent[] | Refusal {
  const news = new Map<string, RunEvent>();
  let count = pending.eventCount;
  for (const given of item.events) {
    const event = hasId(given) ? given : { ...given, id: appendedId(count) };
    if (event !== given) pending.appended.set(given, event.id);
    const first = news.get(event.id) ?? pending.events.get(event.id);
    if (first === undefined) {
      if (++count > LIMITS.runEvents) return { field: 'events', message: TOO_MANY_EVENTS };
      news.set(event.id, event);
      continue;
    }
    const combined =
      combineCopies(first, event, () => pending.warnings.push(TOO_MANY_SIGNALS)) ??
      (item.implied?.events && !differOnlyInMasks(first, event) ? fullerCopy(first, event) : null);
    if (combined === null && !differOnlyInMasks(first, event)) {
      const message = `event ${quoted(event.id)} of this run already has other content, which stays: give this one its own id or seq`;
      return { field: 'id', message };
    }
    if (combined !== null && combined !== first) news.set(event.id, combined);
  }
  return [...news.values()];
}

function keepEvent(pending: PendingRun, event: RunEvent): void {
  const first = pending.events.get(event.id);
  pending.events.set(event.id, event);
  if (first === undefined) {
    pending.newEvents.push(event);
    pending.eventCount++;
    return;
  }
  const position = pending.newEvents.lastIndexOf(first);
  if (position >= 0) pending.newEvents[position] = event;
  else pending.amended.set(event.id, event);
}

function hasId(event: PostedEvent): event is RunEvent {
  return event.id !== undefined;
}

/** Sorts after the ids that people use, and in order of arrival. */
function appendedId(eventsBefore: number): string {
  return `~${String(eventsBefore + 1).padStart(5, '0')}-${randomBytes(3).toString('hex')}`;
}

function stamped(item: Item, fields: RunFields | null, stored: RunFields | null): RunFields | null {
  const { agent, run: id, served } = item;
  return served ? { ...fields, ...stampOf({ ...stored, ...fields, agent, id }, served) } : fields;
}

/** A run is undated from when a file creates it without a time, until it is given one. */
function withUndated(given: RunFields, stored: RunFields | null, { imported }: Item): RunFields {
  if (stored === null) return imported && given.at === undefined ? { undated: true, ...given } : given;
  return stored.undated && (given.at ?? stored.at) !== stored.at ? { undated: undefined, ...given } : given;
}

function mergeFields(pending: PendingRun, given: RunFields | null, now: string): boolean {
  if (given === null) return false;
  const stored = pending.fields;
  const signals =
    given.signals &&
    mergeSignals(stored?.signals, given.signals, () => pending.warnings.push(TOO_MANY_SIGNALS));
  const fields = signals ? { ...given, signals } : given;
  const names = Object.keys(fields) as (keyof RunFields)[];
  if (stored && names.every((name) => isSameJson(stored[name], fields[name]))) return false;
  pending.fields = { ...stored, ...fields, at: fields.at ?? stored?.at ?? now };
  pending.fieldsChanged = true;
  return true;
}

function mergeLabels(pending: PendingRun, posted: PostedLabel[], now: string): boolean {
  if (posted.length === 0) return false;
  pending.labelIndex ??= startLabelIndex();
  const added = newLabelsIn(posted, pending.labelIndex, now);
  for (const label of added) pending.labels.push(label);
  pending.newLabels += added.length;
  return added.length > 0;
}
