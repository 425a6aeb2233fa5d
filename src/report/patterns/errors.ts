// The errors that calls meet most, and whether each is growing. It takes no labels.

import type { Report } from '../../contract/report.js';
import { differenceInterval } from '../../statistics/bounds/intervals.js';
import {
  accuracyOf,
  BEYOND_NOISE,
  countOutcome,
  ENOUGH_RUNS,
  entryOf,
  NumberList,
  noOutcomes,
  type Outcomes,
} from '../aggregate/counting.js';
import { type RunTable, verdictAt } from '../aggregate/run-table.js';
import { forEachTrait, isErrorCode, type Named, type TraitTable } from './trait-table.js';

const MOST_ERRORS = 20;
/** The newest share of the runs, which is compared with the rest. */
const RECENT = 0.25;

type Hits = Outcomes & { calls: number; unresolved: number; recent: number; earlier: number };

export function errorsOf(traits: TraitTable, table: RunTable): Report['errors'] {
  const [times, undated] = [table.at.values, table.undated.values];
  const dated = new NumberList();
  for (let row = 0; row < times.length; row++) if (!undated[row]) dated.push(times[row] ?? 0);
  const datedRuns = dated.values.length;
  let earlierRuns = Math.floor((1 - RECENT) * datedRuns);
  const recentFrom = dated.values[earlierRuns] ?? 0;
  while (dated.values[earlierRuns - 1] === recentFrom) earlierRuns--;

  const hits = new Map<number, Hits>();
  const noHits = (): Hits => ({ ...noOutcomes(), calls: 0, unresolved: 0, recent: 0, earlier: 0 });
  const [calls, unresolved] = [traits.errorCalls.values, traits.unresolved.values];
  const verdicts = table.verdict.values;
  let seen = 0;
  forEachTrait(traits, (code, row) => {
    if (!isErrorCode(code)) return;
    const at = seen++;
    if (!traits.names.has(code)) return;
    const hit = entryOf(hits, code, noHits);
    countOutcome(hit, verdictAt(verdicts, row));
    hit.calls += calls[at] ?? 0;
    hit.unresolved += unresolved[at] ?? 0;
    if (!undated[row]) hit[(times[row] ?? 0) < recentFrom ? 'earlier' : 'recent']++;
  });

  function trendOf({ recent, earlier }: Hits): Report['errors'][number]['trend'] {
    if (earlierRuns < ENOUGH_RUNS) return null;
    const now = { count: recent, n: datedRuns - earlierRuns };
    const { low, high } = differenceInterval(now, { count: earlier, n: earlierRuns }, BEYOND_NOISE);
    return low > 0 ? 'growing' : high < 0 ? 'fading' : 'steady';
  }
  return [...hits]
    .sort(([codeA, a], [codeB, b]) => b.runs - a.runs || b.calls - a.calls || codeA - codeB)
    .slice(0, MOST_ERRORS)
    .map(([code, hit]) => {
      const { id, error } = traits.names.get(code) as Required<Named>;
      const { runs, calls, unresolved } = hit;
      return { id, ...error, runs, calls, unresolved, ...accuracyOf(hit), trend: trendOf(hit) };
    });
}
