import type { Comparison } from '../../contract/comparison.js';
import type { VersionFigures } from '../../contract/figures.js';
import type { Difference } from '../compare.js';
import { counted, decimal, named, points, whole } from './format.js';
import { type Table, tableOf } from './tables.js';

export function versionsTable(versions: readonly VersionFigures[]): Table {
  return tableOf(
    versions,
    {
      version: ({ version }) => version ?? '(none)',
      'first run': ({ firstRunAt }) => firstRunAt.slice(0, 10),
      runs: ({ runs }) => whole(runs),
      labelled: ({ labelled }) => whole(labelled),
      stopped: ({ stopped }) => whole(stopped || null),
      cost: ({ meanCost }) => decimal(meanCost, 1),
    },
    ({ version }) => (version === null ? {} : { version }),
  );
}

export const VERSIONS_KEY =
  'Releases meet different tasks, so their accuracies are not listed side by side. A comparison goes by the tasks that both ran.';

export function comparisonText(comparison: Comparison): string {
  const { base, candidate } = comparison;
  const unlabelled = [base, candidate].find(({ labelled }) => labelled === 0);
  if (unlabelled)
    return `There is no telling, since ${named(unlabelled.version ?? '')} has no labelled runs.`;
  const stopped = base.stopped + candidate.stopped > 0 ? ' Runs that a gate stopped are left out.' : '';
  return differenceText(base.version ?? '', candidate.version ?? '', comparison) + stopped;
}

export function differenceText(
  base: string,
  candidate: string,
  { paired, method, difference, low, high, verdict }: Difference,
): string {
  const [was, is] = [base, candidate].map(named);
  const finding =
    verdict === 'unclear'
      ? `${is} is not clearly better or worse than ${was}`
      : `${is} is ${verdict} than ${was}`;
  const on =
    method === 'paired'
      ? `the ${counted(paired, 'task')} that both ran`
      : 'all tasks of each, since they share too few';
  return `${finding}: ${points(difference ?? 0)} points of accuracy (95% interval: ${points(low ?? 0)} to ${points(high ?? 0)}), on ${on}.`;
}
