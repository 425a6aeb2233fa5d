/** How a call ended. */
export type Ended = { seconds: number } & ({ result: unknown } | { error: unknown });

/**
 * Calls `work` and tells `onEnd` how it ended, at the time that it does. A function that is not
 * async stays so, and its errors are thrown on.
 */
export function watch<Returned>(work: () => Returned, onEnd: (ended: Ended) => void): Returned {
  const started = performance.now();
  const seconds = (): number => Math.round((performance.now() - started) * 1000) / 1e6;
  const succeed = (result: unknown): unknown => {
    onEnd({ seconds: seconds(), result });
    return result;
  };
  const fail = (error: unknown): never => {
    onEnd({ seconds: seconds(), error });
    throw error;
  };

  async function* relay(parts: AsyncIterable<unknown>): AsyncGenerator<unknown> {
    let ending: { result: unknown } | { error: unknown } = { result: undefined };
    try {
      for await (const part of parts) {
        ending = { result: part };
        yield part;
      }
    } catch (error) {
      ending = { error };
      throw error;
    } finally {
      onEnd({ seconds: seconds(), ...ending });
    }
  }

  let returned: Returned;
  try {
    returned = work();
  } catch (error) {
    return fail(error);
  }
  if (isAsyncGenerator(returned)) return relay(returned) as Returned;
  return (
    isThenable(returned) ? Promise.resolve(returned).then(succeed, fail) : succeed(returned)
  ) as Returned;
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

function isAsyncGenerator(value: unknown): value is AsyncGenerator<unknown> {
  return Object.prototype.toString.call(value) === '[object AsyncGenerator]';
}
