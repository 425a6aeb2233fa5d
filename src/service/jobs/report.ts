import type { Comparison } from '../../contract/comparison.js';
import type { VersionFigures } from '../../contract/figures.js';
import type { Policy } from '../../contract/policy.js';
import { Problem } from '../../contract/problem.js';
import type { CompareQuery, ReportQuery } from '../../contract/queries.js';
import type { Report } from '../../contract/report.js';
import { quoted } from '../../contract/text.js';
import type { Tally } from '../../report/aggregate/tally.js';
import { versionsOf } from '../../report/aggregate/versions.js';
import { differenceOf } from '../../report/compare.js';
import { policyForRecount, reportOf, startTally, tallyRun } from '../../report/report.js';
import { DEFAULT_BINS } from '../../statistics/metrics/calibration.js';
import type { Database } from '../../store/database.js';
import { countWaitingLabels, readEnvironments } from '../../store/queries/agents.js';
import { readOutOfFold } from '../../store/queries/policies.js';
import { heldOutProbability } from '../policies/held-out.js';
import { walkSummaries } from './summaries.js';

const UNSCORED_NAMED = 10;

export async function report(
  database: Database,
  { query, policy }: { query: ReportQuery; policy: Policy },
): Promise<Report> {
  const { agent } = policy;
  const { bins, binning, ...filters } = query;
  const { tally, unscored } = await tallyRuns(database, policy, filters);
  const waitingLabels = await countWaitingLabels(database.queries, agent);
  return {
    ...reportOf(tally, { agent, bins, binning, waitingLabels, intent: filters.intent }),
    ...(unscored.length > 0 && {
      unscored: { runs: unscored.length, ids: unscored.slice(0, UNSCORED_NAMED) },
    }),
  };
}

type Sides<Value> = Record<'base' | 'candidate', Value>;

/** Each release is scored under the policy that it is served. */
export async function compare(
  database: Database,
  { query, policies }: { query: CompareQuery; policies: Sides<Policy> },
): Promise<Comparison> {
  const { base: _base, candidate: _candidate, ...filters } = query;
  const { agent } = policies.base;
  const read = async (
    side: keyof Sides<unknown>,
    judgeRefuted: true | undefined,
  ): Promise<{ tally: Tally; figures: VersionFigures }> => {
    const policy = { ...policies[side], judgeRefuted };
    const { tally } = await tallyRuns(database, policy, { ...filters, version: query[side] });
    const [figures] = versionsOf(tally.versions, tally.table, DEFAULT_BINS);
    if (figures) return { tally, figures };
    throw new Problem(
      404,
      `${side}: agent ${quoted(agent)} has no runs of version ${quoted(query[side])} that match: its report lists its versions`,
    );
  };
  // A judge that one release's audit refutes counts for neither, or the two would be measured differently.
  let base = await read('base', policies.base.judgeRefuted ?? policies.candidate.judgeRefuted);
  const candidate = await read('candidate', base.tally.policy.judgeRefuted);
  const { judgeRefuted } = candidate.tally.policy;
  if (judgeRefuted !== base.tally.policy.judgeRefuted) base = await read('base', judgeRefuted);
  return {
    agent,
    base: base.figures,
    candidate: candidate.figures,
    ...differenceOf(base.tally, candidate.tally),
  };
}

async function tallyRuns(
  database: Database,
  policy: Policy,
  filters: Omit<ReportQuery, 'bins' | 'binning'>,
): Promise<{ tally: Tally; unscored: string[] }> {
  const { intent, ...filter } = filters;
  const { agent } = policy;
  const probabilityOf = heldOutProbability(
    policy,
    await readOutOfFold(database.queries, agent, policy.policy),
  );
  const tally = startTally(policy);
  const environments = filter.environment
    ? undefined
    : (await readEnvironments(database.queries, agent)).main;
  const unscored: string[] = [];
  const runs = walkSummaries(database, agent, { ...filter, environments }, { order: 'id' });
  for await (const { id, summary } of runs) {
    if ('unscored' in summary) unscored.push(id);
    else if (intent === undefined || summary.intent === intent)
      tallyRun(tally, summary, probabilityOf(id, summary));
  }
  const corrected = policyForRecount(tally);
  return corrected ? tallyRuns(database, corrected, filters) : { tally, unscored };
}
