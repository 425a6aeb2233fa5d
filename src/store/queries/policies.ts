import { isDeepStrictEqual } from 'node:util';
import { and, desc, eq, lt, type SQL, sql } from 'drizzle-orm';
import { DEFAULT_SETTINGS } from '../../contract/defaults.js';
import type { Gate, Policy } from '../../contract/policy.js';
import type { Settings } from '../../contract/settings.js';
import { mapGates } from '../../decision/gates.js';
import type { OutOfFold } from '../../fitting/fit.js';
import type { Database, Queries } from '../database.js';
import { agents, policies, runs } from '../schema.js';
import { heldBy } from './leases.js';

/** Tells one policy from another without its bulk. Numbers start anew once an agent is erased. */
export type PolicyHead = Omit<typeof policies.$inferSelect, 'agent' | 'body' | 'outOfFold'>;

const { number, version, environments, fittedAt, newestRunAt } = policies;
const head = { number, version, environments, fittedAt, newestRunAt };

const numbered = (agent: string, number: number): SQL | undefined =>
  and(eq(policies.agent, agent), eq(policies.number, number));

/** Each version's latest policy, the latest of all first. */
export async function readLatestHeads(queries: Queries, agent: string): Promise<PolicyHead[]> {
  const heads = await queries
    .selectDistinctOn([policies.version], head)
    .from(policies)
    .where(eq(policies.agent, agent))
    .orderBy(policies.version, desc(policies.number));
  return heads.sort((a, b) => b.number - a.number);
}

export async function readPolicy(
  queries: Queries,
  agent: string,
  number: number,
): Promise<Policy | undefined> {
  const [row] = await queries.select({ body: policies.body }).from(policies).where(numbered(agent, number));
  return row && policyIn(row);
}

/** A setting or a gate that came after the policy was fitted had its default then. */
function policyIn({ body }: { body: Policy }): Policy {
  const settings = { ...DEFAULT_SETTINGS, ...body.settings };
  return mapGates({ ...body, settings }, (gate: Gate = { status: 'default' }) => gate);
}

export async function readOutOfFold(queries: Queries, agent: string, number: number): Promise<OutOfFold> {
  const [row] = await queries
    .select({ outOfFold: policies.outOfFold })
    .from(policies)
    .where(numbered(agent, number));
  return row?.outOfFold ?? [];
}

/** Newest first. */
export async function readPolicies(
  queries: Queries,
  agent: string,
  page: { before: number | undefined; limit: number },
): Promise<Policy[]> {
  const rows = await queries
    .select({ body: policies.body })
    .from(policies)
    .where(
      and(
        eq(policies.agent, agent),
        page.before === undefined ? undefined : lt(policies.number, page.before),
      ),
    )
    .orderBy(desc(policies.number))
    .limit(page.limit);
  return rows.map(policyIn);
}

/**
 * Saves a policy that was fitted under `ownSettings`. It is `outdated` if those have changed since, and
 * `lost` if the lease has passed to another or the agent was erased. Then nothing is saved.
 */
export function savePolicy(
  database: Database,
  row: typeof policies.$inferInsert,
  holder: string,
  ownSettings: Partial<Settings>,
): Promise<'saved' | 'outdated' | 'lost'> {
  return database.transaction(async (queries) => {
    const [held] = await queries.select().from(agents).where(heldBy(row.agent, holder)).for('update');
    if (!held) return 'lost';
    if (!isDeepStrictEqual(held.settings, ownSettings)) return 'outdated';
    await queries.insert(policies).values(row);
    await prunePolicies(queries, row.agent, row.number, held.settings.pinnedPolicy ?? 0);
    return 'saved';
  });
}

/** The history holds this many policies, and besides them the latest of this many releases. */
export const KEPT = { policies: 50, releases: 20 };

/**
 * Deletes the policies that are too old for the history, and those whose runs have all been erased.
 * The latest stays, as does one that is pinned or that a run of the last day obeys and has not finished.
 */
async function prunePolicies(queries: Queries, agent: string, latest: number, pinned: number): Promise<void> {
  await queries.execute(sql`
    with releases as (
      select max(number) as number from ${policies} where agent = ${agent}
      group by version order by max(newest_run_at) desc nulls last limit ${KEPT.releases}
    ), spare as (
      select number from ${policies} where agent = ${agent} and number not in (${latest}, ${pinned}) and (
        number <= ${latest - KEPT.policies} and number not in (select number from releases)
        or coalesce(newest_run_at, fitted_at)
          < coalesce((select min(at) from ${runs} where agent = ${agent} and fields is not null), 'infinity'))
    )
    delete from ${policies} where agent = ${agent} and number in (
      select number from spare except
      select policy from ${runs} where agent = ${agent} and at > now() - interval '1 day' and correct is null
        and case when policy in (select number from spare) then coalesce(fields->'outcome', fields->'result') is null end)`);
}
