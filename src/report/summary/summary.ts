import { isDeepStrictEqual } from 'node:util';
import { independentVerdict, isUndecided, verdictBy, verdictOf } from '../../contract/rules/verdict.js';
import type { StoredRun } from '../../contract/run.js';
import { gatingOf } from '../../fitting/example.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { SCORER_REVISION } from '../../scoring/revision.js';
import { costOf, type Snapshot, type Trajectory } from '../../scoring/trajectory.js';
import { summariseTraits } from '../patterns/traits.js';
import { summariseCalls, summariseErrors } from './calls.js';
import { summariseFindings } from './findings.js';
import { pathOf } from './path.js';

/** Goes up with every change to what a summary holds, so that stored ones are made again. */
const SUMMARY_FORMAT = 5;

export const SUMMARY_REVISION = 1000 * SUMMARY_FORMAT + SCORER_REVISION;

/**
 * All that a report needs of one run, as small JSON. It depends on no policy and on no other
 * run, so it can be stored until the run itself changes.
 */
export type RunSummary = ReturnType<typeof summarise>;

export function summarise(run: Omit<StoredRun, 'events'>, trajectory: Trajectory) {
  const { state } = trajectory;
  const cost = costOf(trajectory, run);
  const correct = independentVerdict(run.labels);
  const { answers, final, reading, intervention, user } = gatingOf({ ...run, correct }, trajectory);
  const source = verdictOf(run.labels)?.source;
  const passed = verdictBy(run.labels, 'judge');
  return {
    intent: state.intent,
    /** The independent verdict. */
    correct,
    // What a judge said, whether a more trusted source gave a verdict too, and why the judge failed it.
    ...(passed !== null && { judge: { passed, audited: source !== 'judge' } }),
    ...(passed === false &&
      run.judgement?.reason && { doubt: { run: run.id, reason: run.judgement.reason } }),
    version: run.version,
    /** A fingerprint of its task, which is its id where it names none. */
    task: fingerprint(run.task ?? run.id),
    taskName: run.task,
    ...final,
    evidence: final.evidence ?? 0,
    /** Unix milliseconds. */
    at: Date.parse(run.at),
    undated: run.undated,
    attempt: run.attempt ?? 1,
    policy: run.policy,
    control: run.control,
    gated: run.gated,
    // Whoever took it over may have given it another.
    outcome: intervention?.kind === 'handedOver' ? 'stopped' : run.outcome,
    calls: state.calls.length,
    cost,
    ...summariseCalls(trajectory, run.labels),
    ...summariseFindings(run, trajectory),
    ...summariseErrors(trajectory),
    ...summariseTraits(run, state),
    ...(state.calls.length > 0 && { path: pathOf(trajectory, cost) }),
    // The agent says that it succeeded.
    ...((run.outcome === 'success' || verdictBy(run.labels, 'self')) && { claimed: true }),
    ...(source === 'self' && { selfLabelled: true }),
    ...(isUndecided(run.labels) && { undecided: true as const }),
    // The states in which it asked to answer, unless that was once and at its end.
    ...(!isDeepStrictEqual(answers, [final]) && { answers }),
    reading,
    intervention,
    user,
  };
}

export function finalIn({ reported, evidence, features, path }: RunSummary): Snapshot {
  return { reported, evidence: path ? evidence : null, features };
}

export function answersIn(run: RunSummary): Snapshot[] {
  return run.answers ?? [finalIn(run)];
}

/** Its verdict is only a judge's, so nothing that reads the judge may be measured on it. */
export function isJudgedOnly({ judge }: RunSummary): boolean {
  return judge?.audited === false;
}
