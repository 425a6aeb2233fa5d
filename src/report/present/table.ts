// What terminals and pages are given to lay out, each in its own way.
import type { Group } from '../../contract/figures.js';
import type { Report } from '../../contract/report.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { NO_FIGURE, percent, range, whole } from './format.js';

/** A count of runs, with the filters that list exactly those. */
export type RunList = { count?: number; filters: Record<string, string | undefined> };

/** A number is a count, and null a figure that is undefined. */
export type Cell = string | number | null | undefined | RunList;

/** Cells by the title of their column. The first names the row. */
export type Row = Record<string, Cell>;

/** `key` explains the rows, and is no reason by itself to show the section. A renderer may draw the `chart`. */
export type Section = {
  key?: string;
  rows?: Row[];
  notes?: string[];
  chart?: ScoreName | 'recovery' | 'stop' | 'timeline';
};

/** What makes each section, by its title. */
export type Sections = Record<string, (report: Report) => Section>;

/** Something to fix or to do. */
export type Item = {
  text: string;
  /** Findings that say the same in other ways. */
  more?: string[];
  advice?: string;
  codes?: string[];
  tag?: 'alert' | 'change' | 'growing' | 'possible';
  runs?: RunList;
  /** Where on the service it is done. */
  action?: 'label' | 'audit' | 'settings';
};

/** The answer to one of the overview's questions. `status` is that of a gate in the headline. */
export type Answer = {
  question: string;
  headline?: string;
  status?: string;
  lines: string[];
  items?: Item[];
};

export function cellText(cell: Cell): string {
  if (typeof cell === 'string') return cell;
  return whole((typeof cell === 'number' ? cell : cell?.count) ?? null);
}

/** The titles of the columns that have a figure in any row. */
export function columnsOf(rows: readonly Record<string, unknown>[]): string[] {
  return Object.keys(rows[0] ?? {}).filter((title) =>
    rows.some((row) => (row[title] ?? NO_FIGURE) !== NO_FIGURE),
  );
}

/** For any row that is a part of the runs. */
export function accuracyCells(part: Omit<Group, 'scores'>): Row {
  return {
    runs: part.runs,
    labelled: part.labelled,
    correct: percent(part.accuracy),
    '95% interval': range(part),
  };
}
