import type { AgentCounts } from '../contract/agent.js';
import { Problem } from '../contract/problem.js';
import { quoted } from '../contract/text.js';
import { eraseAgent } from '../store/maintenance/erase.js';
import { agentExists, countByAgent } from '../store/queries/agents.js';
import { readAlerts } from '../store/queries/alerts.js';
import { publish } from './policies/policies.js';
import type { Service } from './service.js';

/** All agents, or the only one that the caller may see. */
export async function listAgents(
  { database, policies }: Service,
  onlyAgent: string | null,
  { asInReports = false } = {},
): Promise<AgentCounts[]> {
  const alerts = await readAlerts(database.queries, onlyAgent);
  const agents: AgentCounts[] = [];
  for (const { trusted, ...counts } of await countByAgent(database.queries, onlyAgent, asInReports)) {
    const distrustsJudge = asInReports && (await policies.current(counts.agent)).judgeRefuted;
    const own = alerts.filter(({ agent }) => agent === counts.agent).map(({ code }) => code);
    agents.push({ ...counts, labelled: distrustsJudge ? trusted : counts.labelled, alerts: own });
  }
  return agents;
}

export async function requireKnown({ database }: Service, agent: string): Promise<void> {
  if (await agentExists(database.queries, agent)) return;
  throw new Problem(
    404,
    `there is no agent ${quoted(agent)}: its first post creates it, and /v1/agents lists the others`,
  );
}

/** Erases its runs, events, labels, settings and policies. Returns how many runs there were. */
export async function deleteAgent(service: Service, agent: string): Promise<number> {
  await requireKnown(service, agent);
  const runs = await eraseAgent(service.database, agent);
  await publish(service, agent);
  return runs;
}
