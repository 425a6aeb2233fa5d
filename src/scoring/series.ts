/** A running summary of a series of numbers. All its figures are 0 until the first. */
export type Series = ReturnType<typeof startSeries>;

export function startSeries() {
  return { count: 0, sum: 0, first: 0, last: 0, lowest: 0, highest: 0 };
}

export function extend(series: Series, value: number): void {
  if (series.count++ === 0) series.first = series.lowest = value;
  series.sum += value;
  series.last = value;
  series.lowest = Math.min(series.lowest, value);
  series.highest = Math.max(series.highest, value);
}

/** Kept within the range of the values, since in floating point the mean of three 0.7s is under 0.7. */
export function meanOf({ count, sum, lowest, highest }: Series): number | null {
  return count === 0 ? null : Math.min(highest, Math.max(lowest, sum / count));
}
