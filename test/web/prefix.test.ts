// The pages behind a proxy that serves them under a path of its own.

import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { variedRuns } from '../report/fixtures.js';
import { needing } from '../support/needs.js';
import { createKey, useService } from '../support/service.js';
import { follow, signIn, useBrowser } from './browser.js';

const PREFIX = '/tools/calibrant';
const AGENT = 'team/bot';

/** It strips the prefix, and rewrites nothing on the way back. */
function useProxy(service: { url: string }, headers: Record<string, string>) {
  const proxy = { url: '' };
  const server = createServer((incoming, outgoing) => {
    if (!incoming.url?.startsWith(PREFIX)) return void outgoing.writeHead(404).end();
    const target = service.url + (incoming.url.slice(PREFIX.length) || '/');
    const options = { method: incoming.method, headers: { ...incoming.headers, ...headers } };
    incoming.pipe(
      request(target, options, (answer) =>
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  });
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    proxy.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${PREFIX}`;
  });
  afterAll(() => void server.close().closeAllConnections());
  return proxy;
}

needing('chromium', describe)('under a path prefix', () => {
  const service = useService();
  let key: string;

  describe('that the proxy states', () => {
    const proxy = useProxy(service, { 'x-forwarded-prefix': PREFIX });
    const open = useBrowser(proxy);

    test('the first steps name it, and links work from an address with no final slash', async () => {
      const page = await open(proxy.url);
      expect(await page.locator('pre').first().innerText()).toContain(`curl ${proxy.url}/v1/runs`);
      await follow(page, 'link', 'the OpenAPI document');
      expect(page.url()).toBe(`${proxy.url}/openapi.json`);
    });
  });

  describe('of which the proxy says nothing', () => {
    const proxy = useProxy(service, {});
    const open = useBrowser(proxy);

    beforeAll(async () => {
      const runs = variedRuns(60).map(({ probability: _, ...run }, i) => ({ ...run, id: `a/${i}` }));
      await service.post(`/v1/runs?agent=${encodeURIComponent(AGENT)}`, [...runs, { id: 'waiting' }]);
      key = await createKey(service);
    });

    test('every link and form of every page stays under it', async () => {
      const page = await open(`${proxy.url}/`);
      await signIn(page, key);
      const agent = `/agents/${encodeURIComponent(AGENT)}`;
      const paths = ['', '?bins=x', '/runs', '/runs/a%2F3', '/runs/none', '/queue', '/no/such/page/'];
      for (const path of ['/', '/nowhere', ...paths.map((rest) => agent + rest)]) {
        await page.goto(proxy.url + path);
        const targets = await page
          .locator('a, form')
          .evaluateAll((nodes) => nodes.map((node) => node.href ?? node.action));
        expect(targets.length, path).toBeGreaterThan(2);
        expect(targets.filter((url) => !url.startsWith(`${proxy.url}/`))).toEqual([]);
      }
    });

    test('a person signs in, labels a run and signs out, and the cookie goes nowhere else', async () => {
      const page = await open(`${proxy.url}/agents/${encodeURIComponent(AGENT)}/runs/waiting`);
      await signIn(page, key);
      expect(await page.context().cookies()).toMatchObject([{ path: PREFIX }]);
      await follow(page, 'button', 'Wrong');
      expect(await page.locator('h1').innerText()).toBe('waiting');
      await follow(page, 'button', /^Undo/);
      expect(await page.getByRole('alert').innerText()).toContain('undone');
      await follow(page, 'link', 'Report');
      expect(await page.locator('h1').innerText()).toBe(AGENT);
      await follow(page, 'button', 'Sign out');
      expect([page.url(), await page.context().cookies()]).toEqual([`${proxy.url}/`, []]);
    });
  });
});
