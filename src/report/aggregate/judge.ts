// A model judge's verdicts, against those of the more trusted sources that audited some of them.

import type { Policy } from '../../contract/policy.js';
import type { Judge, Report } from '../../contract/report.js';
import { recommendedOf } from '../../decision/gates.js';
import { readsJudge, statesOf } from '../../decision/model.js';
import { predictionPoweredShare, type Stratum } from '../../statistics/bounds/intervals.js';
import { addPair, noPairs } from '../../statistics/metrics/correlation.js';
import { NOT, traitsOf } from '../patterns/traits.js';
import type { RunSummary } from '../summary/summary.js';
import { ratio } from './counting.js';

export type JudgeTally = ReturnType<typeof startJudge>;

export function startJudge() {
  const stratum = (): Stratum => ({ cases: 0, checked: { count: 0, n: 0 } });
  return {
    passed: stratum(),
    failed: stratum(),
    /** Whether a run was audited, against its score and against the judge's verdict. A random audit follows neither. */
    auditFollows: { score: noPairs(), verdict: noPairs() },
    /** Its reasons for the newest wrong runs, by their ids. */
    doubts: new Map<string, { reason: string; traits: Set<string> }>(),
  };
}

const MOST_DOUBTS = 1_000;

export function tallyJudge(tally: JudgeTally, run: RunSummary): void {
  const { judge, doubt, correct, reported, evidence } = run;
  if (!judge) return;
  const { doubts } = tally;
  if (doubt && !correct) doubts.set(doubt.run, { reason: doubt.reason, traits: new Set(traitsOf(run)) });
  if (doubts.size > MOST_DOUBTS) doubts.delete(doubts.keys().next().value ?? '');
  const stratum = judge.passed ? tally.passed : tally.failed;
  stratum.cases++;
  addPair(tally.auditFollows.score, Number(judge.audited), reported ?? evidence);
  addPair(tally.auditFollows.verdict, Number(judge.audited), Number(judge.passed));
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

/** The newest, of all wrong runs or of those in a pattern. */
export function doubtsOf({ doubts }: JudgeTally, most: number, pattern?: string): Pick<Report, 'doubts'> {
  const found = [...doubts].filter(
    ([, { traits }]) =>
      !pattern || (pattern.startsWith(NOT) ? !traits.has(pattern.slice(NOT.length)) : traits.has(pattern)),
  );
  const newest = found.slice(-most).reverse();
  return newest.length > 0 ? { doubts: newest.map(([run, { reason }]) => ({ run, reason })) } : {};
}

export function secondOpinionOf(policy: Policy): Pick<Report, 'secondOpinion'> {
  const [caught, caughtWithout] = [true, false].map((asked) => {
    const state = [policy, ...statesOf(policy)].find((each) => readsJudge(each) === asked);
    return state?.gates.recovery[recommendedOf(state)].caught;
  });
  if (typeof caught !== 'number' || typeof caughtWithout !== 'number') return {};
  return { secondOpinion: { caught, caughtWithout, served: readsJudge(policy) } };
}
