import type { Assessment, Decision, Scores, Step } from '../contract/assessment.js';
import type { GateSet, Policy } from '../contract/policy.js';
import type { Judgement, Proposal, Reading, RunFields } from '../contract/run.js';
import type { ScoreName } from '../contract/vocabulary.js';
import { wasSettled } from '../scoring/calls/actions.js';
import { type Observation, observe } from '../scoring/calls/call.js';
import { evidenceOf } from '../scoring/evidence/evidence.js';
import { type Features, featuresOf } from '../scoring/features/features.js';
import { judgeScoreIn, withoutJudgement } from '../scoring/features/known.js';
import { judgeOf } from '../scoring/features/named-inputs.js';
import { asksUser, findingsOf, type RaisedFinding, showsAnswer } from '../scoring/findings.js';
import { failureOf, hasUserSpoken, type RunState, reportedOf } from '../scoring/run-state.js';
import { startTargets } from '../scoring/targets/targets.js';
import type { Snapshot } from '../scoring/trajectory.js';
import { feedbackOf } from './feedback.js';
import { gatesOfIntent, inForce, PREFERRED_SCORES, recommendedOf, stopScoreOf } from './gates.js';
import { forState, modelOf, probabilityOf, readsJudge, scoreOf } from './model.js';
import { defaultRecoveryOf, maxAttemptsOf, TIE_BREAK, thresholdOf, tieBreakOf } from './thresholds.js';

export type StepDecision = Step & Pick<Decision, 'decidedBy' | 'gate'> & { raised: RaisedFinding[] };

/** What to do with a run as it stands, with the findings put into words. */
export function decide(policy: Policy, state: RunState, run: RunFields): Decision {
  const { raised, ...step } = decideStep(policy, state, run);
  const findings = raised.map(({ code, message, data }) => ({ code, message, data }));
  const decision = {
    ...step,
    judgement: run.judgement ?? state.judgement,
    failure: failureOf(state),
    findings,
  };
  const heeded = findings.filter(({ code }) => !policy.settings.mutedFindings.includes(code));
  return { ...decision, feedback: feedbackOf({ ...decision, findings: heeded }, state) };
}

/**
 * The decision alone, in a time that does not grow with the run. The run's `confidence`, `result`,
 * `signals` and `outcome` are the agent's last word, so leave them out until the last step.
 */
export function decideStep(policy: Policy, state: RunState, run: RunFields): StepDecision {
  const features =
    modelOf(policy) || (run.judgement ?? state.judgement) || policy.needs?.length || policy.otherStates
      ? featuresOf(state, run)
      : null;
  const scores = scoresOf(policy, state, run, features);
  const byScore = answerByScore(
    features ? forState(policy, features) : policy,
    state.intent,
    state.calls.length > 0 ? scores : { ...scores, evidence: null },
  );
  const answerIsJudged =
    (byScore.gate.score === 'probability' && showsAnswer(state, run)) || byScore.gate.score === 'judge';
  const raised = raisedBy(policy, state, run, answerIsJudged);
  const deciding = raised.find((finding) => decides(policy, finding));
  const asks = isQuestion(policy, state, run);
  return {
    scores,
    next: nextOf(policy, state, run, raised, features),
    answer: deciding?.answer ?? (run.control || asks ? 'accept' : byScore.answer),
    decidedBy: deciding?.code ?? (asks ? 'question' : byScore.gate.score),
    gate: byScore.gate,
    raised,
  };
}

/** The `next` of `decideStep`, without the work that only `answer` needs. An agent asks it before every step. */
export function decideNext(policy: Policy, state: RunState, run: RunFields): Step['next'] {
  const features = modelOf(policy) && featuresOf(state, run);
  return nextOf(policy, state, run, raisedBy(policy, state, run, false), features);
}

function scoresOf(policy: Policy, state: RunState, run: RunFields, features: Features | null): Scores {
  return {
    reported: reportedOf(state, run.confidence),
    evidence: evidenceOf(state),
    probability: features && probabilityOf(policy, features),
    judge: (run.judgement ?? state.judgement)?.score ?? null,
  };
}

function raisedBy(policy: Policy, state: RunState, run: RunFields, answerIsJudged: boolean): RaisedFinding[] {
  const [maxAttempts, converses] = [maxAttemptsOf(policy), policy.turns === 'many'];
  return findingsOf(state, { maxAttempts, answerIsJudged, converses, ...run });
}

function decides({ settings }: Policy, { code, answer }: RaisedFinding): boolean {
  return answer !== undefined && !settings.mutedFindings.includes(code);
}

function nextOf(
  policy: Policy,
  state: RunState,
  run: RunFields,
  raised: readonly RaisedFinding[],
  features: Features | null,
): Step['next'] {
  if (!hasUserSpoken(state) && raised.some((finding) => finding.next && decides(policy, finding)))
    return 'escalate';
  return !run.control && shouldStop(policy, state, run, features) ? 'stop' : 'continue';
}

/** The gates that decide for a run of this intent. */
export function gatesFor(policy: Policy, intent: string): GateSet {
  return (policy.settings.gatesByIntent && gatesOfIntent(policy, intent)) || policy;
}

export type GateAnswer = { gate: Reading; answer: Step['answer'] };

/** Follows the recommended gate. A run that lacks its score follows the next best that it has. */
function answerByScore(policy: Policy, intent: string, scores: Record<ScoreName, number | null>): GateAnswer {
  const set = gatesFor(policy, intent);
  const has = (name: ScoreName): boolean => scores[name] !== null && (name !== 'judge' || readsJudge(policy));
  const score = has(recommendedOf(set))
    ? recommendedOf(set)
    : (PREFERRED_SCORES.find((name) => has(name) && inForce(set.gates.recovery[name])) ??
      (has('evidence') ? 'evidence' : 'reported'));
  const [gate, value] = [set.gates.recovery[score], scores[score]];
  const threshold = thresholdOf(gate, defaultRecoveryOf(policy, score));
  const tie = score === 'judge' && !inForce(gate) ? tieBreakOf(scores) - TIE_BREAK : 0;
  const answer = isBelow(value, gate.handOver ?? 0)
    ? 'escalate'
    : isBelow(value, threshold - tie)
      ? 'recover'
      : 'accept';
  return { gate: { score, value, threshold }, answer };
}

/** What the recovery gate says to a replayed state. Pass a held-out `probability` for a run that the model learned from. */
export function gateAnswerOf(
  policy: Policy,
  intent: string,
  { reported, evidence, features }: Snapshot,
  probability = probabilityOf(policy, features),
): GateAnswer {
  return answerByScore(forState(policy, features), intent, {
    reported,
    evidence,
    probability,
    judge: judgeScoreIn(features),
  });
}

function shouldStop(policy: Policy, state: RunState, run: RunFields, features: Features | null): boolean {
  const { defaultStop } = policy.settings;
  if (state.calls.length === 0) return isBelow(reportedOf(state, run.confidence), defaultStop);
  const set = gatesFor(policy, state.intent);
  const stopModel = modelOf(policy)?.stopRule;
  if (features && stopModel && inForce(set.gates.next))
    return isBelow(scoreOf(stopModel, features), thresholdOf(set.gates.next, 0));
  // No step is judged, so no stop gate was certified with a judgement.
  const scores = scoresOf(policy, state, run, features && withoutJudgement(features));
  const score = stopScoreOf(set, (name) => scores[name] !== null);
  return isBelow(scores[score], thresholdOf(set.gates.stop[score], defaultStop));
}

/** Whether a person must be asked before a call is made. The `judgement` is of that call. */
export function decideProposal(
  policy: Policy,
  state: RunState,
  proposed: Proposal,
  { control, judgement }: Pick<RunFields, 'control' | 'judgement'>,
): NonNullable<Assessment['proposed']> {
  const call = observeProposal(policy, proposed);
  const isDoubted = call.kind === 'action' && !control && judgement && doubtsProposal(policy, judgement);
  return isDoubted || wasSettled(state.actions, call) ? 'ask' : 'allow';
}

/** No judgement counts for a question, or for a proposed call that is no action. */
export function needsJudge(
  policy: Policy,
  state: RunState,
  run: RunFields & { proposed?: Proposal },
): boolean {
  return run.proposed ? isAction(policy, run.proposed) : !isQuestion(policy, state, run);
}

export function isAction(policy: Policy, proposed: Proposal): boolean {
  return observeProposal(policy, proposed).kind === 'action';
}

function isQuestion({ turns }: Policy, state: RunState, run: RunFields): boolean {
  return turns !== 'one' && asksUser(state, run);
}

function observeProposal({ settings }: Policy, proposed: Proposal): Observation {
  return observe({ id: '', ...proposed }, startTargets(), settings.toolKinds);
}

/** Whether the judge's doubt of a proposed call is enough to ask a person. That takes a certificate. */
function doubtsProposal({ proposals }: Policy, judgement: Judgement): boolean {
  return (
    proposals?.judge === judgeOf(judgement) &&
    inForce(proposals) &&
    isBelow(judgement.score, proposals.threshold ?? 0)
  );
}

/** Whether a gate fires. */
export function isBelow(score: number | null, threshold: number): boolean {
  return score !== null && score < threshold;
}
