import { createHash } from 'node:crypto';
import type { Settings } from '../../contract/settings.js';
import { SUMMARY_REVISION, summarise } from '../../report/summary/summary.js';
import { startTrajectory } from '../../scoring/trajectory.js';
import type { Database } from '../../store/database.js';
import { readAhead } from '../../store/queries/read-ahead.js';
import type { Position } from '../../store/queries/run-pages.js';
import { type RunFilter, type RunRow, type Walk, walkRuns } from '../../store/queries/run-pages.js';
import type { MeasuredRun, RunKey, RunRecord } from '../../store/queries/runs.js';
import type { NewSummary, StoredSummary } from '../../store/queries/summaries.js';
import { readSummary, saveSummaries } from '../../store/queries/summaries.js';
import { readSettings } from '../policies/current-policy.js';
import { isFaultOfRun, readForScoring, replay } from './scoring.js';
import { addGrams, noGrams, textOfEvent, textOfFields } from './search.js';

type ToolKinds = Settings['toolKinds'];

export type SummarisedRun = Omit<RunRow, 'task' | 'environment' | 'summarised' | 'summary'> & {
  summary: StoredSummary;
};

/** Runs with summaries that are never stale: one that is, is made anew and saved. */
export async function* walkSummaries(
  database: Database,
  agent: string,
  filter: RunFilter,
  walk: Walk,
): AsyncGenerator<SummarisedRun> {
  const { toolKinds } = await readSettings(database.queries, agent);
  const stamp = stampOf(toolKinds);
  for await (const page of walkRuns(database, agent, filter, { ...walk, stamp })) {
    const staleIds = page.filter(({ summarised }) => !summarised).map(({ id }) => id);
    const remade = remakeSummaries(database, agent, staleIds, toolKinds);
    let next: IteratorResult<NewSummary> | undefined;
    for (const { id, at, version, eventCount, generation, summarised, summary: text } of page) {
      let summary: StoredSummary | undefined;
      if (summarised) {
        summary = text ? JSON.parse(text) : await currentSummary(database, { agent, id }, toolKinds);
      } else {
        next ??= await remade.next();
        // A run that was erased since its page was read is missing from those remade.
        if (next.value?.id === id) [summary, next] = [next.value.summary, undefined];
      }
      if (summary) yield { id, at, version, eventCount, generation, summary };
    }
  }
}

/** One run's summary, made anew if it is stale. Undefined once the run is erased. */
async function currentSummary(
  database: Database,
  run: RunKey,
  toolKinds: ToolKinds,
): Promise<StoredSummary | undefined> {
  const stored = await readSummary(database.queries, run, stampOf(toolKinds));
  return stored ?? (await remakeSummaries(database, run.agent, [run.id], toolKinds).next()).value?.summary;
}

/** In the order of `ids`. */
async function* remakeSummaries(
  database: Database,
  agent: string,
  ids: string[],
  toolKinds: ToolKinds,
): AsyncGenerator<NewSummary> {
  async function* batches(): AsyncGenerator<{ made: NewSummary[]; saved: Promise<void> }> {
    for await (const read of readForScoring(database.queries, agent, ids)) {
      const made: NewSummary[] = [];
      if (Array.isArray(read))
        for (const record of read) made.push(...(await summariesOf(record, toolKinds)));
      else made.push(...unscored(read));
      // Saving only spares the next reader the work, so its failure is no reason to fail this one.
      yield { made, saved: saveSummaries(database.queries, agent, stampOf(toolKinds), made).catch(() => {}) };
    }
  }
  for await (const { made, saved } of readAhead(batches())) {
    await saved;
    yield* made;
  }
}

/** A report holds every name in every summary, so a run whose names fill more than this is not scored. */
const MOST_SUMMARY_CHARACTERS = { forTheRun: 250_000, forEachEvent: 400 };

/** The run's summary, or none if it was erased meanwhile. */
async function summariesOf(record: RunRecord, toolKinds: ToolKinds): Promise<NewSummary[]> {
  const { id, generation, eventCount } = record;
  try {
    const grams = addGrams(noGrams(), textOfFields(record));
    const replayed = await replay(
      record,
      (fields) => startTrajectory(fields, toolKinds),
      (event) => addGrams(grams, textOfEvent(event)),
    );
    if (replayed === null) return [];
    const summary = summarise(replayed.run, replayed.trajectory);
    const { forTheRun, forEachEvent } = MOST_SUMMARY_CHARACTERS;
    const fits = JSON.stringify(summary).length <= forTheRun + forEachEvent * eventCount;
    return fits ? [{ id, generation, summary, grams: grams.list }] : unscored(record);
  } catch (error) {
    if (isFaultOfRun(error)) return unscored(record);
    throw error;
  }
}

function unscored({ id, generation }: RunRecord | MeasuredRun): NewSummary[] {
  return [{ id, generation, summary: { unscored: true }, grams: [] }];
}

const RUNS_AT_A_TURN = 4_000;

/** Summarises some of the runs that have changed, so that the next report need not. Gives the last one, unless it got to the end. */
export async function summariseChanged(
  database: Database,
  { agent, after }: { agent: string; after: Position | undefined },
): Promise<Position | undefined> {
  let runs = 0;
  const changed = walkSummaries(database, agent, { unsummarised: true }, { order: 'id', after });
  // Reading a summary is what brings it up to date.
  for await (const { id, at } of changed) {
    if (++runs === RUNS_AT_A_TURN) return { id, at };
  }
  return undefined;
}

function stampOf(toolKinds: ToolKinds): string {
  return `${SUMMARY_REVISION}:${createHash('sha256').update(JSON.stringify(toolKinds)).digest('hex').slice(0, 8)}`;
}
