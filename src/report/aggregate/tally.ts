import type { Policy } from '../../contract/policy.js';
import type { ServedPolicies } from '../../contract/rules/eligibility.js';
import { isUngated, servedUpTo, wasCutShort } from '../../contract/rules/eligibility.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { answerByScore } from '../../decision/decide.js';
import { inForce } from '../../decision/gates.js';
import { probabilityOf } from '../../decision/model.js';
import type { TraitTable } from '../patterns/trait-table.js';
import { startTraitTable, tallyTraits } from '../patterns/trait-table.js';
import type { RunSummary } from '../summary/summary.js';
import { type CallsTally, startCalls, tallyCalls } from './calls.js';
import { countOutcome, entryOf, noOutcomes, type Outcomes } from './counting.js';
import { type JudgeTally, startJudge, tallyJudge } from './judge.js';
import { addTo } from './merge.js';
import { type RecoveryTally, startRecovery, tallyRecovery } from './recovery.js';
import { type RunFindingsTally, startRunFindings, tallyRunFindings } from './run-findings.js';
import { codeOfName, GATING, type RunTable, startRunTable, VERDICT } from './run-table.js';
import type { SavingsTally } from './savings.js';
import { startSavings, tallySavings } from './savings.js';
import { followedGates } from './served.js';
import { type SignalsTally, tallySignals } from './signals.js';
import { tallyVersion, type VersionsTally } from './versions.js';
import { startWhatIf, tallyWhatIf, type WhatIfTally } from './what-if.js';

export type IntentTally = { runs: number; falseSuccess: number };

/** Counters and columns, never summaries, so that it holds millions of runs. */
export type Tally = {
  /** The policy that the report is made under. */
  policy: Policy;
  served: ServedPolicies;
  all: Outcomes;
  /** Runs in which the agent says that it succeeded. */
  claims: Outcomes;
  selfLabelled: number;
  /** Runs whose only verdict is that of a judge that the audit refutes. */
  refuted: number;
  judge: JudgeTally;
  versions: VersionsTally;
  withReported: number;
  evidence: { runs: number; firstSum: number; lastSum: number };
  intents: Map<string, IntentTally>;
  attempts: Map<number, Outcomes>;
  table: RunTable;
  traits: TraitTable;
  calls: CallsTally;
  signals: SignalsTally;
  recovery: RecoveryTally;
  runFindings: RunFindingsTally;
  whatIf: WhatIfTally;
  savings: SavingsTally;
  /** The ids of the runs that could not be scored. */
  unscored: Set<string>;
};

export function startTally(policy: Policy): Tally {
  return {
    policy,
    served: servedUpTo(policy),
    all: noOutcomes(),
    claims: noOutcomes(),
    selfLabelled: 0,
    refuted: 0,
    judge: startJudge(),
    versions: new Map(),
    withReported: 0,
    evidence: { runs: 0, firstSum: 0, lastSum: 0 },
    intents: new Map(),
    attempts: new Map(),
    table: startRunTable(),
    traits: startTraitTable(),
    calls: startCalls(),
    signals: new Map(),
    recovery: startRecovery(),
    runFindings: startRunFindings(),
    whatIf: startWhatIf(),
    savings: startSavings(),
    unscored: new Set(),
  };
}

/** Adds later runs, tallied under the same policy. */
export function addTally(tally: Tally, { policy: _policy, served: _served, ...part }: Tally): Tally {
  addTo<Omit<Tally, 'policy' | 'served'>>(tally, part);
  return tally;
}

/** Runs come oldest first. `probability` must come from a model that did not see the run. */
export function tallyRun(tally: Tally, run: RunSummary, probability: number | null): void {
  const correct = countedVerdict(tally.policy, run);
  if (!wasCutShort(run)) tallyJudge(tally.judge, run);
  if (!wasCutShort(run) && correct !== run.correct) tally.refuted++;
  const first = firstAnswerScores(tally.policy, run, probability);
  const byScore = answerByScore(tally.policy, run.intent, first);
  const fires = byScore.answer !== 'accept';
  const ungated = isUngated(run, tally.served);
  countOutcome(tally.all, correct);
  countOutcome(entryOf(tally.attempts, run.attempt, noOutcomes), correct);
  if (run.claimed) countOutcome(tally.claims, correct);
  if (run.selfLabelled) tally.selfLabelled++;
  if (run.reported !== null) tally.withReported++;
  if (run.path) {
    tally.evidence.runs++;
    tally.evidence.firstSum += run.path.firstEvidence;
    tally.evidence.lastSum += run.evidence;
  }
  addRow(tally, run, { probability, correct, fires, ungated });
  tallyTraits(tally.traits, run, correct);
  tallyCalls(tally.calls, run, correct);
  tallySignals(tally.signals, run.features.named, correct);
  tallyRecovery(tally.recovery, run, correct);
  tallyRunFindings(tally.runFindings, run, correct, byScore.score);
  const handsOver = wasCutShort(run) && wasHandedOver(tally.policy, run, byScore.answer === 'escalate');
  tallySavings(tally.savings, run, correct, { probability: first.probability, fires, handsOver });
  if (correct !== null && ungated) tallyWhatIf(tally.whatIf, run, { scores: first, fires }, correct);
}

/**
 * The verdict that figures rest on. What a stopped run would have come to is unknown, whatever was
 * said of its unfinished work, and the word of a judge that the audit refutes is none.
 */
function countedVerdict({ judgeRefuted }: Policy, run: RunSummary): boolean | null {
  return wasCutShort(run) || (judgeRefuted && run.judge?.audited === false) ? null : run.correct;
}

/** A run that was cut short does not say whether that was in mid-course or at its answer, so this goes by the gates that it had. */
function wasHandedOver(policy: Policy, { answered, calls, intent }: RunSummary, escalates: boolean): boolean {
  const { recovery, stop } = followedGates(policy, intent);
  const couldStop = inForce(stop) && Boolean(stop.threshold);
  if (calls === 0) return true;
  return answered ? Boolean(recovery.handOver) || !couldStop : escalates && !couldStop;
}

/** The run's scores when it would have answered: before any recovery. */
export function firstAnswerScores(
  policy: Policy,
  run: RunSummary,
  probability: number | null,
): Record<ScoreName, number | null> {
  if (!run.recovery) return { reported: run.reported, evidence: run.path ? run.evidence : null, probability };
  const { reported, evidence, features } = run.recovery.first;
  return { reported, evidence, probability: probabilityOf(policy, features) ?? probability };
}

type Judged = { probability: number | null; correct: boolean | null; fires: boolean; ungated: boolean };

function addRow(
  { table, intents, versions }: Tally,
  run: RunSummary,
  { probability, correct, fires, ungated }: Judged,
): void {
  const intent = entryOf(intents, run.intent, () => ({ runs: 0, falseSuccess: 0 }));
  intent.runs++;
  if (run.claimed && correct === false) intent.falseSuccess++;
  const unknown = wasCutShort(run) ? VERDICT.stopped : VERDICT.unlabelled;
  table.verdict.push(correct === null ? unknown : Number(correct));
  table.reported.push(run.reported ?? Number.NaN);
  table.evidence.push(run.path ? run.evidence : Number.NaN);
  table.probability.push(probability ?? Number.NaN);
  table.at.push(run.at);
  table.undated.push(Number(run.undated === true));
  table.calls.push(run.calls);
  table.intent.push(codeOfName(run.intent));
  tallyVersion(versions, run);
  table.version.push(codeOfName(run.version));
  table.task.push(run.task);
  table.gating.push(run.control ? GATING.control : ungated ? GATING.ungated : GATING.gated);
  table.fires.push(Number(fires));
}
