// Walks over an agent's runs, a page at a time, so that no statement is long or large.

import {
  and,
  asc,
  desc,
  eq,
  gt,
  gte,
  inArray,
  isNotNull,
  isNull,
  lt,
  not,
  or,
  type SQL,
  sql,
} from 'drizzle-orm';
import type { ServedPolicies } from '../../contract/rules/eligibility.js';
import type { Database, Queries } from '../database.js';
import { runs } from '../schema.js';
import { readAhead } from './read-ahead.js';

export type RunFilter = {
  ids?: string[] | undefined;
  task?: string | undefined;
  /** Null means the runs that name no version. */
  version?: string | null | undefined;
  environment?: string | undefined;
  environments?: readonly string[] | undefined;
  withoutCutShort?: boolean | undefined;
  from?: string | undefined;
  /** Exclusive. */
  to?: string | undefined;
  labelled?: boolean | undefined;
  correct?: boolean | undefined;
  control?: boolean | undefined;
  trusted?: boolean | undefined;
  /** Runs that a gate could have cut short, or the others. */
  gating?: { served: ServedPolicies; gated: boolean } | undefined;
  unsummarised?: boolean;
  /** Also the rows that only hold labels, whose run has not arrived. */
  withWaiting?: boolean;
};

export type Position = { at: string; id: string };

export type Walk = {
  /** Only `id` is sure to meet each run once, since a post may change a run's time. */
  order: 'id' | 'newest' | 'random';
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
  /** It has a summary with the walk's stamp. */
  summarised: boolean;
  /** That summary's JSON, unless it is too long to come with a thousand others. */
  summary: string | null;
};

const PAGED_SUMMARY_BYTES = 20_000;
const PAGE_SIZE = 1_000;

export function walkRuns(
  database: Database,
  agent: string,
  filter: RunFilter,
  walk: Walk,
): AsyncGenerator<RunRow[]> {
  const summarised = sql<boolean>`(${runs.summaryStamp} = ${walk.stamp ?? null}) is true`;
  const summary = sql<string | null>`case when ${summarised} then
    case when octet_length(${runs.summary}::text) <= ${PAGED_SUMMARY_BYTES} then ${runs.summary} end end`;
  const { id, task, at, version, environment, eventCount } = runs;
  const select: Select<RunRow> = (queries, page) =>
    queries
      .select({ id, task, at, version, environment, eventCount, summarised, summary })
      .from(runs)
      .where(page.where)
      .orderBy(...page.order)
      .limit(page.size);
  return readAhead(readPages(database, agent, filter, walk, select));
}

/** Each run's id, task, goal and result, a line each. */
export function walkTexts(
  database: Database,
  agent: string,
  filter: RunFilter,
  walk: Walk,
): AsyncGenerator<(Position & { text: string })[]> {
  const text = sql<string>`(select concat_ws(chr(10), ${runs.id}, ${runs.task}, goal, result)
    from json_to_record(${runs.fields}) as (goal text, result text))`;
  // Only the last of a page is ever read, so times stay as the database writes them.
  const at = sql<string>`${runs.at}::text`.as('time');
  const select: Select<Position & { text: string }> = (queries, page) =>
    queries
      .select({ id: runs.id, at, text })
      .from(runs)
      .where(page.where)
      .orderBy(...page.order)
      .limit(page.size);
  return readAhead(readPages(database, agent, filter, walk, select));
}

type Select<Row> = (
  queries: Queries,
  page: { where: SQL | undefined; order: SQL[]; size: number },
) => Promise<Row[]>;

const ORDER = { id: [asc(runs.id)], newest: [desc(runs.at), desc(runs.id)], random: [sql`random()`] };

async function* readPages<Row extends Position>(
  database: Database,
  agent: string,
  filter: RunFilter,
  walk: Walk,
  select: Select<Row>,
): AsyncGenerator<Row[]> {
  const size = walk.pageSize ?? PAGE_SIZE;
  // Sorting is right only for the few that are found by their ids or their task.
  const mayBeSorted = (filter.ids ?? filter.task) !== undefined;
  const readPage = (after: Position | undefined): Promise<Row[]> =>
    alongIndex(database, mayBeSorted, (queries) => {
      const where = and(matching(agent, filter), beyond({ ...walk, after }));
      return select(queries, { where, order: ORDER[walk.order], size });
    });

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

function beyond({ order, after }: Walk): SQL | undefined {
  if (after === undefined) return undefined;
  return order === 'id' ? gt(runs.id, after.id) : sql`(${runs.at}, ${runs.id}) < (${after.at}, ${after.id})`;
}

/** `wasCutShort`, in SQL. Looking for the word first spares parsing the fields of nearly every run. */
export const WAS_CUT_SHORT = sql`(case when strpos(${runs.fields}::text, '"stopped"') > 0
  then ${runs.fields}->>'outcome' = 'stopped' and not ${runs.control} end is true)`;

/** The opposite of `isUngated`, in SQL, for runs that name their policy. */
function obeyedGates({ latest, gated }: ServedPolicies): SQL {
  const among = gated.map(([first, last]) => sql`${runs.policy} between ${first} and ${last}`);
  return sql`((not ${runs.control} and ${or(gt(runs.policy, latest), ...among)}) is true)`;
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
    filter.withoutCutShort ? not(WAS_CUT_SHORT) : undefined,
    filter.unsummarised ? isNull(runs.summaryStamp) : undefined,
    given(
      filter.ids,
      (ids) => sql`${runs.id} = any(array(select json_array_elements_text(${JSON.stringify(ids)})))`,
    ),
    // A run without a task is its own.
    given(filter.task, (task) => or(eq(runs.task, task), and(eq(runs.id, task), isNull(runs.task)))),
    given(filter.version, (version) => (version === null ? isNull(runs.version) : eq(runs.version, version))),
    given(filter.environment, (environment) => eq(runs.environment, environment)),
    given(filter.from, (from) => gte(runs.at, from)),
    given(filter.to, (to) => lt(runs.at, to)),
    given(filter.labelled, (labelled) => (labelled ? isNotNull(runs.correct) : isNull(runs.correct))),
    given(filter.correct, (correct) => eq(runs.correct, correct)),
    given(filter.control, (control) => eq(runs.control, control)),
    given(filter.trusted, (trusted) => eq(runs.trusted, trusted)),
    given(filter.gating, ({ served, gated }) => sql`${obeyedGates(served)} = ${gated}`),
  );
}
