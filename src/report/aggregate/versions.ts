import type { VersionFigures } from '../../contract/figures.js';
import { wasCutShort } from '../../contract/rules/eligibility.js';
import type { BinOptions } from '../../statistics/metrics/calibration.js';
import type { RunSummary } from '../summary/summary.js';
import { entryOf, MOST_ROWS } from './counting.js';
import { groupsOf, type RunTable } from './run-table.js';

/** `lowest` and `highest` are the times of its first and last runs. */
type Release = { lowest: number; highest: number; stopped: number; cost: number };

export type VersionsTally = Map<string | null, Release>;

export function tallyVersion(tally: VersionsTally, run: RunSummary): void {
  const release = entryOf(tally, run.version ?? null, () => ({
    lowest: run.at,
    highest: run.at,
    stopped: 0,
    cost: 0,
  }));
  release.lowest = Math.min(release.lowest, run.at);
  release.highest = Math.max(release.highest, run.at);
  release.cost += run.cost;
  if (wasCutShort(run)) release.stopped++;
}

export function versionsOf(tally: VersionsTally, table: RunTable, options: BinOptions): VersionFigures[] {
  const newest = [...tally]
    .sort(([nameA, a], [nameB, b]) => b.highest - a.highest || ((nameA ?? '') < (nameB ?? '') ? 1 : -1))
    .slice(0, MOST_ROWS);
  return groupsOf(table, 'version', newest, options).map(
    ([version, { lowest: first, highest: last, stopped, cost }, group]) => ({
      version,
      firstRunAt: new Date(first).toISOString(),
      lastRunAt: new Date(last).toISOString(),
      ...group,
      stopped,
      meanCost: cost / group.runs,
    }),
  );
}
