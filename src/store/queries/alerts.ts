// The alerts that stand, and the notices of their changes that the webhook has yet to take.

import { randomUUID } from 'node:crypto';
import { and, eq, type SQL, sql } from 'drizzle-orm';
import type { AlertCode, AlertNotice } from '../../contract/vocabulary.js';
import type { Database, Queries } from '../database.js';
import { alertNotices, alerts } from '../schema.js';

export function readAlerts(
  queries: Queries,
  onlyAgent: string | null,
): Promise<{ agent: string; code: AlertCode }[]> {
  return queries
    .select()
    .from(alerts)
    .where(onlyAgent === null ? undefined : eq(alerts.agent, onlyAgent))
    .orderBy(alerts.agent, alerts.code);
}

/** False where it was so already. So of several replicas that see one change, one announces it. */
export function changeAlert(database: Database, notice: AlertNotice, toBeSent: boolean): Promise<boolean> {
  const { agent, code, state } = notice;
  return database.transaction(async (queries) => {
    const changed = await (state === 'raised'
      ? queries.insert(alerts).values({ agent, code }).onConflictDoNothing().returning()
      : queries
          .delete(alerts)
          .where(and(eq(alerts.agent, agent), eq(alerts.code, code)))
          .returning());
    if (changed.length > 0 && toBeSent)
      await queries.insert(alertNotices).values({ id: randomUUID(), agent, body: notice });
    return changed.length > 0;
  });
}

export type ClaimedNotice = Pick<typeof alertNotices.$inferSelect, 'id' | 'body' | 'madeAt'>;

const inSeconds = (seconds: number): SQL => sql`now() + make_interval(secs => ${seconds})`;

/** Takes a notice that is due, which no replica then tries again for `seconds`. An agent's notices go in order. */
export async function claimNotice(queries: Queries, seconds: number): Promise<ClaimedNotice | undefined> {
  const [claimed] = await queries
    .update(alertNotices)
    .set({ dueAt: inSeconds(seconds) })
    .where(sql`due_at <= now() and id = (
      select id from (select distinct on (agent) * from ${alertNotices} order by agent, made_at) as oldest
      where due_at <= now() order by due_at limit 1)`)
    .returning();
  return claimed;
}

export async function deleteNotice(queries: Queries, id: string): Promise<void> {
  await queries.delete(alertNotices).where(eq(alertNotices.id, id));
}

export async function postponeNotice(queries: Queries, id: string, seconds: number): Promise<void> {
  await queries
    .update(alertNotices)
    .set({ dueAt: inSeconds(seconds) })
    .where(eq(alertNotices.id, id));
}
