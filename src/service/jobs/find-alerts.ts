import type { ReportFinding } from '../../contract/report.js';
import { oldestFirst } from '../../fitting/windows.js';
import type { Tally } from '../../report/aggregate/tally.js';
import { changes, latestReleases, type Watched, watchedStretches } from '../../report/findings/changes.js';
import type { Database } from '../../store/database.js';
import { readEnvironments } from '../../store/queries/agents.js';
import type { RunFilter } from '../../store/queries/run-pages.js';
import { type SummarisedRun, walkSummaries } from './summaries.js';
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
