// What the calls of many runs add up to: per tool, per stage, and in waste.

import type { Report, Waste } from '../../contract/report.js';
import { type BinOptions, calibrationOf } from '../../statistics/metrics/calibration.js';
import type { CallsSummary, ToolRow, WasteRow } from '../summary/calls.js';
import { entryOf, largest, NumberList, ratio } from './counting.js';

type ToolTally = ReturnType<typeof unusedTool>;

export type CallsTally = { waste: Waste; tools: Map<string, ToolTally>; stages: Map<string, Waste> };

function noWaste(): Waste {
  return { calls: 0, repeated: 0, failed: 0, wasted: 0 };
}

function unusedTool() {
  return {
    runs: 0,
    waste: noWaste(),
    scoreSum: 0,
    evidenceMoved: 0,
    inCorrect: { count: 0, sum: 0 },
    inWrong: { count: 0, sum: 0 },
    confidence: { count: 0, sum: 0, lowest: 1, highest: 0 },
    labelledCalls: undefined as { confidences: NumberList; verdicts: NumberList } | undefined,
  };
}

export function startCalls(): CallsTally {
  return { waste: noWaste(), tools: new Map(), stages: new Map() };
}

export function tallyCalls(tally: CallsTally, summary: CallsSummary, correct: boolean | null): void {
  for (const row of summary.tools ?? []) {
    addWaste(tally.waste, row);
    addTool(entryOf(tally.tools, row[0], unusedTool), row, correct);
  }
  for (const row of summary.stages ?? []) addWaste(entryOf(tally.stages, row[0], noWaste), row);
  for (const [name, confidence, verdict] of summary.labelledCalls ?? []) {
    const tool = entryOf(tally.tools, name, unusedTool);
    tool.labelledCalls ??= { confidences: new NumberList(), verdicts: new NumberList() };
    tool.labelledCalls.confidences.push(confidence);
    tool.labelledCalls.verdicts.push(Number(verdict));
  }
}

function addWaste(waste: Waste, [, calls, repeated, failed, wasted]: WasteRow | ToolRow): void {
  waste.calls += calls;
  waste.repeated += repeated;
  waste.failed += failed;
  waste.wasted += wasted;
}

function addTool(tool: ToolTally, row: ToolRow, correct: boolean | null): void {
  const [, calls, , , , scoreSum, evidenceMoved, confidences] = row;
  tool.runs++;
  addWaste(tool.waste, row);
  tool.scoreSum += scoreSum;
  tool.evidenceMoved += evidenceMoved;
  if (correct !== null) {
    const scores = correct ? tool.inCorrect : tool.inWrong;
    scores.count += calls;
    scores.sum += scoreSum;
  }
  if (confidences) {
    const [count, sum, lowest, highest] = confidences;
    tool.confidence.count += count;
    tool.confidence.sum += sum;
    tool.confidence.lowest = Math.min(tool.confidence.lowest, lowest);
    tool.confidence.highest = Math.max(tool.confidence.highest, highest);
  }
}

export function toolsOf(tally: CallsTally, runsWithEvents: number, options: BinOptions): Report['tools'] {
  return largest(tally.tools, ({ waste }) => waste.calls).map(([tool, own]) => ({
    tool,
    runs: own.runs,
    ...own.waste,
    labelled: own.inCorrect.count + own.inWrong.count,
    meanScore: own.scoreSum / own.waste.calls,
    meanScoreCorrect: ratio(own.inCorrect.sum, own.inCorrect.count),
    meanScoreWrong: ratio(own.inWrong.sum, own.inWrong.count),
    meanConfidence: ratio(own.confidence.sum, own.confidence.count),
    contribution: own.evidenceMoved / runsWithEvents,
    calibration: own.labelledCalls
      ? calibrationOf(own.labelledCalls.confidences.values, own.labelledCalls.verdicts.values, options)
      : null,
  }));
}

export function stagesOf(tally: CallsTally): Report['stages'] {
  return largest(tally.stages, ({ calls }) => calls).map(([stage, waste]) => ({ stage, ...waste }));
}
