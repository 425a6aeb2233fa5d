// Reads a release's runs from the database, fits its next policy, and saves that.
import { DEFAULT_SETTINGS } from '../../contract/defaults.js';
import type { Policy } from '../../contract/policy.js';
import { Problem } from '../../contract/problem.js';
import { wasCutShort } from '../../contract/rules/eligibility.js';
import { environmentsOf, isIn } from '../../contract/rules/environment.js';
import { independentVerdict } from '../../contract/rules/verdict.js';
import { auditOf, refutes } from '../../fitting/audit.js';
import { newestTime } from '../../fitting/example.js';
import { type Fitting, startFit } from '../../fitting/fit.js';
import { oldestFirst, openWindow, runsToRead, type Window } from '../../fitting/windows.js';
import { answersIn, finalIn } from '../../report/summary/summary.js';
import type { Database } from '../../store/database.js';
import { groupRuns, readOwnSettings } from '../../store/queries/agents.js';
import { readLatestHeads, savePolicy } from '../../store/queries/policies.js';
import { type RunFilter, type RunRow, walkRuns } from '../../store/queries/run-pages.js';
import type { RunRecord } from '../../store/queries/runs.js';
import { readPolicyFor } from '../policies/current-policy.js';
import { isFaultOfRun, readForScoring, replay } from './scoring.js';
import { walkSummaries } from './summaries.js';

/** For the holder of the agent's lease. */
export async function fitRelease(
  database: Database,
  { agent, version, holder }: { agent: string; version: string | null; holder: string },
): Promise<Policy> {
  const { queries } = database;
  const now = new Date().toISOString();
  const ownSettings = await readOwnSettings(queries, agent);
  const settings = { ...DEFAULT_SETTINGS, ...ownSettings };
  const groups = await groupRuns(queries, agent);
  const { main: environments, others } = environmentsOf(groups, settings.environment);
  const heads = await readLatestHeads(queries, agent);

  const origins = {
    own: { environments, version },
    release: { environments },
    environment: { environments: others },
  };
  const windows = runsToRead<RunRow>();
  let step = windows.next();
  while (!step.done) {
    const filter = { ...origins[step.value.origin], ...filterOf(step.value) };
    step = windows.next(await findRuns(database, agent, filter, step.value));
  }
  const { labelled, unlabelled } = step.value;

  const own = oldestFirst([...labelled, ...unlabelled]).filter(
    (run) => run.version === version && isIn(environments, run),
  );
  const previous = (await readPolicyFor(queries, agent, heads, { version, environments })) ?? null;
  const judgeRefuted = refutes(auditOf(groups));
  const number = (heads[0]?.number ?? 0) + 1;
  const input = { agent, number, version, environments, settings, now, previous, judgeRefuted };
  const fitting = startFit(input, labelled);
  const ids = labelled.map(({ id }) => id);
  for await (const read of readForScoring(queries, agent, ids)) {
    for (const record of Array.isArray(read) ? read : []) await learnFrom(fitting, record);
  }
  await observe(database, agent, fitting, unlabelled);

  const { policy, outOfFold } = fitting.finish();
  const newestRunAt = newestTime(own, now);
  const row = { agent, number, version, environments, fittedAt: now, newestRunAt, body: policy, outOfFold };
  const outcome = await savePolicy(database, row, holder, ownSettings);
  if (outcome === 'saved') return policy;
  if (outcome === 'outdated') return fitRelease(database, { agent, version, holder });
  throw new Problem(409, 'the agent was erased, or another fit took over, before this one finished');
}

const FILTERS: Record<Window['kind'], RunFilter> = {
  ungated: { sampled: true, ungated: true },
  gated: { sampled: true, ungated: false },
  judged: { labelled: true, trusted: false, withoutCutShort: true },
  unlabelled: { labelled: false },
};

function filterOf({ kind, until }: Window): RunFilter {
  return { ...FILTERS[kind], to: until && new Date(Date.parse(until) + 1).toISOString() };
}

/** Newest first. */
async function findRuns(
  database: Database,
  agent: string,
  filter: RunFilter,
  window: Window,
): Promise<RunRow[]> {
  const rows: RunRow[] = [];
  const admits = openWindow(window);
  for await (const page of walkRuns(database, agent, filter, { order: 'newest' })) {
    const admitted = page.filter(({ eventCount }) => admits(eventCount));
    rows.push(...admitted);
    if (admitted.length < page.length) break;
  }
  return rows;
}

/** A run that cannot be scored is passed over. The report counts it. */
async function learnFrom(fitting: Fitting, record: RunRecord): Promise<void> {
  try {
    const replayed = await replay(record, fitting.trajectoryFor);
    if (!replayed) return;
    const { run, trajectory } = replayed;
    const correct = independentVerdict(run.labels);
    // Its label may have been taken back since it was picked.
    if (correct !== null || wasCutShort(run)) fitting.readLabelled({ ...run, correct }, trajectory);
  } catch (error) {
    if (!isFaultOfRun(error)) throw error;
  }
}

/** Of an unlabelled run a fit needs no more than its summary holds, which spares scoring it again. */
async function observe(database: Database, agent: string, fitting: Fitting, rows: RunRow[]): Promise<void> {
  const byId = new Map(rows.map((row) => [row.id, row]));
  const summarised = walkSummaries(database, agent, { ids: [...byId.keys()] }, { order: 'id' });
  for await (const { id, at, summary } of summarised) {
    if ('unscored' in summary) continue;
    const { task, environment } = byId.get(id) as RunRow;
    const { version, policy, control } = summary;
    const ending = summary.answers && !summary.intervention ? finalIn(summary) : undefined;
    const run = { id, task: task ?? id, at, environment, version, policy, control };
    fitting.readUnlabelled(run, { ...summary, answers: answersIn(summary), ending });
  }
}
