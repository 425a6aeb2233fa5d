import type { Comparison, VersionFigures } from '../../contract/figures.js';
import type { Difference } from '../compare.js';
import { cost, counted, named, points, thatApply, whole } from './format.js';
import type { Row } from './table.js';

export function versionRows(versions: readonly VersionFigures[], costUnit: string): Row[] {
  return versions.map(({ version, firstRunAt, runs, labelled, stopped, meanCost }) => ({
    version: version ?? '(none)',
    'first run': firstRunAt.slice(0, 10),
    runs: version === null ? runs : { count: runs, filters: { version } },
    labelled,
    stopped: stopped || null,
    'mean cost': cost(meanCost, costUnit),
  }));
}

export function comparisonText(comparison: Comparison): string {
  const { base, candidate, difference, enough, unauditedJudge } = comparison;
  const fewer = base.labelled < candidate.labelled ? base : candidate;
  if (difference === null)
    return `There is no telling, since ${named(fewer.version ?? '')} has no labelled runs.`;
  const text = differenceText(base.version ?? '', candidate.version ?? '', comparison);
  return thatApply(
    text,
    base.stopped + candidate.stopped > 0 &&
      'A run that was stopped counts as wrong, and one that a gate handed over by its probability.',
    !enough &&
      !unauditedJudge &&
      `That is too little to go on: label more runs of ${named(fewer.version ?? '')}.`,
  ).join(' ');
}

export function differenceText(
  base: string,
  candidate: string,
  { paired, method, difference, low, high, verdict, unauditedJudge }: Difference,
): string {
  const [was, is] = [base, candidate].map(named);
  const finding =
    verdict === 'unclear'
      ? `${is} is not clearly better or worse than ${was}`
      : `${is} is ${verdict} than ${was}`;
  const on =
    method === 'paired'
      ? `the ${counted(paired, 'task')} labelled in both`
      : `all labelled tasks of each, since ${paired > 0 ? `only ${whole(paired)}` : 'none'} of them ${paired === 1 ? 'is' : 'are'} labelled in both`;
  const word = unauditedJudge
    ? ' That is the word of a judge, which a release may please and be worse: audit it.'
    : '';
  return `${finding}: ${points(difference ?? 0)} points of accuracy (95% interval: ${points(low ?? 0)} to ${points(high ?? 0)}), on ${on}.${word}`;
}
