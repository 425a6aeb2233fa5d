import type { Policy } from '../../contract/policy.js';
import { isUngated, wasCutShort } from '../../contract/rules/eligibility.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { type GateAnswer, gateAnswerOf, isBelow } from '../../decision/decide.js';
import { probabilityOf } from '../../decision/model.js';
import { judgeIn, judgeScoreIn } from '../../scoring/features/known.js';
import type { TraitTable } from '../patterns/trait-table.js';
import { startTraitTable, tallyTraits } from '../patterns/trait-table.js';
import { answersIn, isJudgedOnly, type RunSummary } from '../summary/summary.js';
import { type CallsTally, startCalls, tallyCalls } from './calls.js';
import { countOutcome, entryOf, noOutcomes, type Outcomes } from './counting.js';
import { type JudgeTally, startJudge, tallyJudge } from './judge.js';
import { addTo } from './merge.js';
import { type RecoveryTally, startRecovery, tallyRecovery } from './recovery.js';
import {
  decidingFindings,
  type RunFindingsTally,
  startRunFindings,
  tallyRunFindings,
} from './run-findings.js';
import { codeOfName, ENDING, GATING, type RunTable, startRunTable, VERDICT } from './run-table.js';
import type { SavingsTally } from './savings.js';
import { startSavings, tallySavings } from './savings.js';
import { type SignalsTally, tallySignals } from './signals.js';
import { tallyVersion, type VersionsTally } from './versions.js';
import { startWhatIf, tallyWhatIf, type WhatIfTally } from './what-if.js';

export type IntentTally = { runs: number; falseSuccess: number };

/** Counters and columns, never summaries, so that it holds millions of runs. */
export type Tally = {
  /** The policy that the report is made under. */
  policy: Policy;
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
export function addTally(tally: Tally, { policy: _policy, ...part }: Tally): Tally {
  addTo<Omit<Tally, 'policy'>>(tally, part);
  return tally;
}

/** Runs come oldest first. `probability` must come from a model that did not see the run. */
export function tallyRun(tally: Tally, run: RunSummary, probability: number | null): void {
  const correct = countedVerdict(tally.policy, run);
  if (!wasCutShort(run)) tallyJudge(tally.judge, run);
  if (!wasCutShort(run) && correct !== run.correct) tally.refuted++;
  const first = firstAnswerOf(tally.policy, run, probability);
  const fires = first.answer !== 'accept';
  const ungated = isUngated(run);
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
  tallyRunFindings(tally.runFindings, run, correct, decidingFindings(tally.policy, run, first.gate.score));
  // What a gate did is set against the gate of that time, and not today's.
  const fired = run.reading ? isBelow(run.reading.value, run.reading.threshold) : fires;
  const delivered = believedVerdict(tally.policy, run);
  tallySavings(tally.savings, run, delivered, { probability: first.scores.probability, fires: fired });
  const marksOwnWork = isJudgedOnly(run) && first.scores.judge !== null;
  if (correct !== null && ungated && !marksOwnWork)
    tallyWhatIf(tally.whatIf, run, { scores: first.scores, fires }, correct);
}

/** The word of a judge that the audit refutes is none. */
function believedVerdict({ judgeRefuted }: Policy, run: RunSummary): boolean | null {
  return judgeRefuted && isJudgedOnly(run) ? null : run.correct;
}

/** The verdict that figures rest on. The label of a run that was cut short judges whoever took it over. */
function countedVerdict(policy: Policy, run: RunSummary): boolean | null {
  return wasCutShort(run) ? null : believedVerdict(policy, run);
}

/** What the served gate says when the run asks to answer: the first time that it fires, or else the last. */
export function firstAnswerOf(
  policy: Policy,
  run: RunSummary,
  heldOut: number | null,
): GateAnswer & { scores: Record<ScoreName, number | null> } {
  const said = answersIn(run).map((state) => {
    const probability =
      run.answers || (isJudgedOnly(run) && judgeIn(state.features))
        ? probabilityOf(policy, state.features)
        : heldOut;
    const scores = {
      reported: state.reported,
      evidence: state.evidence,
      probability,
      judge: judgeScoreIn(state.features),
    };
    return { scores, ...gateAnswerOf(policy, run.intent, state, probability) };
  });
  return said.reduce((first, later) => (first.answer === 'accept' ? later : first));
}

function endingOf(run: RunSummary, correct: boolean | null, fires: boolean): number {
  const { intervention, reading, outcome } = run;
  if (correct !== null) return isJudgedOnly(run) ? ENDING.judged : ENDING.finished;
  if (outcome !== 'crashed' && outcome !== 'stopped') return ENDING.finished;
  if (outcome === 'crashed' || isUngated(run)) return ENDING.failed;
  if (intervention?.kind === 'stopped') return ENDING.stopped;
  return (reading ? isBelow(reading.value, reading.threshold) : fires) ? ENDING.handedOver : ENDING.failed;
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
  table.judge.push(judgeScoreIn(run.features) ?? Number.NaN);
  table.at.push(run.at);
  table.undated.push(Number(run.undated === true));
  table.calls.push(run.calls);
  table.intent.push(codeOfName(run.intent));
  tallyVersion(versions, run);
  table.version.push(codeOfName(run.version));
  table.task.push(run.task);
  table.gating.push(run.control ? GATING.control : ungated ? GATING.ungated : GATING.gated);
  table.fires.push(Number(fires));
  table.ending.push(endingOf(run, correct, fires));
}
