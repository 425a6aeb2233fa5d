import { setImmediate } from 'node:timers/promises';

/** Asks for each value before handing over the last, so that the database works while the caller does. */
export async function* readAhead<Value>(values: AsyncGenerator<Value>): AsyncGenerator<Value> {
  for (let current = await values.next(); !current.done; ) {
    const next = values.next();
    // A caller that stops early never hears of a failure.
    next.catch(() => {});
    // The driver sends a statement only once the event loop turns.
    await setImmediate();
    yield current.value;
    current = await next;
  }
}
