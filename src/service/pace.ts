// Long work on the request thread is done in slices, so that other requests get in between.
import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

export function pacer(sliceMs = SLICE_MS): { isDue(): boolean; take(): Promise<void> } {
  let sliceEnd = performance.now() + sliceMs;
  return {
    isDue: () => performance.now() >= sliceEnd,
    async take() {
      await setImmediate();
      sliceEnd = performance.now() + sliceMs;
    },
  };
}

/** Like `map`, in slices. */
export async function mapYielding<From, To>(
  values: readonly From[],
  convert: (value: From, index: number) => To,
): Promise<To[]> {
  const results: To[] = [];
  const pause = pacer();
  for (const value of values) {
    results.push(convert(value, results.length));
    if (pause.isDue()) await pause.take();
  }
  return results;
}
