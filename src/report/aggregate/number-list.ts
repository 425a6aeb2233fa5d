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
