import { once } from 'node:events';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { ROUTES } from '../../src/http/routes.js';
import { calibrant, spawnCalibrant } from '../support/command.js';
import { DATABASES, scratchFolder } from '../support/databases.js';
import { aConnection, aDatabase, aService } from '../support/fixtures.js';
import { needing } from '../support/needs.js';
import {
  agentPath,
  apiOf,
  eventually,
  startService,
  useService,
  useSpawnedService,
} from '../support/service.js';
import { aNginx } from './nginx.js';

const ANYONE = ['none', 'unknown', 'revoked', 'ingest', 'read', 'admin'];
const POSTERS = ['ingest', 'admin'];
const PULLERS = ['ingest', 'read', 'admin'];
const READERS = ['read', 'admin'];

/** Who may call each route, written out apart from the routes' own word. */
const ALLOWED = {
  'POST /v1/events': POSTERS,
  'POST /v1/runs': POSTERS,
  'POST /v1/labels': POSTERS,
  'POST /v1/traces': POSTERS,
  'POST /v1/logs': POSTERS,
  'POST /v1/assess': PULLERS,
  'POST /v1/choose': PULLERS,
  'GET /v1/agents/:agent/thresholds': PULLERS,
  'GET /v1/agents/:agent/policy': PULLERS,
  'GET /v1/agents/:agent/policies/:policy': PULLERS,
  'GET /v1/agents': READERS,
  'GET /v1/agents/:agent/policies': READERS,
  'GET /v1/agents/:agent/report': READERS,
  'GET /v1/agents/:agent/compare': READERS,
  'GET /v1/agents/:agent/runs': READERS,
  'GET /v1/agents/:agent/runs/:id': READERS,
  'GET /v1/agents/:agent/settings': READERS,
  'GET /v1/agents/:agent/export': READERS,
  'GET /v1/agents/:agent/scores': READERS,
  'POST /v1/agents/:agent/fit': ['admin'],
  'PATCH /v1/agents/:agent/settings': ['admin'],
  'DELETE /v1/agents/:agent': ['admin'],
  'DELETE /v1/agents/:agent/runs/:id': ['admin'],
  'GET /healthz': ANYONE,
  'GET /readyz': ANYONE,
  'GET /openapi.json': ANYONE,
  'GET /metrics': READERS,
  'GET /': READERS,
  'GET /agents/:agent': READERS,
  'POST /agents/:agent/settings': ['admin'],
  'GET /agents/:agent/compare': READERS,
  'GET /agents/:agent/runs': READERS,
  'GET /agents/:agent/runs/:id': READERS,
  'GET /agents/:agent/queue': READERS,
  'POST /agents/:agent/runs/:id/label': POSTERS,
  'GET /agents/:agent/audit': READERS,
  'POST /agents/:agent/runs/:id/undo': POSTERS,
  'GET /sign-in': ANYONE,
  'POST /sign-in': ANYONE,
  'POST /sign-out': ANYONE,
};

it('has a row of permissions for every route', () => {
  expect(ROUTES.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(Object.keys(ALLOWED).sort());
});

/** Not fetch, which would not let us set Host or Origin as a browser does. */
async function statusWith(url, method, headers) {
  const [response] = await once(
    request(url, { method, headers }).end(method === 'POST' ? '{"agent":"a"}' : undefined),
    'response',
  );
  return response.resume().statusCode;
}

describe('with keys', () => {
  const api = useService();
  const keys = (...args) => calibrant(['keys', ...args, ...api.database.flags]);
  const create = async (...flags) => JSON.parse((await keys('create', '--json', ...flags)).stdout);
  const secrets = { none: undefined, unknown: 'cal_0_0' };

  beforeAll(async () => {
    await api.post(
      '/v1/runs',
      ['mine', 'theirs'].map((agent) => ({ agent, id: 'r' })),
    );
    for (const scope of PULLERS) secrets[scope] = (await create('--scope', scope)).secret;
    secrets.agent = (await create('--agent', 'mine')).secret;
    secrets.agentAdmin = (await create('--agent', 'mine', '--scope', 'admin')).secret;
    const revoked = await create('--name', 'old laptop');
    secrets.revoked = revoked.secret;
    await apiOf(api.url, revoked.secret).get('/v1/agents');
    await keys('revoke', revoked.id);
    await eventually(
      async () => (await apiOf(api.url, revoked.secret).send('GET', '/v1/agents')).status === 401,
    );
  });

  async function statusOf(route, caller, agent) {
    const [method, pattern] = route.split(' ');
    const path = pattern.replace(':agent', agent).replace(':id', 'r').replace(':policy', '0');
    const body = { 'POST /sign-in': `key=${secrets.read}`, 'POST /v1/traces': '{}', 'POST /v1/logs': '{}' }[
      route
    ] ?? { agent };
    return (await apiOf(api.url, secrets[caller]).send(method, path, method === 'GET' ? undefined : body))
      .status;
  }

  it.each(Object.entries(ALLOWED))('lets only the right keys call %s', async (route, allowed) => {
    for (const caller of ANYONE) {
      const status = await statusOf(route, caller, 'probe');
      const refusal = PULLERS.includes(caller) ? 403 : 401;
      expect([401, 403, 500].includes(status) ? status : 'let in', caller).toBe(
        allowed.includes(caller) ? 'let in' : refusal,
      );
    }
  });

  it.each(Object.keys(ALLOWED).filter((route) => route.includes(':agent')))(
    "keeps one agent's key out of another's %s",
    async (route) => {
      expect(await statusOf(route, 'agentAdmin', 'theirs')).toBe(403);
    },
  );

  it("lets an agent's key post and pull for itself, and read no one's runs", async () => {
    const own = apiOf(api.url, secrets.agent);
    expect((await own.post('/v1/events', { run: 'r', seq: 1, tool: 'grep' })).accepted).toBe(1);
    await own.get(agentPath('mine', 'thresholds'));
    expect((await own.send('GET', agentPath('mine', 'runs/r'))).status).toBe(403);

    const spans = [
      {
        traceId: '1'.repeat(32),
        spanId: '1'.repeat(16),
        attributes: Object.entries({ 'calibrant.run.agent': 'theirs', 'calibrant.run.goal': 'a goal' }).map(
          ([key, stringValue]) => ({ key, value: { stringValue } }),
        ),
      },
    ];
    const foreign = {
      agent: 'theirs',
      run: 'r',
      tool: 'grep',
      correct: true,
      resourceSpans: [{ scopeSpans: [{ spans }] }],
    };
    for (const route of ['events', 'runs', 'labels', 'assess', 'traces']) {
      expect(
        (await own.send('POST', `/v1/${route}`, foreign, { 'content-type': 'application/json' })).status,
        route,
      ).toBe(403);
    }
    const limited = apiOf(api.url, secrets.agentAdmin);
    expect((await limited.get('/v1/agents')).agents.map(({ agent }) => agent)).toEqual(['mine']);
    expect((await limited.send('GET', '/')).text).not.toContain('theirs');
  });

  it('shows no secret in the list of keys, the database or the log', async () => {
    const { stdout: list } = await keys('list');
    expect(list).toMatch(/\(old laptop\): admin on every agent, revoked/);
    const everything = list + (await calibrant(['backup', ...api.database.flags])).stdout + api.log();
    for (const scope of PULLERS) expect(everything).not.toContain(secrets[scope].slice(-48));
  });

  it('signs in to pages with a cookie that no other site can use', async () => {
    const signIn = (key, next) => api.send('POST', '/sign-in', `${new URLSearchParams({ key, next })}`);
    expect((await api.send('GET', '/agents/mine?bins=5')).text).toContain(
      'name="next" type="hidden" value="/agents/mine?bins=5"',
    );
    expect([(await signIn('wrong', '/')).status, (await signIn(secrets.ingest, '/')).status]).toEqual([
      401, 403,
    ]);
    for (const next of ['//example.com', '/\\example.com', '/\t/example.com', 'https://example.com']) {
      expect((await signIn(secrets.admin, next)).headers.get('location')).toBe('./');
    }

    const { headers } = await signIn(secrets.admin, '/agents/mine');
    expect([headers.get('location'), headers.get('set-cookie')]).toEqual([
      './agents/mine',
      expect.stringMatching(/HttpOnly; SameSite=Lax/),
    ]);
    const cookie = headers.get('set-cookie').split(';')[0];
    const page = await api.send('GET', '/agents/mine', undefined, { cookie });
    expect([page.status, page.headers.get('content-security-policy')]).toEqual([
      200,
      expect.stringContaining("default-src 'none'"),
    ]);

    const label = async (origin) =>
      (await api.send('POST', '/agents/mine/runs/r/label', 'correct=true', { cookie, origin })).status;
    expect([await label('http://example.com'), await label('null'), await label(api.url)]).toEqual([
      403, 403, 303,
    ]);
    expect((await api.send('DELETE', agentPath('mine'), undefined, { cookie })).status).toBe(401);
  });
});

describe('without keys', () => {
  const state = scratchFolder();
  const env = { XDG_STATE_HOME: state, CALIBRANT_ALLOW_KEYLESS: 'false' };
  const api = useSpawnedService([], env);
  const localKey = async () => (await calibrant(['keys', 'local', '--url', api.url], { env })).stdout.trim();
  afterAll(() => rmSync(state, { recursive: true }));

  it.each(Object.entries(ALLOWED))(
    'lets a local program call %s only to post or pull',
    async (route, allowed) => {
      const [method, pattern] = route.split(' ');
      const path = pattern.replace(':agent', 'a').replace(':id', 'r').replace(':policy', '0');
      const { status } = await api.send(method, path, method === 'GET' ? undefined : {});
      const isOpen = allowed === ANYONE || (allowed.includes('ingest') && path.startsWith('/v1/'));
      expect(status === 401).toBe(!isOpen || route === 'POST /sign-in');
    },
  );

  it.each([
    ['a program', 'POST', {}, 200],
    ['a program with a made-up key', 'POST', { authorization: 'Bearer x' }, 200],
    ['the name localhost', 'POST', { host: 'localhost:8787' }, 200],
    [
      'a link from another site',
      'GET',
      { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' },
      200,
    ],
    ["another site's name, pointed at loopback", 'GET', { host: 'example.com:8787' }, 401],
    ['a name that only begins like loopback', 'GET', { host: '127.0.0.1.example.com' }, 401],
    ['the address ::1', 'GET', { host: '[::1]:8787' }, 200],
    ['a local caller of a proxy', 'GET', { 'x-forwarded-for': '::1, ::ffff:127.0.0.1, 127.0.0.1:5000' }, 200],
    ['a local caller of a proxy', 'GET', { forwarded: 'for="[::1]:5000";proto=http;host=localhost' }, 200],
    ['an outside caller of a proxy', 'GET', { 'x-forwarded-for': '127.0.0.1, 203.0.113.9' }, 401],
    ['an outside caller of a proxy', 'POST', { 'x-real-ip': '10.0.0.7' }, 401],
    ['an outside caller of a proxy', 'GET', { forwarded: 'for=127.0.0.1, For="[2001:db8::1]:80"' }, 401],
    ['a caller that a proxy hides', 'GET', { forwarded: 'for=unknown' }, 401],
    ['a public name behind a proxy', 'GET', { 'x-forwarded-host': 'example.com' }, 401],
    ["another site's form", 'POST', { origin: 'https://example.com' }, 403],
    [
      "another site's script with a made-up key",
      'POST',
      { origin: 'https://example.com', authorization: 'Bearer x' },
      403,
    ],
    [
      'a page on another local port',
      'POST',
      { origin: 'http://localhost:3000', 'sec-fetch-site': 'same-site' },
      403,
    ],
    ["another site's image", 'GET', { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'image' }, 403],
  ])('answers %s (%s %j) with %i', async (_who, method, headers, status) => {
    const path = method === 'GET' ? agentPath('a', 'thresholds') : '/v1/runs';
    expect(await statusWith(api.url + path, method, headers)).toBe(status);
  });

  it('keeps the local key in a private file, where the command line finds it', async () => {
    await api.post('/v1/runs', { agent: 'a', goal: 'a private matter' });
    const file = join(state, 'calibrant', `${new URL(api.url).port}.key`);
    expect([statSync(file).mode & 0o777, readFileSync(file, 'utf8')]).toEqual([0o600, await localKey()]);
    expect((await calibrant(['export', 'a', '--url', api.url], { env })).stdout).toContain(
      'a private matter',
    );
    expect(api.process.stdout + api.process.stderr).not.toContain(await localKey());

    const anotherUser = { env: { XDG_STATE_HOME: join(state, 'another') } };
    expect((await calibrant(['export', 'a', '--url', api.url], anotherUser)).stderr).toContain('give --key');
    expect((await api.send('GET', agentPath('a', 'export'))).json.detail).toContain('calibrant keys local');
  });

  it('gives a caller with no key no stored text for posting an id', async () => {
    const search = { tool: 'search_elm', args: 'elm', hits: ['elm.ts'] };
    const failing = { tool: 'pytest', args: 'elm', status: 'failed', output: 'no card at Elm Street' };
    const run = { agent: 'a', id: 'order' };
    await api.post('/v1/runs', { ...run, scope: ['elm.md'], events: [search, failing, failing, failing] });
    const events = [{ seq: 5, tool: 'read', hits: ['a.ts'] }];
    const { assessments } = await api.post('/v1/runs?assess=true', { ...run, events });
    expect(assessments).toMatchObject([{ decidedBy: 'stuck', calls: [{ id: '5', status: 'ok' }] }]);
    expect(JSON.stringify(assessments)).not.toMatch(/elm/i);
  });

  it('signs in one browser by the link that it prints', async () => {
    const link = /\/sign-in\S+/.exec(api.process.stdout)[0];
    expect((await api.send('GET', '/sign-in?code=guess')).status).toBe(401);
    expect((await api.send('HEAD', link)).headers.has('set-cookie')).toBe(false);
    const { status, headers } = await api.send('GET', link);
    expect([status, headers.get('location')]).toEqual([303, './agents/a']);
    const cookie = headers.get('set-cookie').split(';')[0];
    expect((await api.send('GET', '/agents/a/runs', undefined, { cookie })).text).toContain(
      'a private matter',
    );
    expect((await api.send('GET', link)).status).toBe(401);
    expect((await api.send('GET', link, undefined, { cookie })).status).toBe(303);
    expect(api.process.stderr).not.toContain(link.split('=')[1]);
  });

  needing('nginx', it)('shows nothing to a caller of nginx', async () => {
    const [stock, modern] = [await aNginx(api.url), await aNginx(api.url, 'proxy_http_version 1.1;')];
    for (const proxy of [stock, modern]) {
      for (const path of [agentPath('a', 'export'), agentPath('a', 'runs'), '/agents/a/runs', '/metrics'])
        expect((await apiOf(proxy).send('GET', path)).status, path).toBe(401);
      expect((await apiOf(proxy).send('DELETE', agentPath('a'))).status).toBe(401);
      await apiOf(proxy).get('/healthz');
      await apiOf(proxy, await localKey()).get(agentPath('a', 'runs'));
    }
    expect(
      (await apiOf(stock).send('POST', '/v1/labels', { agent: 'a', run: 'r', correct: true })).status,
    ).toBe(401);
  });

  it.each(DATABASES)(
    'drops the local key once another is made, and at its end, on the %s database',
    async (kind) => {
      const { flags } = await aDatabase(kind);
      const { url, kill } = await aService(flags, env);
      const settings = () => calibrant(['settings', 'a', '--url', url], { env });
      expect((await settings()).code).toBe(0);
      await calibrant(['keys', 'create', ...flags]);
      await eventually(async () => (await settings()).stderr.includes('needs a key'));
      await kill('SIGTERM');
      expect((await calibrant(['keys', 'local', '--url', url], { env })).stderr).toContain('no local key');
    },
  );

  it('refuses two agents for one key', async () => {
    const { code, stderr } = await calibrant([
      'keys',
      'create',
      '--agent',
      'a',
      '--agent',
      'b',
      ...api.database.flags,
    ]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('--agent takes one value')]);
  });

  it('lets nobody in while the keys cannot be read, and stays alive', async () => {
    const { run } = await aConnection(api.database);
    const admin = apiOf(api.url, await localKey());
    const statusOf = async (path) => (await admin.send('GET', path)).status;
    await run('alter table calibrant.keys rename to hidden');
    await eventually(async () => (await statusOf('/v1/agents')) === 503);
    expect((await api.send('POST', '/v1/runs', { agent: 'a' })).status).toBe(503);
    expect([await statusOf('/readyz'), await statusOf('/healthz')]).toEqual([503, 200]);
    await eventually(() => api.process.stderr.includes('"code":"42P01"'));

    await run('alter table calibrant.hidden rename to keys');
    expect(await statusOf('/v1/agents')).toBe(200);
  });

  it('refuses to listen beyond loopback, where it would be open to anyone', async () => {
    const { flags } = await aDatabase('embedded');
    const { code, stderr } = await spawnCalibrant(['serve', '--port', '0', '--host', '0.0.0.0', ...flags], {
      env: { CALIBRANT_ALLOW_KEYLESS: 'false' },
    });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: .*keys create.*--allow-keyless\n$/)]);
  });

  it('answers to any name when told to let anyone in, until there is a key', async () => {
    const { url, database, stop } = await startService('embedded', ['--allow-keyless']);
    onTestFinished(stop);
    const { flags } = database;
    const status = () =>
      statusWith(`${url}/v1/agents`, 'GET', {
        host: 'calibrant.example.com',
        'x-forwarded-for': '203.0.113.9',
      });
    expect(await status()).toBe(200);
    const { id } = JSON.parse((await calibrant(['keys', 'create', '--json', ...flags])).stdout);
    await calibrant(['keys', 'revoke', id, ...flags]);
    await eventually(async () => (await status()) === 401);
  });
});
