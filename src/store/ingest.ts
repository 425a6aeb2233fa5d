// The statements of one ingest transaction. Each takes its whole batch as one JSON parameter,
// which is three times as fast as a list of values.
import { type SQL, sql } from 'drizzle-orm';
import type { RunEvent } from '../contract/event.js';
import type { Label } from '../contract/label.js';
import type { RunFields } from '../contract/run.js';
import { DEFAULT_ENVIRONMENT } from '../contract/vocabulary.js';
import type { Queries } from './database.js';
import { events, labels, runs } from './schema.js';

export type RunKey = { agent: string; id: string };

/** The part of a run that stands in its own row. */
export type RunHead = RunKey & {
  fields: (RunFields & { at: string }) | null;
  eventCount: number;
  correct: boolean | null;
};

/** What one transaction writes on every run that it changes. */
export type Mark = { revision: string; now: string };

export type WantedRun = RunKey & { eventIds: string[]; withLabels: boolean };
export type LockedRun = RunHead & { revision: string; events: RunEvent[]; labels: Label[] };
export type NewEvent = { agent: string; run: string; id: string; body: RunEvent };
export type NewLabel = { agent: string; run: string; ordinal: number; body: Label };

/**
 * Creates the runs that are new, and returns their keys. The others are locked and left as they
 * are. Locks are taken in one order by everyone, so transactions cannot deadlock.
 */
export async function createOrLockRuns(queries: Queries, heads: RunHead[], mark: Mark): Promise<RunKey[]> {
  return queries.execute<RunKey>(sql`
    ${insertRuns(heads, mark)}
    on conflict (agent, id) do update set revision = excluded.revision where false
    returning agent, id`);
}

/** Reads only what a merge needs, so that its cost does not grow with the run. */
export async function readLockedRuns(queries: Queries, wanted: WantedRun[]): Promise<LockedRun[]> {
  const [row] = await queries.execute<{ found: string }>(sql`
    select json_agg(found) as found
    from json_to_recordset(${JSON.stringify(wanted)})
      as wanted(agent text, id text, "eventIds" text[], "withLabels" boolean),
    lateral (
      select agent, id, fields, event_count as "eventCount", correct, revision,
        array(
          select (select body from ${events} where agent = wanted.agent and run = wanted.id and id = event_id)
          from unnest(wanted."eventIds") as event_id
        ) as events,
        array(
          select body from ${labels}
          where wanted."withLabels" and agent = wanted.agent and run = wanted.id order by ordinal
        ) as labels
      from ${runs} where agent = wanted.agent and id = wanted.id
      limit 1
    ) as found`);
  const found: LockedRun[] = JSON.parse(row?.found ?? '[]');
  return found.map((run) => ({ ...run, events: run.events.filter((event) => event !== null) }));
}

export async function saveChanges(
  queries: Queries,
  changes: { heads: RunHead[]; events: NewEvent[]; labels: NewLabel[] },
  mark: Mark,
): Promise<void> {
  await queries.execute(sql`
    with changed_runs as (
      ${insertRuns(changes.heads, mark)}
      on conflict (agent, id) do update set
        fields = excluded.fields, at = excluded.at, task = excluded.task, attempt = excluded.attempt,
        version = excluded.version, environment = excluded.environment, control = excluded.control,
        event_count = excluded.event_count, correct = excluded.correct, revision = excluded.revision,
        summary = null, summary_stamp = null,
        labelled_at = case when runs.fields is not null and runs.correct is not distinct from excluded.correct
          then runs.labelled_at else excluded.labelled_at end
    ), new_labels as (
      insert into ${labels} (agent, run, ordinal, body)
      select * from json_to_recordset(${JSON.stringify(changes.labels)})
        as label(agent text, run text, ordinal integer, body json)
    )
    insert into ${events} (agent, run, id, body)
    select * from json_to_recordset(${JSON.stringify(changes.events)})
      as event(agent text, run text, id text, body json)`);
}

function insertRuns(heads: RunHead[], { revision, now }: Mark): SQL {
  const rows = heads.map(({ agent, id, fields, eventCount, correct }) => ({
    agent,
    id,
    fields,
    at: fields?.at,
    task: fields?.task,
    attempt: fields?.attempt,
    version: fields?.version,
    environment: fields?.environment ?? DEFAULT_ENVIRONMENT,
    control: fields?.control ?? false,
    eventCount,
    correct,
  }));
  return sql`
    insert into ${runs} (agent, id, fields, at, task, attempt, version,
      environment, control, event_count, correct, labelled_at, revision)
    select agent, id, fields, coalesce(at, ${now}), task, attempt, version,
      environment, control, "eventCount", correct, ${now}::timestamptz, ${revision}
    from json_to_recordset(${JSON.stringify(rows)}) as run(
      agent text, id text, fields json, at timestamptz, task text, attempt bigint, version text,
      environment text, control boolean, "eventCount" integer, correct boolean)
    order by agent collate "C", id collate "C"`;
}
