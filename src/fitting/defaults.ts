// The recovery thresholds that are served while no gate is certified. They take no label.

import { chunk, mean } from 'simple-statistics';
import { FIRST_RECOVERY } from '../contract/defaults.js';
import type { Policy } from '../contract/policy.js';
import type { Settings } from '../contract/settings.js';
import { SCORE_NAMES, type ScoreName } from '../contract/vocabulary.js';
import { TIE_BREAK, tieBreakOf } from '../decision/thresholds.js';
import { justUnder } from '../statistics/bounds/thresholds.js';
import { roundScore } from '../statistics/metrics/levels.js';
import { newestTime } from './example.js';
import type { History } from './sample.js';
import type { Scorer } from './scorer.js';

type Default = NonNullable<Policy['defaults']>[ScoreName];

export const FEWEST_FOR_DEFAULT = 50;

const RECENT_RUNS = 2_000;

/** A stretch of this many runs is an outage if the last default fires on most of it. */
const STRETCH = 20;

/** A fall that lasts longer than this is how the agent now runs. */
const LONGEST_OUTAGE_MS = 7 * 24 * 60 * 60_000;

export function fitDefaults(
  history: History,
  scorers: Record<ScoreName, Scorer>,
  previous: Policy['defaults'],
  now: string,
): Policy['defaults'] {
  const { settings } = history;
  if (settings.defaultRecovery !== null) return undefined;
  const all = history.runs.filter(({ origin }) => origin !== 'environment');
  const own = all.filter(({ origin }) => origin === 'own');
  const recent = (own.length >= FEWEST_FOR_DEFAULT ? own : all).slice(-RECENT_RUNS);
  const defaults = SCORE_NAMES.flatMap((name): [ScoreName, Default][] => {
    const scored = recent.map((run) => {
      const [score, state] = [scorers[name].scoreOf(run), run.answers.at(-1)];
      return { run, score: name === 'judge' && score !== null && state ? score + tieBreakOf(state) : score };
    });
    if (scored.filter(({ score }) => score !== null).length < FEWEST_FOR_DEFAULT) return [];
    // Without the runs that it held back, the lowest tenth would be a higher one at every fit.
    const runs = scored.flatMap(({ run, score }) =>
      score !== null || run.intervention ? { score: score ?? 0, at: run.at } : [],
    );
    if (name !== 'judge') return [[name, defaultOf(runs, previous?.[name], settings, now)]];
    const moved = (each: Default, by: number): Default => each && { ...each, threshold: each.threshold + by };
    return [[name, moved(defaultOf(runs, moved(previous?.judge, TIE_BREAK), settings, now, 0), -TIE_BREAK)]];
  });
  return Object.fromEntries(defaults);
}

function defaultOf(
  runs: { score: number; at: string }[],
  last: Default,
  settings: Settings,
  now: string,
  low?: number,
): Default {
  const lowestOf = (some: typeof runs): number =>
    underLowest(
      some.map(({ score }) => score),
      settings.maxNeedlessRecovery,
      low,
    );
  const [threshold, asOf] = [lowestOf(runs), newestTime(runs, now) ?? now];
  // A lower threshold accepts more, so under a bound on accepted errors it never falls.
  if (settings.maxAcceptedError !== null)
    return { threshold: Math.max(threshold, FIRST_RECOVERY, last?.threshold ?? 0), asOf };
  if (!last) return { threshold, asOf };

  // Stretches are counted from the newest run. Leaving outages out may hold the threshold up, but never raises it.
  const isUsual = (stretch: typeof runs): boolean =>
    mean(stretch.map(({ score }) => Number(score < last.threshold))) <=
    (1 + settings.maxNeedlessRecovery) / 2;
  const usual = chunk(runs.toReversed(), STRETCH).filter(isUsual).flat().reverse();
  const usualAsOf = newestTime(usual, now) ?? last.asOf;
  if (Date.parse(asOf) - Date.parse(usualAsOf) > LONGEST_OUTAGE_MS) return { threshold, asOf };
  const held = usual.length < FEWEST_FOR_DEFAULT ? last.threshold : Math.min(last.threshold, lowestOf(usual));
  return { threshold: Math.max(threshold, held), asOf: usualAsOf };
}

/**
 * The threshold that fires on the lowest `share` of the scores. Where that ends inside a tie, it takes all of the tie
 * or none, whichever comes closer. A tie at the very bottom is also taken if its score is under `low`, as `evidence`
 * of 0 is, since the gate would otherwise never fire.
 */
export function underLowest(scores: readonly number[], share: number, low = FIRST_RECOVERY): number {
  const sorted = Float64Array.from(scores, roundScore).sort();
  const wanted = Math.floor(share * sorted.length);
  const score = sorted[wanted] ?? 0;
  const [without, withTie] = [sorted.indexOf(score), sorted.lastIndexOf(score) + 1];
  const isLowestTie = without === 0 && withTie > 1 && score < low;
  const next = sorted[withTie];
  if (next === undefined) return score > 0 ? justUnder(score) : FIRST_RECOVERY;
  return justUnder(isLowestTie || withTie - wanted < wanted - without ? next : score);
}
