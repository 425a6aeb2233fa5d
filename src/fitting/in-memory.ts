// A fit on runs that are all at hand, as in a file. It reads of them what the service reads of its database.

import {
  isUngated,
  isUnstamped,
  type ServedPolicies,
  servedUpTo,
  wasCutShort,
} from '../contract/rules/eligibility.js';
import { environmentsOf, isIn } from '../contract/rules/environment.js';
import { provenanceOf, verdictOf } from '../contract/rules/verdict.js';
import type { LabelledRun } from '../contract/run.js';
import { defaultPolicy } from '../decision/policy.js';
import { addStep, answersOf, trajectoryOf } from '../scoring/trajectory.js';
import { auditOf, refutes } from './audit.js';
import { originOf } from './example.js';
import {
  type Fit,
  type FitInput,
  finishFit,
  readLabelled,
  readUnlabelled,
  startFit,
  trajectoryFor,
} from './fit.js';
import type { UnmarkedStops } from './sample.js';
import { oldestFirst, openWindow, runsToRead, type Window } from './windows.js';

/** `correct` is its independent verdict. */
export type RunAtHand = Omit<LabelledRun, 'correct'> & { correct: boolean | null };

type Input = Pick<FitInput, 'agent' | 'version' | 'settings' | 'now'> &
  Partial<Pick<FitInput, 'previous' | 'served'>>;

export function fitRuns(runs: readonly RunAtHand[], { previous = null, ...given }: Input): Fit {
  const { agent, version, settings, served = servedUpTo(previous ?? defaultPolicy(agent, settings)) } = given;
  const { main, others } = environmentsOf(runs, settings.environment);
  const scope = { version, environments: main, served };
  const newestFirst = oldestFirst(runs).reverse();

  function find({ origin, kind, until, ...size }: Window): RunAtHand[] {
    const admits = openWindow(size);
    return newestFirst
      .filter((run) => {
        const own = originOf(run, scope);
        if (origin === 'environment') return isIn(others, run);
        return (own === 'own' || own === origin) && run.at <= (until ?? run.at);
      })
      .filter((run) => !wasCutShort(run) && kindOf(run, served) === kind && admits(run.events.length));
  }
  const windows = runsToRead<RunAtHand>();
  let step = windows.next();
  while (!step.done) step = windows.next(find(step.value));
  const { labelled, unlabelled } = step.value;

  const unmarkedStops = unmarkedStopsOf(runs.filter((run) => originOf(run, scope) !== 'environment'));
  const audit = auditOf(runs.map(({ labels = [], correct }) => ({ ...provenanceOf(labels), correct })));
  const fitting = startFit(
    { ...given, ...scope, previous, unmarkedStops, judgeRefuted: refutes(audit) },
    labelled,
  );
  for (const run of labelled) {
    const trajectory = trajectoryFor(fitting, run);
    for (const event of run.events) addStep(trajectory, event);
    readLabelled(fitting, { ...run, correct: run.correct === true }, trajectory);
  }
  for (const run of unlabelled) {
    const trajectory = trajectoryOf(run, settings.toolKinds);
    readUnlabelled(fitting, run, trajectory.state.intent, answersOf(trajectory).first);
  }
  return finishFit(fitting);
}

function kindOf(run: RunAtHand, served: ServedPolicies): Window['kind'] {
  if (run.correct === null) return 'unlabelled';
  if (!isUngated(run, served)) return 'gated';
  return verdictOf(run.labels ?? [])?.source === 'judge' ? 'judged' : 'trusted';
}

function unmarkedStopsOf(all: readonly RunAtHand[]): UnmarkedStops {
  const runs = all
    .filter((run) => wasCutShort(run) && isUnstamped(run))
    .map(({ at, version }) => ({ at, version: version ?? null }));
  const labelled = all.filter((run) => !wasCutShort(run) && run.correct !== null);
  return { runs, labelledShare: labelled.length / Math.max(1, all.length - runs.length) };
}
