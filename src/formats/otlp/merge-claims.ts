// Weighs what a span implies against what its run already has, so that the order of arrival cannot matter.

import { LIMITS } from '../../contract/limits.js';
import type { RunFields } from '../../contract/run.js';
import { mergeSignals, type Signals, TOO_MANY_SIGNALS } from '../../contract/signals.js';
import type {
  Claim,
  ClaimedField,
  Conversation,
  SpanTokens,
  Timeline,
  TokenLedger,
  Tokens,
  TraceState,
} from '../../contract/span-claims.js';
import { TOO_MANY_TURNS } from '../../contract/turns.js';
import type { Item } from '../items.js';
import { noteCalls, startTimeline, turnsOf } from './timeline.js';

export type TracedFields = RunFields & { at: string; trace?: TraceState };

export type Pending = { fields: TracedFields | null; fieldsChanged: boolean; warnings: string[] };

/** Whether the run changed. */
export function mergeClaims(pending: Pending, item: Item, now: string): boolean {
  const { span } = item;
  if (!span) return false;
  const stored = pending.fields;
  const trace: TraceState = stored?.trace ?? { ranks: {} };
  const fields: TracedFields = { at: now, ...stored, trace };
  let changed = false;
  for (const [field, claim] of Object.entries(span.fields) as [ClaimedField, Claim][]) {
    const [rank, value] = [trace.ranks[field], stored?.[field] as Claim['value']];
    // A value with no rank was given, and stands.
    if (rank ? !outranks(claim, { rank, value }) : value !== undefined) continue;
    trace.ranks[field] = claim.rank;
    if (claim.value === undefined) delete fields[field];
    else Object.assign(fields, { [field]: claim.value });
    changed = true;
  }
  const before = totalOf(trace);
  if (span.tokens && countTokens(trace, span.spanId, span.tokens)) {
    fields.signals = withTotals(pending, fields.signals, before, totalOf(trace));
    changed = true;
  }
  const timeline = trace.timeline ?? startTimeline();
  const isFull = (stored?.turns?.length ?? 0) >= LIMITS.runTurns;
  if (isFull && span.conversation) pending.warnings.push(TOO_MANY_TURNS);
  const hasNewTurns = !isFull && noteConversation(timeline, span);
  if (noteCalls(timeline, item) || hasNewTurns) {
    trace.timeline = timeline;
    const turns = trace.ranks.turns || !stored?.turns ? turnsOf(timeline) : [];
    if (turns.length > 0) [fields.turns, trace.ranks.turns] = [turns, []];
    changed = true;
  }
  if (changed) Object.assign(pending, { fields, fieldsChanged: true });
  return changed;
}

function noteConversation(
  { conversations }: Timeline,
  { traceId, conversation }: NonNullable<Item['span']>,
): boolean {
  if (!conversation) return false;
  const { by, ...told } = conversation;
  const held = conversations[traceId]?.[by];
  const claimOf = ({ rank, turns, answer }: Conversation): Claim => ({
    rank,
    value: `${turns.length} ${answer}`,
  });
  const best = !held || outranks(claimOf(told), claimOf(held)) ? told : held;
  // A trace's calls count from the start of its first span.
  const start = Math.min(told.start, held?.start ?? told.start);
  if (best === held && start === held.start) return false;
  conversations[traceId] = { ...conversations[traceId], [by]: { ...best, start } };
  return true;
}

/** Between equal ranks the value decides, which is as good as any rule that ignores the order. */
function outranks(claim: Claim, held: Claim): boolean {
  const difference = claim.rank.map((number, place) => number - (held.rank[place] ?? 0)).find(Boolean);
  return difference === undefined ? (claim.value ?? '') > (held.value ?? '') : difference < 0;
}

/** A count that is not the spans' own was given, and stands. A count of 0 means that none was recorded. */
function withTotals(pending: Pending, signals: Signals | undefined, before: Tokens, after: Tokens): Signals {
  const kept = { ...signals };
  const counted: Signals = {};
  for (const [place, name] of ['inputTokens', 'outputTokens'].entries()) {
    if (name in kept && kept[name] !== before[place]) continue;
    delete kept[name];
    if (after[place]) counted[name] = after[place];
  }
  return mergeSignals(kept, counted, () => pending.warnings.push(TOO_MANY_SIGNALS));
}

/** A field that is given is no longer the spans' to change. Whether there was such a field. */
export function releaseClaims(pending: Pending, given: RunFields | null): boolean {
  const { fields } = pending;
  if (!fields?.trace || !given) return false;
  const ranks = Object.fromEntries(Object.entries(fields.trace.ranks).filter(([field]) => !(field in given)));
  if (Object.keys(ranks).length === Object.keys(fields.trace.ranks).length) return false;
  Object.assign(pending, { fields: { ...fields, trace: { ...fields.trace, ranks } }, fieldsChanged: true });
  return true;
}

// Adds up a trace's tokens a span at a time, counting each model call once in whatever order they come.

const NONE: Tokens = [0, 0];

/** An agent's span may repeat the sum of its model calls, so sums count only where no call does. */
function totalOf({ calls, sums }: TraceState): Tokens {
  return (calls ?? sums)?.total ?? NONE;
}

/** Changes `trace` in place, and tells whether it did. */
function countTokens(trace: TraceState, id: string, { tokens, parent, isSum }: SpanTokens): boolean {
  const kind = isSum ? 'sums' : 'calls';
  const ledger: TokenLedger = trace[kind] ?? { spans: 0, seen: {}, under: {}, total: NONE };
  if (id in ledger.seen || ledger.spans === LIMITS.runEvents) return false;
  trace[kind] = ledger;
  ledger.spans++;
  ledger.seen[id] = 1;
  // Two libraries may trace one call, one span inside the other. The outer one counts.
  ledger.total = add(ledger.total, ledger.under[id] ?? NONE, -1);
  delete ledger.under[id];
  if (parent !== undefined && parent in ledger.seen) return true;
  ledger.total = add(ledger.total, tokens);
  if (parent !== undefined) ledger.under[parent] = add(ledger.under[parent] ?? NONE, tokens);
  return true;
}

function add(a: Tokens, b: Tokens, times = 1): Tokens {
  return [a[0] + times * b[0], a[1] + times * b[1]];
}
