import { REPORT_FINDING_CODES, type Report } from '../contract/report.js';
import { figuresOf, ownScoreOf, type ReportOptions } from './aggregate/figures.js';
import type { Tally } from './aggregate/tally.js';
import { calibrationGap } from './findings/calibration-gap.js';
import { noControlRuns, unevenGate } from './findings/certificates.js';
import { changes } from './findings/changes.js';
import { needlessRecovery, noisyFindings, recoveryHurts } from './findings/gates.js';
import { biasedJudge, lopsidedAudit, unauditedJudge } from './findings/judge.js';
import { falseSuccess, fewFailures, lopsidedLabels, selfReported } from './findings/labels.js';
import { leakySignal } from './findings/leaky-signal.js';
import type { Rule } from './findings/rule.js';
import { collapsedScores, constantToolScore, weakScore } from './findings/scores.js';
import { tracksLength } from './findings/tracks-length.js';
import { trustOf } from './findings/trust.js';
import { failingTools, unverified, warningSigns, wastedCalls } from './findings/work.js';

export { startTally, tallyRun } from './aggregate/tally.js';

const RULES: Rule[] = [
  biasedJudge,
  calibrationGap,
  changes,
  collapsedScores,
  constantToolScore,
  failingTools,
  falseSuccess,
  fewFailures,
  leakySignal,
  lopsidedLabels,
  lopsidedAudit,
  needlessRecovery,
  noControlRuns,
  noisyFindings,
  recoveryHurts,
  selfReported,
  tracksLength,
  unauditedJudge,
  unevenGate,
  unverified,
  warningSigns,
  wastedCalls,
  weakScore,
];

export function reportOf(tally: Tally, options: ReportOptions): Report {
  const figures = figuresOf(tally, options);
  const facts = {
    figures,
    tally,
    policy: tally.policy,
    standing: options.standing ?? [],
    score: ownScoreOf(tally),
  };
  const findings = RULES.flatMap((rule) => rule(facts)).sort(
    (a, b) => REPORT_FINDING_CODES.indexOf(a.code) - REPORT_FINDING_CODES.indexOf(b.code),
  );
  return { ...figures, trust: trustOf(facts, findings), findings };
}
