// What lets replicas share a judge: who is asking about which state, the day's calls, and the runs still to be read.

import { and, eq, lt, sql } from 'drizzle-orm';
import type { Judgement } from '../../contract/run.js';
import type { Queries } from '../database.js';
import { agents, judgeCalls, judgements, runs } from '../schema.js';
import type { RunKey } from './runs.js';

type StateKey = { agent: string; state: string };

const ofState = ({ agent, state }: StateKey) => and(eq(judgements.agent, agent), eq(judgements.state, state));

/** A claim runs out by itself, so a replica that died holds up nobody for long. */
export async function claimState(
  queries: Queries,
  key: StateKey & { run: string },
  seconds: number,
  mostTries: number,
): Promise<{ claimed: boolean; body: Judgement | null; tries: number }> {
  const claimedUntil = sql`now() + make_interval(secs => ${seconds})`;
  const [claimed] = await queries
    .insert(judgements)
    .values({ ...key, claimedUntil })
    .onConflictDoUpdate({
      target: [judgements.agent, judgements.state],
      set: { claimedUntil },
      setWhere: sql`${judgements.body} is null and ${judgements.tries} < ${mostTries} and ${judgements.claimedUntil} <= now()`,
    })
    .returning();
  const found = claimed ?? (await queries.select().from(judgements).where(ofState(key)))[0];
  return { body: null, tries: 0, ...found, claimed: claimed !== undefined };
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

const TODAY = sql`(now() at time zone 'utc')::date`;

/** Counts a call before it is made, unless the day has had `limit` of them. */
export async function takeCall(queries: Queries, limit: number): Promise<boolean> {
  const taken = await queries
    .insert(judgeCalls)
    .values({ day: TODAY, calls: 1 })
    .onConflictDoUpdate({
      target: judgeCalls.day,
      set: { calls: sql`${judgeCalls.calls} + 1` },
      setWhere: lt(judgeCalls.calls, limit),
    })
    .returning();
  return taken.length > 0;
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
