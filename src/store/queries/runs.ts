// Reads runs of any size. They are measured first, so that no statement returns more than a batch.
import { sql } from 'drizzle-orm';
import { LIMITS } from '../../contract/limits.js';
import { compareEvents } from '../../contract/rules/order.js';
import type { Label, Run, RunEvent, RunFields } from '../../contract/run.js';
import type { Trace } from '../../contract/trace.js';
import type { Queries } from '../database.js';
import { eventChunks, labels, runs } from '../schema.js';
import { batchesBySize } from './batches.js';
import { readAhead } from './read-ahead.js';
import { eventsInPieces, labelsInPieces, MOST_IDS_COMPARED } from './run-pieces.js';

export type RunKey = { agent: string; id: string };
export type StoredFields = RunFields & { at: string };

/** With `eventIds`, events other than those may be left out. With `withoutFields`, a run's fields read as `{}`. */
export type WantedRun = RunKey & {
  eventIds?: string[];
  withoutLabels?: boolean;
  withoutFields?: boolean;
  withTrace?: boolean;
};

/** `bytes` is the JSON of what is wanted. An `oversized` run was stored under a higher limit, and is only exported. */
export type MeasuredRun = WantedRun & { generation: number; bytes: number; oversized: boolean };

/** A run as it stood at one moment. Its events and labels can be gone through once. */
export type RunRecord = RunKey & {
  /** Null while only labels have arrived. */
  fields: StoredFields | null;
  /** Null unless it is wanted, which it is only for a merge. */
  trace: Trace | null;
  fieldBytes: number;
  generation: number;
  eventCount: number;
  eventBytes: number;
  topEventId: number;
  labelCount: number;
  correct: boolean | null;
  /** In the run's order. */
  events: Iterable<RunEvent> | AsyncIterable<RunEvent>;
  /** In order of arrival. */
  labels: Iterable<Label> | AsyncIterable<Label>;
};

/** Enough to make a round trip worth its cost, and few enough to keep memory flat. */
const BATCH_BYTES = 500_000;
const RUNS_MEASURED_AT_ONCE = 1_000;

/** A large run is a batch of its own, and its events and labels are read in pieces. */
const isLarge = ({ bytes }: MeasuredRun): boolean => bytes > 2 * BATCH_BYTES;

export const FIELD_BYTES = sql`coalesce(runs.field_bytes, octet_length(runs.fields::text), 0)`;

/** With room for what the service adds to a run's fields by itself, such as its time. */
export const IS_OVERSIZED = sql`${FIELD_BYTES} + event_bytes > ${LIMITS.runBytes + BATCH_BYTES}`;

const asWanted = (wanted: WantedRun[]) => sql`
  rows from (json_to_recordset(${JSON.stringify(wanted)})
    as (agent text, id text, "eventIds" text[], "withoutLabels" boolean, "withoutFields" boolean, "withTrace" boolean))
  with ordinality as wanted(agent, id, event_ids, without_labels, without_fields, with_trace, position)`;

/** Spans only matter to a post that may change the run's fields. */
const WANTED_TRACE = sql`case when with_trace and (without_fields is not true or fields is null) then trace end`;

const ofWanted = sql`agent = wanted.agent and run = wanted.id`;

/** In the order given. Unknown runs are left out. */
export async function measureRuns(queries: Queries, wanted: WantedRun[]): Promise<MeasuredRun[]> {
  type Row = { position: number; generation: string; bytes: string; oversized: boolean };
  const rows = await queries.execute<Row>(sql`
    select position::integer, found.* from ${asWanted(wanted)}, lateral (
      select revision::text as generation, ${IS_OVERSIZED} as oversized, (
        case when without_fields then 0 else ${FIELD_BYTES} end + coalesce(octet_length(${WANTED_TRACE}::text), 0)
        + (select coalesce(sum(octet_length(body::text)), 0) from ${labels} where without_labels is not true and ${ofWanted})
        + case when cardinality(event_ids) = 0 then 0 else event_bytes end
      )::text as bytes
      from ${runs} where agent = wanted.agent and id = wanted.id limit 1
    ) as found
    order by position`);
  return rows.map(({ position, generation, bytes, oversized }) => ({
    ...(wanted[position - 1] as WantedRun),
    generation: Number(generation),
    bytes: Number(bytes),
    oversized,
  }));
}

export async function* measureBatches(queries: Queries, wanted: WantedRun[]): AsyncGenerator<MeasuredRun[]> {
  for (let start = 0; start < wanted.length; start += RUNS_MEASURED_AT_ONCE) {
    const measured = await measureRuns(queries, wanted.slice(start, start + RUNS_MEASURED_AT_ONCE));
    yield* batchesBySize(measured, BATCH_BYTES);
  }
}

export async function readBatch(queries: Queries, batch: MeasuredRun[]): Promise<RunRecord[]> {
  const large = batch.find(isLarge);
  const inline = large ? [{ ...large, ...fieldsOnly(large) }] : batch;
  const [row] = await queries.execute<{ found: string | null }>(sql`
    select json_agg(found order by position) as found from ${asWanted(inline)}, lateral (
      select agent, id, case when without_fields and fields is not null then '{}' else fields end as fields,
        ${FIELD_BYTES} as "fieldBytes", revision as generation,
        event_count as "eventCount", event_bytes as "eventBytes", top_event_id as "topEventId", correct,
        ${WANTED_TRACE} as trace,
        (select coalesce(max(ordinal) + 1, 0) from ${labels} where ${ofWanted}) as "labelCount",
        array(
          select events from ${eventChunks} where cardinality(event_ids) is distinct from 0 and ${ofWanted}
            and (event_ids is null or cardinality(event_ids) > ${MOST_IDS_COMPARED} or ids && event_ids)
        ) as events,
        array(select body from ${labels} where without_labels is not true and ${ofWanted} order by ordinal) as labels
      from ${runs} where agent = wanted.agent and id = wanted.id limit 1
    ) as found`);
  type Row = Omit<RunRecord, 'events'> & { events: RunEvent[][] };
  const found: Row[] = JSON.parse(row?.found ?? '[]');
  return found.map((run) => ({
    ...run,
    events:
      large && large.eventIds?.length !== 0
        ? eventsInPieces(queries, run, large.eventIds)
        : joined(run.events).sort(compareEvents),
    labels: large && !large.withoutLabels ? labelsInPieces(queries, run) : run.labels,
  }));
}

/** `flat` is several times as slow, which shows in an export. */
const joined = (chunks: RunEvent[][]): RunEvent[] => ([] as RunEvent[]).concat(...chunks);

/** In the order given. Unknown runs are left out. */
export async function* streamRuns(queries: Queries, wanted: WantedRun[]): AsyncGenerator<RunRecord> {
  async function* batches(): AsyncGenerator<RunRecord[]> {
    for await (const batch of measureBatches(queries, wanted)) yield readBatch(queries, batch);
  }
  for await (const records of readAhead(batches())) yield* records;
}

export async function readRun(queries: Queries, wanted: WantedRun): Promise<RunRecord | undefined> {
  return (await readBatch(queries, await measureRuns(queries, [wanted])))[0];
}

/** Without its labels. Undefined for one that is unknown, or too large to hold. */
export async function readWholeRun(queries: Queries, { agent, id }: RunKey): Promise<Run | undefined> {
  const measured = await measureRuns(queries, [{ agent, id, withoutLabels: true }]);
  const [record] = await readBatch(
    queries,
    measured.filter(({ oversized }) => !oversized),
  );
  return record?.fields ? { ...record.fields, agent, id, events: await all(record.events) } : undefined;
}

export async function all<Value>(values: Iterable<Value> | AsyncIterable<Value>): Promise<Value[]> {
  const list: Value[] = [];
  for await (const value of values) list.push(value);
  return list;
}

export function fieldsOnly({ agent, id }: RunKey): WantedRun {
  return { agent, id, eventIds: [], withoutLabels: true };
}
