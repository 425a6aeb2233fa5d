import { and, count, desc, eq, isNotNull, isNull, max, ne, not, type SQL, sql } from 'drizzle-orm';
import type { AgentCounts } from '../../contract/agent.js';
import type { PolicyRanges } from '../../contract/rules/eligibility.js';
import { withPolicies } from '../../contract/rules/eligibility.js';
import type { Settings } from '../../contract/settings.js';
import { TEST_ENVIRONMENT } from '../../contract/vocabulary.js';
import type { UnmarkedStops } from '../../fitting/sample.js';
import type { Database, Queries } from '../database.js';
import { agents, labels, policies, runs } from '../schema.js';
import { readLatestHeads } from './policies.js';
import { matching, WAS_CUT_SHORT } from './run-pages.js';

const countWhere = (condition: SQL | undefined): SQL<number> =>
  sql`count(*) filter (where ${condition})`.mapWith(Number);

/** Counted when asked, so that ingest has no shared counter to queue on. A report leaves out tests, and the labels of stopped runs. */
export async function countByAgent(
  queries: Queries,
  only: string | null,
  asInReports: boolean,
): Promise<AgentCounts[]> {
  const posted = and(
    isNotNull(runs.fields),
    asInReports ? ne(runs.environment, TEST_ENVIRONMENT) : undefined,
  );
  const counted = await queries
    .select({
      agent: runs.agent,
      runs: countWhere(posted),
      labelled: countWhere(
        and(posted, isNotNull(runs.correct), asInReports ? not(WAS_CUT_SHORT) : undefined),
      ),
      events: sql`coalesce(sum(${runs.eventCount}) filter (where ${posted}), 0)`.mapWith(Number),
      lastRunAt: sql`max(${runs.at}) filter (where ${posted})`.mapWith(runs.at),
    })
    .from(runs)
    .where(only === null ? undefined : eq(runs.agent, only))
    .groupBy(runs.agent);
  const configured = await queries
    .select({ agent: agents.name })
    .from(agents)
    .where(only === null ? undefined : eq(agents.name, only));

  const withRuns = new Set(counted.map(({ agent }) => agent));
  const withoutRuns = configured
    .filter(({ agent }) => !withRuns.has(agent))
    .map(({ agent }) => ({ agent, runs: 0, labelled: 0, events: 0, lastRunAt: null }));
  return [...counted, ...withoutRuns].sort((a, b) => (a.agent < b.agent ? -1 : 1));
}

/** Hops along the primary key from one agent to the next, without reading their runs. */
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

export type LabelCount = { version: string | null; labelled: number; sinceFit: number };

/** The labelled runs that a fit may use, by version, with the version of the newest run last. */
export function countLabelled(queries: Queries, agent: string): Promise<LabelCount[]> {
  const fits = queries
    .select({ version: policies.version, lastAt: max(policies.fittedAt).as('last_at') })
    .from(policies)
    .where(eq(policies.agent, agent))
    .groupBy(policies.version)
    .as('fits');
  return queries
    .select({
      version: runs.version,
      labelled: count(),
      sinceFit: countWhere(sql`${fits.lastAt} is null or ${runs.labelledAt} > ${fits.lastAt}`),
    })
    .from(runs)
    .leftJoin(fits, sql`coalesce(${fits.version}, '') = coalesce(${runs.version}, '')`)
    .where(matching(agent, { labelled: true, withoutTests: true }))
    .groupBy(runs.version)
    .orderBy(max(runs.at));
}

export async function readNewestVersion(queries: Queries, agent: string): Promise<string | null> {
  const [newest] = await queries
    .select({ version: runs.version })
    .from(runs)
    .where(matching(agent, { withoutTests: true }))
    .orderBy(desc(runs.at), desc(runs.id))
    .limit(1);
  return newest?.version ?? null;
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
    const before = row?.settings ?? {};
    const settings = change(before);
    // A default stop acts at once, through whichever policies are being served.
    const stops = [before, settings].some(({ defaultStop = 0 }) => defaultStop > 0);
    const latest = stops ? (await readLatestHeads(queries, agent)).map(({ number }) => number) : [];
    const pinned = [before, settings].flatMap(({ pinnedPolicy }) => pinnedPolicy ?? []);
    const served = stops ? [...(latest.length > 0 ? latest : [0]), ...pinned] : [];
    const gatedPolicies = withPolicies(row?.gatedPolicies ?? [], served);
    await queries.update(agents).set({ settings, gatedPolicies }).where(eq(agents.name, agent));
    return settings;
  });
}

export async function readGatedPolicies(queries: Queries, agent: string): Promise<PolicyRanges> {
  const [row] = await queries
    .select({ gated: agents.gatedPolicies })
    .from(agents)
    .where(eq(agents.name, agent));
  return row?.gated ?? [];
}

/** Among a release's newest runs: those that were stopped and name no policy, and the share of the rest with labels. */
export async function readUnmarkedStops(
  queries: Queries,
  agent: string,
  version: string | null,
  limit: number,
): Promise<UnmarkedStops> {
  const [row] = await queries.execute<{ times: string | null; share: number | null }>(sql`
    select json_agg(fields->>'at') filter (where stopped) as times,
      avg((correct is not null)::int) filter (where not stopped)::float8 as share
    from (
      select fields, correct, case when strpos(fields::text, '"stopped"') = 0 then false else
        fields->>'outcome' = 'stopped' and fields->'policy' is null and fields->'control' is null end is true as stopped
      from ${runs} where ${matching(agent, { version, withoutTests: true })}
      order by at desc, id desc limit ${limit}
    ) as newest`);
  return { times: JSON.parse(row?.times ?? '[]'), labelledShare: row?.share ?? 1 };
}
