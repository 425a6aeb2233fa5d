// A model judge's verdicts, against those of the more trusted sources that audited some of them.

import type { Judge } from '../../contract/report.js';
import { predictionPoweredShare, type Stratum } from '../../statistics/bounds/intervals.js';
import { Correlation } from '../../statistics/metrics/correlation.js';
import type { RunSummary } from '../summary/summary.js';
import { ratio } from './counting.js';

export type JudgeTally = {
  passed: Stratum;
  failed: Stratum;
  /** Whether a run was audited, against its score and against the judge's verdict. A random audit follows neither. */
  auditFollows: Record<'score' | 'verdict', Correlation>;
};

export function startJudge(): JudgeTally {
  const stratum = (): Stratum => ({ cases: 0, checked: { count: 0, n: 0 } });
  const auditFollows = { score: new Correlation(), verdict: new Correlation() };
  return { passed: stratum(), failed: stratum(), auditFollows };
}

export function tallyJudge(tally: JudgeTally, { judge, correct, reported, evidence }: RunSummary): void {
  if (!judge) return;
  const stratum = judge.passed ? tally.passed : tally.failed;
  stratum.cases++;
  tally.auditFollows.score.add(Number(judge.audited), reported ?? evidence);
  tally.auditFollows.verdict.add(Number(judge.audited), Number(judge.passed));
  if (!judge.audited) return;
  stratum.checked.n++;
  if (correct) stratum.checked.count++;
}

export function judgeOf({ passed, failed }: JudgeTally): Judge | null {
  const judged = passed.cases + failed.cases;
  if (judged === 0) return null;
  const audited = passed.checked.n + failed.checked.n;
  const correct = passed.checked.count + failed.checked.count;
  return {
    judged,
    audited,
    sensitivity: ratio(passed.checked.count, correct),
    specificity: ratio(failed.checked.n - failed.checked.count, audited - correct),
    passed: passed.cases / judged,
    accuracy:
      audited > 0 ? predictionPoweredShare(passed, failed) : { estimate: null, low: null, high: null },
  };
}
