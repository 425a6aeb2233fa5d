// Scores that carry little information.
import { sum } from 'simple-statistics';
import type { ScoreBlock } from '../../contract/figures.js';
import type { ReportFinding } from '../../contract/report.js';
import { levelsOf } from '../../statistics/metrics/levels.js';
import { ENOUGH_OF_A_VERDICT, ENOUGH_RUNS, largest } from '../aggregate/counting.js';
import { NumberList } from '../aggregate/number-list.js';
import { counted, decimal, named, percent } from '../present/format.js';
import { type Facts, isSuperseded, SCORE_TITLES } from './rule.js';

const FEW_VALUES = 3;
const NEARLY_ALL = 0.9;

/** The few values that most runs score, and how many runs have a score at all. */
function commonest(scores: ArrayLike<number>): { values: { value: number; runs: number }[]; n: number } {
  const present = new NumberList();
  for (let row = 0; row < scores.length; row++)
    if (!Number.isNaN(scores[row])) present.push(scores[row] ?? 0);
  const { scores: levels, counts, n } = levelsOf(present.values, new Uint8Array(present.values.length));
  const common: { value: number; runs: number }[] = [];
  counts.forEach((runs, level) => {
    if (runs >= n / 100) common.push({ value: levels[level] ?? 0, runs });
  });
  return { values: common.sort((a, b) => b.runs - a.runs).slice(0, FEW_VALUES), n };
}

export function collapsedScores({ figures, tally, score }: Facts): ReportFinding[] {
  // A few values lie in as few bands, which spares a varied score the sort.
  const bands = figures.histograms[score].map(({ runs }) => runs).sort((a, b) => b - a);
  if (sum(bands.slice(0, FEW_VALUES)) < NEARLY_ALL * sum(bands)) return [];
  const { values, n } = commonest(tally.table[score].values);
  const share = sum(values.map(({ runs }) => runs)) / n;
  if (n < ENOUGH_RUNS || share < NEARLY_ALL) return [];
  const listed = values.map(({ value }) => +value.toFixed(3)).join(', ');
  return [
    {
      code: 'collapsed_scores',
      message: `${SCORE_TITLES[score]} takes just ${counted(values.length, 'value')} (${listed}) in ${percent(share)} of runs, so a threshold can hardly separate them.`,
      advice:
        score === 'reported'
          ? 'Let it depend on what the run found, or post the numbers behind it as signals.'
          : 'Post the arguments and the output of each call, so that calls can be told apart.',
      data: { score, values, share },
    },
  ];
}

export function constantToolScore({ tally }: Facts): ReportFinding[] {
  const constant = new Map(
    [...tally.calls.tools].filter(
      ([, { confidence }]) => confidence.count >= ENOUGH_RUNS && confidence.lowest === confidence.highest,
    ),
  );
  return largest(constant, ({ confidence }) => confidence.count).map(([tool, { confidence }]) => ({
    code: 'constant_tool_score',
    message: `Tool ${named(tool)} reports confidence ${confidence.lowest} on all its ${counted(confidence.count, 'call')}.`,
    advice: 'Score each call by what it found, or leave its confidence out.',
    data: { tool, confidence: confidence.lowest, calls: confidence.count },
  }));
}

/** A score whose AUROC is surely below this is little better than a coin. */
const USEFUL_AUROC = 0.6;

/** Whether there are enough runs of both verdicts for AUROC to mean much. */
export function isRankable({ n, accuracy }: ScoreBlock): boolean {
  return Math.round(n * Math.min(accuracy, 1 - accuracy)) >= ENOUGH_OF_A_VERDICT;
}

export function weakScore({ figures, score }: Facts): ReportFinding[] {
  const block = figures.scores[score];
  const ranking = block?.aurocInterval;
  if (!block || !ranking || ranking.high >= USEFUL_AUROC || isSuperseded({ figures, score })) return [];
  return [
    {
      code: 'weak_score',
      message: `${SCORE_TITLES[score]} does not tell correct runs from wrong ones: its AUROC is ${decimal(block.auroc)}, where a coin gets 0.50.`,
      advice:
        'No threshold on it will catch much. Labels train a better score, and a check that can fail, such as a test or a review, helps too.',
      data: { score, auroc: block.auroc, ...ranking },
    },
  ];
}
