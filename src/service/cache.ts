// For what nearly every request reads and few change: policies and keys.

export type Cached<Value> = {
  /** From memory. While the database is away, that is the last value known. */
  get(): Value | Promise<Value>;
  /** The value has changed: the next reader waits for the new one. */
  expire(): void;
};

/** An older value is served while a newer one loads. */
const FRESH_MS = 1_000;

/** An older value is served only if the database fails, or keeps the reader waiting too long. */
const USABLE_MS = 3_000;
const LONGEST_WAIT_MS = 2_000;

export function cached<Value>(load: (previous: Value | undefined) => Promise<Value>): Cached<Value> {
  let known: { value: Value; load: number } | undefined;
  let checkedAt = Number.NEGATIVE_INFINITY;
  let loads = 0;
  /** The load under way. `soon` gives up on it after a while, once for all its readers. */
  let loading: { number: number; soon: Promise<Value> } | undefined;

  async function loadAndKeep(number: number): Promise<Value> {
    try {
      const value = await load(known?.value);
      if (number > (known?.load ?? 0)) known = { value, load: number };
      return value;
    } catch (error) {
      if (known === undefined) throw error;
      return known.value;
    } finally {
      // What was read before an `expire` may be outdated: it is the last known, but it is not fresh.
      if (loading?.number === number) [loading, checkedAt] = [undefined, performance.now()];
    }
  }

  function reload(): { number: number; soon: Promise<Value> } {
    const loaded = loadAndKeep(++loads);
    return { number: loads, soon: known ? Promise.race([loaded, later(known.value)]) : loaded };
  }

  return {
    get() {
      const age = performance.now() - checkedAt;
      if (known && age < FRESH_MS) return known.value;
      loading ??= reload();
      return known && age < USABLE_MS ? known.value : loading.soon;
    },
    expire() {
      checkedAt = Number.NEGATIVE_INFINITY;
      loading = undefined;
    },
  };
}

function later<Value>(value: Value): Promise<Value> {
  return new Promise((resolve) => setTimeout(resolve, LONGEST_WAIT_MS, value).unref());
}
