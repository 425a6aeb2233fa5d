// What the spans of a trace imply about their run, as opposed to what is stated or posted.
import type { Turn } from './turns.js';

export type ClaimedField = 'goal' | 'result' | 'outcome' | 'at' | 'version' | 'environment';

/** Ranks compare a number at a time, and the lower wins. No `value` means that the run has none. */
export type Claim = { value: string | undefined; rank: number[] };

export type Tokens = [input: number, output: number];

/** `isSum`: the span is no model call, so it may repeat what the spans under it count. */
export type SpanTokens = { tokens: Tokens; parent: string | undefined; isSum: boolean };

export type TokenLedger = {
  total: Tokens;
  /** The ids of the spans so far, and their number. */
  seen: Record<string, 1>;
  spans: number;
  /** What the total holds for the children of each span that is not among those. */
  under: Record<string, Tokens>;
};

/**
 * What one span shows of the conversation. `request` is the place of what the user last said, and each turn's
 * `after` counts the calls since then. Times are in Unix milliseconds.
 */
export type Conversation = {
  turns: Turn[];
  request: number;
  answer: string | undefined;
  rank: number[];
  start: number;
  end: number;
};

/** A call as one span tells it. `args` is a fingerprint, `source` the library, and `detail` how much the span says. */
export type CallSpan = Record<'id' | 'parent' | 'source' | 'tool' | 'callId', string> &
  Record<'args' | 'detail' | 'start' | 'end', number>;

/** A call with all the spans that told of it. The first gave its event's id. */
export type TracedCall = Omit<CallSpan, 'id' | 'parent' | 'source'> & {
  spans: Pick<CallSpan, 'id' | 'parent' | 'source'>[];
};

export type Timeline = {
  /** By id: the events so far, and the spans of calls that had several. */
  seen: Record<string, 'event' | 'copy'>;
  /** When each event began, ascending. */
  starts: number[];
  recent: TracedCall[];
  /** By trace: the best that its model calls show, and the best that any other span does. */
  conversations: Record<string, { model?: Conversation; agent?: Conversation }>;
};

export type SpanClaims = {
  fields: Partial<Record<ClaimedField, Claim>>;
  tokens?: SpanTokens | undefined;
  conversation?: (Conversation & { by: 'model' | 'agent' }) | undefined;
  call?: CallSpan | undefined;
};

/** Stored among a traced run's fields and never shown, so that a later batch can be weighed against the earlier ones. */
export type TraceState = {
  /** The rank of each field that came from a claim. Any other field was given, and stands. */
  ranks: Partial<Record<ClaimedField | 'turns', number[]>>;
  timeline?: Timeline;
  calls?: TokenLedger;
  sums?: TokenLedger;
};

export function withoutTraceState<Fields extends { trace?: TraceState }>(
  fields: Fields,
): Omit<Fields, 'trace'> {
  const { trace: _, ...shown } = fields;
  return shown;
}
