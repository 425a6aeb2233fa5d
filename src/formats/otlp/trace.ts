// Reads a run from its spans. They are sorted first, so the order in which they came cannot matter.
import { LIMITS } from '../../contract/limits.js';
import type { CallFacts, Exchange, TraceSpan } from '../../contract/trace.js';
import type { Turn } from '../../contract/turns.js';

type CallSpan = TraceSpan & { call: CallFacts };
type Speaking = TraceSpan & { exchange: Exchange };

/** The spans that tell of one call, the fullest first, and the one that has its exit code. */
export type TracedCall = { spans: [CallSpan, ...CallSpan[]]; exit?: TraceSpan };

/** The spans of one call begin close together, so each is compared with only so many calls. */
const MOST_PARALLEL_CALLS = 64;

/** `used` are the spans whose exchanges count. No further span can bring back any other's. */
export function readTrace(unsorted: TraceSpan[]) {
  const spans = unsorted.toSorted(outerFirst);
  const calls = callsAmong(spans);
  const speaking = spans.filter((span): span is Speaking => span.exchange !== undefined);
  const nearest = (a: Speaking, b: Speaking): number => a.exchange.distance - b.exchange.distance;
  const latest = (a: Speaking, b: Speaking): number => b.end - a.end;
  const byAnswer = speaking.toSorted(latest).sort(nearest);
  const asked = speaking.toSorted(nearest).find(({ exchange }) => exchange.goal);
  const answered = byAnswer.find(({ exchange }) => exchange.result !== undefined);
  const ended = byAnswer.toSorted(latest).find(({ exchange }) => exchange.crashed !== undefined);
  const used = new Set<unknown>([asked, answered, ended]);
  const turns = turnsOf(spans, byAnswer, calls, used);
  const start = spans.find((span) => span.start)?.start;
  const fields = {
    at: start === undefined ? undefined : new Date(start / 1000).toISOString(),
    version: spans.find(({ version }) => version)?.version,
    environment: spans.find(({ environment }) => environment)?.environment,
    goal: asked?.exchange.goal,
    result: answered?.exchange.result || undefined,
    outcome: ended?.exchange.crashed ? 'crashed' : undefined,
    turns: turns.length > 0 ? turns : undefined,
  };
  return { fields, signals: tokensOf(spans), calls, used };
}

function outerFirst(a: TraceSpan, b: TraceSpan): number {
  return a.start - b.start || b.end - a.end || Number(!a.call) - Number(!b.call) || (a.id < b.id ? -1 : 1);
}

function callsAmong(spans: TraceSpan[]): TracedCall[] {
  const calls: TracedCall[] = [];
  for (const span of spans) {
    const recent = calls.slice(-MOST_PARALLEL_CALLS);
    const isCall = (each: TraceSpan): each is CallSpan => each.call !== undefined;
    const candidates = recent.filter((call) => (isCall(span) ? isCopy(span, call) : isWithin(span, call)));
    let call = (isCall(span) ? candidates : recent).find((each) => relativeIn(each, span));
    // Between a call and its process there may be spans that are not kept.
    if (isCall(span) || candidates.length === 1) call ??= candidates[0];
    if (isCall(span) && call) call.spans.push(span);
    else if (isCall(span)) call = calls[calls.push({ spans: [span] }) - 1];
    if (call && span.exitCode !== undefined && span.end >= (call.exit?.end ?? 0)) call.exit = span;
  }
  for (const call of calls) call.spans.sort((a, b) => b.call.detail - a.call.detail);
  return calls;
}

function relativeIn({ spans }: TracedCall, span: TraceSpan): CallSpan | undefined {
  return spans.find(({ id, parent }) => id === span.parent || parent === span.id);
}

function isWithin({ trace, start, end }: TraceSpan, { spans: [outer] }: TracedCall): boolean {
  return trace === outer.trace && start >= outer.start && end <= outer.end;
}

/** Whether a span tells of a call that another library, or the other end of an MCP connection, has told of. */
function isCopy(span: CallSpan, call: TracedCall): boolean {
  const [own, first, relative] = [span.call, call.spans[0].call, relativeIn(call, span)];
  if (!relative && span.start >= call.spans[0].end) return false;
  if (!own.tool.endsWith(first.tool) && !first.tool.endsWith(own.tool)) return false;
  if (own.callId && own.callId === first.callId) return true;
  const sameArguments = call.spans.every(({ call: { args } }) => !args || !own.args || args === own.args);
  // Spans of one library that lie side by side are parallel calls.
  if (call.spans.some((other) => other.call.library === own.library))
    return relative?.call.library === own.library && sameArguments;
  return relative !== undefined || (sameArguments && own.tool === first.tool);
}

/** An agent's span may repeat the sum of its model calls, and two libraries may trace one call, one inside the other. */
function tokensOf(spans: TraceSpan[]): Record<'inputTokens' | 'outputTokens', number | undefined> {
  const hasModels = spans.some(({ tokens, isModel }) => tokens && isModel);
  const counting = spans.filter(({ tokens, isModel }) => tokens && (isModel || !hasModels));
  const ids = new Set<string | undefined>(counting.map(({ id }) => id));
  const outer = counting.flatMap(({ parent, tokens }) => (tokens && !ids.has(parent) ? [tokens] : []));
  const total = (place: 0 | 1): number => outer.reduce((sum, tokens) => sum + tokens[place], 0);
  return { inputTokens: total(0) || undefined, outputTokens: total(1) || undefined };
}

const requestIn = (turns: Turn[] = []): number => turns.findLastIndex(({ role }) => role === 'user');

/** A run that names itself may have a trace for each request. */
function turnsOf(spans: TraceSpan[], byAnswer: Speaking[], calls: TracedCall[], used: Set<unknown>): Turn[] {
  const starts = new Map(spans.toReversed().map(({ trace, start }) => [trace, start]));
  const tellers = byAnswer.filter(({ exchange }) => exchange.turns).reverse();
  const best = new Map(tellers.map((span) => [`${span.trace} ${span.isModel ? 'model' : 'agent'}`, span]));
  const callsBefore = (time: number): number => calls.filter(({ spans }) => spans[0].start < time).length;
  const turns: Turn[] = [];
  for (const [trace, start] of [...starts].sort(([, a], [, b]) => a - b)) {
    const model = best.get(`${trace} model`);
    const agent = best.get(`${trace} agent`) ?? model;
    if (!agent || turns.length >= LIMITS.runTurns) continue;
    used.add(agent).add(model);
    const { turns: said = [], result } = model ? fuller(agent.exchange, model.exchange) : agent.exchange;
    const [before, until] = [callsBefore(start), callsBefore(agent.end + 1000)];
    // What came before the request is in the run's earlier traces, if it has any.
    for (const turn of said.slice(turns.length > 0 ? Math.max(0, requestIn(said)) : 0))
      turns.push({ ...turn, after: Math.min(until, before + turn.after) });
    if (result) turns.push({ role: 'agent', text: result, after: until });
  }
  return turns.slice(0, LIMITS.runTurns);
}

/** The last model call knows the system prompt and what was said between the calls, unless it served a judge or the like. */
function fuller(agent: Exchange, model: Exchange): Exchange {
  const [asked = '', passedOn = ''] = [agent, model].map(({ turns }) => turns?.[requestIn(turns)]?.text);
  const isFuller = (model.turns?.length ?? 0) >= (agent.turns?.length ?? 0) && passedOn.includes(asked);
  return isFuller ? { ...model, result: agent.result || model.result } : agent;
}
