// What lets replicas share a judge: who is asking about which state, the day's calls, and the runs still to be read.

import { and, eq, lt, sql } from 'drizzle-orm';
import type { Judgement } from '../../contract/run.js';
import type { Queries } from '../database.js';
import { agents, judgeCalls, judgements, runs } from '../schema.js';
import { statement } from './ingest.js';
import type { RunKey } from './runs.js';

type StateKey = { agent: string; state: string };

const ofState = ({ agent, state }: StateKey) => and(eq(judgements.agent, agent), eq(judgements.state, state));

const TODAY = sql`(now() at time zone 'utc')::date`;

const given = sql.placeholder;

// It does not wait for the disk: at worst, a crash of Postgres forgets a call.
const claimAndCount = statement<{ counted: boolean }>(sql`
  with claimed as (
    insert into ${judgements} (agent, state, run, claimed_until)
    values (${given('agent')}, ${given('state')}, ${given('run')}, now() + make_interval(secs => ${given('seconds')}))
    on conflict (agent, state) do update set claimed_until = excluded.claimed_until
      where judgements.body is null and judgements.tries < ${given('mostTries')} and judgements.claimed_until <= now()
    returning state
  ), counted as (
    insert into ${judgeCalls} (day, calls) select ${TODAY}, 1 from claimed
    on conflict (day) do update set calls = judge_calls.calls + 1 where judge_calls.calls < ${given('mostCalls')}
    returning day
  )
  select exists (select from counted) as counted, set_config('synchronous_commit', 'off', true) from claimed`);

/**
 * Claims a state that nobody has asked about or is asking about, and counts the call unless the day has had `mostCalls`.
 * A claim runs out by itself, so a replica that died holds up nobody for long.
 */
export async function claimState(
  queries: Queries,
  claim: StateKey & { run: string; seconds: number; mostTries: number; mostCalls: number },
): Promise<'claimed' | 'claimed over the limit' | 'taken'> {
  const [row] = await claimAndCount(queries, claim);
  return row ? (row.counted ? 'claimed' : 'claimed over the limit') : 'taken';
}

export async function readState(
  queries: Queries,
  key: StateKey,
): Promise<{ body: Judgement | null; tries: number }> {
  return (await queries.select().from(judgements).where(ofState(key)))[0] ?? { body: null, tries: 0 };
}

export async function releaseState(
  queries: Queries,
  key: StateKey,
  { body, tried }: { body?: Judgement; tried?: boolean },
): Promise<void> {
  const tries = sql`${judgements.tries} + ${tried ? 1 : 0}`;
  await queries.update(judgements).set({ body, tries, claimedUntil: sql`now()` }).where(ofState(key));
}

/** By then a stored run has its own copy. */
export async function forgetOldStates(queries: Queries): Promise<void> {
  await queries.delete(judgements).where(lt(judgements.claimedUntil, sql`now() - interval '1 day'`));
}

export async function countCallsToday(queries: Queries): Promise<number> {
  return (await queries.select().from(judgeCalls).where(eq(judgeCalls.day, TODAY)))[0]?.calls ?? 0;
}

/** `stamp` names the judge and the run's generation. */
export type Candidate = RunKey & { stamp: string; trusted: boolean | null; correct: boolean | null };

/**
 * The runs within their agent's share that have changed, or whose judge has, since they were last looked at.
 * One that has just arrived or been labelled waits, since the rest of it may be in the next post.
 */
export function findUnjudged(queries: Queries, model: string, defaultShare: number): Promise<Candidate[]> {
  return queries.execute<Candidate>(sql`
    with own as materialized (
      select name as agent, (settings->>'judgeShare')::float8 as share, left(md5(settings->>'judgeGuidance'), 8) as guidance from ${agents})
    select agent, id, trusted, correct, stamp
    from ${runs} left join own using (agent), concat(${model}::text, guidance, revision) as stamp
    where fields is not null and judge_stamp is distinct from stamp and labelled_at < now() - interval '2 seconds'
      and ('x' || left(md5(id), 6))::bit(24)::integer < coalesce(share, ${defaultShare}) * 2 ^ 24
    order by trusted is true desc, at desc limit 200`);
}

export async function markJudged(queries: Queries, { agent, id, stamp }: Candidate): Promise<void> {
  await queries
    .update(runs)
    .set({ judgeStamp: stamp })
    .where(and(eq(runs.agent, agent), eq(runs.id, id)));
}
