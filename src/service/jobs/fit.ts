import { DEFAULT_SETTINGS } from '../../contract/defaults.js';
import type { Policy } from '../../contract/policy.js';
import { Problem } from '../../contract/problem.js';
import { independentVerdict } from '../../contract/rules/verdict.js';
import { comparedTasksOf } from '../../fitting/choosing/series.js';
import { type Fitting, finishFit, readRun, startFit, trajectoryFor } from '../../fitting/fit.js';
import { ENOUGH_OWN_RUNS, MOST_RUNS, openWindow, POOL, withPool } from '../../fitting/window.js';
import type { Database } from '../../store/database.js';
import { readGatedPolicies, readOwnSettings, readUnmarkedStops } from '../../store/queries/agents.js';
import { readLatestHeads, readOutOfFold, savePolicy } from '../../store/queries/policies.js';
import { type RunRow, walkRuns } from '../../store/queries/run-pages.js';
import type { RunRecord } from '../../store/queries/runs.js';
import { readPolicyFor } from '../policies/current-policy.js';
import { isFaultOfRun, readForScoring, replay } from './scoring.js';

/** Fits and saves one version's next policy, for the holder of the agent's lease. */
export async function fitRelease(
  database: Database,
  { agent, version, holder }: { agent: string; version: string | null; holder: string },
): Promise<Policy> {
  const { queries } = database;
  const now = new Date().toISOString();
  const ownSettings = await readOwnSettings(queries, agent);
  const settings = { ...DEFAULT_SETTINGS, ...ownSettings };
  const heads = await readLatestHeads(queries, agent);
  const number = (heads[0]?.number ?? 0) + 1;
  const previous = (await readPolicyFor(queries, agent, heads, version)) ?? null;
  const gatedPolicies = await readGatedPolicies(queries, agent);
  const unmarkedStops = await readUnmarkedStops(queries, agent, version, MOST_RUNS);

  const own = await findWindow(database, agent, version);
  const rows = withPool(own, own.length < ENOUGH_OWN_RUNS ? await findPool(database, agent) : []);
  const input = { agent, number, version, settings, now, previous, gatedPolicies, unmarkedStops };
  const fitting = startFit(input, comparedTasksOf(rows));
  const ids = rows.map(({ id }) => id);
  for await (const read of readForScoring(queries, agent, ids)) {
    for (const record of Array.isArray(read) ? read : []) await learnFrom(fitting, record);
  }
  const fitted = finishFit(fitting);

  const outOfFold = fitted.outOfFold ?? (await readOutOfFold(queries, agent, previous?.policy ?? 0));
  const row = {
    agent,
    number,
    version,
    fittedAt: now,
    newestRunAt: own.at(-1)?.at,
    body: fitted.policy,
    outOfFold,
  };
  const outcome = await savePolicy(database, row, holder, ownSettings);
  if (outcome === 'saved') return fitted.policy;
  if (outcome === 'outdated') return fitRelease(database, { agent, version, holder });
  throw new Problem(409, 'the agent was erased, or another fit took over, before this one finished');
}

/** A run that cannot be scored is passed over. The report counts it. */
async function learnFrom(fitting: Fitting, record: RunRecord): Promise<void> {
  try {
    const replayed = await replay(record, (fields) => trajectoryFor(fitting, fields));
    const correct = replayed && independentVerdict(replayed.run.labels);
    if (replayed && correct !== null) readRun(fitting, { ...replayed.run, correct }, replayed.trajectory);
  } catch (error) {
    if (!isFaultOfRun(error)) throw error;
  }
}

/** The newest labelled runs that a fit may read, oldest first. */
async function findWindow(database: Database, agent: string, version: string | null): Promise<RunRow[]> {
  const rows: RunRow[] = [];
  const admits = openWindow();
  const filter = { version, labelled: true, withoutTests: true };
  for await (const page of walkRuns(database, agent, filter, { order: 'newest' })) {
    for (const row of page) {
      if (!admits(row.eventCount)) return rows.reverse();
      rows.push(row);
    }
  }
  return rows.reverse();
}

/** The agent's newest labelled runs of any release, newest first. */
async function findPool(database: Database, agent: string): Promise<RunRow[]> {
  const filter = { labelled: true, withoutTests: true };
  for await (const page of walkRuns(database, agent, filter, { order: 'newest', pageSize: POOL.runs }))
    return page;
  return [];
}
