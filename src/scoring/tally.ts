import { EVENT_KINDS, type EventKind, type EventStatus } from '../contract/vocabulary.js';
import type { ScoredCall } from './call.js';

/** A running summary of a series of numbers. All its figures are 0 until the first. */
export interface Series {
  count: number;
  sum: number;
  first: number;
  last: number;
  lowest: number;
  highest: number;
}

export function startSeries(): Series {
  return { count: 0, sum: 0, first: 0, last: 0, lowest: 0, highest: 0 };
}

export function extend(series: Series, value: number): void {
  if (series.count++ === 0) series.first = series.lowest = value;
  series.sum += value;
  series.last = value;
  series.lowest = Math.min(series.lowest, value);
  series.highest = Math.max(series.highest, value);
}

/** Kept within the range of the values, since in floating point the mean of three 0.7s is under 0.7. */
export function meanOf({ count, sum, lowest, highest }: Series): number | null {
  return count === 0 ? null : Math.min(highest, Math.max(lowest, sum / count));
}

/** Running counts over a run's calls. */
export interface Tally {
  kinds: Record<EventKind, number>;
  statuses: Record<EventStatus, number>;
  repeated: number;
  converged: number;
  /** Calls since the last one that brought something new. */
  sinceNovel: number;
  cost: number;
  scores: Series;
  confidences: Series;
}

const NO_KINDS = Object.fromEntries(EVENT_KINDS.map((kind) => [kind, 0])) as Tally['kinds'];

export function startCounts(): Tally {
  return {
    kinds: { ...NO_KINDS },
    statuses: { ok: 0, empty: 0, failed: 0, error: 0, rejected: 0 },
    repeated: 0,
    converged: 0,
    sinceNovel: 0,
    cost: 0,
    scores: startSeries(),
    confidences: startSeries(),
  };
}

export function countCall(tally: Tally, call: ScoredCall): void {
  tally.kinds[call.kind]++;
  tally.statuses[call.status]++;
  if (call.repeated) tally.repeated++;
  if (call.converged) tally.converged++;
  tally.sinceNovel = call.novel ? 0 : tally.sinceNovel + 1;
  tally.cost += call.cost;
  extend(tally.scores, call.score);
  if (call.confidence !== null) extend(tally.confidences, call.confidence);
}
