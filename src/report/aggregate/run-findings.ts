// How often each finding of an assessment fired, on correct and on wrong runs.

import type { Report } from '../../contract/report.js';
import { FINDING_CODES, type FindingCode, type ScoreName } from '../../contract/vocabulary.js';
import type { RunSummary } from '../summary/summary.js';
import { countOutcome, entryOf, noOutcomes, type Outcomes, ratio } from './counting.js';
import { NumberList } from './number-list.js';

export type RunFindingsTally = {
  fired: Map<FindingCode, Outcomes>;
  deciding: Set<FindingCode>;
  failures: NumberList;
  /** What each retry's previous attempt would have to match, by the retry's verdict. */
  retries: Map<boolean | null, NumberList>;
  /** Runs bound by `maxAttempts` that end on a failed check, by attempt. */
  failedAttempts: Map<number, Outcomes>;
};

export function startRunFindings(): RunFindingsTally {
  return {
    fired: new Map(),
    deciding: new Set(['no_progress', 'attempts_exhausted']),
    failures: new NumberList(),
    retries: new Map(),
    failedAttempts: new Map(),
  };
}

/** `followed` is the score whose gate decides the run's answer. */
export function tallyRunFindings(
  tally: RunFindingsTally,
  run: RunSummary,
  correct: boolean | null,
  followed: ScoreName,
): void {
  for (const code of run.informing ?? []) countOutcome(entryOf(tally.fired, code, noOutcomes), correct);
  for (const code of run.deciding ?? []) {
    if (code === 'no_evidence' && isAnswerJudged(run, followed)) continue;
    countOutcome(entryOf(tally.fired, code, noOutcomes), correct);
    tally.deciding.add(code);
  }
  if (!run.failure) return;
  const [own, previous] = run.failure;
  tally.failures.push(own);
  if (previous !== null) entryOf(tally.retries, correct, () => new NumberList()).push(previous);
  if (!run.control) countOutcome(entryOf(tally.failedAttempts, run.attempt, noOutcomes), correct);
}

export function runFindingsOf(
  tally: RunFindingsTally,
  all: Outcomes,
  { maxAttempts, muted }: { maxAttempts: number; muted: readonly FindingCode[] },
): Report['gates']['findings'] {
  const fired = new Map(tally.fired)
    .set('no_progress', withoutProgress(tally))
    .set('attempts_exhausted', exhausted(tally, maxAttempts));
  return FINDING_CODES.map((code) => {
    const outcomes = fired.get(code) ?? noOutcomes();
    return {
      code,
      decides: tally.deciding.has(code),
      muted: muted.includes(code),
      ...outcomes,
      caught: ratio(outcomes.wrong, all.wrong),
      disturbed: ratio(outcomes.correct, all.correct),
    };
  })
    .filter(({ runs }) => runs > 0)
    .sort((a, b) => Number(b.decides) - Number(a.decides) || b.runs - a.runs);
}

function withoutProgress({ fired, failures, retries }: RunFindingsTally): Outcomes {
  const outcomes = { ...(fired.get('no_progress') ?? noOutcomes()) };
  const seen = new Set(retries.size > 0 ? failures.values : []);
  for (const [correct, previous] of retries) {
    for (const failure of previous.values) if (seen.has(failure)) countOutcome(outcomes, correct);
  }
  return outcomes;
}

function exhausted({ failedAttempts }: RunFindingsTally, maxAttempts: number): Outcomes {
  const total = noOutcomes();
  for (const [attempt, { runs, correct, wrong }] of failedAttempts) {
    if (attempt < maxAttempts) continue;
    total.runs += runs;
    total.correct += correct;
    total.wrong += wrong;
  }
  return total;
}

/** Whether the run counts under this finding. `failures` holds the failure that each run of the report ends on. */
export function hasFinding(
  run: RunSummary,
  code: FindingCode,
  {
    followed,
    maxAttempts,
    failures,
  }: { followed: ScoreName; maxAttempts: number; failures: ReadonlySet<number | null> },
): boolean {
  if (code === 'no_evidence' && isAnswerJudged(run, followed)) return false;
  if (code === 'attempts_exhausted')
    return run.failure !== undefined && !run.control && run.attempt >= maxAttempts;
  if (code === 'no_progress' && run.failure && failures.has(run.failure[1])) return true;
  return Boolean(run.deciding?.includes(code) || run.informing?.includes(code));
}

function isAnswerJudged({ showsAnswer }: RunSummary, followed: ScoreName): boolean {
  return showsAnswer === true && followed === 'probability';
}
