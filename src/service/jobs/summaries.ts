import { createHash } from 'node:crypto';
import type { Settings } from '../../contract/settings.js';
import { type RunSummary, SUMMARY_REVISION, summarise as summaryOf } from '../../report/summary.js';
import type { Database } from '../../store/database.js';
import { type RunFilter, type RunRow, type Walk, walkRuns } from '../../store/run-pages.js';
import { streamRuns } from '../../store/runs.js';
import { saveSummaries } from '../../store/summaries.js';
import { readSettings } from '../current-policy.js';

export type SummarisedRun = RunRow & { summary: RunSummary };

/** Pages of runs with summaries that are never stale: one that is, is made anew and saved. */
export async function* walkSummaries(
  database: Database,
  agent: string,
  filter: RunFilter,
  walk: Walk,
): AsyncGenerator<SummarisedRun[]> {
  const { queries } = database;
  const { toolKinds } = await readSettings(queries, agent);
  const stamp = stampOf(toolKinds);
  for await (const page of walkRuns(database, agent, filter, { ...walk, stamp })) {
    const stale = new Map(page.filter((row) => row.summary === null).map((row) => [row.id, row]));
    for await (const records of streamRuns(queries, agent, stale.values())) {
      const made = records.map(({ run, revision }) => ({
        id: run.id,
        revision,
        summary: summaryOf(run, toolKinds),
      }));
      await saveSummaries(queries, agent, stamp, made);
      for (const { id, summary } of made) (stale.get(id) as RunRow).summary = summary;
    }
    // A run may have been erased since its page was read.
    yield page.filter((row): row is SummarisedRun => row.summary !== null);
  }
}

/** Summarises the runs that have changed, so that the next report need not. */
export async function summarise(database: Database, { agent }: { agent: string }): Promise<void> {
  for await (const _page of walkSummaries(
    database,
    agent,
    { unsummarised: true },
    { order: 'id', pageSize: 2_000 },
  )) {
    // Reading a page is what brings it up to date.
  }
}

function stampOf(toolKinds: Settings['toolKinds']): string {
  return `${SUMMARY_REVISION}:${createHash('sha256').update(JSON.stringify(toolKinds)).digest('hex').slice(0, 8)}`;
}
