// The statements of one ingest transaction. Each takes its whole batch as one JSON parameter,
// which is three times as fast as a list of values.

import { type SQL, sql } from 'drizzle-orm';
import { PgDialect } from 'drizzle-orm/pg-core';
import { LIMITS } from '../../contract/limits.js';
import { DEFAULT_ENVIRONMENT } from '../../contract/rules/environment.js';
import type { Provenance } from '../../contract/rules/verdict.js';
import type { Label, RunEvent } from '../../contract/run.js';
import type { Trace } from '../../contract/trace.js';
import type { Queries } from '../database.js';
import { eventChunks, labels, runs } from '../schema.js';
import { FIELD_BYTES, type RunKey, type StoredFields } from './runs.js';

/** `appends`: it brings nothing but events, numbered one after another. */
export type RunWrite = RunKey & {
  topEventId: number;
  correct: boolean | null;
  /** Null where it brings no label. */
  provenance: Provenance | null;
  generation: number;
  appends: boolean;
  pending: {
    fields: StoredFields | null;
    trace?: Trace | null;
    fieldsChanged: boolean;
    eventCount: number;
    addedBytes: number;
    newEvents: RunEvent[];
    eventJson: ReadonlyMap<string, string>;
  };
};

export type WrittenRun = RunKey & { generation: number };
export type NewLabel = { agent: string; run: string; ordinal: number; body: Label };

const FIELD_COLUMNS = 'fields, field_bytes, at, task, attempt, version, environment, control, policy';
const RUN_COLUMNS = sql.raw(`agent, id, ${FIELD_COLUMNS}, trace,
  event_count, event_bytes, top_event_id, correct, trusted, judged, revision, labelled_at`);

/** Fields that have not changed are not sent, and Postgres then leaves them where they are, however long. */
const CHANGED_FIELDS = FIELD_COLUMNS.split(', ').map(
  (name) =>
    `${name} = case when excluded.fields is null and runs.fields is not null then runs.${name} else excluded.${name} end`,
);

/**
 * Inserts runs with their new events, and returns those that it wrote. `orElse` says what to set
 * in one that exists. Everyone locks runs in this one order, so there is no deadlock.
 */
const upsertRuns = (orElse: SQL) =>
  statement<{ written: string | null }>(sql`
  with given as (
    select *, octet_length(fields::text) as field_bytes, string_to_table as events,
      ${sql.placeholder('now')}::timestamptz as labelled_at from rows from (
      json_to_recordset(${sql.placeholder('rows')}) as (
        agent text, id text, fields json, trace json, at timestamptz, task text, attempt bigint, version text,
        environment text, control boolean, policy bigint, event_count integer, event_bytes integer, top_event_id bigint,
        correct boolean, trusted boolean, judged boolean, revision bigint, appends boolean, ids text[]),
      string_to_table(${sql.placeholder('events')}::text collate "C", chr(10)))
  ), written as (
    insert into ${runs} (${RUN_COLUMNS})
    select ${RUN_COLUMNS} from given order by agent collate "C", id collate "C"
    on conflict (agent, id) do update
      set summary = null, summary_stamp = null, top_event_id = excluded.top_event_id,
        event_bytes = runs.event_bytes + excluded.event_bytes, ${orElse}
    returning agent, id, revision as generation
  ), chunks as (
    insert into ${eventChunks} (agent, run, revision, ids, events)
    select agent, id, generation, ids, events::json from given join written using (agent, id)
    where cardinality(ids) > 0
  )
  select json_agg(written) as written from written`);

const insertOrAppend = upsertRuns(sql`
  event_count = runs.event_count + excluded.event_count, revision = runs.revision + 1
  where (runs.agent, runs.id) in (select agent, id from given where appends)
    and runs.top_event_id <= excluded.top_event_id - excluded.event_count
    and runs.event_count + excluded.event_count <= ${LIMITS.runEvents}
    and runs.event_bytes + excluded.event_bytes <= ${LIMITS.eventBytes}
    and runs.fields is not null and runs.event_bytes + excluded.event_bytes + ${FIELD_BYTES} <= ${LIMITS.runBytes}`);

const insertOrReplace = upsertRuns(sql`
  ${sql.raw(CHANGED_FIELDS.join(', '))}, trace = coalesce(excluded.trace, runs.trace),
  event_count = excluded.event_count, revision = excluded.revision,
  correct = excluded.correct, trusted = coalesce(excluded.trusted, runs.trusted),
  judged = case when excluded.trusted is null then runs.judged else excluded.judged end,
  labelled_at = case when runs.fields is not null and runs.correct is not distinct from excluded.correct
    and (runs.trusted <> excluded.trusted) is not true and excluded.judged is null
    then runs.labelled_at else excluded.labelled_at end`);

/**
 * Writes the runs that are new, and those that append where every stored id comes before the new
 * ones. It returns both kinds. Any other is only locked.
 */
export async function writeOrLockRuns(
  queries: Queries,
  writes: RunWrite[],
  now: string,
): Promise<WrittenRun[]> {
  const [row] = await insertOrAppend(queries, valuesOf(writes, now));
  return JSON.parse(row?.written ?? '[]');
}

/** Overwrites locked runs, and adds their new events. */
export async function rewriteRuns(queries: Queries, writes: RunWrite[], now: string): Promise<void> {
  await insertOrReplace(queries, valuesOf(writes, now));
}

function valuesOf(writes: RunWrite[], now: string): Record<string, string> {
  const rows = writes.map((write) => {
    const { pending } = write;
    const fields = pending.fieldsChanged || pending.trace ? pending.fields : null;
    return {
      agent: write.agent,
      id: write.id,
      fields,
      trace: pending.trace,
      at: fields?.at ?? now,
      task: fields?.task,
      attempt: fields?.attempt,
      version: fields?.version,
      environment: fields?.environment ?? DEFAULT_ENVIRONMENT,
      control: fields?.control ?? false,
      policy: fields?.policy,
      event_count: pending.eventCount,
      event_bytes: pending.addedBytes,
      top_event_id: write.topEventId,
      correct: write.correct,
      trusted: write.provenance?.trusted,
      judged: write.provenance?.judged,
      revision: write.generation,
      appends: write.appends,
      ids: pending.newEvents.map((event) => event.id),
    };
  });
  // Apart, a line for each run: inside the rows, Postgres would parse every event three times.
  const events = writes
    .map(
      ({ pending: { newEvents, eventJson } }) =>
        `[${newEvents.map(({ id }) => eventJson.get(id)).join(',')}]`,
    )
    .join('\n');
  return { rows: JSON.stringify(rows), events, now };
}

/** Replaces stored events of a locked run where they stand. */
export async function amendEvents(
  queries: Queries,
  { agent, id }: RunKey,
  events: RunEvent[],
): Promise<void> {
  await queries.execute(sql`
    with amended as (
      select event->>'id' as id, event from json_array_elements(${JSON.stringify(events)}) as event
    )
    update ${eventChunks} set events = (
      select json_agg(coalesce(amended.event, stored.event) order by place)
      from json_array_elements(events) with ordinality as stored(event, place)
      left join amended on amended.id = ids[place])
    where agent = ${agent} and run = ${id} and ids && array(select id from amended)`);
}

export async function insertLabels(queries: Queries, rows: NewLabel[]): Promise<void> {
  if (rows.length === 0) return;
  await queries.execute(sql`
    insert into ${labels} (agent, run, ordinal, body)
    select * from json_to_recordset(${JSON.stringify(rows)}) as label(agent text, run text, ordinal integer, body json)`);
}

/** Writes a statement's text once, for paths where doing so at each call shows in a profile. */
export function statement<Row>(
  template: SQL,
): (queries: Queries, values: Record<string, string | number>) => Promise<Row[]> {
  const query = new PgDialect().sqlToQuery(template);
  return (queries, values) =>
    queries._.session.prepareQuery(query, undefined, undefined, false).execute(values) as Promise<Row[]>;
}
