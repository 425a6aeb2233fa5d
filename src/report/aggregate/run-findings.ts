// How often each finding of an assessment fired, on correct and on wrong runs.

import type { Policy } from '../../contract/policy.js';
import type { Report } from '../../contract/report.js';
import { FINDING_CODES, type FindingCode, type ScoreName } from '../../contract/vocabulary.js';
import { maxAttemptsOf } from '../../decision/thresholds.js';
import type { RunSummary } from '../summary/summary.js';
import { countOutcome, entryOf, NumberList, noOutcomes, type Outcomes, ratio } from './counting.js';

export type RunFindingsTally = ReturnType<typeof startRunFindings>;

export function startRunFindings() {
  return {
    fired: new Map<FindingCode, Outcomes>(),
    deciding: new Set<FindingCode>(['no_progress']),
    failures: new NumberList(),
    /** What each retry's previous attempt would have to match, by the retry's verdict. */
    retries: new Map<boolean | null, NumberList>(),
  };
}

/**
 * Those that hold the run back under the policy, but for a `no_progress` that takes the other runs to see.
 * `followed` is the score whose gate decides its answer.
 */
export function decidingFindings(policy: Policy, run: RunSummary, followed: ScoreName): FindingCode[] {
  const isAnswerJudged = run.showsAnswer && followed === 'probability';
  const codes = (run.deciding ?? []).filter((code) => code !== 'no_evidence' || !isAnswerJudged);
  const isExhausted = run.failure && !run.control && run.attempt >= maxAttemptsOf(policy);
  return isExhausted ? [...codes, 'attempts_exhausted'] : codes;
}

export function tallyRunFindings(
  tally: RunFindingsTally,
  run: RunSummary,
  correct: boolean | null,
  deciding: FindingCode[],
): void {
  for (const code of deciding) tally.deciding.add(code);
  for (const code of [...deciding, ...(run.informing ?? [])])
    countOutcome(entryOf(tally.fired, code, noOutcomes), correct);
  if (!run.failure) return;
  const [own, previous] = run.failure;
  tally.failures.push(own);
  if (previous !== null) entryOf(tally.retries, correct, () => new NumberList()).push(previous);
}

export function runFindingsOf(
  tally: RunFindingsTally,
  all: Outcomes,
  { settings }: Policy,
): Report['gates']['findings'] {
  const fired = new Map(tally.fired).set('no_progress', withoutProgress(tally));
  return FINDING_CODES.flatMap((code) => {
    const outcomes = fired.get(code);
    if (!outcomes?.runs) return [];
    const [decides, muted] = [tally.deciding.has(code), settings.mutedFindings.includes(code)];
    const [caught, disturbed] = [ratio(outcomes.wrong, all.wrong), ratio(outcomes.correct, all.correct)];
    return { code, decides, muted, ...outcomes, caught, disturbed };
  }).sort((a, b) => Number(b.decides) - Number(a.decides) || b.runs - a.runs);
}

function withoutProgress({ fired, failures, retries }: RunFindingsTally): Outcomes {
  const outcomes = { ...(fired.get('no_progress') ?? noOutcomes()) };
  const seen = new Set(retries.size > 0 ? failures.values : []);
  for (const [correct, previous] of retries) {
    for (const failure of previous.values) if (seen.has(failure)) countOutcome(outcomes, correct);
  }
  return outcomes;
}
