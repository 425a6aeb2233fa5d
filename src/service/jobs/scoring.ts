// How jobs score stored runs, so that no run can fail a job.
import { codeOf, Problem } from '../../contract/problem.js';
import type { RunEvent, RunFields, StoredRun } from '../../contract/run.js';
import { addStep, type Trajectory } from '../../scoring/trajectory.js';
import type { Queries } from '../../store/database.js';
import { readAhead } from '../../store/queries/read-ahead.js';
import { type MeasuredRun, measureBatches, type RunRecord, readBatch } from '../../store/queries/runs.js';
import { decidingLabels } from '../runs/deciding-labels.js';

/** The runs in batches, in the order of `ids`. An oversized run is left unread. */
export function readForScoring(
  queries: Queries,
  agent: string,
  ids: string[],
): AsyncGenerator<RunRecord[] | MeasuredRun> {
  const wanted = ids.map((id) => ({ agent, id }));
  async function* batches(): AsyncGenerator<RunRecord[] | MeasuredRun> {
    for await (const batch of measureBatches(queries, wanted))
      yield batch.find(({ oversized }) => oversized) ?? (await readBatch(queries, batch));
  }
  return readAhead(batches());
}

/** Feeds the run's events to a trajectory. Null if the run was erased before all of them were read. */
export async function replay(
  { agent, id, fields, events, eventCount, labels }: RunRecord,
  startTrajectory: (fields: RunFields) => Trajectory,
  onEvent?: (event: RunEvent) => void,
): Promise<{ run: Omit<StoredRun, 'events'>; trajectory: Trajectory } | null> {
  if (fields === null) return null;
  const trajectory = startTrajectory(fields);
  const eventIds = new Set<string>();
  for await (const event of events) {
    addStep(trajectory, event);
    onEvent?.(event);
    eventIds.add(event.id);
  }
  if (eventIds.size < eventCount) return null;
  return { run: { agent, id, ...fields, labels: await decidingLabels(labels, eventIds) }, trajectory };
}

export function isOutOfMemory(error: unknown): boolean {
  return codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY';
}

/** Trouble with the database has a code, and a shutdown is a `Problem`. Neither says anything of the run. */
export function isFaultOfRun(error: unknown): boolean {
  return !(error instanceof Problem) && (codeOf(error)?.startsWith('ERR_') ?? true);
}
