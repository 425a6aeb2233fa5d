import { sum } from 'simple-statistics';
import type { Queue, QueueSizes } from '../../contract/run-views.js';
import type { Outlook } from '../../contract/thresholds.js';
import { recommendedOf } from '../../decision/gates.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import { auditOf } from '../../fitting/audit.js';
import { readEnvironments } from '../../store/queries/agents.js';
import { countQueued, drawQueued } from '../../store/queries/queues.js';
import { requireKnown } from '../agents.js';
import { surveyOf } from '../policies/due.js';
import type { Service } from '../service.js';

/** A run from the first of these queues that has any. */
export async function drawFromQueues(
  service: Service,
  agent: string,
  queues: readonly Queue[],
): Promise<{ id: string; queue: Queue } | undefined> {
  await requireKnown(service, agent);
  const { queries } = service.database;
  const { main } = await readEnvironments(queries, agent);
  for (const queue of queues) {
    const id = await drawQueued(queries, agent, main, queue);
    if (id !== undefined) return { id, queue };
  }
  return undefined;
}

export async function queueSizes(
  { database: { queries }, policies }: Service,
  agent: string,
): Promise<QueueSizes> {
  const { environments, live, groups } = await surveyOf(queries, agent);
  const hasJudge = groups.some(({ judged }) => judged !== null);
  const waiting = await countQueued(queries, agent, environments, 'waiting');
  const audit = hasJudge ? await countQueued(queries, agent, environments, 'audit') : 0;
  const policy = await policies.current(agent);
  const { outlook, ...thresholds } = thresholdsOf(policy, recommendedOf(policy));
  const given = sum(
    groups.map(({ version, trusted, sinceFit }) => (trusted && version === live ? sinceFit : 0)),
  );
  return {
    waiting,
    audit,
    audited: auditOf(groups).audited,
    thresholds: { ...thresholds, outlook: outlook && after(given, outlook) },
  };
}

/** A fit follows a verdict only after a moment, and the count must go down at once. Null if only that fit can tell. */
function after(given: number, outlook: Outlook): Outlook | null {
  const { certificate, audit } = outlook;
  if ([certificate, audit].some(({ labels }) => labels > 0 && labels <= given)) return null;
  const less = ({ tasks, newTasks, labels }: Outlook['audit']): Outlook['audit'] => {
    const left = labels > 0 ? 1 - given / labels : 0;
    return {
      tasks: Math.ceil(tasks * left),
      newTasks: Math.floor(newTasks * left),
      labels: Math.round(labels * left),
    };
  };
  return { ...outlook, certificate: less(certificate), audit: less(audit) };
}
