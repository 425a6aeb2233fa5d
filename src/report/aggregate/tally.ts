import type { Policy } from '../../contract/policy.js';
import { isUngated, wasCutShort } from '../../contract/rules/eligibility.js';
import { gateAnswerOf, isBelow } from '../../decision/decide.js';
import { modelOf, probabilityOf } from '../../decision/model.js';
import type { OutOfFold } from '../../fitting/fit.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { judgeIn, judgeScoreIn, withoutJudgement } from '../../scoring/features/known.js';
import { startTraitTable, tallyTraits } from '../patterns/trait-table.js';
import { answersIn, isJudgedOnly, type RunSummary } from '../summary/summary.js';
import { startCalls, tallyCalls } from './calls.js';
import { countOutcome, entryOf, noOutcomes, type Outcomes } from './counting.js';
import { tallyVersion, type VersionsTally } from './groups.js';
import { startJudge, tallyJudge } from './judge.js';
import { addTo } from './merge.js';
import { decidingFindings, startRunFindings, tallyRunFindings } from './run-findings.js';
import { codeOfName, ENDING, GATING, type RunTable, startRunTable, VERDICT } from './run-table.js';
import { startRecovery, startSavings, tallyRecovery, tallySavings } from './savings.js';
import { type SignalsTally, tallySignals } from './signals.js';
import { startWhatIf, tallyWhatIf } from './what-if.js';

/** Counters and columns, never summaries, so that it holds millions of runs. */
export type Tally = ReturnType<typeof startTally>;

export function startTally(policy: Policy) {
  return {
    /** The policy that the report is made under. */
    policy,
    all: noOutcomes(),
    /** Runs in which the agent says that it succeeded. */
    claims: noOutcomes(),
    selfLabelled: 0,
    /** Runs whose only verdict is that of a judge that the audit refutes. */
    refuted: 0,
    judge: startJudge(),
    versions: new Map() as VersionsTally,
    withReported: 0,
    evidence: { runs: 0, firstSum: 0, lastSum: 0 },
    intents: new Map<string, { runs: number; falseSuccess: number }>(),
    attempts: new Map<number, Outcomes>(),
    table: startRunTable(),
    traits: startTraitTable(),
    calls: startCalls(),
    signals: new Map() as SignalsTally,
    recovery: startRecovery(),
    runFindings: startRunFindings(),
    whatIf: startWhatIf(),
    savings: startSavings(),
    /** The ids of the runs that could not be scored. */
    unscored: new Set<string>(),
  };
}

/** Adds later runs, tallied under the same policy. */
export function addTally(tally: Tally, { policy: _policy, ...part }: Tally): Tally {
  addTo<Omit<Tally, 'policy'>>(tally, part);
  return tally;
}

/** Runs come oldest first. `probability` must come from a model that did not see the run. */
export function tallyRun(tally: Tally, run: RunSummary, probability: number | null): void {
  // The word of a judge that the audit refutes is none.
  const delivered = tally.policy.judgeRefuted && isJudgedOnly(run) ? null : run.correct;
  // The label of a run that was cut short judges whoever took it over, so no figure of the agent's rests on it.
  const correct = wasCutShort(run) ? null : delivered;
  if (!wasCutShort(run)) tallyJudge(tally.judge, run);
  if (!wasCutShort(run) && correct !== run.correct) tally.refuted++;
  const first = firstAnswerOf(tally.policy, run, probability);
  const fires = first.answer !== 'accept';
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
  const intent = entryOf(tally.intents, run.intent, () => ({ runs: 0, falseSuccess: 0 }));
  intent.runs++;
  if (run.claimed && correct === false) intent.falseSuccess++;
  addRow(tally.table, run, correct, probability, fires);
  tallyVersion(tally.versions, run);
  tallyTraits(tally.traits, run, correct);
  tallyCalls(tally.calls, run, correct);
  tallySignals(tally.signals, run, correct);
  tallyRecovery(tally.recovery, run, correct);
  tallyRunFindings(tally.runFindings, run, correct, decidingFindings(tally.policy, run, first.gate.score));
  // What a gate did is set against the gate of that time, and not today's.
  const fired = run.reading ? isBelow(run.reading.value, run.reading.threshold) : fires;
  tallySavings(tally.savings, run, delivered, { probability: first.scores.probability, fires: fired });
  const marksOwnWork = isJudgedOnly(run) && first.scores.judge !== null;
  if (correct !== null && isUngated(run) && !marksOwnWork)
    tallyWhatIf(tally.whatIf, run, { scores: first.scores, fires }, correct);
}

/** What the served gate says when the run asks to answer: the first time that it fires, or else the last. */
export function firstAnswerOf(policy: Policy, run: RunSummary, heldOut: number | null) {
  const said = answersIn(run).map((state, place, all) => {
    const { reported, evidence, features } = state;
    // A log's last answer is the state that the model learned from.
    const isFinal =
      !run.answers || (run.policy === undefined && !run.intervention && place === all.length - 1);
    const isRescored = !isFinal || (isJudgedOnly(run) && judgeIn(features));
    const probability = isRescored ? probabilityOf(policy, features) : heldOut;
    const scores = { reported, evidence, probability, judge: judgeScoreIn(features) };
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

function addRow(
  table: RunTable,
  run: RunSummary,
  correct: boolean | null,
  probability: number | null,
  fires: boolean,
): void {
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
  table.version.push(codeOfName(run.version));
  table.task.push(run.task);
  table.gating.push(run.control ? GATING.control : isUngated(run) ? GATING.ungated : GATING.gated);
  table.fires.push(Number(fires));
  table.ending.push(endingOf(run, correct, fires));
}

/** Gives each run's probability from a model that did not see it, so that no figure flatters the model. */
export function heldOutProbability(
  policy: Policy,
  outOfFold: OutOfFold,
): (id: string, summary: RunSummary) => number | null {
  const trainedOn = new Map(modelOf(policy) ? outOfFold : []);
  return (id, summary) => {
    const heldOut = trainedOn.get(fingerprint(id));
    return heldOut === undefined
      ? probabilityOf(policy, isJudgedOnly(summary) ? withoutJudgement(summary.features) : summary.features)
      : heldOut;
  };
}
