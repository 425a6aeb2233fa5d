// Quantile scaling. A number on any scale becomes its rank among the training values, so an outlier counts as no more than the highest of them.

/** Quantiles of one named input, ascending, each with its rank in thousandths from -500 to 500. */
export type Scale = {
  name: string;
  values: number[];
  ranks: number[];
  /** Enough training rows lacked it for its absence to mean something. */
  optional: boolean;
};

const QUANTILES = 16;

/** The largest 32-bit float. A fit keeps values at that precision, so they are ranked at it too. */
const LARGEST = 3.4028234663852886e38;

export function toFloat32(value: number): number {
  return Math.fround(Math.max(-LARGEST, Math.min(LARGEST, value)));
}

/** Equal values share the middle of their ranks. */
export function fitScale(name: string, sample: readonly number[], optional: boolean): Scale {
  const sorted = Float32Array.from(sample, toFloat32).sort();
  const quantile = (i: number): number =>
    (sorted[Math.round((i * (sorted.length - 1)) / QUANTILES)] ?? 0) + 0;
  const values = [...new Set(Array.from({ length: QUANTILES + 1 }, (_, i) => quantile(i)))];
  const middleOf = (value: number): number => (sorted.indexOf(value) + sorted.lastIndexOf(value) + 1) / 2;
  return {
    name,
    optional,
    values,
    ranks: values.map((value) => Math.round((1000 * middleOf(value)) / sorted.length) - 500),
  };
}

/** Between two quantiles, the rank is interpolated. */
function rankOf({ values, ranks }: Scale, given: number): number {
  const value = toFloat32(given);
  const above = values.findIndex((quantile) => quantile >= value);
  if (above <= 0) return ranks.at(above) ?? 0;
  const [low = 0, high = 0] = [values[above - 1], values[above]];
  const [lowRank = 0, highRank = 0] = [ranks[above - 1], ranks[above]];
  return Math.round(lowRank + ((highRank - lowRank) * (value - low)) / (high - low));
}

/** Two values for each scale: the rank, and whether the input is there. One that is missing ranks in the middle. */
export function scaledValues(scales: readonly Scale[], named: Record<string, number> = {}): number[] {
  const values: number[] = [];
  for (const scale of scales) {
    const value = named[scale.name];
    values.push(
      value === undefined ? 0 : rankOf(scale, value),
      value === undefined && scale.optional ? 0 : 1000,
    );
  }
  return values;
}
