import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Problem } from '../contract/problem.js';
import { requireKnown } from '../service/agents.js';
import type { Service } from '../service/service.js';
import { describeError } from '../service/telemetry/log.js';
import { NDJSON, type RouteRequest } from './route.js';

/** Each download holds memory until it ends. One agent's readers cannot take every place. */
const MOST_DOWNLOADS = { inAll: 8, forOneAgent: 4 };

/** Small enough that a slow reader is not taken for a stalled one. */
const SLICE_BYTES = 64 * 1024;

const downloads = new Set<{ agent: string }>();

/**
 * Sends pieces as fast as the caller takes them. A failure on the way breaks the connection, so
 * that half an export can never pass for a whole one.
 */
export async function download(
  { c, service, agent }: RouteRequest<unknown>,
  piecesOf: (service: Service, agent: string) => AsyncIterable<string>,
): Promise<Response> {
  const { incoming, outgoing } = c.env;
  const headers = { 'content-type': NDJSON };
  await requireKnown(service, agent);
  if (incoming.method === 'HEAD') return c.body(null, 200, headers);
  const own = [...downloads].filter((other) => other.agent === agent);
  if (downloads.size >= MOST_DOWNLOADS.inAll || own.length >= MOST_DOWNLOADS.forOneAgent)
    throw new Problem(429, 'too many exports are under way: try again when one has ended');

  // A reader may stall for as long as a sender may.
  const { requestTimeout } = (incoming.socket as Socket & { server: Server }).server;
  const place = { agent };
  downloads.add(place);
  pipeline(untilStalled(piecesOf(service, agent), outgoing, requestTimeout), outgoing.writeHead(200, headers))
    .catch((error) => service.log.warn({ error: describeError(error) }, 'a download was cut short'))
    .finally(() => downloads.delete(place));
  return RESPONSE_ALREADY_SENT;
}

/** Only the time spent waiting for the reader counts, and not that spent waiting for the database. */
async function* untilStalled(
  pieces: AsyncIterable<string>,
  response: ServerResponse,
  timeoutMs: number,
): AsyncGenerator<Buffer> {
  for await (const piece of pieces) {
    const bytes = Buffer.from(piece);
    for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
      const stalled = setTimeout(() => response.req.socket.destroy(), timeoutMs);
      try {
        yield bytes.subarray(start, start + SLICE_BYTES);
      } finally {
        clearTimeout(stalled);
      }
    }
  }
}
