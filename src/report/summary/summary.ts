import type { Obedience } from '../../contract/rules/eligibility.js';
import { independentVerdict, isUndecided, verdictBy, verdictOf } from '../../contract/rules/verdict.js';
import type { StoredRun } from '../../contract/run.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { firstAnswerOf } from '../../scoring/drafts.js';
import type { Features } from '../../scoring/features/features.js';
import { SCORER_REVISION } from '../../scoring/revision.js';
import type { Snapshot, Trajectory } from '../../scoring/trajectory.js';
import { answersOf, costOf, recoveryCostOf } from '../../scoring/trajectory.js';
import type { TraitsSummary } from '../patterns/traits.js';
import { summariseTraits } from '../patterns/traits.js';
import type { CallsSummary } from './calls.js';
import { summariseCalls } from './calls.js';
import type { ErrorRow } from './errors.js';
import { summariseErrors } from './errors.js';
import type { FindingsSummary } from './findings.js';
import { summariseFindings } from './findings.js';
import type { Path } from './path.js';
import { pathOf } from './path.js';

/** Goes up with every change to what a summary holds, so that stored ones are made again. */
const SUMMARY_FORMAT = 4;

export const SUMMARY_REVISION = 1000 * SUMMARY_FORMAT + SCORER_REVISION;

/**
 * All that a report needs of one run, as small JSON. It depends on no policy and on no other
 * run, so it can be stored until the run itself changes.
 */
export type RunSummary = CallsSummary &
  FindingsSummary &
  TraitsSummary &
  Obedience & {
    intent: string;
    /** The independent verdict. */
    correct: boolean | null;
    /** What a judge said, and whether a more trusted source gave a verdict too. */
    judge?: { passed: boolean; audited: boolean };
    version: string | undefined;
    /** A fingerprint of its task, which is its id where it names none. */
    task: number;
    taskName: string | undefined;
    errors?: ErrorRow[];
    reported: number | null;
    evidence: number;
    features: Features;
    /** Unix milliseconds. */
    at: number;
    undated: boolean | undefined;
    attempt: number;
    calls: number;
    cost: number;
    /** Absent for a run without events. */
    path?: Path;
    /** The agent says that it succeeded, by its `outcome` or a `self` label. */
    claimed?: true;
    /** Its only verdict is the agent's own. */
    selfLabelled?: true;
    /** For a run that recovered: what that brought, and the state in which it would have answered. */
    recovery?: {
      foundNew: boolean;
      cost: number;
      calls: number;
      first: Snapshot;
      changed: boolean | null;
      firstCorrect: boolean | null;
    };
    /** A person looked at it, and could not tell. */
    undecided?: true;
  };

export function summarise(run: Omit<StoredRun, 'events'>, trajectory: Trajectory): RunSummary {
  const { state } = trajectory;
  const { first, final } = answersOf(trajectory);
  const cost = costOf(trajectory, run);
  const correct = independentVerdict(run.labels);
  const source = verdictOf(run.labels)?.source;
  const passed = verdictBy(run.labels, 'judge');
  // Whether the answer changed is known without a verdict.
  const firstAnswer = firstAnswerOf({ ...run, correct: correct ?? false }, trajectory);
  const recovery = firstAnswer && {
    foundNew: state.calls.some(({ recovery, novel }) => recovery && novel),
    cost: recoveryCostOf(trajectory),
    calls: state.calls.length - (trajectory.beforeRecovery?.calls ?? 0),
    first,
    changed: firstAnswer.changed,
    firstCorrect: correct === null ? null : firstAnswer.correct,
  };
  return {
    intent: state.intent,
    correct,
    ...(passed !== null && { judge: { passed, audited: source !== 'judge' } }),
    version: run.version,
    task: fingerprint(run.task ?? run.id),
    taskName: run.task,
    ...final,
    evidence: final.evidence ?? 0,
    at: Date.parse(run.at),
    undated: run.undated,
    attempt: run.attempt ?? 1,
    policy: run.policy,
    control: run.control,
    gated: run.gated,
    outcome: run.outcome,
    calls: state.calls.length,
    cost,
    ...summariseCalls(trajectory, run.labels),
    ...summariseFindings(run, state),
    ...summariseErrors(trajectory),
    ...summariseTraits(run, state),
    ...(state.calls.length > 0 && { path: pathOf(trajectory, cost) }),
    ...((run.outcome === 'success' || verdictBy(run.labels, 'self')) && { claimed: true }),
    ...(source === 'self' && { selfLabelled: true }),
    ...(isUndecided(run.labels) && { undecided: true }),
    ...(recovery && { recovery }),
  };
}
