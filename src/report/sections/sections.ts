// Everything below the overview, in parts. A section with nothing to show is left out, and so is an empty part.
import type { Report } from '../../contract/report.js';
import type { Section, Sections } from '../present/table.js';
import { FAILURES } from './failures.js';
import { GATES, WHAT_IF } from './gates.js';
import { HISTORY } from './history.js';
import { SCORES } from './scores.js';

export type Titled = Section & { title: string };

/** `ofPolicies` are sections that only a holder of the policy can make. */
export function partsOf(report: Report, ofPolicies: Sections = {}): [title: string, sections: Titled[]][] {
  const gates = { ...GATES, ...WHAT_IF, ...ofPolicies };
  const parts = { Failures: FAILURES, Gates: gates, Scores: SCORES, 'Releases and labels': HISTORY };
  return Object.entries(parts).flatMap(([part, sections]) => {
    const made = Object.entries(sections).map(([title, make]) => ({ title, ...make(report) }));
    const shown = made.filter(({ rows, notes }) => rows?.length || notes?.length);
    return report.runs > 0 && shown.length > 0 ? [[part, shown]] : [];
  });
}
