// What a span implies about its run. Many spans may imply one field, and they arrive in any order,
// so each claim has a rank, and the run keeps the best.
import { nameProblem } from '../../contract/names.js';
import type { SpanClaims, Tokens } from '../../contract/span-claims.js';
import { quoted, startAndEnd, storable, withinTextLimit } from '../../contract/text.js';
import { readTime } from '../../contract/time.js';
import type { Warn } from '../raw-item.js';
import { errorOf, goalIn, resultIn } from './content.js';
import { factOf, type SpanRole, TRACE_ANSWER, TRACE_PROMPT } from './dialects.js';
import type { Span } from './spans.js';

type Claims = SpanClaims['fields'];

/** Who knows best what a run was asked and what it answered. */
const AUTHORITY = { trace: 0, root: 1, agent: 2, other: 3 };

export function claimsOf(span: Span, role: SpanRole | undefined, warn: Warn): SpanClaims {
  const speaks = role === 'agent' || role === 'step' || role === 'model';
  const at = span.start === undefined ? null : readTime(Math.floor(span.start / 1000));
  return {
    fields: {
      ...(at && { at: { value: at, rank: [span.start ?? 0] } }),
      ...deploymentOf(span, warn),
      ...(speaks && conversationOf(span, role)),
      ...wholeTraceOf(span),
    },
    tokens: speaks ? tokensOf(span, role) : undefined,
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
function conversationOf(span: Span, role: SpanRole): Claims {
  const { start = 0, end = start, parentId } = span;
  const authority =
    parentId === undefined ? AUTHORITY.root : role === 'agent' ? AUTHORITY.agent : AUTHORITY.other;
  const prompt = factOf(span, 'prompt');
  const answer = factOf(span, 'answer');
  const failed = errorOf(span, answer !== undefined) !== undefined;

  const claims: Claims = {};
  const goal = goalIn(prompt);
  if (goal) claims.goal = { value: storedGoal(goal), rank: [authority, start, -end] };
  // Work that ended without an answer says so, or something said on the way would pass for one.
  if (answer !== undefined || (failed && prompt !== undefined))
    claims.result = { value: storedResult(answer), rank: [authority, -end, start] };
  // Some libraries close a trace with status OK whatever happened, so only further work undoes a crash.
  const crashed = failed && (role !== 'model' || parentId === undefined);
  if (crashed || (!failed && (role === 'model' || answer !== undefined)))
    claims.outcome = { value: crashed ? 'crashed' : undefined, rank: [-end, authority, start] };
  return claims;
}

function wholeTraceOf(span: Span): Claims {
  const rank = [AUTHORITY.trace, -(span.end ?? 0)];
  const goal = goalIn(TRACE_PROMPT(span));
  const result = storedResult(TRACE_ANSWER(span));
  return {
    ...(goal && { goal: { value: storedGoal(goal), rank } }),
    ...(result && { result: { value: result, rank } }),
  };
}

function storedGoal(goal: string): string {
  return storable(withinTextLimit(goal));
}

function storedResult(answer: unknown): string | undefined {
  const result = resultIn(answer);
  return result && storable(startAndEnd(result));
}

function tokensOf(span: Span, role: SpanRole): SpanClaims['tokens'] {
  const tokens: Tokens = [countOf(factOf(span, 'inputTokens')), countOf(factOf(span, 'outputTokens'))];
  return tokens.some(Boolean) ? { tokens, parent: span.parentId, isSum: role !== 'model' } : undefined;
}

function countOf(given: unknown): number {
  const count = typeof given === 'string' ? Number(given) : given;
  return typeof count === 'number' && Number.isSafeInteger(count) && count > 0 ? count : 0;
}
