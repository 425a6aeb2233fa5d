// Which runs a gate rests on.

import type { Lineage } from '../contract/policy.js';
import type { Settings } from '../contract/settings.js';
import { type Bound, boundOf, fewestToCertify, riskOf } from '../decision/risks.js';
import type { Case } from '../statistics/bounds/thresholds.js';
import { isTrusted } from './audit.js';
import { currentOf, lastDrift, sinceLastShift } from './drift.js';
import { type Example, type Observation, since } from './example.js';
import { casesOf, onePerTask, type ScoredCase, type Scorer } from './scorer.js';

/** All that a fit has read, oldest first. */
export type History = {
  labelled: readonly Example[];
  unlabelled: readonly Observation[];
  settings: Settings;
  lineage: Lineage;
  judgeRefuted: boolean;
  unmarkedStops: UnmarkedStops;
};

/** The runs that were stopped without naming a policy, and the share of the other runs that get a label. */
export type UnmarkedStops = { runs: readonly Pick<Observation, 'at' | 'version'>[]; labelledShare: number };

export type Sample = {
  examples: Example[];
  /** One for each task among those. */
  cases: ScoredCase[];
  /** The scores of other tasks from the same time, which have no label that counts. */
  unlabelled: number[];
  /** How many correct runs may be missing from the cases because they were stopped. */
  unseenStops: number;
  /** The release's own cases that count. Others are added only while these are too few. */
  own: number;
  /** Older runs were left out, because newer ones broke a bound that they set. */
  drifted: boolean;
};

/** The release's own ungated runs since the last drift. */
export function ownAmong<Run extends Observation>(runs: readonly Run[], { driftedAt }: Lineage): Run[] {
  return since(runs, driftedAt).filter(({ origin, ungated }) => origin === 'own' && ungated);
}

/** The runs whose labels count. A judge's do only until its audit refutes it, or is enough for a recovery gate. */
export function believedIn({ labelled, settings, lineage, judgeRefuted }: History): readonly Example[] {
  const [bound, trusted] = [boundOf(settings, 'recovery'), labelled.filter(isTrusted)];
  return judgeRefuted || tasksThatCount(ownAmong(trusted, lineage), bound) >= fewestToCertify(bound)
    ? trusted
    : labelled;
}

export function tasksThatCount(examples: readonly Example[], bound: Bound): number {
  const { counts, verdictOf } = riskOf(bound);
  return new Set(examples.flatMap((example) => (counts(verdictOf(example)) ? example.task : []))).size;
}

/**
 * The runs that may certify a gate, for all intents or for one: the release's ungated runs since the last
 * drift. If they are too few, it widens to earlier releases, and then to other environments.
 */
export function sampleOf(
  history: History,
  believed: readonly Example[],
  scorer: Scorer,
  intent?: string,
): Sample {
  const { action } = scorer.name;
  const bound = boundOf(history.settings, action);
  const risk = riskOf(bound);
  const runs = currentOf(believed, history.lineage, intent);
  const fair = runs.filter(
    (run) => run.ungated && (action === 'recovery' || wasUnstopped(run, history.lineage)),
  );
  const countOf = (some: Example[]): number =>
    casesOf(some, scorer, risk).filter(({ verdict }) => risk.counts(verdict)).length;

  let examples = fair.filter(({ origin }) => origin === 'own');
  let drifted = lastDrift(history.lineage, intent) !== null;
  const own = countOf(examples);
  const gated = runs.filter(({ origin, ungated }) => origin === 'own' && !ungated);
  for (const origin of own < fewestToCertify(bound) && !drifted ? ['release', 'environment'] : []) {
    const older = fair.filter((run) => run.origin === origin);
    const alike = sinceLastShift(older, [...examples, ...gated], scorer, bound);
    drifted ||= alike.length < older.length;
    examples = [...alike, ...examples];
    if (countOf(examples) >= fewestToCertify(bound)) break;
  }

  const cases = casesOf(examples, scorer, risk);
  const others =
    action === 'recovery'
      ? currentOf([...history.labelled, ...history.unlabelled], history.lineage, intent)
      : [];
  return {
    examples,
    cases,
    unlabelled: onePerTask(alongside(examples, others)).flatMap((run) => scorer.scoreOf(run) ?? []),
    unseenStops: action === 'stop' ? unseenStops(examples, cases, history.unmarkedStops) : 0,
    own,
    drifted,
  };
}

/** A run that names no policy may have obeyed a stop gate all the same, except in the time that the lineage clears. */
export function wasUnstopped(
  { stamped, at }: Example,
  { unstoppedFrom = '', unstoppedUntil }: Lineage,
): boolean {
  return stamped || (at > unstoppedFrom && at <= (unstoppedUntil ?? ''));
}

/** The runs of other tasks that the examples could have been drawn from: ungated, the release's own, and of their time. */
function alongside(examples: readonly Example[], runs: readonly Observation[]): Observation[] {
  if (examples.some(({ origin }) => origin !== 'own')) return [];
  const [from = '', to = ''] = [examples[0]?.at, examples.at(-1)?.at];
  const tasks = new Set(examples.map(({ task }) => task));
  return runs.filter(
    ({ origin, ungated, at, task }) =>
      origin === 'own' && ungated && at >= from && at <= to && !tasks.has(task),
  );
}

/** Stopped runs that name no policy have no verdict. This many would have been cases, had they all ended correct. */
function unseenStops(
  examples: readonly Example[],
  cases: readonly Case[],
  { runs, labelledShare }: UnmarkedStops,
): number {
  const unstamped = examples.filter(({ stamped }) => !stamped);
  const times = unstamped.map(({ at }) => at).sort();
  const [from = '', to = ''] = [times[0], times.at(-1)];
  const versions = new Set(unstamped.map(({ version }) => version));
  const stopped = runs.filter(({ at, version }) => at >= from && at <= to && versions.has(version));
  return Math.ceil((stopped.length * labelledShare * cases.length) / Math.max(1, examples.length));
}

/** Fewer runs than this seldom show that a gate does not pay. */
export const ENOUGH_TO_PRICE = 100;

/** The runs that costs are estimated on. A gated run serves too, since it shows its score and its first answer. */
export function pricedRunsOf({ labelled, lineage, judgeRefuted }: History, intent?: string): Example[] {
  const runs = currentOf(labelled, lineage, intent).filter(
    (run) => run.origin !== 'environment' && (!judgeRefuted || isTrusted(run)),
  );
  const own = runs.filter(({ origin }) => origin === 'own');
  return own.length >= ENOUGH_TO_PRICE ? own : runs;
}
