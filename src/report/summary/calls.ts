// What a summary keeps of a run's calls.

import { independentVerdict } from '../../contract/rules/verdict.js';
import type { Label } from '../../contract/run.js';
import { cut, excerpt } from '../../contract/text.js';
import { parsedArguments } from '../../scoring/calls/arguments.js';
import { type ScoredCall, wentWrong } from '../../scoring/calls/call.js';
import { looseJson } from '../../scoring/results/loose-json.js';
import { withoutTerminalCodes } from '../../scoring/results/wording.js';
import type { Trajectory } from '../../scoring/trajectory.js';
import { entryOf } from '../aggregate/counting.js';

// Rows are tuples because a report parses millions of them.
export type WasteRow = [name: string, calls: number, repeated: number, failed: number, wasted: number];
export type ToolRow = [
  ...WasteRow,
  scoreSum: number,
  evidenceMoved: number,
  confidences?: [count: number, sum: number, lowest: number, highest: number],
];

export type CallsSummary = ReturnType<typeof summariseCalls>;

export const UNNAMED_TOOL = '(unnamed)';

/** Six decimals keep stored summaries short, and are more than any sum over calls needs. */
export function brief(value: number): number {
  return Math.round(value * 1e6) / 1e6;
}

export function summariseCalls({ state, scores }: Trajectory, labels: readonly Label[]) {
  const tools = new Map<string, ToolRow>();
  const stages = new Map<string, WasteRow>();
  for (const [step, call] of state.calls.entries()) {
    const { stage, confidence } = call;
    const tool = call.tool ?? UNNAMED_TOOL;
    const row = entryOf(tools, tool, (): ToolRow => [tool, 0, 0, 0, 0, 0, 0]);
    countCall(row, call);
    row[5] = brief(row[5] + call.score);
    row[6] = brief(row[6] + (scores[step]?.evidence ?? 0) - (scores[step - 1]?.evidence ?? 0));
    if (confidence !== null) {
      const [count, sum, lowest, highest] = row[7] ?? [0, 0, 1, 0];
      const value = brief(confidence);
      row[7] = [count + 1, brief(sum + value), Math.min(lowest, value), Math.max(highest, value)];
    }
    const ofStage = stage !== null && entryOf(stages, stage, (): WasteRow => [stage, 0, 0, 0, 0]);
    if (ofStage) countCall(ofStage, call);
  }
  const labelledCalls = labelledCallsOf(state.calls, labels);
  return {
    ...(tools.size > 0 && { tools: [...tools.values()] }),
    ...(stages.size > 0 && { stages: [...stages.values()] }),
    ...(labelledCalls.length > 0 && { labelledCalls }),
  };
}

function countCall(row: WasteRow | ToolRow, { status, repeated }: ScoredCall): void {
  const failed = wentWrong(status);
  row[1]++;
  if (repeated) row[2]++;
  if (failed) row[3]++;
  if (repeated || failed) row[4]++;
}

type LabelledCall = [tool: string, confidence: number, correct: boolean];

function labelledCallsOf(calls: readonly ScoredCall[], labels: readonly Label[]): LabelledCall[] {
  const byEvent = new Map<string | undefined, Label[]>();
  for (const label of labels) entryOf(byEvent, label.event, (): Label[] => []).push(label);
  return calls.flatMap(({ id, tool, confidence }): LabelledCall[] => {
    const correct = independentVerdict(byEvent.get(id) ?? [], id);
    return correct === null || confidence === null ? [] : [[tool ?? UNNAMED_TOOL, confidence, correct]];
  });
}

// What kinds of error a run's calls met. "Order 5012 not found" and "Order 77 not found" are one kind.

/** `kind` is the message with its ids, amounts and names left out. `unresolved`: the tool's last call failed too. */
export type ErrorRow = [tool: string, kind: string, example: string, calls: number, unresolved: boolean];

const MOST_KINDS = 20;
const MOST_WORDS = 12;
const EXAMPLE_CHARACTERS = 160;
const GAP = '…';
const NO_MESSAGE = 'no error message';

export function summariseErrors({ failedCalls, state }: Trajectory): { errors?: ErrorRow[] } {
  if (failedCalls.length === 0) return {};
  const lastFailed = new Map(
    state.calls.map(({ tool, status }) => [tool ?? UNNAMED_TOOL, wentWrong(status)]),
  );
  const rows = new Map<string, ErrorRow>();
  for (const { tool = UNNAMED_TOOL, args, output, failureKey, viaShell } of failedCalls) {
    const message = cut(failureKey ?? messageIn(output, viaShell) ?? NO_MESSAGE, 500);
    const kind = kindOf(message, args);
    const key = `${tool}\n${kind}`;
    if (rows.size === MOST_KINDS && !rows.has(key)) continue;
    const example = excerpt(message, EXAMPLE_CHARACTERS);
    entryOf(rows, key, (): ErrorRow => [tool, kind, example, 0, lastFailed.get(tool) ?? true])[3]++;
  }
  return { errors: [...rows.values()] };
}

/** Where a structured result says what went wrong, best first. */
const MESSAGE_KEYS = [
  'error',
  'errors',
  'exception',
  'message',
  'detail',
  'reason',
  'stderr',
  'text',
  'content',
  'output',
  'stdout',
];

function messageIn(output: unknown, viaShell: boolean): string | undefined {
  const value = looseJson(output);
  if (typeof value === 'string') return tellingLine(value, viaShell);
  if (typeof value !== 'object' || value === null) return undefined;
  const named = MESSAGE_KEYS.map((key) => (value as Record<string, unknown>)[key]);
  for (const part of [...named, ...Object.values(value)]) {
    const message = messageIn(part, viaShell);
    if (message !== undefined) return message;
  }
  return undefined;
}

const EXCEPTION = /^(?:E +)?[\w.$]*\w(?:Error|Exception)\b/;
const TROUBLE =
  /error|fail|fatal|panic|denied|refused|invalid|cannot|can't|unable|not.found|no such|no module|timed? ?out/i;
/** What a harness puts round any output. */
const WRAPPING =
  /^(?:<[^>]*>|\d|\W|(?:process |command )?exit(?:ed with)?(?: |_)(?:code|status)|return ?code|output)+$/i;

/** A traceback ends with its cause, and a compiler begins with it. A command that fails may print only its ordinary output. */
function tellingLine(text: string, viaShell: boolean): string | undefined {
  const lines = withoutTerminalCodes(text)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !WRAPPING.test(line));
  const line =
    lines.findLast((each) => EXCEPTION.test(each)) ??
    lines.find((each) => TROUBLE.test(each)) ??
    (viaShell && lines.length > 1 ? undefined : lines[0]);
  // "Error:" may stand on a line of its own.
  const next = line && /^\w+:$/.test(line) ? lines[lines.indexOf(line) + 1] : undefined;
  return (next ? `${line} ${next}` : line)?.replace(/^E +|^[=_*-]{3,} | [=_*-]{3,}$/g, '');
}

const QUOTED = /(?<![\p{L}\p{N}])(?:'[^']*'|"[^"]*"|`[^`]*`|‘[^’]*’|“[^”]*”)(?![\p{L}\p{N}])/gu;
const LIST = /\[[^\]]*,[^\]]*\]?|\{[^}]*\}?/g;
const STATUS_WORD = /^\W*(?:http|status|code|error|errno)\W*$/i;
const IDENTIFIER = /\p{N}|[@/\\]|[\p{L}][._][\p{L}]/u;
const CAPITALISED = /^\p{Lu}\p{Ll}+\W*$/u;

function kindOf(message: string, args: unknown): string {
  // A quotation that opens the message, as in ToolError('no such order'), is the message itself.
  const isName = (quoted: string, at: number): boolean =>
    quoted.split(' ').length < 3 || message.slice(0, at).split(' ').length > 3;
  let text = message.replace(QUOTED, (quoted, at) => (isName(quoted, at) ? GAP : quoted)).replace(LIST, GAP);
  for (const name of namesIn(args)) text = withoutWords(text, name);

  const words = text.replace(/^(?:tool )?error: */i, '').split(/\s+/);
  const kept = words.map((word, index) => {
    const before = words[index - 1] ?? '';
    if (/^\W*\d{1,3}\W*$/.test(word) && STATUS_WORD.test(before)) return word;
    if (EXCEPTION.test(word) || (/^[a-z_]+\W*$/i.test(word) && TROUBLE.test(word))) return word;
    // "No such table: singers", or "Sorry, user Ann Smith is unknown".
    const isLastName = index > 1 && index === words.length - 1 && /\p{Ll}:$/u.test(before);
    const isProperName =
      CAPITALISED.test(word) && /[\p{L},]$/u.test(before) && !/\bNot?\b/.test(`${before} ${word}`);
    return IDENTIFIER.test(word) || isLastName || isProperName ? GAP : word;
  });
  const joined = kept.join(' ').replace(/…(?:[\s\p{P}\p{S}]*…)+/gu, GAP);
  const start = joined.split(' ').slice(0, MOST_WORDS).join(' ');
  return cut(start.replace(/[\s.,:;]+$/, ''), EXAMPLE_CHARACTERS);
}

const NAME_LENGTH = { least: 2, most: 60 };
const MOST_NAMES = 30;

/** An error often repeats what it was asked for: "no flights from paris". The longest come first. */
function namesIn(args: unknown): string[] {
  const texts = (value: unknown): string[] => {
    if (typeof value === 'string') return [value];
    return typeof value === 'object' && value !== null ? Object.values(value).flatMap(texts) : [];
  };
  return texts(parsedArguments(args))
    .filter(({ length }) => length >= NAME_LENGTH.least && length <= NAME_LENGTH.most)
    .slice(0, MOST_NAMES)
    .sort((a, b) => b.length - a.length);
}

function withoutWords(text: string, name: string): string {
  if (!text.includes(name)) return text;
  const literal = name.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');
  return text.replace(new RegExp(`(?<![\\p{L}\\p{N}])${literal}(?![\\p{L}\\p{N}])`, 'gu'), GAP);
}
