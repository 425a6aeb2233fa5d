// Spans as they are stored: in no library's dialect, and without a call's content, which its event holds.
import type { Turn } from './turns.js';

/** What one span was asked and what it answered. */
export type Exchange = {
  /** How far it stands from the run's own request: 0 speaks for the trace, 1 is the root, 2 an agent, 3 a step. */
  distance: number;
  goal?: string | undefined;
  /** Empty where it ended without an answer. */
  result?: string | undefined;
  /** Undefined where it does not show how the run ended. */
  crashed?: boolean | undefined;
  /** Those before the answer. Each `after` counts the calls since the user last spoke. */
  turns?: Turn[] | undefined;
};

/** What tells whether two spans are of one call. `args` is a fingerprint, and `detail` how much the span says. */
export type CallFacts = { tool: string; callId: string; library: string; args: number; detail: number };

export type TraceSpan = {
  trace: string;
  id: string;
  parent?: string | undefined;
  /** In Unix microseconds, or 0 where it is not known. */
  start: number;
  end: number;
  isModel?: boolean | undefined;
  version?: string | undefined;
  environment?: string | undefined;
  tokens?: [input: number, output: number] | undefined;
  exitCode?: number | undefined;
  exchange?: Exchange | undefined;
  call?: CallFacts | undefined;
  /** The id of the event that was stored for it. */
  event?: string | undefined;
};

/** `given` names the fields and signals that were posted or stated, and so are not the spans' to change. */
export type Trace = { spans: TraceSpan[]; given: string[] };
