import type { ReportFinding } from '../../contract/report.js';
import { Correlation } from '../../statistics/metrics/correlation.js';
import { BEYOND_NOISE, ENOUGH_RUNS } from '../aggregate/counting.js';
import { decimal } from '../present/format.js';
import { type Facts, followServed, isSuperseded, SCORE_TITLES } from './rule.js';

const CLOSE_CORRELATION = 0.4;

/** Standard errors by which the score must overdo the effect of length. */
const OVERDONE = 2.5;

/** Correctness that surely correlates with length by less than this hardly depends on it. */
const SLIGHT_CORRELATION = 0.15;

/** The normal quantile of a one-sided 95% bound. */
const SURELY = 1.645;

export function tracksLength(facts: Facts): ReportFinding[] {
  if (isSuperseded(facts)) return [];
  const { score } = facts;
  const { table } = facts.tally;
  const [withLength, withVerdict] = [new Correlation(), new Correlation()];
  const [verdictWithLength, errorWithLength] = [new Correlation(), new Correlation()];
  const [scores, lengths, verdicts] = [table[score].values, table.calls.values, table.verdict.values];
  for (let row = 0; row < scores.length; row++) {
    const value = scores[row] ?? Number.NaN;
    const calls = lengths[row] ?? 0;
    const verdict = verdicts[row] ?? -1;
    if (Number.isNaN(value) || calls === 0 || verdict < 0) continue;
    withLength.add(value, calls);
    withVerdict.add(value, verdict);
    verdictWithLength.add(verdict, calls);
    errorWithLength.add(value - verdict, calls);
  }
  const [length, correctness] = [withLength.value, withVerdict.value];
  const direction = Math.sign(length);
  const follows =
    withLength.n >= ENOUGH_RUNS &&
    Math.abs(withLength.standardErrors) > BEYOND_NOISE &&
    Math.abs(length) > Math.max(CLOSE_CORRELATION, correctness);
  // Where long runs do go wrong more often, a good score follows length too. So the labels must
  // show that it goes too far, or that length hardly matters.
  const overdone = direction * errorWithLength.standardErrors > OVERDONE;
  const mostEarned = direction * verdictWithLength.value + SURELY / Math.sqrt(withLength.n);
  if (!follows || !(overdone || mostEarned < SLIGHT_CORRELATION)) return [];
  return [
    {
      code: 'tracks_length',
      message: `${SCORE_TITLES[score]} follows the number of calls (correlation ${decimal(length)}) more than it follows correctness (${decimal(correctness)}).`,
      advice: `A run scores ${length > 0 ? 'higher' : 'lower'} just for being longer. ${followServed(facts)}`,
      data: { score, withLength: length, withCorrectness: correctness },
    },
  ];
}
