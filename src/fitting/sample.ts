// Which runs a gate rests on: its calibration set.

import type { Lineage } from '../contract/policy.js';
import type { Settings } from '../contract/settings.js';
import { type Bound, boundOf, fewestToCertify, riskOf } from '../decision/risks.js';
import { isTrusted } from './audit.js';
import { currentOf, lastDrift, sinceLastShift } from './drift.js';
import { type Example, isExample, type Observation, type Sampled } from './example.js';
import { casesOf, onePerTask, type ScoredCase, type Scorer } from './scorer.js';

/** All that a fit has read, oldest first. */
export type History = {
  /** Labelled or not. */
  runs: readonly Observation[];
  labelled: readonly Example[];
  /** The runs that may certify: those with a label that is not just a judge's, and a like share of those cut short. */
  sampled: readonly Sampled[];
  settings: Settings;
  lineage: Lineage;
  judgeRefuted: boolean;
};

export type Sample = {
  /** A case for each task, whatever a gate did to it. */
  all: ScoredCase[];
  /** The same among ungated runs alone. They are fewer, but no score gate has censored them. */
  ungated: ScoredCase[];
  /** The scores of other tasks from the same time, which show whether the labelled ones are a random sample. */
  unlabelled: number[];
  /** The runs that show best what a gate does. */
  examples: Example[];
  /** The release's own cases that count. Others are added only while these are too few. */
  own: number;
  /** Older runs were left out, because newer ones broke a bound that they set. */
  drifted: boolean;
  awaitsControls: boolean;
};

/** With this many cases that count, a threshold has come over half of the way to its bound. */
const ENOUGH_CONTROLS = 100;

export function tasksThatCount(runs: readonly Sampled[], bound: Bound): number {
  const { counts, verdictOf } = riskOf(bound);
  return new Set(runs.flatMap((run) => (counts(verdictOf(run)) ? run.task : []))).size;
}

export function casesThatCount(cases: readonly ScoredCase[], bound: Bound): ScoredCase[] {
  return cases.filter(({ verdict }) => riskOf(bound).counts(verdict));
}

/**
 * The runs that may certify a gate, for all intents or for one: the release's own since the last
 * drift. If they are too few, it widens to earlier releases, and then to other environments.
 */
export function sampleOf(history: History, scorer: Scorer, intent?: string): Sample {
  const bound = boundOf(history.settings, scorer.name.action);
  const countOf = (cases: ScoredCase[]): number => casesThatCount(cases, bound).length;

  function sampleOn(runs: Sampled[]): Omit<Sample, 'own' | 'drifted' | 'unlabelled'> & { isEnough: boolean } {
    const free = runs.filter(({ ungated }) => ungated);
    const all = casesOf(runs, scorer, riskOf(bound));
    const ungated = free.length === runs.length ? all : casesOf(free, scorer, riskOf(bound));
    const isCensored = all.some(({ verdict, run }) => verdict === null && !run.ungated);
    const isEnough = countOf(isCensored ? ungated : all) >= fewestToCertify(bound);
    const examples = (isCensored && isEnough ? free : runs).filter(isExample);
    return {
      all,
      ungated,
      examples,
      isEnough,
      awaitsControls: isCensored && countOf(ungated) < ENOUGH_CONTROLS,
    };
  }

  const current = currentOf(history.sampled, history.lineage, intent);
  let runs = current.filter(({ origin }) => origin === 'own');
  let sample = sampleOn(runs);
  let drifted = lastDrift(history.lineage, intent) !== null;
  const own = countOf(sample.all);
  for (const origin of drifted ? [] : ['release', 'environment']) {
    const older = sample.isEnough ? [] : current.filter((run) => run.origin === origin);
    if (older.length === 0) continue;
    const alike = sinceLastShift(older, runs, scorer, bound);
    drifted ||= alike.length < older.length;
    runs = [...alike, ...runs];
    sample = sampleOn(runs);
  }
  const others =
    bound.bounds === 'maxNeedlessRecovery' ? currentOf(history.runs, history.lineage, intent) : [];
  const unlabelled = onePerTask(alongside(runs, others)).flatMap((run) => scorer.scoreOf(run) ?? []);
  return { ...sample, unlabelled, own, drifted };
}

/** The runs of other tasks that the sampled ones could have been drawn from: the release's own, and of their time. */
function alongside(sampled: readonly Sampled[], runs: readonly Observation[]): Observation[] {
  const [from = '', to = ''] = [sampled[0]?.at, sampled.at(-1)?.at];
  const tasks = new Set(sampled.map(({ task }) => task));
  return runs.filter(
    ({ origin, at, task }) => origin === 'own' && at >= from && at <= to && !tasks.has(task),
  );
}

/** Fewer runs than this seldom show that a gate does not pay. */
export const ENOUGH_TO_PRICE = 100;

/** The runs that costs are estimated on. A price promises nothing, so a judge is taken at its word until it is refuted. */
export function pricedRunsOf({ labelled, lineage, judgeRefuted }: History, intent?: string): Example[] {
  const runs = currentOf(labelled, lineage, intent).filter(
    (run) => run.origin !== 'environment' && (!judgeRefuted || isTrusted(run)),
  );
  const own = runs.filter(({ origin }) => origin === 'own');
  return own.length >= ENOUGH_TO_PRICE ? own : runs;
}
