import { LRUCache } from 'lru-cache';
import type { Comparison, VersionFigures } from '../../contract/figures.js';
import type { Policy } from '../../contract/policy.js';
import { Problem, quoted } from '../../contract/problem.js';
import type { CompareQuery, ReportQuery } from '../../contract/queries.js';
import type { Report, ReportFinding } from '../../contract/report.js';
import { shownAmong } from '../../contract/rules/environment.js';
import { oldestFirst } from '../../fitting/windows.js';
import { versionsOf } from '../../report/aggregate/groups.js';
import type { Tally } from '../../report/aggregate/tally.js';
import { differenceOf, resultsOf } from '../../report/compare.js';
import { changes, latestReleases, type Watched, watchedStretches } from '../../report/findings/changes.js';
import { reportOf } from '../../report/report.js';
import { DEFAULT_BINS } from '../../statistics/metrics/calibration.js';
import type { Database } from '../../store/database.js';
import { countWaitingLabels, readEnvironments } from '../../store/queries/agents.js';
import { readAlerts } from '../../store/queries/alerts.js';
import type { RunFilter } from '../../store/queries/run-pages.js';
import { type SummarisedRun, walkSummaries } from './summaries.js';
import { readProbabilities, startTallying, tallyAll } from './tally-runs.js';

const MOST_CHARACTERS_KEPT = 16_000_000;

/** By all that each was made from. */
const reports = new LRUCache<string, Report>({
  maxSize: MOST_CHARACTERS_KEPT,
  sizeCalculation: (report) => JSON.stringify(report).length,
});

export async function report(
  database: Database,
  { query, policy }: { query: ReportQuery; policy: Policy },
): Promise<Report> {
  const { agent } = policy;
  const { bins, binning, ...filters } = query;
  const [known, waitingLabels, alerts] = await Promise.all([
    readEnvironments(database.queries, agent),
    countWaitingLabels(database.queries, agent),
    readAlerts(database.queries, agent),
  ]);
  const environments = shownAmong(known, filters.environment);
  // An alert that stands now says nothing of a period that is over.
  const isOver = filters.to !== undefined && filters.to < new Date().toISOString();
  const standing = isOver ? [] : alerts.map(({ code }) => code);
  const options = { agent, bins, binning, intent: filters.intent, environments, waitingLabels, standing };
  const selection = { ...filters, environments: environments.shown };
  const { state, tally } = await startTallying(database, policy, selection);
  const key = state + JSON.stringify(options);
  const made = reports.get(key) ?? reportOf(await tally(), options);
  if (!reports.has(key)) reports.set(key, made);
  return made;
}

type Sides<Value> = Record<'base' | 'candidate', Value>;

/** Each release is scored under the policy that it is served. */
export async function compare(
  database: Database,
  { query, policies }: { query: CompareQuery; policies: Sides<Policy> },
): Promise<Comparison> {
  const { base: _base, candidate: _candidate, ...filters } = query;
  const { agent } = policies.base;
  const { shown: environments } = shownAmong(
    await readEnvironments(database.queries, agent),
    filters.environment,
  );
  // A judge that is refuted for one release counts for neither, or the two would be measured differently.
  const judgeRefuted = policies.base.judgeRefuted ?? policies.candidate.judgeRefuted;
  const read = async (side: keyof Sides<unknown>): Promise<{ tally: Tally; figures: VersionFigures }> => {
    const selection = { ...filters, environments, version: query[side] };
    const tallying = await startTallying(database, { ...policies[side], judgeRefuted }, selection);
    const tally = await tallying.tally();
    const [figures] = versionsOf(tally.versions, tally.table, DEFAULT_BINS);
    if (figures) return { tally, figures };
    throw new Problem(
      404,
      `${side}: agent ${quoted(agent)} has no runs of version ${quoted(query[side])} within the filters: widen them, or pick a version that its report lists`,
    );
  };
  const [base, candidate] = [await read('base'), await read('candidate')];
  return {
    agent,
    costUnit: policies.candidate.settings.costUnit,
    base: base.figures,
    candidate: candidate.figures,
    ...differenceOf(resultsOf(base.tally, query.base), resultsOf(candidate.tally, query.candidate)),
  };
}

/** A release's newest labelled runs, of which this many settle a comparison. */
const RUNS_COMPARED = 5_000;

/** The report's findings that are alerts, from only the runs that their tests read. */
export async function findAlerts(
  database: Database,
  { policy, standing }: Omit<Watched, 'tally'>,
): Promise<ReportFinding[]> {
  const { agent } = policy;
  const { main: environments } = await readEnvironments(database.queries, agent);
  const found: SummarisedRun[] = [];
  async function fetchNewest(most: number, filter: RunFilter): Promise<SummarisedRun[]> {
    const runs: SummarisedRun[] = [];
    const walk = { order: 'newest', pageSize: Math.min(most, 500) } as const;
    for await (const run of walkSummaries(database, agent, { ...filter, environments }, walk))
      if (runs.push(run) === most) break;
    found.push(...runs);
    return runs;
  }
  const probabilityOf = await readProbabilities(database, policy);
  const tallyFound = async (): Promise<Tally> =>
    (await tallyAll(oldestFirst(found), policy, probabilityOf)).tally;

  const now = Date.now();
  const upTo = (time: number): string => new Date(time + 1).toISOString();
  const [latest] = await fetchNewest(1, { to: upTo(now) });
  for (const labelled of [undefined, true]) {
    for (const { until, runs } of watchedStretches(now, latest && Date.parse(latest.at))) {
      // Fewer than were asked for are all that there are.
      if ((await fetchNewest(runs, { labelled, to: upTo(until) })).length < runs) break;
    }
  }
  if (found.length === 0) return [];
  const tally = await tallyFound();
  const releases = latestReleases(tally).slice(0, 2);
  for (const version of releases) await fetchNewest(RUNS_COMPARED, { labelled: true, version });
  return changes({ policy, standing, tally: releases.length > 0 ? await tallyFound() : tally });
}
