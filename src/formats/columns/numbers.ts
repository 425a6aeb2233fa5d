export type DecimalMark = 'point' | 'comma';

/** A number as it is written. `1,234` has two readings, and most others have one. */
export type WrittenNumber = { point?: number; comma?: number; percent: boolean };

const PLAIN = /^\d+(\.\d+)?$/;
const CURRENCY = /^\p{Sc} ?| ?\p{Sc}$/u;
const SYNTAX = {
  point: /^[+-]?(?=\.?\d)(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+)(\.\d*)?(e[+-]?\d+)?$/i,
  comma: /^[+-]?(?=,?\d)(\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(,\d*)?(e[+-]?\d+)?$/i,
};

/** Longer text is no number, and is not worth matching. */
const LONGEST = 100;

/** Every way to read `cell` as a number, or null if there is none. */
export function readNumber(cell: string): WrittenNumber | null {
  if (cell.length > LONGEST) return null;
  // NFKC turns no-break spaces and full-width digits into plain ones.
  const text = PLAIN.test(cell) ? cell : cell.normalize('NFKC').replace(CURRENCY, '');
  const percent = text.endsWith('%');
  const digits = percent ? text.slice(0, -1).trimEnd() : text;
  const point = SYNTAX.point.test(digits) ? Number(digits.replace(/[, '’]/g, '')) : undefined;
  const comma = SYNTAX.comma.test(digits)
    ? Number(digits.replace(/[. '’]/g, '').replace(',', '.'))
    : undefined;
  return point === undefined && comma === undefined ? null : { point, comma, percent };
}

/** The decimal mark that a number gives away: `0,85` and `1,234.5` do, while `12` and `1,234` do not. */
export function markOf({ point, comma }: WrittenNumber): DecimalMark | undefined {
  if (point === undefined) return 'comma';
  return comma === undefined ? 'point' : undefined;
}

export function isAmbiguous(number: WrittenNumber): boolean {
  return markOf(number) === undefined && number.point !== number.comma;
}

/** A confidence is never in the thousands, so `1.000` is 1 whatever the file's decimal mark. */
export function smallestReading({ point = Infinity, comma = Infinity }: WrittenNumber): number {
  return Math.min(point, comma);
}

/** Divides as on paper: 8.2 out of 100 is 0.082, not 0.08199999999999999. */
export function outOf(value: number, top: number): number {
  return top === 1 ? value : Number((value / top).toPrecision(15));
}
