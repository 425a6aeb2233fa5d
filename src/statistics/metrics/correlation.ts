/** Pearson's correlation of pairs that are seen one at a time and not kept (Welford's updates). */
export class Correlation {
  n = 0;
  #meanX = 0;
  #meanY = 0;
  #xx = 0;
  #yy = 0;
  #xy = 0;

  add(x: number, y: number): void {
    this.n++;
    const dx = x - this.#meanX;
    const dy = y - this.#meanY;
    this.#meanX += dx / this.n;
    this.#meanY += dy / this.n;
    this.#xx += dx * (x - this.#meanX);
    this.#yy += dy * (y - this.#meanY);
    this.#xy += dx * (y - this.#meanY);
  }

  /** Takes in the pairs of another, by Chan's formula. */
  absorb(other: Correlation): void {
    if (other.n === 0) return;
    const [dx, dy] = [other.#meanX - this.#meanX, other.#meanY - this.#meanY];
    const share = other.n / (this.n + other.n);
    this.#xx += other.#xx + this.n * share * dx * dx;
    this.#yy += other.#yy + this.n * share * dy * dy;
    this.#xy += other.#xy + this.n * share * dx * dy;
    this.#meanX += share * dx;
    this.#meanY += share * dy;
    this.n += other.n;
  }

  emptied(): Correlation {
    return new Correlation();
  }

  /** 0 when either side varies by no more than rounding. */
  get value(): number {
    const rounding = this.n * 1e-20;
    return this.#xx > rounding && this.#yy > rounding ? this.#xy / Math.sqrt(this.#xx * this.#yy) : 0;
  }

  /** How far it lies from no correlation, with its sign. */
  get standardErrors(): number {
    return this.value * Math.sqrt(Math.max(0, this.n - 1));
  }
}
