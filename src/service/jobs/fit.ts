import { isDeepStrictEqual } from 'node:util';
import type { Policy } from '../../contract/policy.js';
import { Problem } from '../../contract/problem.js';
import type { LabelledRun } from '../../contract/run.js';
import { independentVerdict } from '../../contract/verdict.js';
import { fitPolicy } from '../../fitting/fit.js';
import { FIT_WINDOW } from '../../fitting/window.js';
import type { Database } from '../../store/database.js';
import { readLatestHeads, readOutOfFold, readPolicy, savePolicy } from '../../store/policies.js';
import { type RunRow, walkRuns } from '../../store/run-pages.js';
import { streamRuns } from '../../store/runs.js';
import { headFor, readSettings } from '../current-policy.js';

/** Fits and saves one version's next policy, for the holder of the agent's lease. */
export async function fit(
  database: Database,
  { agent, version, holder }: { agent: string; version: string | null; holder: string },
): Promise<Policy> {
  const { queries } = database;
  const now = new Date().toISOString();
  const settings = await readSettings(queries, agent);
  const heads = await readLatestHeads(queries, agent);
  const number = (heads[0]?.number ?? 0) + 1;
  const previous = (await readPolicy(queries, agent, headFor(heads, version)?.number ?? 0)) ?? null;
  const runs = await readWindow(database, agent, version);

  const fitted = fitPolicy({ agent, number, version, settings, now, runs, previous });
  // An inherited model still has the runs that it was trained on.
  const inherits =
    previous !== null &&
    fitted.outOfFold.length === 0 &&
    isDeepStrictEqual(fitted.policy.model, previous.model);
  const outOfFold = inherits ? await readOutOfFold(queries, agent, previous.policy) : fitted.outOfFold;

  const row = { agent, number, version, fittedAt: now, body: fitted.policy, outOfFold };
  if (await savePolicy(database, row, holder)) return fitted.policy;
  throw new Problem(409, 'the agent was erased, or another fit took over, before this one finished');
}

/** The newest labelled runs that fit the window, oldest first. */
async function readWindow(database: Database, agent: string, version: string | null): Promise<LabelledRun[]> {
  const runs: LabelledRun[] = [];
  for await (const records of streamRuns(
    database.queries,
    agent,
    (await findWindow(database, agent, version)).reverse(),
  )) {
    for (const { run } of records) {
      const correct = independentVerdict(run.labels);
      if (correct !== null) runs.push({ ...run, correct });
    }
  }
  return runs;
}

async function findWindow(database: Database, agent: string, version: string | null): Promise<RunRow[]> {
  const rows: RunRow[] = [];
  let events = 0;
  const filter = { version, labelled: true, withoutTests: true };
  for await (const page of walkRuns(database, agent, filter, { order: 'newest', pageSize: 2_000 })) {
    for (const row of page) {
      events += row.eventCount;
      if (rows.length === FIT_WINDOW.runs || events > FIT_WINDOW.events) return rows;
      rows.push(row);
    }
  }
  return rows;
}
