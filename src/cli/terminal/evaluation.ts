import type { Evaluation, Firing, GateFigures, Ranker } from '../../evaluation/evaluate.js';
import type { StopRule } from '../../evaluation/replay.js';
import { cost, counted, decimal, percent, thatApply } from '../../report/present/format.js';
import type { Row, Section } from '../../report/present/table.js';
import { choosingSection } from '../../report/sections/gates.js';
import { paragraph, sectionLines } from './text.js';

const TITLES: Record<string, string> = {
  runLength: 'fewer calls (baseline)',
  baseRate: 'base rate (baseline)',
  stepCap: 'step cap (baseline)',
  next: 'next (as assessed)',
  gates: 'the recommended gate',
  asked: 'asked, at a call an answer',
  notAsked: 'not asked',
  never: 'never recover',
  always: 'always recover',
  fixed: 'recover below 0.7',
} satisfies Partial<
  Record<Ranker | StopRule | keyof NonNullable<Evaluation['cost']>['rules'] | 'asked' | 'notAsked', string>
>;

function rowsOf<Figures>(byName: Record<string, Figures | null>, cellsOf: (figures: Figures) => Row): Row[] {
  return Object.entries(byName).flatMap(([name, figures]) =>
    figures === null ? [] : { rule: TITLES[name] ?? name, ...cellsOf(figures) },
  );
}

/** Rates here sit close to their bounds, so they get a decimal. */
function fine(share: number | null | undefined): string | null {
  return typeof share === 'number' ? `${decimal(100 * share, 1)}%` : null;
}

function firingCells({ disturbed, caught }: Firing): Row {
  return { 'correct runs': fine(disturbed), 'wrong runs': fine(caught) };
}

export function renderEvaluation(evaluation: Evaluation, costUnit: string): string {
  const { agent, runs, tasks, accuracy, folds, leftOut, learning, cost: costs } = evaluation;
  const gateCells = (gate: GateFigures): Row => ({
    certified: `${gate.certifiedFolds} of ${folds}`,
    'chosen by cost': gate.estimatedFolds > 0 ? `${gate.estimatedFolds} of ${folds}` : null,
    ...firingCells(gate),
  });
  const sections: Record<string, Section> = {
    'Scores (AUROC: higher is better, 0.5 is chance; Brier and ECE: lower is better)': {
      rows: rowsOf(evaluation.scores, ({ runs, auroc, brier, ece }) => {
        return { runs, AUROC: decimal(auroc, 3), Brier: decimal(brier, 3), ECE: decimal(ece, 3) };
      }),
    },
    'Recovery would have fired on': { rows: rowsOf(evaluation.recovery, gateCells) },
    'With and without the judge, the served gate would have fired on': {
      rows: rowsOf(evaluation.secondOpinion ?? {}, firingCells),
    },
    'With few labels, recovery would have fired on': {
      rows: learning.map(({ labels, certifiedFolds, served, stepCap }) => ({
        labels,
        certified: `${certifiedFolds} of ${folds}`,
        ...firingCells(served),
        'step cap: correct': fine(stepCap?.disturbed),
        'step cap: wrong': fine(stepCap?.caught),
      })),
    },
    'Stopping would have cut short': {
      rows: rowsOf(evaluation.stop, (stop) => ({ ...gateCells(stop), 'cost saved': fine(stop.saved) })),
    },
    'Choosing among attempts': choosingSection(evaluation.choosing, costUnit),
    'Cost of a run, with its recovery and wrong answers': {
      key: `Where none ran, ${costs?.recovery}.`,
      rows: rowsOf<number>(costs?.rules ?? {}, (mean) => ({ cost: cost(mean, costUnit, 4) })),
    },
  };
  const opening = thatApply(
    `${agent}: ${counted(runs, 'labelled run')} of ${counted(tasks, 'task')}, ${percent(accuracy)} correct. Each of ${folds} folds was replayed under a policy fitted on the others. Where a fold had too few runs to certify a gate, its default was replayed.`,
    leftOut > 0 && `Left out: ${counted(leftOut, 'run')} that a gate stopped, or could have.`,
  );
  const lines = Object.entries(sections).flatMap(([title, section]) => sectionLines({ title, ...section }));
  return [...opening.flatMap((text) => paragraph(text)), ...lines].join('\n');
}
