// A certificate implies how often its gate should fire, and live runs show how often it does. That takes
// no labels, and no idea of the cause: a changed agent, an outage, or labels that were no random sample.

import type { Gate } from '../contract/policy.js';
import { isBelow } from '../decision/decide.js';
import { wilsonInterval } from '../statistics/bounds/intervals.js';
import { shiryaevRobertsAlarm } from '../statistics/bounds/shiryaev-roberts.js';
import { type Basis, firingOf } from './certify.js';
import { ALARM } from './drift.js';
import type { Observation } from './example.js';
import { onePerTask } from './scorer.js';

/** No labelled run is set aside, so a gate comes back once this many have been as it expects. */
const RUNS_WATCHED = 500;

/** The normal quantile of a one-sided bound at 99.5%. */
const Z = 2.576;

const FIRES_TOO_OFTEN = 'it fires far more often on recent runs than on those that certified it';

/** The recovery gate, or a withdrawn one if it fires on too many of these runs, which are oldest first. */
export function withBackstop(gate: Gate, basis: Basis, runs: readonly Observation[]): Gate {
  const { status, threshold = 0, bounds, maxRate = 1 } = gate;
  const { scorer } = basis;
  if (status !== 'certified' || scorer.name.action !== 'recovery' || bounds === 'maxAcceptedError')
    return gate;

  const { right, wrong } = firingOf(basis, threshold);
  const implied = wilsonInterval({ count: right.count + wrong.count, n: right.n + wrong.n }, Z).high;
  const live = runs.filter((run) => run.live && run.origin === 'own' && run.intervention?.kind !== 'stopped');
  const fired = onePerTask(live.slice(-RUNS_WATCHED)).flatMap((run) => {
    // A recorded probability came from an earlier model, so the recorded state is scored anew.
    const recorded = run.reading?.score === scorer.name.score && !scorer.served ? run.reading.value : null;
    const score = recorded ?? scorer.scoreOf(run);
    return score === null ? [] : isBelow(score, threshold);
  });
  if (shiryaevRobertsAlarm(fired, Math.max(maxRate, implied), ALARM) === null) return gate;
  return { status: 'withdrawn', threshold, bounds, runs: gate.runs, reason: FIRES_TOO_OFTEN };
}
