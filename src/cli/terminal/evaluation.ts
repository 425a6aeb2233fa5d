import type { Evaluation, GateFigures } from '../../evaluation/evaluate.js';
import type { Ranker, StopRule } from '../../evaluation/replay.js';
import { cost, counted, decimal, NO_FIGURE, percent, whole } from '../../report/present/format.js';
import { type Table, tableOf } from '../../report/present/table.js';
import { choosingSection } from '../../report/sections/gates.js';
import { paragraph, sectionLines, tableLines, titled } from './text.js';

const TITLES: Record<string, string> = {
  runLength: 'fewer calls (baseline)',
  baseRate: 'base rate (baseline)',
  stepCap: 'step cap (baseline)',
  next: 'next (as assessed)',
} satisfies Partial<Record<Ranker | StopRule, string>>;

type Titled<Figures> = Figures & { title: string };

function rowsOf<Figures>(byName: Record<string, Figures | null>): Titled<Figures>[] {
  return Object.entries(byName).flatMap(([name, figures]) =>
    figures ? { ...figures, title: TITLES[name] ?? name } : [],
  );
}

/** Rates here sit close to their bounds, so they get a decimal. */
function finePercent(share: number | null): string {
  return share === null ? NO_FIGURE : `${decimal(100 * share, 1)}%`;
}

export function renderEvaluation(evaluation: Evaluation, costUnit: string): string {
  const { agent, runs, tasks, accuracy, folds, leftOut } = evaluation;
  const gateColumns: Record<string, (row: Titled<GateFigures>) => string> = {
    rule: ({ title }) => title,
    certified: ({ certifiedFolds }) => `${certifiedFolds} of ${folds}`,
    'chosen by cost': ({ estimatedFolds }) =>
      estimatedFolds > 0 ? `${estimatedFolds} of ${folds}` : NO_FIGURE,
    'correct runs': ({ disturbed }) => finePercent(disturbed),
    'wrong runs': ({ caught }) => finePercent(caught),
  };
  const scores = tableOf(rowsOf(evaluation.scores), {
    score: ({ title }) => title,
    runs: (row) => whole(row.runs),
    AUROC: ({ auroc }) => decimal(auroc, 3),
    Brier: ({ brier }) => decimal(brier, 3),
    ECE: ({ ece }) => decimal(ece, 3),
  });
  const stops = tableOf(rowsOf(evaluation.stop), {
    ...gateColumns,
    'cost saved': ({ saved }) => finePercent(saved),
  });
  return [
    ...paragraph(
      `${agent}: ${counted(runs, 'labelled run')} of ${counted(tasks, 'task')}, ${percent(accuracy)} correct. Each of ${folds} folds was replayed under a policy fitted on the others.`,
    ),
    ...(leftOut > 0
      ? paragraph(`Left out: ${counted(leftOut, 'run')} that a gate stopped, or could have.`)
      : []),
    ...titled(
      'Scores (AUROC: higher is better, 0.5 is chance; Brier and ECE: lower is better)',
      tableLines(scores),
    ),
    ...titled('Recovery would have fired on', tableLines(tableOf(rowsOf(evaluation.recovery), gateColumns))),
    ...titled('With few labels, recovery would have fired on', tableLines(learningTable(evaluation))),
    ...titled('Stopping would have cut short', tableLines(stops)),
    ...sectionLines(choosingSection(evaluation.choosing, costUnit)),
    ...titled('Cost of a run, with its recovery and wrong answers', costLines(evaluation.cost, costUnit)),
    '',
    ...paragraph('Where a fold had too few runs to certify a gate, its default was replayed.'),
  ].join('\n');
}

function learningTable({ learning, folds }: Evaluation): Table {
  return tableOf(learning, {
    labels: ({ labels }) => whole(labels),
    certified: ({ certifiedFolds }) => `${certifiedFolds} of ${folds}`,
    'correct runs': ({ served }) => finePercent(served.disturbed),
    'wrong runs': ({ served }) => finePercent(served.caught),
    'step cap: correct': ({ stepCap }) => finePercent(stepCap?.disturbed ?? null),
    'step cap: wrong': ({ stepCap }) => finePercent(stepCap?.caught ?? null),
  });
}

function costLines(costs: Evaluation['cost'], unit: string): string[] {
  if (!costs) return [];
  const { gates, never, always, fixed } = costs.rules;
  const rules = {
    'the recommended gate': gates,
    'never recover': never,
    'always recover': always,
    'recover below 0.7': fixed,
  };
  const rows = Object.entries(rules).map(([rule, mean]) => [rule, cost(mean, unit, 4)]);
  return [
    ...tableLines({ head: ['rule', 'cost'], rows }),
    ...paragraph(`Where none ran, ${costs.recovery}.`, 2),
  ];
}
