import type { Comparison } from '../../contract/comparison.js';
import type { CompareQuery, ReportQuery } from '../../contract/queries.js';
import type { Report } from '../../contract/report.js';
import { countCallsToday } from '../../store/queries/judgements.js';
import { requireKnown } from '../agents.js';
import { backgroundCalls } from '../judge/judge.js';
import type { Service } from '../service.js';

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
