// The design matrix of an additive model, and the way back from its coefficients to a predictor.

import { BUCKETS, bagSize, bucketAt, wordValue } from './bag.js';
import type { Column } from './logistic.js';
import { binOf, type Input, type Predictor } from './predictor.js';

/** What is expected of a value before any data. `penalty` is on its slope for a standard deviation. */
export type Expectation = { slope?: number; penalty: number };

/** The penalties of the coefficients. `main` has the values that are known to matter, by position. */
export type Priors = {
  main: readonly (Expectation | undefined)[];
  value: number;
  step: number;
  word: number;
};

/** A model's parts earn their trust apart: the main values, all other terms, and the words. */
export const PARTS = ['main', 'other', 'words'] as const;

export type DesignColumn = Column & {
  part: (typeof PARTS)[number];
  /** Writes its coefficient into a predictor. The steps of a value come straight after its slope. */
  write(predictor: Predictor, coefficient: number): void;
};

const BINS = 8;
const MOST_ROWS_TO_CUT = 2_000;

/** A line levels off this many standard deviations from the mean, so that an outlier cannot decide alone. */
const MOST_DEVIATIONS = 4;

/** No verdict is read here, so every fold can share the result. */
export function designOf(inputs: readonly Input[], priors: Priors): DesignColumn[] {
  const byPosition = (inputs[0]?.values ?? []).map(() => new Float32Array(inputs.length));
  // Row by row, since the rows lie all over the heap and each visit to one is slow.
  inputs.forEach(({ values }, row) => {
    for (const [position, column] of byPosition.entries()) column[row] = values[position] ?? 0;
  });
  const everyRow = { rows: Int32Array.from(inputs.keys()), values: new Float32Array(inputs.length).fill(1) };
  return [
    ...byPosition
      .map((values, position) => valueColumns(values, position, priors, everyRow))
      .filter((columns) => columns.length > 0)
      // Coordinate descent credits a shared effect to whichever comes first.
      .sort(([a], [b]) => Number(b?.part === 'main') - Number(a?.part === 'main'))
      .flat(),
    ...wordColumns(inputs, priors.word),
  ];
}

/** The value standardised, as a penalty on its own scale would flatten one that spans 0.56 to 0.62. Then its bins. */
function valueColumns(
  values: Float32Array,
  position: number,
  priors: Priors,
  everyRow: Pick<Column, 'rows' | 'values'>,
): DesignColumn[] {
  if (values.every((value) => value === values[0])) return [];
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const spread = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length);
  const [low, high] = [
    Math.floor(mean - MOST_DEVIATIONS * spread),
    rounded(Math.ceil(mean + MOST_DEVIATIONS * spread), 1),
  ];
  const cuts = cutsOf(values);
  const bins = Array.from({ length: cuts.length + 1 }, (): number[] => []);
  values.forEach((value, row) => void bins[binOf(cuts, value)]?.push(row));

  const expected = priors.main[position];
  const line: DesignColumn = {
    rows: everyRow.rows,
    values: values.map((value) => (Math.max(low, Math.min(high, value)) - mean) / spread),
    prior: (expected?.slope ?? 0) * spread,
    penalty: expected?.penalty ?? priors.value,
    heavyTailed: !expected,
    part: expected ? 'main' : 'other',
    write(predictor, coefficient) {
      const slope = rounded(coefficient / spread, 1e9);
      predictor.terms.push({ position, slope, low, high, cuts, steps: [] });
      predictor.intercept -= slope * mean;
    },
  };
  const shared = { values: everyRow.values, prior: 0, penalty: priors.step, heavyTailed: true };
  const write: DesignColumn['write'] = ({ terms }, step) => terms.at(-1)?.steps.push(rounded(step, 1e4));
  return [
    line,
    ...bins.map((rows) => ({ rows: Int32Array.from(rows), part: 'other' as const, write, ...shared })),
  ];
}

/** Quantiles, each once. */
function cutsOf(values: Float32Array): number[] {
  const stride = Math.ceil(values.length / MOST_ROWS_TO_CUT);
  const sorted = values.filter((_, row) => row % stride === 0).sort();
  const ends = Array.from(
    { length: BINS },
    (_, bin) => sorted[Math.floor(((bin + 1) * sorted.length) / BINS)],
  );
  return [...new Set(ends)].filter((end): end is number => end !== undefined && end !== sorted.at(-1));
}

/** A word that is in nearly no row, or in every one, tells nothing. */
function wordColumns(inputs: readonly Input[], penalty: number): DesignColumn[] {
  const values = Float32Array.from(inputs, ({ words }) => wordValue(words));
  const holders = Array.from({ length: BUCKETS }, (): number[] => []);
  for (const [row, { words }] of inputs.entries())
    for (let i = 0; i < bagSize(words); i++) holders[bucketAt(words, i)]?.push(row);
  return holders.flatMap((rows, bucket) => {
    if (rows.length <= 2 || rows.length >= inputs.length) return [];
    const write: DesignColumn['write'] = (predictor, weight) => {
      if (predictor.words.length === 0) predictor.words = new Array(BUCKETS).fill(0);
      predictor.words[bucket] = rounded(weight, 1e2);
    };
    return {
      rows: Int32Array.from(rows),
      values,
      prior: 0,
      penalty,
      heavyTailed: false,
      part: 'words',
      write,
    };
  });
}

/** Keeps a model's JSON short. Adding 0 turns -0 into 0, as a trip through JSON would. */
function rounded(value: number, units: number): number {
  return Math.round(value * units) / units + 0;
}
