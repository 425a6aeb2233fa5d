import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Comparison } from '../../contract/comparison.js';
import type { CompareQuery, ReportQuery } from '../../contract/queries.js';
import type { Report } from '../../contract/report.js';
import { readRunDigest } from '../../store/queries/run-digest.js';
import { requireKnown } from '../agents.js';
import { readSettings } from '../policies/current-policy.js';
import type { Service } from '../service.js';

const MOST_CHARACTERS_KEPT = 16_000_000;

export function createKeptReports(): Service['reports'] {
  return new LRUCache({
    maxSize: MOST_CHARACTERS_KEPT,
    sizeCalculation: ({ report }) => JSON.stringify(report).length,
  });
}

export async function getReport(service: Service, agent: string, query: ReportQuery): Promise<Report> {
  await requireKnown(service, agent);
  const { database, reports } = service;
  const policy = await service.policies.current(agent, query.version);
  const readBasis = async (): Promise<string> => {
    const stored = await Promise.all([readSettings(database.queries, agent), readRunDigest(database, agent)]);
    return createHash('sha256')
      .update(JSON.stringify([{ ...policy, model: null }, stored]))
      .digest('hex');
  };

  const key = JSON.stringify([agent, query]);
  const [basis, kept] = [await readBasis(), reports.get(key)];
  if (kept?.basis === basis) return kept.report;
  const report = await service.jobs.run('report', { query, policy });
  // A report that was made while runs changed shows no one state of them.
  if ((await readBasis()) === basis) reports.set(key, { basis, report });
  return report;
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
