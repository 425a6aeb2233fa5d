import type { Fold } from '../fold.js';
import type { FindingContext, FindingRule, RaisedFinding } from './finding.js';
import { noEvidence } from './no-evidence.js';

export type { FindingContext, RaisedFinding };

/** Most decisive first. */
const RULES: FindingRule[] = [noEvidence];

/** What is wrong with the run as it stands, most decisive first. */
export function findingsOf(fold: Fold, context: FindingContext): RaisedFinding[] {
  const raised: RaisedFinding[] = [];
  for (const rule of RULES) {
    const finding = rule(fold, context);
    if (finding) raised.push(finding);
  }
  return raised;
}
