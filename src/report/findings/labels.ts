// What the labels say, and what they cannot.
import type { ReportFinding } from '../../contract/report.js';
import { wilsonInterval } from '../../statistics/bounds/intervals.js';
import { ENOUGH_OF_A_VERDICT, ENOUGH_RUNS } from '../aggregate/counting.js';
import { counted, named, percent, whole } from '../present/format.js';
import type { Facts } from './rule.js';

export function fewFailures({ figures: { labelled, correct } }: Facts): ReportFinding[] {
  const wrong = labelled - correct;
  if (labelled === 0 || wrong >= ENOUGH_OF_A_VERDICT) return [];
  return [
    {
      code: 'few_failures',
      message: `With ${counted(wrong, 'wrong run')} among ${whole(labelled)} labelled, there is no telling what a gate would catch.`,
      advice: `Label more runs, hard tasks included, until at least ${ENOUGH_OF_A_VERDICT} are wrong.`,
      data: { wrong, labelled },
    },
  ];
}

/** Silent once most claims are checked, or a fair sample of them. */
export function selfReported({ tally: { claims } }: Facts): ReportFinding[] {
  const checked = claims.correct + claims.wrong;
  const count = claims.runs - checked;
  if (checked >= Math.min(count, ENOUGH_RUNS)) return [];
  return [
    {
      code: 'self_reported',
      message: `The agent claims success in ${counted(count, 'run')} that no independent label backs.`,
      advice: 'Its own word is never fitted on. Have a test, a judge or a person label a random sample.',
      data: { count, checked },
    },
  ];
}

export function falseSuccess({ tally: { claims }, figures }: Facts): ReportFinding[] {
  const byIntent = figures.intents
    .map(({ intent, falseSuccess }) => ({ intent, count: falseSuccess }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
  if (claims.wrong === 0) return [];
  const checked = claims.correct + claims.wrong;
  const worst = byIntent.slice(0, 3).map(({ intent, count }) => `${whole(count)} for ${named(intent)}`);
  return [
    {
      code: 'false_success',
      message: `${counted(claims.wrong, 'run')} claimed success and proved wrong, of ${whole(checked)} checked${figures.intents.length > 1 && worst.length > 0 ? ` (${worst.join(', ')})` : ''}.`,
      advice:
        'Read a few to see what they missed, and have the agent pass the recovery gate before it claims success.',
      data: { count: claims.wrong, checked, byIntent },
    },
  ];
}

/** One band labelled this many times as often as another skews the figures. */
const LOPSIDED = 1.5;

/** Wider than 95%, since every pair of bands is compared. */
const BAND_Z = 2.5;

export function lopsidedLabels({ figures }: Facts): ReportFinding[] {
  const bands = figures.labels.coverage.bands.map((band) => ({
    band,
    ...wilsonInterval({ count: band.labelled, n: band.runs }, BAND_Z),
  }));
  const [most] = bands.toSorted((a, b) => b.low - a.low);
  const [least] = bands.toSorted((a, b) => a.high - b.high);
  if (!most || !least || most.low <= least.high) return [];
  if ((most.band.share ?? 0) < LOPSIDED * (least.band.share ?? 0)) return [];
  const [often, seldom] = [most, least].map(
    ({ band }) => `${percent(band.share)} of the runs that score ${band.lo} to ${band.hi}`,
  );
  return [
    {
      code: 'lopsided_labels',
      message: `Labels cover ${often}, but ${seldom}.`,
      advice:
        'Figures and guarantees hold for runs like the labelled ones. Pick the runs to label at random.',
      data: { score: figures.labels.coverage.score, most: most.band, least: least.band },
    },
  ];
}
