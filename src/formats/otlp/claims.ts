// What a span implies about its run. Many spans may imply one field, and they arrive in any order,
// so each claim has a rank, and the run keeps the best.
import { LIMITS } from '../../contract/limits.js';
import { nameProblem } from '../../contract/names.js';
import type { Conversation, SpanClaims, Tokens } from '../../contract/span-claims.js';
import { quoted, storable } from '../../contract/text.js';
import { readTime } from '../../contract/time.js';
import { bounded, type ItemContext } from '../items.js';
import type { Warn } from '../raw-item.js';
import { errorOf, goalIn, resultIn, turnsIn } from './content.js';
import { factOf, type SpanRole, speaks, TRACE_ANSWER, TRACE_PROMPT } from './dialects.js';
import type { Span } from './spans.js';

type Claims = SpanClaims['fields'];

/** Who knows best what a run was asked and what it answered. */
const AUTHORITY = { trace: 0, root: 1, agent: 2, other: 3 };

export function claimsOf(span: Span, role: SpanRole | undefined, context: ItemContext): SpanClaims {
  const at = span.start === undefined ? null : readTime(Math.floor(span.start / 1000));
  const fields = {
    ...(at && { at: { value: at, rank: [span.start ?? 0] } }),
    ...deploymentOf(span, context.warn),
  };
  const whole = wholeTraceOf(span, context);
  if (!speaks(role)) return { ...whole, fields: { ...fields, ...whole.fields } };
  const own = ownWorkOf(span, role, context);
  return {
    fields: { ...fields, ...own.fields, ...whole.fields },
    conversation: whole.conversation ?? own.conversation,
    tokens: tokensOf(span, role),
  };
}

function deploymentOf(span: Span, warn: Warn): Claims {
  const claims: Claims = {};
  for (const field of ['version', 'environment'] as const) {
    const given = factOf(span, field) ?? '';
    const problem = nameProblem(`${given}`);
    if (!problem) claims[field] = { value: `${given}`, rank: [span.start ?? 0] };
    else if (given !== '') warn(`the ${field} ${quoted(given)} was ignored: ${problem}`);
  }
  return claims;
}

/** The goal is from the span that began first, and the result from the one that ended last. */
function ownWorkOf(span: Span, role: SpanRole, context: ItemContext): SpanClaims {
  const { start = 0, end = start, parentId } = span;
  const authority =
    parentId === undefined ? AUTHORITY.root : role === 'agent' ? AUTHORITY.agent : AUTHORITY.other;
  const [prompt, answer] = [factOf(span, 'prompt'), factOf(span, 'answer')];
  const failed = errorOf(span, answer !== undefined) !== undefined;
  const { goal, result, conversation } = exchangeOf(span, prompt, answer, authority, context);
  const fields: Claims = {};
  if (goal) fields.goal = { value: goal, rank: [authority, start, -end] };
  // Work that ended without an answer says so, or something said on the way would pass for one.
  if (answer !== undefined || (failed && prompt !== undefined))
    fields.result = { value: result, rank: [authority, -end, start] };

  // Some libraries close a trace with status OK whatever happened, so only further work undoes a crash.
  const crashed = failed && (role !== 'model' || parentId === undefined);
  if (crashed || (!failed && (role === 'model' || answer !== undefined)))
    fields.outcome = { value: crashed ? 'crashed' : undefined, rank: [-end, authority, start] };
  const by = role === 'model' ? 'model' : 'agent';
  return { fields, conversation: conversation && { ...conversation, by } };
}

function wholeTraceOf(span: Span, context: ItemContext): SpanClaims {
  const rank = [AUTHORITY.trace, -(span.end ?? 0)];
  const { goal, result, conversation } = exchangeOf(
    span,
    TRACE_PROMPT(span),
    TRACE_ANSWER(span),
    AUTHORITY.trace,
    context,
  );
  return {
    fields: {
      ...(goal && { goal: { value: goal, rank } }),
      ...(result && { result: { value: result, rank } }),
    },
    conversation: goal && result && conversation ? { ...conversation, by: 'agent' } : undefined,
  };
}

type Exchange = { goal?: string | undefined; result?: string | undefined; conversation?: Conversation };

function exchangeOf(
  span: Span,
  prompt: unknown,
  answer: unknown,
  authority: number,
  context: ItemContext,
): Exchange {
  if (prompt === undefined && answer === undefined) return {};
  const stored = (field: string, text: string): string => storable(bounded(field, text, context));
  const [asked, answered] = [goalIn(prompt), resultIn(answer)];
  const [goal, result] = [asked && stored('goal', asked), answered && stored('result', answered)];
  if (!asked) return { goal, result };

  const said = turnsIn(prompt, factOf(span, 'instructions'), asked).slice(-LIMITS.runTurns);
  // Some libraries give the whole conversation as the input, with its answer.
  if (said.at(-1)?.role === 'agent' && said.at(-1)?.text === answered) said.pop();
  const request = said.findLastIndex(({ role }) => role === 'user');
  const earlierCalls = said[request]?.after ?? 0;
  // A long system prompt is in every batch, and exporters log each warning. Its page shows the cut.
  const quietly = { ...context, warn: () => {} };
  const turns = said.map(({ role, text, after }) => ({
    role,
    text: storable(bounded('turns', text, role === 'system' ? quietly : context)),
    after: Math.max(0, after - earlierCalls),
  }));
  const [start, end] = [span.start ?? 0, span.end ?? span.start ?? 0].map((time) =>
    Math.floor(time / 1000),
  ) as [number, number];
  return {
    goal,
    result,
    conversation: { turns, request, answer: result, rank: [authority, -end, start], start, end },
  };
}

function tokensOf(span: Span, role: SpanRole): SpanClaims['tokens'] {
  const tokens: Tokens = [countOf(factOf(span, 'inputTokens')), countOf(factOf(span, 'outputTokens'))];
  return tokens.some(Boolean) ? { tokens, parent: span.parentId, isSum: role !== 'model' } : undefined;
}

function countOf(given: unknown): number {
  const count = typeof given === 'string' ? Number(given) : given;
  return typeof count === 'number' && Number.isSafeInteger(count) && count > 0 ? count : 0;
}
