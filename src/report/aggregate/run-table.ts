// The few numbers of each run that figures need one by one, kept as columns.
import type { ScoreBlock } from '../../contract/figures.js';
import type { Report } from '../../contract/report.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { binIndex } from '../../statistics/metrics/bins.js';
import { type BinOptions, calibrationOf } from '../../statistics/metrics/calibration.js';
import { countOutcome, NumberList, noOutcomes } from './counting.js';

/** A score that a run lacks is NaN. Rows stand in order of time. */
export type RunTable = ReturnType<typeof startRunTable>;

/** The values of the `gating` column: whether gates could act on the run. `fires` is 1 where the served recovery gate would. */
export const GATING = { ungated: 0, control: 1, gated: 2 } as const;

/** The values of the `ending` column. A `judged` run has only a judge's verdict, and a `failed` one crashed or gave up unlabelled. */
export const ENDING = { finished: 0, judged: 1, failed: 2, stopped: 3, handedOver: 4 } as const;

/** The values of the `verdict` column. */
export const VERDICT = { correct: 1, wrong: 0, unlabelled: -1, stopped: -2 } as const;

/** Row numbers. */
export type Rows = ArrayLike<number>;

export function startRunTable() {
  return {
    reported: new NumberList(),
    evidence: new NumberList(),
    probability: new NumberList(),
    judge: new NumberList(),
    verdict: new NumberList(Int8Array),
    at: new NumberList(),
    undated: new NumberList(Int8Array),
    calls: new NumberList(Int32Array),
    intent: new NumberList(Int32Array),
    version: new NumberList(Int32Array),
    task: new NumberList(),
    gating: new NumberList(Int8Array),
    fires: new NumberList(Int8Array),
    ending: new NumberList(Int8Array),
  };
}

/** What stands for an intent or a version in its column. */
export function codeOfName(name: string | null | undefined): number {
  return fingerprint(name) | 0;
}

export function verdictAt(verdicts: ArrayLike<number>, row: number): boolean | null {
  const verdict = verdicts[row];
  return verdict === VERDICT.correct || verdict === VERDICT.wrong ? verdict === VERDICT.correct : null;
}

/** A score's figures over the labelled runs that have it: all of them, or those among `rows`. */
export function scoreBlockOf(
  table: RunTable,
  score: ScoreName,
  options: BinOptions,
  rows?: Rows,
): ScoreBlock | null {
  const [allScores, allVerdicts] = [table[score].values, table.verdict.values];
  const size = (rows ?? allScores).length;
  const [scores, verdicts] = [new Float64Array(size), new Uint8Array(size)];
  let n = 0;
  for (let i = 0; i < size; i++) {
    const row = rows?.[i] ?? i;
    const value = allScores[row] ?? Number.NaN;
    const correct = verdictAt(allVerdicts, row);
    if (correct === null || Number.isNaN(value)) continue;
    // No judge marks its own work.
    if (score === 'judge' && table.ending.values[row] === ENDING.judged) continue;
    scores[n] = value;
    verdicts[n++] = Number(correct);
  }
  return calibrationOf(scores.subarray(0, n), verdicts.subarray(0, n), options);
}

type Histogram = Report['histograms'][ScoreName];

/** Empty when no run has the score. A stopped run has no final score, so it is left out. */
export function histogramOf(table: RunTable, score: ScoreName, count: number): Histogram {
  const bands = Array.from({ length: count }, (_, i) => ({
    lo: i / count,
    hi: (i + 1) / count,
    ...noOutcomes(),
  }));
  const [scores, verdicts] = [table[score].values, table.verdict.values];
  for (let row = 0; row < scores.length; row++) {
    const value = scores[row] ?? Number.NaN;
    if (Number.isNaN(value) || verdicts[row] === VERDICT.stopped) continue;
    const band = bands[binIndex(value, count)];
    const isOwnWork = score === 'judge' && table.ending.values[row] === ENDING.judged;
    if (band) countOutcome(band, isOwnWork ? null : verdictAt(verdicts, row));
  }
  return bands.some(({ runs }) => runs > 0) ? bands : [];
}
