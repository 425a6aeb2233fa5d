// Reads request bodies. The bytes held by requests in flight are the ingest queue: a bound on them
// bounds memory, and past it the answer is 429.
import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { LIMITS } from '../contract/limits.js';
import { Problem } from '../contract/problem.js';
import { isGzip } from '../formats/decode.js';

/** The bytes that requests in flight hold, and the most that one of them may send. */
export type BodyBudget = { bytes: number; largestBody: number };

export type BudgetName = 'items' | 'traces' | 'small';

/** The largest body allowed, with room to spare for the small ones that arrive beside it. */
function mostBytesHeld({ largestBody }: BodyBudget): number {
  return 1.5 * Math.max(largestBody, LIMITS.requestBytes);
}

/** What a request costs apart from its body. */
const REQUEST_WEIGHT = 16 * 1024;

const STARTS_A_VALUE = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(',[{'.includes(String.fromCharCode(byte))),
);

/** Forms and settings have a budget of their own, so that a stranger at the sign-in page cannot crowd out posts. */
export function createBodyBudgets(): Record<BudgetName, BodyBudget> {
  return {
    items: { bytes: 0, largestBody: LIMITS.requestBytes },
    traces: { bytes: 0, largestBody: LIMITS.traceRequestBytes },
    small: { bytes: 0, largestBody: 128 * 1024 },
  };
}

function tooLarge({ largestBody }: BodyBudget): Problem {
  if (largestBody < LIMITS.requestBytes)
    return new Problem(413, `this route takes at most ${largestBody / 1024} KiB`);
  return new Problem(
    413,
    `a request holds at most ${largestBody / 2 ** 20} MiB after inflating: send smaller batches, or use "calibrant import"`,
  );
}

/** Lends `use` a way to read the body, whose bytes count against the budget until `use` is done. */
export async function withBody(
  request: IncomingMessage,
  budget: BodyBudget,
  use: (read: () => Promise<Buffer>) => Response | Promise<Response>,
): Promise<Response> {
  let held = 0;
  function reserve(bodyBytes: number): void {
    if (bodyBytes > budget.largestBody) throw tooLarge(budget);
    const more = Math.max(0, REQUEST_WEIGHT + bodyBytes - held);
    if (budget.bytes + more > mostBytesHeld(budget))
      throw new Problem(429, 'the service is busy with other posts: try again');
    budget.bytes += more;
    held += more;
  }
  try {
    return await use(() => readBody(request, budget, reserve));
  } finally {
    budget.bytes -= held;
  }
}

async function readBody(
  request: IncomingMessage,
  budget: BodyBudget,
  reserve: (bytes: number) => void,
): Promise<Buffer> {
  const encoding = request.headers['content-encoding']?.trim().toLowerCase() || 'identity';
  if (!['identity', 'gzip', 'x-gzip'].includes(encoding)) {
    throw new Problem(415, 'this Content-Encoding is not supported: send the body plain or as gzip');
  }
  if (Number(request.headers['content-length']) > budget.largestBody) throw tooLarge(budget);

  reserve(0);
  const sent = await collect(request, reserve, 'the upload ended before the body did: send it again');
  const { body, values } =
    encoding === 'identity' && !isGzip(sent.body) ? sent : await inflate(sent.body, reserve);
  // A body of many small values counts for more than its size, since it takes more memory once parsed.
  const weight = (values / LIMITS.requestValues) * Math.max(budget.largestBody, LIMITS.requestBytes);
  reserve(Math.min(Math.ceil(weight), budget.largestBody));
  return body;
}

/** The values are counted as the chunks arrive, since counting them all at once would hold the thread. */
type Collected = { body: Buffer; values: number };

function valuesIn(chunk: Buffer): number {
  let values = 0;
  for (let at = 0; at < chunk.length; at++) values += STARTS_A_VALUE[chunk[at] as number] as number;
  return values;
}

function inflate(sent: Buffer, reserve: (bytes: number) => void): Promise<Collected> {
  const inflating = createGunzip({ chunkSize: 64 * 1024 }).end(sent);
  return collect(inflating, reserve, 'the body is not valid gzip').finally(() => inflating.destroy());
}

/** Not `for await`, which would destroy the connection on a refusal, before the refusal is sent. */
function collect(stream: Readable, reserve: (bytes: number) => void, ifBroken: string): Promise<Collected> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    let values = 0;
    const fail = (): void => reject(new Problem(400, ifBroken));
    const onData = (chunk: Buffer): void => {
      bytes += chunk.length;
      // Only traces may be larger, and then the worst is assumed.
      values = bytes > LIMITS.requestBytes ? LIMITS.requestValues : values + valuesIn(chunk);
      chunks.push(chunk);
      try {
        reserve(bytes);
      } catch (refusal) {
        stream.off('data', onData);
        chunks.length = 0;
        reject(refusal);
      }
    };
    if (stream.destroyed) fail();
    stream.on('data', onData).on('error', fail);
    stream.on('end', () => resolve({ body: Buffer.concat(chunks.splice(0)), values }));
  });
}
