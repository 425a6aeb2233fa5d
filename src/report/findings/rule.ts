import type { AlertCode } from '../../contract/alerts.js';
import type { Policy } from '../../contract/policy.js';
import type { ReportFinding } from '../../contract/report.js';
import { inForce } from '../../decision/gates.js';
import type { Figures } from '../aggregate/figures.js';
import type { Tally } from '../aggregate/tally.js';

export type Facts = {
  figures: Figures;
  tally: Tally;
  policy: Policy;
  standing: readonly AlertCode[];
  /** The score that speaks for the agent. */
  score: 'reported' | 'evidence';
};

/** Looks for one kind of trouble across runs. */
export type Rule = (facts: Facts) => ReportFinding[];

export const SCORE_TITLES = { reported: "The agent's confidence", evidence: 'The evidence score' } as const;

/** Advice on what to gate on must name the gate that the agent is served, and no other. */
export function followServed({ figures: { served } }: Facts): string {
  return inForce(served.gates.recovery)
    ? `Follow the assessments, which use the fitted threshold on ${served.score}.`
    : 'Follow the assessments, which move to a fitted threshold once there are labels enough.';
}

/** Evidence is our score and not the agent's, so its faults no longer matter once `probability` clearly ranks better. */
export function isSuperseded({ figures: { scores }, score }: Pick<Facts, 'figures' | 'score'>): boolean {
  return (
    score === 'evidence' && (scores.probability?.aurocInterval?.low ?? 0) > (scores.evidence?.auroc ?? 1)
  );
}
