import type { Policy } from '../../contract/policy.js';
import type { ReportFinding } from '../../contract/report.js';
import type { AlertCode } from '../../contract/vocabulary.js';
import { inForce } from '../../decision/gates.js';
import type { Figures } from '../aggregate/figures.js';
import type { Tally } from '../aggregate/tally.js';

/** `standing` holds the alerts that are raised already, and `score` is the one that speaks for the agent. */
export type Facts = {
  figures: Figures;
  tally: Tally;
  policy: Policy;
  standing: readonly AlertCode[];
  score: 'reported' | 'evidence';
};

type Code = ReportFinding['code'];
export type Seen = Omit<ReportFinding, 'code'>;

/** For each code, the rule that looks for that kind of trouble across runs. It may see none, one or several. */
export type Rules<Given = Facts> = Partial<Record<Code, (facts: Given) => Seen | Seen[] | null>>;

export function findingsBy<Given>(
  rules: Rules<Given>,
  codes: readonly Code[],
  facts: Given,
): ReportFinding[] {
  return codes.flatMap((code) => [rules[code]?.(facts) ?? []].flat().map((seen) => ({ code, ...seen })));
}

/** Advice on what to gate on must name the gate that the agent is served, and no other. */
export function followServed({ figures: { served } }: Facts): string {
  return inForce(served.gates.recovery)
    ? `Follow the assessments, which use the fitted threshold on ${served.score}.`
    : 'Follow the assessments, which move to a fitted threshold once there are labels enough.';
}
