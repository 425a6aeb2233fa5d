// Puts a trace's calls and turns in one order, a span at a time. A call that several spans tell of counts once.
import type { PostedEvent } from '../../contract/event.js';
import { LIMITS } from '../../contract/limits.js';
import type { CallSpan, Conversation, Timeline, TracedCall } from '../../contract/span-claims.js';
import type { Turn } from '../../contract/turns.js';
import type { Item } from '../items.js';

/** The spans of one call end together, so they arrive close together. */
const MOST_RECENT_CALLS = 256;

export function startTimeline(): Timeline {
  return { seen: {}, starts: [], recent: [], conversations: {} };
}

/** The span of that call that is this one's parent or child. */
function relativeIn({ spans }: TracedCall, span: CallSpan): TracedCall['spans'][number] | undefined {
  return spans.find(({ id, parent }) => id === span.parent || parent === span.id);
}

/** Whether a span tells of a call that another library, or the other end of an MCP connection, has told of. */
function isCopy(span: CallSpan, call: TracedCall): boolean {
  if (!span.tool.endsWith(call.tool) && !call.tool.endsWith(span.tool)) return false;
  const relative = relativeIn(call, span);
  const overlaps = span.start < call.end && call.start < span.end;
  if (span.callId && span.callId === call.callId) return relative !== undefined || overlaps;
  const sameArguments = !span.args || !call.args || span.args === call.args;
  // Spans of one library that lie side by side are parallel calls.
  if (call.spans.some(({ source }) => source === span.source))
    return relative?.source === span.source && sameArguments;
  return relative !== undefined || (overlaps && sameArguments && span.tool === call.tool);
}

function originalOf({ recent }: Timeline, span: CallSpan): TracedCall | undefined {
  const candidates = recent.filter((call) => isCopy(span, call));
  return candidates.find((call) => relativeIn(call, span)) ?? candidates[0];
}

/** Of two spans of one call, the one that says more counts, and then the outer one. */
function saysMore(span: CallSpan, call: TracedCall): boolean {
  return span.detail > call.detail || (span.detail === call.detail && span.start < call.start);
}

/** The item's events that its run is to take. `replaces`: its event takes the place of the one with that id. */
export function withoutCopies(
  timeline: Timeline | undefined,
  { events, span }: Item,
): { events: PostedEvent[]; replaces?: true } {
  if (!timeline || !span) return { events };
  const { seen } = timeline;
  const { call } = span;
  if (!call)
    return { events: span.onlyImplies ? events.filter(({ id = '' }) => !Object.hasOwn(seen, id)) : events };
  if (seen[call.id]) return { events: seen[call.id] === 'copy' ? [] : events };
  const original = originalOf(timeline, call);
  if (!original) return { events };
  if (!saysMore(call, original)) return { events: [] };
  return { events: events.map((event) => ({ ...event, id: original.spans[0]?.id })), replaces: true };
}

/** Changes `timeline` in place, and tells whether it did. */
export function noteCalls(timeline: Timeline, { events, span }: Item): boolean {
  const { seen, starts, recent } = timeline;
  const call = span?.call;
  const fresh = events.filter(({ id = '' }) => !Object.hasOwn(seen, id));
  if (fresh.length === 0 || starts.length >= LIMITS.runEvents) return false;
  const original = call && originalOf(timeline, call);
  if (call && original) {
    if (saysMore(call, original)) Object.assign(original, { detail: call.detail, start: call.start });
    original.args ||= call.args;
    original.spans.push({ id: call.id, parent: call.parent, source: call.source });
    for (const { id } of original.spans) seen[id] = 'copy';
    return true;
  }
  for (const { id = '', at = '' } of fresh) {
    const start = Date.parse(at) || 0;
    seen[id] = 'event';
    starts.splice(countBefore(starts, start), 0, start);
  }
  if (call) {
    const { id, parent, source, ...rest } = call;
    recent.push({ ...rest, spans: [{ id, parent, source }] });
    if (recent.length > MOST_RECENT_CALLS) recent.shift();
  }
  return true;
}

function countBefore(ascending: number[], time: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ascending[middle] ?? 0) < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The conversation of each trace, as its root or agent tells it. Its last model call knows the system prompt and what
 * was said between the calls too, unless it served another request, such as a judge's.
 */
function toldOf({ agent, model }: Timeline['conversations'][string]): Conversation | undefined {
  if (!agent || !model) return agent ?? model;
  const requestOf = ({ turns, request }: Conversation): string => turns[request]?.text ?? '';
  const isFuller = model.turns.length >= agent.turns.length && requestOf(model).includes(requestOf(agent));
  return isFuller
    ? {
        ...model,
        answer: agent.answer ?? model.answer,
        start: Math.min(agent.start, model.start),
        end: agent.end,
      }
    : agent;
}

export function turnsOf({ conversations, starts }: Timeline): Turn[] {
  const told = Object.values(conversations).flatMap((each) => toldOf(each) ?? []);
  return told
    .sort((a, b) => a.start - b.start)
    .flatMap(({ turns, request, answer, start, end }, place): Turn[] => {
      const [before, until] = [countBefore(starts, start), countBefore(starts, end + 1)];
      // What came before the request is in the run's earlier traces, if it has any.
      const said = turns.slice(place === 0 ? 0 : Math.max(0, request));
      const placed = said.map((turn) => ({ ...turn, after: Math.min(until, before + turn.after) }));
      return answer === undefined ? placed : [...placed, { role: 'agent', text: answer, after: until }];
    })
    .slice(0, LIMITS.runTurns);
}
