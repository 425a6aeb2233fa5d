import { and, count, desc, eq, isNotNull, isNull, max, not, type SQL, sql } from 'drizzle-orm';
import { sum } from 'simple-statistics';
import type { AgentCounts, Names } from '../../contract/agent.js';
import { type Environments, environmentsOf, isIn } from '../../contract/rules/environment.js';
import type { Settings } from '../../contract/settings.js';
import { CLOCK_SKEW_MS } from '../../contract/time.js';
import type { Database, Queries } from '../database.js';
import { agents, labels, policies, runs } from '../schema.js';
import { alongIndex, matching, WAS_CUT_SHORT } from './run-pages.js';

/** `trusted` counts the labelled runs whose verdict is not just a judge's. */
type RunCounts = Omit<AgentCounts, 'alerts'> & { trusted: number };

const countWhere = (condition: SQL | undefined): SQL<number> =>
  sql`count(*) filter (where ${condition})`.mapWith(Number);

/**
 * Counted when asked, so that ingest has no shared counter to queue on. A report counts only the
 * main environment, and leaves out the labels of stopped runs.
 */
export async function countByAgent(
  queries: Queries,
  only: string | null,
  asInReports: boolean,
): Promise<RunCounts[]> {
  const posted = isNotNull(runs.fields);
  const groups = await queries
    .select({
      agent: runs.agent,
      environment: runs.environment,
      runs: countWhere(posted),
      labelled: countWhere(
        and(posted, isNotNull(runs.correct), asInReports ? not(WAS_CUT_SHORT) : undefined),
      ),
      trusted: countWhere(and(posted, runs.trusted, asInReports ? not(WAS_CUT_SHORT) : undefined)),
      events: sql`coalesce(sum(${runs.eventCount}) filter (where ${posted}), 0)`.mapWith(Number),
      lastRunAt: sql`max(${runs.at}) filter (where ${posted})`.mapWith(runs.at),
    })
    .from(runs)
    .where(only === null ? undefined : eq(runs.agent, only))
    .groupBy(runs.agent, runs.environment);
  const configured = await queries
    .select({ agent: agents.name, settings: agents.settings })
    .from(agents)
    .where(only === null ? undefined : eq(agents.name, only));

  const settings = new Map(configured.map((row) => [row.agent, row.settings]));
  const byAgent = new Map(configured.map(({ agent }) => [agent, [] as typeof groups]));
  for (const group of groups) byAgent.set(group.agent, [...(byAgent.get(group.agent) ?? []), group]);
  const counts = [...byAgent].map(([agent, all]): RunCounts => {
    const used = all.filter((group) => group.runs > 0);
    const { main } = environmentsOf(used, settings.get(agent)?.environment ?? null);
    const own = asInReports ? used.filter((group) => isIn(main, group)) : used;
    const total = (name: 'runs' | 'labelled' | 'trusted' | 'events'): number =>
      sum(own.map((group) => group[name]));
    const lastRunAt =
      own
        .map((group) => group.lastRunAt)
        .sort()
        .at(-1) ?? null;
    return {
      agent,
      runs: total('runs'),
      labelled: total('labelled'),
      trusted: total('trusted'),
      events: total('events'),
      lastRunAt,
    };
  });
  return counts.sort((a, b) => (a.agent < b.agent ? -1 : 1));
}

/** Hops along an index from one agent to the next, without reading their runs. */
export async function listAgentsWithRuns(queries: Queries): Promise<string[]> {
  const rows = await queries.execute<{ agent: string }>(sql`
    with recursive found as (
      select min(agent) as agent from ${runs}
      union all
      select (select min(agent) from ${runs} where agent > found.agent) from found where agent is not null
    )
    select agent from found where agent is not null`);
  return rows.map(({ agent }) => agent);
}

export async function agentExists(queries: Queries, agent: string): Promise<boolean> {
  const [row] = await queries.execute<{ known: boolean }>(sql`
    select exists(select from ${agents} where name = ${agent})
      or (select min(id) from ${runs} where agent = ${agent}) is not null as known`);
  return row?.known ?? false;
}

export async function countWaitingLabels(queries: Queries, agent: string): Promise<number> {
  const [row] = await queries
    .select({ waiting: count() })
    .from(runs)
    .innerJoin(labels, and(eq(labels.agent, runs.agent), eq(labels.run, runs.id)))
    .where(and(eq(runs.agent, agent), isNull(runs.fields)));
  return row?.waiting ?? 0;
}

/** Runs that are alike in all that decides whether a fit is due. */
export type RunGroup = Pick<
  typeof runs.$inferSelect,
  'environment' | 'version' | 'correct' | 'trusted' | 'judged'
> & {
  runs: number;
  /** Those that arrived, or got their verdict, after their release's last fit. */
  sinceFit: number;
  /** When the first and the last of them began. One that is dated in the future counts as when it arrived. */
  from: string;
  to: string;
};

export function groupRuns(queries: Queries, agent: string): Promise<RunGroup[]> {
  const fits = queries
    .select({ version: policies.version, lastAt: max(policies.fittedAt).as('last_at') })
    .from(policies)
    .where(eq(policies.agent, agent))
    .groupBy(policies.version)
    .as('fits');
  const { environment, version, correct, trusted, judged } = runs;
  const began = sql`least(${runs.at}, ${runs.labelledAt})`;
  return queries
    .select({
      ...{ environment, version, correct, trusted, judged },
      runs: count(),
      sinceFit: countWhere(sql`${fits.lastAt} is null or ${runs.labelledAt} > ${fits.lastAt}`),
      from: sql`min(${began})`.mapWith(runs.at),
      to: sql`max(${began})`.mapWith(runs.at),
    })
    .from(runs)
    .leftJoin(fits, sql`coalesce(${fits.version}, '') = coalesce(${runs.version}, '')`)
    .where(matching(agent, {}))
    .groupBy(environment, version, correct, trusted, judged);
}

export async function readEnvironments(queries: Queries, agent: string): Promise<Environments> {
  const { environment: setting = null } = await readOwnSettings(queries, agent);
  const { environment } = runs;
  const groups = await queries
    .select({ environment, runs: count() })
    .from(runs)
    .where(matching(agent, {}))
    .groupBy(environment);
  return environmentsOf(groups, setting);
}

/** The version of the newest run. One that is dated in the future counts only if all are. */
export async function readNewestVersion(
  queries: Queries,
  agent: string,
  environments: readonly string[],
): Promise<string | null> {
  const newest = (to?: string): Promise<{ version: string | null }[]> =>
    queries
      .select({ version: runs.version })
      .from(runs)
      .where(matching(agent, { environments, to }))
      .orderBy(desc(runs.at), desc(runs.id))
      .limit(1);
  const found = await newest(new Date(Date.now() + CLOCK_SKEW_MS).toISOString());
  return (found[0] ?? (await newest())[0])?.version ?? null;
}

/** Only the settings that differ from the defaults. */
export async function readOwnSettings(queries: Queries, agent: string): Promise<Partial<Settings>> {
  const [row] = await queries
    .select({ settings: agents.settings })
    .from(agents)
    .where(eq(agents.name, agent));
  return row?.settings ?? {};
}

/** Of all agents at once, since one post may name thousands. */
export async function readOwnRedactions(
  queries: Queries,
): Promise<Map<string, Settings['redact'] | undefined>> {
  const rows = await queries
    .select({ name: agents.name, settings: agents.settings })
    .from(agents)
    .where(sql`${agents.settings}->'redact' is not null`);
  return new Map(rows.map(({ name, settings }) => [name, settings.redact]));
}

/** Changes the settings under the row's lock, so that two changes at once both hold. */
export function updateOwnSettings(
  database: Database,
  agent: string,
  change: (settings: Partial<Settings>) => Partial<Settings>,
): Promise<Partial<Settings>> {
  return database.transaction(async (queries) => {
    const [row] = await queries
      .insert(agents)
      .values({ name: agent })
      .onConflictDoUpdate({ target: agents.name, set: { name: agent } })
      .returning();
    const settings = change(row?.settings ?? {});
    await queries.update(agents).set({ settings }).where(eq(agents.name, agent));
    return settings;
  });
}

const NEWEST_RUNS = 2_000;

/** Those of an agent's newest runs, and every release that was fitted. Reading all its runs would take as long as a report. */
export async function readNames(database: Database, agent: string): Promise<Names> {
  const rows = await alongIndex(database, false, (queries) =>
    queries.execute<Record<keyof Names, string | null>>(sql`
      (select coalesce(summary->>'intent', fields->>'intent') as intent, version from ${runs}
        where agent = ${agent} order by at desc, id desc limit ${NEWEST_RUNS})
      union select null, version from ${policies} where agent = ${agent}`),
  );
  const distinct = (column: keyof Names): string[] => [...new Set(rows.flatMap((row) => row[column] ?? []))];
  return { intent: distinct('intent'), version: distinct('version') };
}
