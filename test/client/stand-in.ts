import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { type Client, type ClientError, type ClientOptions, connect } from '../../src/client/client.js';
import type { Policy } from '../../src/contract/policy.js';
import { defaultPolicy } from '../../src/decision/policy.js';

export type Posted = Record<string, unknown> & { events?: Record<string, unknown>[] };
export type Heard = { url: string; headers: IncomingHttpHeaders; items: Posted[]; at: number };
export type Answer = { status: number; body?: string | object; headers?: Record<string, string> } | 'silence';

/** A server on loopback that misbehaves as a test tells it to, and otherwise takes everything. */
export type StandIn = {
  url: string;
  policy: Policy;
  answer: (request: Heard) => Answer | undefined;
  requests: Heard[];
  /** The items of the posts that it took. */
  taken: Posted[];
};

export async function startStandIn(): Promise<StandIn> {
  const standIn: StandIn = {
    url: '',
    policy: defaultPolicy('a'),
    answer: () => undefined,
    requests: [],
    taken: [],
  };
  function usualAnswer({ items }: Heard): Answer {
    standIn.taken.push(...items);
    return { status: 200, body: items.length > 0 ? { rejected: [] } : standIn.policy };
  }
  const server = createServer(async (request, response) => {
    const items = JSON.parse((await text(request)) || '[]');
    const heard = { url: request.url ?? '', headers: request.headers, items, at: Date.now() };
    standIn.requests.push(heard);
    const answer = standIn.answer(heard) ?? usualAnswer(heard);
    if (answer === 'silence') return;
    response.writeHead(answer.status, answer.headers);
    response.end(typeof answer.body === 'string' ? answer.body : JSON.stringify(answer.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  standIn.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return standIn;
}

export async function clientOf(
  { url }: { url: string },
  options: Partial<ClientOptions> = {},
): Promise<{ client: Client; errors: ClientError[] }> {
  const errors: ClientError[] = [];
  const client = await connect({
    agent: 'a',
    url,
    timeout: 30_000,
    onError: (error) => errors.push(error),
    ...options,
  });
  onTestFinished(async () => void (await client.close(0)));
  return { client, errors };
}

/** The events that the stand-in has once the client has sent everything. */
export async function eventsSent(client: Client, standIn: StandIn): Promise<Record<string, unknown>[]> {
  await client.flush();
  return standIn.taken.flatMap(({ events = [] }) => events);
}

/** The default policy with other default gates, under another number. */
export function policyWith(settings: Partial<Policy['settings']>): Policy {
  return {
    ...defaultPolicy('a', { ...defaultPolicy('a').settings, controlShare: 0, ...settings }),
    policy: 7,
  };
}
