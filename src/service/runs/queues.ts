import type { Queue, QueueSizes } from '../../contract/queues.js';
import { recommendedOf } from '../../decision/gates.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import { readEnvironments } from '../../store/queries/agents.js';
import { countQueued, drawQueued, hasJudge } from '../../store/queries/queues.js';
import { requireKnown } from '../agents.js';
import type { Service } from '../service.js';

/** A run's id, or nothing once the queue is empty. */
export async function drawFromQueue(
  service: Service,
  agent: string,
  queue: Queue,
): Promise<string | undefined> {
  await requireKnown(service, agent);
  const { queries } = service.database;
  return drawQueued(queries, agent, (await readEnvironments(queries, agent)).main, queue);
}

export async function queueSizes(
  { database: { queries }, policies }: Service,
  agent: string,
): Promise<QueueSizes> {
  const { main } = await readEnvironments(queries, agent);
  const waiting = await countQueued(queries, agent, main, 'waiting');
  const judged = await hasJudge(queries, agent);
  const audit = judged ? await countQueued(queries, agent, main, 'audit') : 0;
  const policy = await policies.current(agent);
  return { waiting, audit, hasJudge: judged, thresholds: thresholdsOf(policy, recommendedOf(policy)) };
}
