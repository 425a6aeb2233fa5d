import type { RunEvent } from '../../contract/event.js';
import type { Policy } from '../../contract/policy.js';
import type { RunDetail } from '../../contract/run-views.js';
import { reasonsOf } from '../../report/reasons.js';
import { UNNAMED_TOOL } from '../../report/summary/calls.js';
import type { Database } from '../../store/database.js';
import { readRun } from '../../store/queries/runs.js';
import { walkSummaries } from './summaries.js';

const RUNS_COMPARED = 100;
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
  return reasonsOf(
    policy,
    { ...record.fields, agent, id, events },
    await usualTools(database, agent),
    replays,
  );
}

/** Those that most of the agent's newest runs call. */
async function usualTools(database: Database, agent: string): Promise<string[]> {
  const callers = new Map<string, number>();
  let runs = 0;
  for await (const { summary } of walkSummaries(
    database,
    agent,
    {},
    { order: 'newest', pageSize: RUNS_COMPARED },
  )) {
    for (const [tool] of 'unscored' in summary ? [] : (summary.tools ?? []))
      callers.set(tool, 1 + (callers.get(tool) ?? 0));
    if (++runs === RUNS_COMPARED) break;
  }
  return [...callers].flatMap(([tool, count]) => (2 * count > runs && tool !== UNNAMED_TOOL ? tool : []));
}
