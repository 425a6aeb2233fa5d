import type { RunEvent } from '../run.js';

type Ordered = Pick<RunEvent, 'seq' | 'at' | 'id'>;

const DIGITS = /^\d+$/;

/** A run's events stand by `seq`, then `at`, then `id`. What lacks a value comes last. */
export function compareEvents(a: Ordered, b: Ordered): number {
  return (
    compare(a.seq, b.seq) ||
    compare(a.at, b.at) ||
    compare(asNumber(a.id), asNumber(b.id)) ||
    compare(a.id, b.id)
  );
}

/** Event "2" comes before event "10". */
function asNumber(id: string): number | undefined {
  return DIGITS.test(id) ? Number(id) : undefined;
}

function compare<Value extends string | number>(a: Value | undefined, b: Value | undefined): number {
  if (a === b) return 0;
  if (a === undefined) return 1;
  return b === undefined || a < b ? -1 : 1;
}
