import type { Policy } from '../../contract/policy.js';
import type { RunEvent } from '../../contract/run.js';
import type { RunDetail } from '../../contract/run-views.js';
import { reasonsOf } from '../../report/reasons.js';
import type { RunSummary } from '../../report/summary/summary.js';
import type { Database } from '../../store/database.js';
import { readRun } from '../../store/queries/runs.js';
import { walkSummaries } from './summaries.js';

const RUNS_COMPARED = 500;
/** A run is scored anew for each reason, so a large one gets fewer. */
const MOST = { replays: 24, bytes: 4_000_000 };

/** What moved a stored run's `probability` most. */
export async function explainRun(
  database: Database,
  { id, policy }: { id: string; policy: Policy },
): Promise<RunDetail['reasons']> {
  const { agent } = policy;
  const record = await readRun(database.queries, { agent, id, withoutLabels: true });
  if (!record?.fields) return [];
  const events: RunEvent[] = [];
  for await (const { metadata: _, ...event } of record.events) events.push(event);
  const replays = Math.min(MOST.replays, Math.floor(MOST.bytes / record.eventBytes));
  const correctRuns: RunSummary[] = [];
  const walk = { order: 'newest', pageSize: RUNS_COMPARED } as const;
  for await (const other of walkSummaries(database, agent, { correct: true }, walk)) {
    if (other.id === id || 'unscored' in other.summary) continue;
    if (correctRuns.push(other.summary) === RUNS_COMPARED) break;
  }
  return reasonsOf(policy, { ...record.fields, agent, id, events }, correctRuns, replays);
}
