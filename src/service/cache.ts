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
  let known: { value: Value } | undefined;
  let checkedAt = Number.NEGATIVE_INFINITY;
  /** The load under way. `soon` gives up on it after a while, once for all its readers. */
  let loading: { soon: Promise<Value> } | undefined;

  function reload(): { soon: Promise<Value> } {
    const last = known;
    const loaded = load(last?.value)
      .catch((error) => (last ? last.value : Promise.reject(error)))
      .then((value) => {
        // What was read before an `expire` may be the old value.
        if (loading === attempt) [known, checkedAt] = [{ value }, performance.now()];
        return value;
      })
      .finally(() => {
        if (loading === attempt) loading = undefined;
      });
    const attempt: { soon: Promise<Value> } = {
      soon: last ? Promise.race([loaded, later(last.value)]) : loaded,
    };
    return attempt;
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
