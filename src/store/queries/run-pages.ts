// Walks over an agent's runs, a page at a time, so that no statement is long or large.

import { and, count, eq, inArray, isNotNull, isNull, or, type SQL, sql } from 'drizzle-orm';
import type { LabelSource } from '../../contract/vocabulary.js';
import type { Database, Queries } from '../database.js';
import { labels, runs } from '../schema.js';
import { readAhead } from './read-ahead.js';
import { mayHold, type WantedGrams } from './search.js';

export type RunFilter = {
  ids?: string[] | undefined;
  grams?: WantedGrams;
  task?: string | undefined;
  /** Null means the runs that name no version. */
  version?: string | null | undefined;
  environment?: string | undefined;
  environments?: readonly string[] | undefined;
  withoutCutShort?: boolean | undefined;
  from?: string | undefined;
  /** Exclusive. */
  to?: string | undefined;
  /** Inclusive. */
  upTo?: Position | undefined;
  labelled?: boolean | undefined;
  correct?: boolean | undefined;
  source?: LabelSource | undefined;
  control?: boolean | undefined;
  trusted?: boolean | undefined;
  ungated?: boolean | undefined;
  /** The runs that may certify a gate. */
  sampled?: boolean;
  unsummarised?: boolean;
  /** Also the rows that only hold labels, whose run has not arrived. */
  withWaiting?: boolean;
};

export type Position = { at: string; id: string };

export type Walk = {
  /** Only `id` is sure to meet each run once, since a post may change a run's time. */
  order: 'id' | 'oldest' | 'newest' | 'random';
  after?: Position | undefined;
  pageSize?: number | undefined;
  /** Read the stored summaries that carry this stamp. */
  stamp?: string;
};

export type RunRow = {
  id: string;
  task: string | null;
  at: string;
  version: string | null;
  environment: string;
  eventCount: number;
  generation: number;
  /** It has a summary with the walk's stamp. */
  summarised: boolean;
  /** That summary's JSON, unless it is too long to come with a thousand others. */
  summary: string | null;
};

const PAGED_SUMMARY_BYTES = 20_000;
const PAGE_SIZE = 1_000;

const ORDER = {
  id: 'runs.id',
  oldest: 'runs.at, runs.id',
  newest: 'runs.at desc, runs.id desc',
  random: 'random()',
};

export function walkRuns(...walk: Parameters<typeof readPages>): AsyncGenerator<RunRow[]> {
  return readAhead(readPages(...walk));
}

async function* readPages(
  database: Database,
  agent: string,
  filter: RunFilter,
  walk: Walk,
): AsyncGenerator<RunRow[]> {
  const summarised = sql`(summary_stamp = ${walk.stamp ?? null}) is true`;
  const size = walk.pageSize ?? PAGE_SIZE;
  // Sorting is right only for the few that are found by their ids or their task.
  const mayBeSorted = (filter.ids ?? filter.task) !== undefined;
  // In the form of a RunRow already, since mapping each row would take a tenth of a report's time.
  const readPage = (after: Position | undefined): Promise<RunRow[]> =>
    alongIndex(database, mayBeSorted, (queries) =>
      queries.execute<RunRow>(sql`
        select id, task, to_char(at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') as at, version, environment,
          event_count as "eventCount", revision::float8 as generation, ${summarised} as summarised,
          case when ${summarised} then case when octet_length(summary::text) <= ${PAGED_SUMMARY_BYTES} then summary end end as summary
        from ${runs} where ${and(matching(agent, filter), beyond({ ...walk, after }))}
        order by ${sql.raw(ORDER[walk.order])} limit ${size}`),
    );

  let page = await readPage(walk.after);
  // A random page is a sample, and has no next.
  while (page.length === size && walk.order !== 'random') {
    yield page;
    page = await readPage(page.at(-1));
  }
  if (page.length > 0) yield page;
}

/** Just after an import the statistics are stale, and the planner would sort every run for every page. */
export function alongIndex<Result>(
  database: Database,
  mayBeSorted: boolean,
  read: (queries: Queries) => Promise<Result>,
): Promise<Result> {
  return database.transaction(async (queries) => {
    await queries.execute(
      sql`select set_config('enable_sort', ${mayBeSorted ? 'on' : 'off'}, true), set_config('jit', 'off', true)`,
    );
    return read(queries);
  });
}

export function beyond({ order, after }: Walk): SQL | undefined {
  if (after === undefined) return undefined;
  if (order === 'id') return sql`${runs.id} > ${after.id}`;
  return sql`(${runs.at}, ${runs.id}) ${order === 'oldest' ? sql`>` : sql`<`} (${after.at}, ${after.id})`;
}

export async function countRuns(queries: Queries, agent: string, filter: RunFilter): Promise<number> {
  const [row] = await queries.select({ runs: count() }).from(runs).where(matching(agent, filter));
  return row?.runs ?? 0;
}

/** `wasCutShort`, in SQL. Looking for the word first spares parsing the fields of nearly every run. */
export const WAS_CUT_SHORT = sql`(case when strpos(${runs.fields}::text, '"stopped"') > 0
  then ${runs.fields}->>'outcome' = 'stopped' and not ${runs.control} end is true)`;

/** `isUngated`, in SQL. */
const IS_UNGATED = sql`(${runs.control} or ${runs.policy} is null)`;

/** So far back, and no further, a run that was cut short looks for one that finished. */
const NEIGHBOURS = 50;

/** Whether it has a trusted label or, if it was cut short, whether the last run before it that finished does. */
const IS_SAMPLED = sql`(case when ${WAS_CUT_SHORT} then (
  select trusted from (
    select at, id, trusted, fields->>'outcome' = 'stopped' and not control as cut_short from ${runs} as other
    where other.agent = ${runs.agent} and (other.at, other.id) < (${runs.at}, ${runs.id}) and other.fields is not null
      and other.environment = ${runs.environment} and other.version is not distinct from ${runs.version}
    order by other.at desc, other.id desc limit ${NEIGHBOURS}
  ) as earlier where cut_short is not true order by at desc, id desc limit 1
) else ${runs.trusted} end is true)`;

/** The source's newest label on the run gives a verdict: this one, or any. */
function saidBy(source: LabelSource, correct: boolean | undefined): SQL {
  const said = sql`(
    select body->>'correct' from ${labels} where agent = ${runs.agent} and run = ${runs.id}
      and body->>'source' = ${source} and body->'event' is null order by body->>'at' desc, ordinal desc limit 1)`;
  return correct === undefined ? sql`${said} is not null` : sql`${said} = ${String(correct)}`;
}

export function matching(agent: string, filter: RunFilter): SQL | undefined {
  const given = <Value>(
    value: Value | undefined,
    condition: (value: Value) => SQL | undefined,
  ): SQL | undefined => (value === undefined ? undefined : condition(value));
  return and(
    eq(runs.agent, agent),
    filter.withWaiting ? undefined : isNotNull(runs.fields),
    given(filter.environments, (names) => inArray(runs.environment, [...names])),
    filter.withoutCutShort ? sql`not ${WAS_CUT_SHORT}` : undefined,
    filter.unsummarised ? isNull(runs.summaryStamp) : undefined,
    given(
      filter.ids,
      (ids) => sql`${runs.id} = any(array(select json_array_elements_text(${JSON.stringify(ids)})))`,
    ),
    given(filter.grams, mayHold),
    // A run without a task is its own.
    given(filter.task, (task) => or(eq(runs.task, task), and(eq(runs.id, task), isNull(runs.task)))),
    given(filter.version, (version) => (version === null ? isNull(runs.version) : eq(runs.version, version))),
    given(filter.environment, (environment) => eq(runs.environment, environment)),
    given(filter.from, (from) => sql`${runs.at} >= ${from}`),
    given(filter.to, (to) => sql`${runs.at} < ${to}`),
    given(filter.upTo, ({ at, id }) => sql`(${runs.at}, ${runs.id}) <= (${at}, ${id})`),
    given(filter.labelled, (labelled) => (labelled ? isNotNull(runs.correct) : isNull(runs.correct))),
    filter.source
      ? saidBy(filter.source, filter.correct)
      : given(filter.correct, (correct) => eq(runs.correct, correct)),
    given(filter.control, (control) => eq(runs.control, control)),
    given(filter.trusted, (trusted) => eq(runs.trusted, trusted)),
    given(filter.ungated, (ungated) => sql`${IS_UNGATED} = ${ungated}`),
    filter.sampled ? IS_SAMPLED : undefined,
  );
}
