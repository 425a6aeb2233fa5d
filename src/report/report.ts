import { REPORT_FINDING_CODES, type Report } from '../contract/report.js';
import { figuresOf, ownScoreOf, type ReportOptions } from './aggregate/figures.js';
import type { Tally } from './aggregate/tally.js';
import { CHANGE_RULES } from './findings/changes.js';
import { GATE_RULES } from './findings/gates.js';
import { LABEL_RULES } from './findings/labels.js';
import { findingsBy, type Rules } from './findings/rule.js';
import { SCORE_RULES } from './findings/scores.js';
import { trustOf } from './findings/trust.js';
import { WORK_RULES } from './findings/work.js';

const RULES: Required<Rules> = {
  ...CHANGE_RULES,
  ...LABEL_RULES,
  ...SCORE_RULES,
  ...GATE_RULES,
  ...WORK_RULES,
};

export function reportOf(tally: Tally, options: ReportOptions): Report {
  const figures = figuresOf(tally, options);
  const facts = { figures, tally, policy: tally.policy, standing: figures.alerts, score: ownScoreOf(tally) };
  const findings = findingsBy(RULES, REPORT_FINDING_CODES, facts);
  return { ...figures, trust: trustOf(facts, findings), findings };
}
