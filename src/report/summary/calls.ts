// What a summary keeps of a run's calls.

import type { Label } from '../../contract/label.js';
import { independentVerdict } from '../../contract/rules/verdict.js';
import { type ScoredCall, wentWrong } from '../../scoring/calls/call.js';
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

export type CallsSummary = {
  tools?: ToolRow[];
  stages?: WasteRow[];
  labelledCalls?: [tool: string, confidence: number, correct: boolean][];
};

export const UNNAMED_TOOL = '(unnamed)';

/** Six decimals keep stored summaries short, and are more than any sum over calls needs. */
export function brief(value: number): number {
  return Math.round(value * 1e6) / 1e6;
}

export function summariseCalls({ state, scores }: Trajectory, labels: readonly Label[]): CallsSummary {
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
    if (stage !== null)
      countCall(
        entryOf(stages, stage, (): WasteRow => [stage, 0, 0, 0, 0]),
        call,
      );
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

function labelledCallsOf(
  calls: readonly ScoredCall[],
  labels: readonly Label[],
): [string, number, boolean][] {
  const byEvent = new Map<string | undefined, Label[]>();
  for (const label of labels) entryOf(byEvent, label.event, (): Label[] => []).push(label);
  return calls.flatMap(({ id, tool, confidence }): [string, number, boolean][] => {
    const correct = independentVerdict(byEvent.get(id) ?? [], id);
    return correct === null || confidence === null ? [] : [[tool ?? UNNAMED_TOOL, confidence, correct]];
  });
}
