// How far attempts at one task agree. None of it needs labels.

import { type Input, sigmoid } from '../../statistics/models/predictor.js';
import { unit } from '../features/units.js';
import { overlapOf } from './min-hash.js';
import { ACTION_VIEWS, ANSWER_VIEWS, type Sketch, VIEWS, type View } from './sketch.js';

/** From 0 to 1 in each view, or null where neither attempt has anything in it. */
export type Shares = Record<View, number | null> & { overall: number };

/** `shared` is the Jaccard index of two attempts. `covered` is the share of the other's members that this one has too. */
export type Similarity = { shared: Shares; covered: Shares };

/** For each attempt, its similarity to each of the others. It has none to itself. */
export type Similarities = (Similarity | undefined)[][];

/** Each way round. Overall, they are judged by their answers, or else by what they did. */
function compare(a: Sketch, b: Sketch): [Similarity, Similarity] {
  const [shared, ofFirst, ofSecond] = [{}, {}, {}] as [Shares, Shares, Shares];
  const isSame = a.whole.length > 0 && a.whole[0] === b.whole[0];
  for (const view of VIEWS) {
    // The same answer agrees in full, however it is framed.
    const other = isSame && ANSWER_VIEWS.some((name) => name === view) ? a : b;
    const { first, second, both } = overlapOf(a[view], other[view]);
    const shareOf = (size: number): number | null => (first + second === 0 ? null : both / Math.max(1, size));
    shared[view] = shareOf(first + second - both);
    ofFirst[view] = shareOf(first);
    ofSecond[view] = shareOf(second);
  }
  const views = a.whole.length > 0 && b.whole.length > 0 ? ANSWER_VIEWS : ACTION_VIEWS;
  const filled = views.filter((view) => shared[view] !== null);
  for (const shares of [shared, ofFirst, ofSecond])
    shares.overall = filled.reduce((sum, view) => sum + (shares[view] ?? 0), 0) / Math.max(1, filled.length);
  return [
    { shared, covered: ofSecond },
    { shared, covered: ofFirst },
  ];
}

export function similaritiesOf(sketches: readonly Sketch[]): Similarities {
  const rows: Similarities = [];
  for (const a of sketches) {
    const pairs = sketches.slice(0, rows.length).map((b) => compare(a, b));
    for (const [earlier, [, theirs]] of pairs.entries()) rows[earlier]?.push(theirs);
    rows.push([...pairs.map(([own]) => own), undefined]);
  }
  return rows;
}

/** The same for the first `count` attempts alone. */
export function amongFirst(similarities: Similarities, count: number): Similarities {
  return similarities.slice(0, count).map((row) => row.slice(0, count));
}

/** Each attempt's mean similarity to the others. Null for a lone attempt. */
export function agreementsOf(similarities: Similarities): (number | null)[] {
  return similarities.map((row) =>
    row.length < 2
      ? null
      : row.reduce((sum, other) => sum + (other?.shared.overall ?? 0), 0) / (row.length - 1),
  );
}

// What the model of attempts knows of one attempt among several. Nothing here depends on their order,
// since an agent that retries after a failure would give the earlier attempts' labels away by it.

const MEASURES = [...VIEWS, 'overall'] as const;

export const AGREEMENT_FEATURES = [
  'logOdds',
  'meanLogOdds',
  'fewness',
  'lead',
  'consensus',
  ...MEASURES.flatMap((view) => ['Mean', 'Most', 'Support', 'Covered', 'Rivals'].map((part) => view + part)),
];

/** `logOdds` is each attempt's own, from the model that sees one run. */
export function agreementFeaturesOf(similarities: Similarities, logOdds: readonly number[]): Input[] {
  const chances = logOdds.map(sigmoid);
  const agreements = agreementsOf(similarities).map((agreement) => agreement ?? 0);
  const count = logOdds.length;
  const meanOf = (values: readonly number[]): number => values.reduce((a, b) => a + b) / count;
  const rows = logOdds.map((own, i) => [
    own,
    meanOf(logOdds),
    1 / count,
    (agreements[i] ?? 0) - Math.max(...agreements),
    meanOf(agreements),
  ]);
  for (const view of MEASURES) {
    const sums = similarities.map((row) => sumsOf(row, view, chances));
    const total = sums.reduce((all, { shared }) => all + shared, 0);
    sums.forEach(({ shared, most, support, covered }, i) => {
      const amongRivals = (total - 2 * shared) / (count - 1);
      // Dividing by all the attempts, and not by the others, makes agreement among few count for less.
      rows[i]?.push(shared / count, most, support / count, covered / count, amongRivals / count);
    });
  }
  return rows.map((values) => ({ values: values.map(unit), words: '' }));
}

/** Over the other attempts. `support` weighs each by its own chance. */
function sumsOf(
  row: Similarities[number],
  view: keyof Shares,
  chances: readonly number[],
): Record<'shared' | 'most' | 'support' | 'covered', number> {
  const sums = { shared: 0, most: 0, support: 0, covered: 0 };
  row.forEach((similarity, other) => {
    const shared = similarity?.shared[view] ?? 0;
    sums.shared += shared;
    sums.most = Math.max(sums.most, shared);
    sums.support += shared * (chances[other] ?? 0);
    sums.covered += similarity?.covered[view] ?? 0;
  });
  return sums;
}
