// The service's work on a file alone: the same merge, fit and report, with nothing stored.

import { DEFAULT_SETTINGS } from '../contract/defaults.js';
import type { Policy } from '../contract/policy.js';
import type { ReportQuery } from '../contract/queries.js';
import type { Report } from '../contract/report.js';
import { environmentsOf, isIn, shownAmong } from '../contract/rules/environment.js';
import { independentVerdict } from '../contract/rules/verdict.js';
import type { LabelledRun, StoredRun } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import { fitRuns } from '../fitting/in-memory.js';
import { type ItemContext, isRefusal, parseItem, type Refusal, withPlace } from '../formats/items.js';
import type { FileItem } from '../formats/raw-item.js';
import { heldOutProbability, startTally, tallyRun } from '../report/aggregate/tally.js';
import { reportOf } from '../report/report.js';
import { summarise } from '../report/summary/summary.js';
import { trajectoryOf } from '../scoring/trajectory.js';
import { keyOf } from './ingest/commit.js';
import { mergedRun, mergeItem, type PendingRun, startPendingRun } from './ingest/merge.js';

/** Runs are oldest first. */
export type FileRuns = { runs: StoredRun[]; waitingLabels: number; rejected: Refusal[] };

export async function mergeFile(items: AsyncIterable<FileItem>, context: ItemContext): Promise<FileRuns> {
  const now = new Date().toISOString();
  const pendingRuns = new Map<string, { agent: string; id: string; pending: PendingRun }>();
  const rejected: Refusal[] = [];
  for await (const { kind, raw } of items) {
    const item = parseItem(kind, raw, context);
    if (isRefusal(item)) {
      rejected.push(item);
      continue;
    }
    const key = keyOf(item.agent, item.run);
    const entry = pendingRuns.get(key) ?? { agent: item.agent, id: item.run, pending: startPendingRun() };
    pendingRuns.set(key, entry);
    const outcome = mergeItem(entry.pending, { ...item, imported: true }, now);
    if (isRefusal(outcome)) rejected.push(withPlace(outcome, raw));
    // Only a commit needs it, and here it would hold the whole file a second time.
    entry.pending.eventJson.clear();
  }

  const runs: StoredRun[] = [];
  let waitingLabels = 0;
  for (const [key, { agent, id, pending }] of pendingRuns) {
    for (const warning of pending.warnings) context.warn(warning);
    if (pending.fields) runs.push(mergedRun(agent, id, pending));
    else waitingLabels += pending.labels.length;
    pendingRuns.delete(key);
  }
  runs.sort((a, b) => ((a.at === b.at ? a.id < b.id : a.at < b.at) ? -1 : 1));
  return { runs, waitingLabels, rejected };
}

/** The labelled runs of the main environment. */
export function labelledRuns(runs: StoredRun[], { environment }: Settings): LabelledRun[] {
  const { main } = environmentsOf(runs, environment);
  return runs.flatMap((run) => {
    const correct = isIn(main, run) ? independentVerdict(run.labels) : null;
    return correct === null ? [] : [{ ...run, correct }];
  });
}

/** What the service would serve for one agent's runs after one fit. */
export function analyze(
  agent: string,
  file: FileRuns,
  query: ReportQuery,
  settings: Settings = DEFAULT_SETTINGS,
): { report: Report; policy: Policy } {
  const now = new Date().toISOString();
  const known = environmentsOf(file.runs, settings.environment);
  const live = file.runs.filter((run) => isIn(known.main, run));
  const version = query.version ?? (live.findLast(({ at }) => at <= now) ?? live.at(-1))?.version ?? null;
  const runs = file.runs.map((run) => ({ ...run, correct: independentVerdict(run.labels) }));
  const { policy, outOfFold } = fitRuns(runs, { agent, version, settings, now });

  const probabilityOf = heldOutProbability(policy, outOfFold);
  const environments = shownAmong(known, query.environment);
  const { intent, from = '', to } = query;
  const tally = startTally(policy);
  for (const run of file.runs) {
    const isInPeriod = run.at >= from && (to === undefined || run.at < to);
    if (!isInPeriod || !isIn(environments.shown, run) || (query.version ?? run.version) !== run.version)
      continue;
    const summary = summarise(run, trajectoryOf(run, settings.toolKinds));
    if ((intent ?? summary.intent) === summary.intent)
      tallyRun(tally, summary, probabilityOf(run.id, summary));
  }
  const options = { ...query, agent, environments, waitingLabels: file.waitingLabels, mostDoubts: Infinity };
  return { report: reportOf(tally, options), policy };
}
