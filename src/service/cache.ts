// For what nearly every request reads and few change: policies and keys.
import { setTimeout as sleep } from 'node:timers/promises';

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
  let loading: Promise<Value> | undefined;

  function reload(): Promise<Value> {
    const attempt: Promise<Value> = load(known?.value)
      .catch((error) => {
        if (known === undefined) throw error;
        return known.value;
      })
      .then((value) => {
        // What was read before an `expire` may be the old value.
        if (loading === attempt) [known, checkedAt] = [{ value }, performance.now()];
        return value;
      })
      .finally(() => {
        if (loading === attempt) loading = undefined;
      });
    return attempt;
  }

  return {
    get() {
      const age = performance.now() - checkedAt;
      if (known && age < FRESH_MS) return known.value;
      loading ??= reload();
      if (known === undefined) return loading;
      return age < USABLE_MS
        ? known.value
        : Promise.race([loading, sleep(LONGEST_WAIT_MS, known.value, { ref: false })]);
    },
    expire() {
      checkedAt = Number.NEGATIVE_INFINITY;
      loading = undefined;
    },
  };
}
