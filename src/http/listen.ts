import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { codeOf, Problem } from '../contract/problem.js';
import type { Service } from '../service/service.js';
import { createApp } from './app.js';
import { isLoopback } from './loopback.js';

export type ListenOptions = { host: string; port: number; allowKeyless?: boolean; uploadTimeout: number };

export type Listening = {
  url: string;
  /** Takes no new requests, and resolves once those in flight are answered. */
  close(): Promise<void>;
};

/** Longer than a load balancer's usual minute, so that it never reuses a connection as we close it. */
const KEEP_ALIVE_MS = 65_000;

/** Within the half minute that orchestrators allow before they kill. */
const LONGEST_DRAIN_MS = 25_000;

export async function listen(service: Service, options: ListenOptions): Promise<Listening> {
  const { host, port, allowKeyless = false } = options;
  if (!isLoopback(host) && !allowKeyless && !(await service.keyring.get()).inUse) {
    throw new Problem(
      403,
      `on ${host} anyone could post runs and labels: run "calibrant keys create" first, or pass --allow-keyless`,
    );
  }

  const app = createApp(service, allowKeyless ? 'anyone' : 'loopback');
  const requestTimeout = options.uploadTimeout * 1000;
  const server = createServer(
    {
      requestTimeout,
      headersTimeout: Math.min(requestTimeout, 10_000),
      connectionsCheckingInterval: 500,
      keepAliveTimeout: KEEP_ALIVE_MS,
    },
    getRequestListener(app.fetch),
  );
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new Problem(
      409,
      `cannot listen on ${host}:${port} (${codeOf(error)}): choose another --port or --host`,
    );
  }

  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      // A busy connection would otherwise be kept alive, and bring new requests for ever.
      server.prependListener('request', (_request, response) => response.setHeader('connection', 'close'));
      const closing = setInterval(() => server.closeIdleConnections(), 100);
      const deadline = setTimeout(() => server.closeAllConnections(), LONGEST_DRAIN_MS);
      await once(server.close(), 'close');
      clearInterval(closing);
      clearTimeout(deadline);
    },
  };
}
