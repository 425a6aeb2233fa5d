import type { ReportFinding } from '../../contract/report.js';
import type { Tally } from '../../report/aggregate/tally.js';
import type { Watched } from '../../report/findings/changes.js';
import { changes, latestReleases, watchedStretches } from '../../report/findings/changes.js';
import type { Database } from '../../store/database.js';
import { readEnvironments } from '../../store/queries/agents.js';
import type { RunFilter } from '../../store/queries/run-pages.js';
import type { SummarisedRun } from './summaries.js';
import { walkSummaries } from './summaries.js';
import { readProbabilities, tallyAll } from './tally-runs.js';

/** A release's newest labelled runs, of which this many settle a comparison. */
const RUNS_COMPARED = 5_000;

/** The report's findings that are alerts, from only the runs that their tests read. */
export async function findAlerts(
  database: Database,
  { policy, standing }: Omit<Watched, 'tally'>,
): Promise<ReportFinding[]> {
  const { agent } = policy;
  const { main: environments } = await readEnvironments(database.queries, agent);
  const found = new Map<string, SummarisedRun>();
  async function fetchNewest(most: number, filter: RunFilter): Promise<SummarisedRun[]> {
    const runs: SummarisedRun[] = [];
    for await (const run of walkSummaries(
      database,
      agent,
      { ...filter, environments },
      { order: 'newest', pageSize: Math.min(most, 500) },
    ))
      if (runs.push(run) === most) break;
    for (const run of runs) found.set(run.id, run);
    return runs;
  }
  const probabilityOf = await readProbabilities(database, policy);
  async function tallyFound(): Promise<Tally> {
    const oldestFirst = [...found.values()].sort((a, b) =>
      (a.at === b.at ? a.id < b.id : a.at < b.at) ? -1 : 1,
    );
    return (await tallyAll(oldestFirst, policy, probabilityOf)).tally;
  }

  const now = Date.now();
  const upTo = (time: number): string => new Date(time + 1).toISOString();
  const [latest] = await fetchNewest(1, { to: upTo(now) });
  for (const labelled of [undefined, true]) {
    for (const { until, runs } of watchedStretches(now, latest && Date.parse(latest.at))) {
      // Fewer than were asked for are all that there are.
      if ((await fetchNewest(runs, { labelled, to: upTo(until) })).length < runs) break;
    }
  }
  if (found.size === 0) return [];
  const tally = await tallyFound();
  const releases = latestReleases(tally).slice(0, 2);
  for (const version of releases) await fetchNewest(RUNS_COMPARED, { labelled: true, version });
  return changes({ policy, standing, tally: releases.length > 0 ? await tallyFound() : tally });
}
