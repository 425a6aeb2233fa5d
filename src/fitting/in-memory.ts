// A fit on runs that are all at hand, as in a file. It reads of them what the service reads of its database.

import { isUngated, wasCutShort } from '../contract/rules/eligibility.js';
import { environmentsOf, isIn } from '../contract/rules/environment.js';
import { provenanceOf, verdictOf } from '../contract/rules/verdict.js';
import type { LabelledRun } from '../contract/run.js';
import { addStep, trajectoryOf } from '../scoring/trajectory.js';
import { auditOf, refutes } from './audit.js';
import { gatingOf, originOf } from './example.js';
import { type Fit, type FitInput, startFit } from './fit.js';
import { oldestFirst, openWindow, runsToRead, type Window } from './windows.js';

/** `correct` is its independent verdict. */
export type RunAtHand = Omit<LabelledRun, 'correct'> & { correct: boolean | null };

type Input = Pick<FitInput, 'agent' | 'version' | 'settings' | 'now'> & Partial<Pick<FitInput, 'previous'>>;

export function fitRuns(runs: readonly RunAtHand[], { previous = null, ...given }: Input): Fit {
  const { version, settings } = given;
  const { main, others } = environmentsOf(runs, settings.environment);
  const scope = { version, environments: main };
  const kinds = kindsOf(oldestFirst(runs)).reverse();

  function find({ origin, kind, until, ...size }: Window): RunAtHand[] {
    const admits = openWindow(size);
    const isOfOrigin = (run: RunAtHand): boolean =>
      origin === 'environment'
        ? isIn(others, run)
        : ['own', origin].includes(originOf(run, scope)) && run.at <= (until ?? run.at);
    return kinds.flatMap(([run, its]) =>
      its === kind && isOfOrigin(run) && admits(run.events.length) ? run : [],
    );
  }
  const windows = runsToRead<RunAtHand>();
  let step = windows.next();
  while (!step.done) step = windows.next(find(step.value));
  const { labelled, unlabelled } = step.value;

  const audit = auditOf(runs.map(({ labels = [], correct }) => ({ ...provenanceOf(labels), correct })));
  const number = (previous?.policy ?? 0) + 1;
  const fitting = startFit({ ...given, ...scope, number, previous, judgeRefuted: refutes(audit) }, labelled);
  for (const run of labelled) {
    const trajectory = fitting.trajectoryFor(run);
    for (const event of run.events) addStep(trajectory, event);
    fitting.readLabelled(run, trajectory);
  }
  for (const run of unlabelled)
    fitting.readUnlabelled(run, gatingOf(run, trajectoryOf(run, settings.toolKinds)));
  return fitting.finish();
}

/** The window that each run belongs to. `runs` are oldest first. */
function kindsOf(runs: readonly RunAtHand[]): [RunAtHand, Window['kind']][] {
  const lastWasTrusted = new Map<string, boolean>();
  return runs.map((run) => {
    const release = `${run.environment}\n${run.version}`;
    const isJudged = run.correct !== null && verdictOf(run.labels ?? [])?.source === 'judge';
    if (!wasCutShort(run)) lastWasTrusted.set(release, run.correct !== null && !isJudged);
    if (lastWasTrusted.get(release)) return [run, isUngated(run) ? 'ungated' : 'gated'];
    return [run, isJudged && !wasCutShort(run) ? 'judged' : 'unlabelled'];
  });
}
