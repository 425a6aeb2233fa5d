import type { Group } from '../../contract/figures.js';
import { wilsonInterval } from '../../statistics/bounds/intervals.js';

/** Fewer runs than this show no pattern worth a finding. */
export const ENOUGH_RUNS = 20;

/** Fewer runs of one verdict than this say little about that verdict. */
export const ENOUGH_OF_A_VERDICT = 10;

/** Chance alone strays this many standard errors once in a thousand times. */
export const BEYOND_NOISE = 3.3;

/** How many runs, and how many of them are known to be correct and wrong. */
export type Outcomes = { runs: number; correct: number; wrong: number };

export function noOutcomes(): Outcomes {
  return { runs: 0, correct: 0, wrong: 0 };
}

export function countOutcome(outcomes: Outcomes, correct: boolean | null): void {
  outcomes.runs++;
  if (correct === true) outcomes.correct++;
  if (correct === false) outcomes.wrong++;
}

/** A share or a mean of nothing is undefined, not 0. */
export function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

export function accuracyOf({ correct, wrong }: Outcomes): Omit<Group, 'runs' | 'scores'> {
  const labelled = correct + wrong;
  if (labelled === 0) return { labelled, accuracy: null, low: null, high: null };
  return { labelled, accuracy: correct / labelled, ...wilsonInterval({ count: correct, n: labelled }) };
}

/** The map's value for a key, which is made on first use. */
export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  const known = map.get(key);
  if (known !== undefined) return known;
  const made = make();
  map.set(key, made);
  return made;
}

export const MOST_ROWS = 50;

/** The largest entries. Ties go by name, so that the order of the runs does not matter. */
export function largest<Value>(map: Map<string, Value>, size: (value: Value) => number): [string, Value][] {
  return [...map]
    .sort(([nameA, a], [nameB, b]) => size(b) - size(a) || (nameA < nameB ? -1 : 1))
    .slice(0, MOST_ROWS);
}

type Numbers = Float64Array | Int32Array | Int8Array;
type Storage = new (length: number) => Numbers;

/** A growing list of numbers that costs the garbage collector nothing. It takes no more than `most`. */
export class NumberList {
  readonly #Storage: Storage;
  readonly #most: number;
  #values: Numbers;
  #length = 0;

  constructor(Storage: Storage = Float64Array, most = Number.POSITIVE_INFINITY) {
    this.#Storage = Storage;
    this.#most = most;
    this.#values = new Storage(0);
  }

  push(value: number): void {
    if (this.#length === this.#most) return;
    if (this.#length === this.#values.length) this.#grow(this.#length + 16);
    this.#values[this.#length++] = value;
  }

  absorb(other: NumberList): this {
    const added = other.#values.subarray(0, Math.min(other.#length, this.#most - this.#length));
    if (this.#length + added.length > this.#values.length) this.#grow(this.#length + added.length);
    this.#values.set(added, this.#length);
    this.#length += added.length;
    return this;
  }

  emptied(): NumberList {
    return new NumberList(this.#Storage, this.#most);
  }

  /** Room that is never written takes no memory, so growing seldom leaves the least behind. */
  #grow(needed: number): void {
    const grown = new this.#Storage(Math.max(needed, 4 * this.#length));
    grown.set(this.#values.subarray(0, this.#length));
    this.#values = grown;
  }

  get values(): ArrayLike<number> & Iterable<number> {
    return this.#values.subarray(0, this.#length);
  }
}
