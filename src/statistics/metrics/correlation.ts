/** The sums that Pearson's correlation takes, so that pairs need not be kept and two sets of them add up. */
export type Pairs = Record<'n' | 'x' | 'y' | 'xx' | 'yy' | 'xy', number>;

export const noPairs = (): Pairs => ({ n: 0, x: 0, y: 0, xx: 0, yy: 0, xy: 0 });

export function addPair(pairs: Pairs, x: number, y: number): void {
  pairs.n++;
  pairs.x += x;
  pairs.y += y;
  pairs.xx += x * x;
  pairs.yy += y * y;
  pairs.xy += x * y;
}

/** As a share of a sum of squares, a spread under this is rounding. */
const ROUNDING = 1e-9;

/** `standardErrors` is how far it lies from none, with its sign. Both are 0 where either side does not vary. */
export function correlationOf({ n, x, y, xx, yy, xy }: Pairs): { value: number; standardErrors: number } {
  const [spreadOfX, spreadOfY] = [xx - (x * x) / n, yy - (y * y) / n];
  if (!(spreadOfX > ROUNDING * xx && spreadOfY > ROUNDING * yy)) return { value: 0, standardErrors: 0 };
  const value = (xy - (x * y) / n) / Math.sqrt(spreadOfX * spreadOfY);
  return { value, standardErrors: value * Math.sqrt(n - 1) };
}
