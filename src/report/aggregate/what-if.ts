// Replays every threshold, and a plain cap on steps, over runs that obeyed no fitted gate.

import { sum } from 'simple-statistics';
import type { Gate } from '../../contract/policy.js';
import type { WhatIf } from '../../contract/report.js';
import type { Thresholds } from '../../contract/thresholds.js';
import { perScore, SCORE_NAMES, type ScoreName } from '../../contract/vocabulary.js';
import { costSaved } from '../../scoring/trajectory.js';
import { roundScore } from '../../statistics/metrics/levels.js';
import { firstThresholdAbove, type Lows, STEP_CAPS, THRESHOLDS } from '../summary/path.js';
import type { RunSummary } from '../summary/summary.js';
import { countOutcome, noOutcomes, type Outcomes, ratio } from './counting.js';

/** What a rule did at one setting: the runs that it fired on, and the cost that it saved. */
type Fired = Record<'correct' | 'wrong' | 'saved', number>;

/** The runs that a rule was tried on. A threshold's entry holds only what it adds to the one below. */
type Replay = Outcomes & { cost: number; fired: Record<keyof Fired, Float64Array> };

export type WhatIfTally = ReturnType<typeof startWhatIf>;

function startReplay(settings: number): Replay {
  const column = (): Float64Array => new Float64Array(settings);
  const fired = { correct: column(), wrong: column(), saved: column() };
  return { ...noOutcomes(), cost: 0, fired };
}

export function startWhatIf() {
  const replay = (): Replay => startReplay(THRESHOLDS);
  return {
    /** The runs, and those that the served recovery gate fires on, by their first answers. */
    runs: noOutcomes(),
    served: noOutcomes(),
    recovery: perScore(replay),
    stop: { reported: replay(), evidence: replay() },
    stepCap: startReplay(STEP_CAPS.length),
  };
}

/** `first` is the run when it would have answered: its scores, and whether the served recovery gate fires. */
export function tallyWhatIf(
  tally: WhatIfTally,
  run: RunSummary,
  first: { scores: Record<ScoreName, number | null>; fires: boolean },
  correct: boolean,
): void {
  const firstCorrect = run.intervention?.firstCorrect ?? correct;
  countOutcome(tally.runs, firstCorrect);
  if (first.fires) countOutcome(tally.served, firstCorrect);
  for (const name of SCORE_NAMES) {
    const score = first.scores[name];
    if (score === null) continue;
    countOutcome(tally.recovery[name], firstCorrect);
    addAt(tally.recovery[name], firstThresholdAbove(score), firstCorrect ? 'correct' : 'wrong', 1);
  }
  if (!run.path) return;
  replayStop(tally.stop.reported, run.path.reported, run.cost, correct);
  replayStop(tally.stop.evidence, run.path.evidence, run.cost, correct);
  replayCaps(tally.stepCap, run, correct);
}

function addAt({ fired }: Replay, setting: number, part: keyof Fired, amount: number): void {
  if (setting < fired[part].length) fired[part][setting] = (fired[part][setting] ?? 0) + amount;
}

function firedAt({ fired: { correct, wrong, saved } }: Replay, setting: number): Fired {
  return { correct: correct[setting] ?? 0, wrong: wrong[setting] ?? 0, saved: saved[setting] ?? 0 };
}

function replayStop(replay: Replay, lows: Lows, cost: number, correct: boolean): void {
  const lowest = lows.at(-1);
  if (!lowest) return;
  replay.cost += cost;
  countOutcome(replay, correct);
  addAt(replay, lowest[0], correct ? 'correct' : 'wrong', 1);
  lows.forEach(([threshold, costToCome], index) => {
    addAt(replay, threshold, 'saved', costSaved(costToCome - (lows[index + 1]?.[1] ?? 0), correct));
  });
}

function replayCaps(replay: Replay, { calls, cost, path }: RunSummary, correct: boolean): void {
  replay.cost += cost;
  countOutcome(replay, correct);
  for (let index = 0; index < STEP_CAPS.length; index++) {
    const cut = calls - (STEP_CAPS[index] ?? calls);
    if (cut <= 0) return;
    addAt(replay, index, correct ? 'correct' : 'wrong', 1);
    addAt(replay, index, 'saved', costSaved(path?.costToCome?.[index] ?? (cost * cut) / calls, correct));
  }
}

/** `next` is the served stop gate, and `fitted` is that gate as its policy holds it. */
export function whatIfOf(tally: WhatIfTally, next: Thresholds['next'], fitted: Gate): WhatIf {
  const { runs, served, recovery, stop, stepCap } = tally;
  const { caught = null, disturbed = null, costSaved = null } = fitted;
  const recoveryCurve = (replay: Replay): WhatIf['recovery']['reported'] =>
    curveOf(replay).map(({ threshold, caught, disturbed }) => ({ threshold, caught, disturbed }));
  return {
    runs: runs.runs,
    correct: runs.correct,
    served: {
      recovery: { caught: ratio(served.wrong, runs.wrong), disturbed: ratio(served.correct, runs.correct) },
      stop:
        next.score === 'reported' || next.score === 'evidence'
          ? effectAt(stop[next.score], next.threshold)
          : { caught, disturbed, costSaved },
    },
    recovery: perScore((score) => recoveryCurve(recovery[score])),
    stop: { reported: curveOf(stop.reported), evidence: curveOf(stop.evidence) },
    stepCap: STEP_CAPS.flatMap((steps, index) => {
      const fired = firedAt(stepCap, index);
      return fired.correct + fired.wrong > 0 ? [{ steps, ...effectOf(fired, stepCap) }] : [];
    }),
  };
}

/** For each step of `disturbed`, the threshold that does most: the lowest, where several do as much. */
function curveOf(replay: Replay): WhatIf['stop']['reported'] {
  const total: Fired = { correct: 0, wrong: 0, saved: 0 };
  const boldest = new Map<number, WhatIf['stop']['reported'][number]>();
  for (let index = 0; index < THRESHOLDS; index++) {
    const { correct, wrong, saved } = firedAt(replay, index);
    if (correct + wrong + saved === 0) continue;
    total.correct += correct;
    total.wrong += wrong;
    total.saved += saved;
    const effect = effectOf(total, replay);
    const percent = roundScore(100 * (effect.disturbed ?? effect.caught ?? 0));
    // Steps are finest where few runs are disturbed, since that is where a threshold is chosen.
    const step = percent <= 10 ? Math.ceil(percent) : 5 * Math.ceil(percent / 5);
    boldest.set(step, { threshold: (index + 1) / THRESHOLDS, ...effect });
  }
  return [...boldest.values()];
}

/** At the highest replayed threshold that is no higher than this one. */
function effectAt(replay: Replay, threshold: number): WhatIf['served']['stop'] {
  const total = (part: keyof Fired): number =>
    sum([...replay.fired[part].subarray(0, firstThresholdAbove(threshold))]);
  return effectOf({ correct: total('correct'), wrong: total('wrong'), saved: total('saved') }, replay);
}

function effectOf(fired: Fired, replay: Replay): Omit<WhatIf['stepCap'][number], 'steps'> {
  return {
    caught: ratio(fired.wrong, replay.wrong),
    disturbed: ratio(fired.correct, replay.correct),
    costSaved: ratio(fired.saved, replay.cost),
  };
}
