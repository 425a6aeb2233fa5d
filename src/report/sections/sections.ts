// Everything below the overview, in parts. A section with nothing to show is left out, and so is an empty part.
import type { Report } from '../../contract/report.js';
import type { Section } from '../present/table.js';
import { failureSections } from './failures.js';
import { gateSections } from './gates.js';
import { historySections } from './history.js';
import { scoreSections } from './scores.js';
import { whatIfSections } from './what-if.js';

/** `onGates` are sections that only a holder of the policy can make. */
export function partsOf(report: Report, onGates: Section[] = []): { title: string; sections: Section[] }[] {
  if (report.runs === 0) return [];
  const parts = {
    Failures: failureSections(report),
    Gates: [...gateSections(report), ...whatIfSections(report), ...onGates],
    Scores: scoreSections(report),
    'Releases and labels': historySections(report),
  };
  return Object.entries(parts)
    .map(([title, all]) => ({
      title,
      sections: all.filter(({ table, notes }) => table?.rows.length || notes?.length),
    }))
    .filter(({ sections }) => sections.length > 0);
}
