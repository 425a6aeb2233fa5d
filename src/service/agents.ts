import type { AgentCounts } from '../contract/agent.js';
import type { Comparison } from '../contract/figures.js';
import { Problem, quoted } from '../contract/problem.js';
import type { CompareQuery, ReportQuery } from '../contract/queries.js';
import type { Report } from '../contract/report.js';
import { eraseAgent } from '../store/maintenance/erase.js';
import { agentExists, countByAgent } from '../store/queries/agents.js';
import { readAlerts } from '../store/queries/alerts.js';
import { countCallsToday } from '../store/queries/judgements.js';
import { backgroundCalls } from './judge/judge.js';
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

export async function getReport(service: Service, agent: string, query: ReportQuery): Promise<Report> {
  await requireKnown(service, agent);
  const policy = await service.policies.current(agent, query.version);
  const report = await service.jobs.run('report', { query, policy });
  if (!service.judge) return report;
  const { options } = service.judge;
  const today = await countCallsToday(service.database.queries);
  return {
    ...report,
    judgeCalls: { today, limit: options.callsPerDay, spent: today >= backgroundCalls(options) },
  };
}

export async function compareVersions(
  service: Service,
  agent: string,
  query: CompareQuery,
): Promise<Comparison> {
  await requireKnown(service, agent);
  const base = await service.policies.current(agent, query.base);
  const candidate = await service.policies.current(agent, query.candidate);
  return service.jobs.run('compare', { query, policies: { base, candidate } });
}
