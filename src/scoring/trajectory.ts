// A run replayed call by call. Fits, reports and evaluations all read a finished run through this, so
// that they agree on what it scored, when it would have answered, and what stopping it would have saved.

import { LIMITS } from '../contract/limits.js';
import { isBareDraft } from '../contract/rules/events.js';
import type { RecordedDecision, Run, RunEvent, RunFields } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import { type Turn, turnsUpToResult } from '../contract/turns.js';
import { type FindingCode, SCORE_NAMES } from '../contract/vocabulary.js';
import { isQuestion } from './answer/reply.js';
import { type ScoredCall, wentWrong } from './calls/call.js';
import { evidenceOf } from './evidence/evidence.js';
import { type Features, type FinalFields, featuresOf } from './features/features.js';
import { findingsOf } from './findings.js';
import { MOST_ANSWERS } from './parameters.js';
import { addEvent, beginTurn, type RunState, reportedOf, startRunState } from './run-state.js';

/** The scores that need no model. Null where the run has none. */
export type PlainScores = { reported: number | null; evidence: number | null };

/** The run at one moment. */
export type Snapshot = PlainScores & { features: Features };

/** The features at one moment, with the number of calls made by then. */
export type StepFeatures = { features: Features; calls: number };

/** The run as it stood when it was first sent back or handed over. */
type Held = Pick<RunState, 'draft' | 'turn'> &
  Record<'cost' | 'calls' | 'edits', number> & { handedOver: boolean };

/** A call that went wrong, with what it was asked and what it said. */
type FailedCall = Pick<RunEvent, 'tool' | 'args' | 'output' | 'failureKey'> & { viaShell: boolean };

export type Trajectory = ReturnType<typeof startTrajectory>;

type Options = { stepFeatures?: boolean };

export function startTrajectory(run: RunFields, toolKinds: Settings['toolKinds'], options: Options = {}) {
  const { confidence, result, signals, judgement, policy, decisions = [] } = run;
  const requests = decisions.filter(({ question }) => question === 'answer');
  return {
    state: startRunState({ ...run, turns: [] }, toolKinds),
    finalFields: { confidence, result, signals, judgement } as FinalFields,
    /** After each call. */
    scores: [] as PlainScores[],
    /** After each event from the first call on, where they were asked for. */
    steps: options.stepFeatures ? ([] as StepFeatures[]) : undefined,
    failedCalls: [] as FailedCall[],
    /** The recorded requests to answer that the replay has yet to reach. */
    requests,
    /** The same of the conversation, up to the reply that is its result. */
    turns: turnsUpToResult(run).toSorted((a, b) => a.after - b.after),
    /** It recorded no requests, or too many, so it is taken to have asked at each reply. */
    asksAtReplies: requests.length === 0 || decisions.length >= LIMITS.runDecisions,
    /** It was live, so it asked before the service judged it. */
    judgedLater: policy !== undefined && judgement?.state !== undefined,
    /** Those that ended with an earlier turn. */
    earlierFindings: new Set<FindingCode>(),
    /** The run each time that it asked to answer, until it was `held`. */
    answers: [] as Snapshot[],
    held: undefined as Held | undefined,
  };
}

/** Takes the run's next event. */
export function addStep(trajectory: Trajectory, event: RunEvent): void {
  const { state } = trajectory;
  replayRequests(trajectory, state.events);
  replayTurns(trajectory, state.events);
  // A run that recorded no decision still marks the calls that followed one.
  if (event.recovery && !trajectory.held) {
    if (trajectory.asksAtReplies || trajectory.answers.length === 0) addAnswer(trajectory, snapshotOf(state));
    hold(trajectory, false);
  }
  addEvent(state, event);
  const calls = state.calls.length;
  if (!isBareDraft(event)) {
    trajectory.scores.push(scoresOf(state));
    const { tool, args, output, failureKey } = event;
    const { status, viaShell } = state.calls[calls - 1] as ScoredCall;
    if (wentWrong(status)) trajectory.failedCalls.push({ tool, args, output, failureKey, viaShell });
  }
  if (calls > 0) trajectory.steps?.push({ features: featuresOf(state), calls });
}

/** Scores the run with only what it had given at each request that came after at most this many events. */
function replayRequests(trajectory: Trajectory, events: number): void {
  const { state, requests, finalFields } = trajectory;
  while (requests[0] && requests[0].after <= events && !trajectory.held) {
    const { confidence, known = [], action, decidedBy } = requests.shift() as RecordedDecision;
    const result = known.includes('result') && !state.draft ? finalFields.result : undefined;
    const signals = known.includes('signals') ? (state.draft?.signals ?? finalFields.signals) : undefined;
    const judgement = known.includes('judgement') ? (state.judgement ?? finalFields.judgement) : undefined;
    addAnswer(trajectory, snapshotOf(state, { confidence, result, signals, judgement }));
    // A finding that escalates says that the run has failed, and so hides no verdict.
    const handedOver = action === 'escalate' && SCORE_NAMES.some((score) => score === decidedBy);
    if (action === 'recover' || handedOver) hold(trajectory, handedOver);
  }
}

/** A reply is what the agent said last before the user spoke again. The final one is scored at the run's end. */
function replayTurns(trajectory: Trajectory, events: number): void {
  const { state, turns, earlierFindings } = trajectory;
  let result: string | undefined;
  while (turns[0] && turns[0].after <= events) {
    const { role, text } = turns.shift() as Turn;
    if (role === 'agent') result = text;
    if (role !== 'user') continue;
    const isAnswer = state.turn > 0 && result !== undefined && !isQuestion(result, true);
    if (isAnswer && trajectory.asksAtReplies && !trajectory.held)
      addAnswer(trajectory, snapshotOf(state, { result }));
    for (const { code } of findingsOf(state, { result, maxAttempts: Number.POSITIVE_INFINITY }))
      if (OF_A_TURN.includes(code)) earlierFindings.add(code);
    beginTurn(state);
    result = undefined;
  }
}

const OF_A_TURN: FindingCode[] = ['stuck', 'looping', 'action_failed'];

function addAnswer({ answers }: Trajectory, answer: Snapshot): void {
  if (answers.length >= MOST_ANSWERS) {
    const scores = answers.map(({ reported, evidence }) => Math.min(reported ?? 1, evidence ?? 1));
    answers.splice(scores.indexOf(Math.max(...scores)), 1);
  }
  answers.push(answer);
}

function hold(trajectory: Trajectory, handedOver: boolean): void {
  const { counts, calls, edits, draft, turn } = trajectory.state;
  trajectory.held = { cost: counts.cost, calls: calls.length, edits: edits.count, draft, turn, handedOver };
}

export function trajectoryOf(run: Run, toolKinds: Settings['toolKinds'], options?: Options): Trajectory {
  const trajectory = startTrajectory(run, toolKinds, options);
  for (const event of run.events) addStep(trajectory, event);
  return trajectory;
}

/**
 * Ends the replay. `final` is the state that a label judges. `answers` are those that a recovery gate
 * read, or would have: a run that never asked is taken to ask at each answer, and at its end.
 */
export function answersOf(trajectory: Trajectory): { answers: Snapshot[]; final: Snapshot } {
  const { state, finalFields, answers, asksAtReplies, judgedLater } = trajectory;
  replayRequests(trajectory, Number.POSITIVE_INFINITY);
  replayTurns(trajectory, Number.POSITIVE_INFINITY);
  const final = snapshotOf(state, finalFields);
  if (!asksAtReplies || trajectory.held) return { answers, final };
  const last = judgedLater ? snapshotOf(state, { ...finalFields, judgement: undefined }) : final;
  return { answers: [...answers, last], final };
}

/**
 * Every state in which the run could have asked whether to go on. Its last step is judged again once it
 * has answered, so a stop gate must allow for that too. Alone, a final state says nothing about steps.
 */
export function stepsOf({ state, finalFields, steps = [] }: Trajectory, final: Features): StepFeatures[] {
  const spoke = (finalFields.confidence ?? finalFields.result ?? finalFields.signals) !== undefined;
  return spoke && steps.length > 0 ? [...steps, { features: final, calls: state.calls.length }] : steps;
}

/** For each call, the cost of those after it. */
export function costsToCome({ state: { calls } }: Trajectory): number[] {
  const costs = calls.map(() => 0);
  for (let step = calls.length - 2; step >= 0; step--)
    costs[step] = (costs[step + 1] ?? 0) + (calls[step + 1]?.cost ?? 0);
  return costs;
}

/** What a stop saves. Cutting a correct run short loses its answer, so that is no saving. */
export function costSaved(costToCome: number, correct: boolean): number {
  return correct ? 0 : costToCome;
}

function scoresOf(state: RunState, confidence?: number): PlainScores {
  return {
    reported: reportedOf(state, confidence),
    evidence: state.calls.length > 0 ? evidenceOf(state) : null,
  };
}

function snapshotOf(state: RunState, finalFields?: FinalFields): Snapshot {
  return { ...scoresOf(state, finalFields?.confidence), features: featuresOf(state, finalFields) };
}

/** What the whole run cost. One that names no cost and made no call counts as 1. */
export function costOf({ state }: Pick<Trajectory, 'state'>, { cost }: Pick<RunFields, 'cost'>): number {
  return state.counts.cost + (cost ?? (state.calls.length === 0 && state.counts.cost === 0 ? 1 : 0));
}
