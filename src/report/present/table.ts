// What terminals and pages are given to lay out, each in its own way.
import type { Group } from '../../contract/figures.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { NO_FIGURE, percent, range, whole } from './format.js';

/** Filters of the list of runs. */
export type RunFilters = Record<string, string | undefined>;

/** The first column names the row, and the others hold figures. `filters` list each row's runs. */
export type Table = { head: string[]; rows: string[][]; filters?: (RunFilters | undefined)[] };

/** `key` explains the table, and is no reason by itself to show the section. A renderer may draw the `chart`. */
export type Section = {
  title: string;
  key?: string;
  table?: Table;
  notes?: string[];
  chart?: ScoreName | 'recovery' | 'stop' | 'timeline';
};

/** Leaves out the columns that have no figure in any row. */
export function tableOf<Row>(
  rows: readonly Row[],
  columns: Record<string, (row: Row) => string>,
  filtersOf?: (row: Row) => RunFilters | undefined,
): Table {
  const filled = Object.entries(columns).filter(
    ([, cell], index) => index === 0 || rows.some((row) => cell(row) !== NO_FIGURE),
  );
  return {
    head: filled.map(([title]) => title),
    rows: rows.map((row) => filled.map(([, cell]) => cell(row))),
    filters: filtersOf && rows.map(filtersOf),
  };
}

/** For any row that is a part of the runs. */
export const ACCURACY_COLUMNS: Record<string, (row: Omit<Group, 'scores'>) => string> = {
  runs: ({ runs }) => whole(runs),
  labelled: ({ labelled }) => whole(labelled),
  correct: ({ accuracy }) => percent(accuracy),
  '95% interval': range,
};

/** Of sentences that each hold only under a condition, those that do. */
export function thatApply(...sentences: (string | false | null | undefined)[]): string[] {
  return sentences.filter((sentence): sentence is string => Boolean(sentence));
}
