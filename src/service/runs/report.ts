import type { Comparison } from '../../contract/comparison.js';
import type { CompareQuery, ReportQuery } from '../../contract/queries.js';
import type { Report } from '../../contract/report.js';
import { requireKnown } from '../agents.js';
import type { Service } from '../service.js';

export async function getReport(service: Service, agent: string, query: ReportQuery): Promise<Report> {
  await requireKnown(service, agent);
  return service.jobs.run('report', { query, policy: await service.policies.current(agent, query.version) });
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
