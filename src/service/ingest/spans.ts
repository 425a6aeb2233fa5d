// Adds spans to those that a run has, and gives the run what they all come to.

import { LIMITS } from '../../contract/limits.js';
import type { PostedEvent, RunFields } from '../../contract/run.js';
import { mergeSignals, TOO_MANY_SIGNALS } from '../../contract/signals.js';
import { startAndEnd } from '../../contract/text.js';
import type { TraceSpan } from '../../contract/trace.js';
import { TOO_MANY_TURNS } from '../../contract/turns.js';
import { type Item, isRefusal } from '../../formats/items.js';
import { readTrace, type TracedCall } from '../../formats/otlp/trace.js';
import { withExitCode } from '../../formats/transcripts/entries.js';
import { mergeItem, type Outcome, type PendingRun } from './merge.js';
import { isSameJson } from './resend.js';
import { takeRoom } from './run-size.js';

/** Room for each call's model call and process too. Past it, a call is still stored, but is compared with no other. */
const MOST_SPANS = 3 * LIMITS.runEvents;

const namesIn = (fields: RunFields | null): string[] => Object.keys({ ...fields, ...fields?.signals });

/** Merges the items of a run that has spans, or gets its first. */
export function mergeTraced(pending: PendingRun, items: Item[], now: string): Outcome[] {
  const spans = new Map(pending.trace?.spans.map((span) => [span.id, span]));
  const given = new Set(pending.trace?.given ?? namesIn(pending.fields));
  const fresh = new Map<TraceSpan | undefined, Item>();
  for (const item of items) {
    const known = item.span && spans.get(item.span.id);
    if (!item.span || (known && detailOf(item.span) <= detailOf(known)) || spans.size >= MOST_SPANS) continue;
    const span = { ...item.span, event: known?.event };
    spans.set(span.id, span);
    fresh.set(span, item);
  }
  const { fields, signals, calls, used } = readTrace([...spans.values()]);
  // A late span may show that two events are of one call. The next call of that tool then takes the spare one.
  const spare = calls.flatMap((call) => call.spans.filter(({ event }) => event).slice(1));
  const news = new Map(calls.flatMap((call) => newsOf(call, fresh, spare, pending)));

  const outcomes = items.map((item) => {
    const isWeighed = item.span?.call && spans.has(item.span.id);
    const outcome = mergeItem(
      pending,
      { ...item, events: item.events.slice(isWeighed ? 1 : 0), ...news.get(item) },
      now,
    );
    if (!isRefusal(outcome)) for (const name of namesIn(item.fields)) given.add(name);
    else if (item.span) spans.delete(item.span.id);
    return outcome;
  });
  pending.fieldsChanged ||= fresh.size > 0 || given.size !== pending.trace?.given.length;
  for (const span of spans.values()) if (!used.has(span)) span.exchange = undefined;
  pending.trace = { spans: [...spans.values()], given: [...given] };
  if (pending.fields === null) return outcomes;

  const open = (implied: object): object =>
    Object.fromEntries(Object.entries(implied).filter(([name]) => !given.has(name)));
  const counted = JSON.parse(JSON.stringify({ ...pending.fields.signals, ...open(signals) }));
  const merged = mergeSignals({}, counted, () => pending.warnings.push(TOO_MANY_SIGNALS));
  const implied = {
    ...open({ ...fields, at: fields.at ?? pending.fields.at }),
    signals: isSameJson(merged, {}) ? undefined : merged,
  };
  const refusal = takeRoom(pending, [], implied, []);
  if (refusal) pending.warnings.push(refusal.message);
  else pending.fields = { ...pending.fields, ...implied };
  if (fields.turns?.length === LIMITS.runTurns) pending.warnings.push(TOO_MANY_TURNS);
  return outcomes;
}

/** A span that comes again counts only if it says more. */
function detailOf({ call, exitCode, tokens, start }: TraceSpan): number {
  return (call?.detail ?? 0) + [exitCode !== undefined, tokens, start].filter(Boolean).length;
}

type News = { events: PostedEvent[]; replacing?: PostedEvent & { id: string } };

/** A call keeps the id that it was first stored under, which labels may name. Its fullest span gives the rest. */
function newsOf(
  { spans, exit }: TracedCall,
  fresh: Map<unknown, Item>,
  spare: TraceSpan[],
  pending: PendingRun,
): [Item, News][] {
  const holder = spans.find(({ event }) => event);
  const teller = holder ? spans[0] : spans.find((span) => fresh.has(span));
  const donor = holder
    ? undefined
    : spare.find(({ event, call }) => event && call?.tool === teller?.call.tool);
  if (teller && donor) [teller.event, donor.event] = [donor.event, undefined];
  const id = (holder ?? teller)?.event;
  const [told, ...others] = fresh.get(teller)?.events ?? [];
  const [item, known] = [fresh.get(teller) ?? fresh.get(exit), told ?? pending.events.get(id ?? '')];
  if (!teller || !item || !(told || known?.tool)) return [];
  const event = {
    ...known,
    ...(exit && { output: startAndEnd(withExitCode(known?.output, exit.exitCode)) }),
  };
  if (id === undefined) {
    teller.event = event.id;
    return [[item, { events: [event, ...others] }]];
  }
  // The stored event was not read, if no item names it.
  if (!pending.events.has(id)) pending.events.set(id, { id });
  return [[item, { events: [], replacing: { ...event, id } }]];
}
