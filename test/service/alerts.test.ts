import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { times } from '../report/fixtures.js';
import { ANY_DATABASE, freshDatabase } from '../support/databases.js';
import { apiOf, createKey, eventually, serve, startService } from '../support/service.js';

/** A webhook's receiver, which refuses its first request. */
async function startReceiver(onTestFinished, [status, headers, word] = [503]) {
  const receiver = { url: '', times: [], notices: [] };
  const server = createServer(async (request, response) => {
    const notice = await json(request);
    if (receiver.times.push(Date.now()) === 1) return response.writeHead(status, headers).end(word);
    receiver.notices.push(notice);
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  receiver.url = `http://127.0.0.1:${server.address().port}/secret-path`;
  return receiver;
}

const MINUTE = 60_000;
const runsFrom = (minute, count, output) =>
  times(count, (index) => ({
    at: Date.UTC(2026, 2, 1) + (minute + index) * MINUTE,
    events: [{ tool: 'get_order', output }],
  }));

describe('an outage', () => {
  it.concurrent('is announced once, and once more when it is over', async ({ onTestFinished }) => {
    const [receiver, database] = [await startReceiver(onTestFinished), await freshDatabase(ANY_DATABASE)];
    const flags = [...database.flags, '--alert-webhook', receiver.url];
    const services = await Promise.all(times(ANY_DATABASE === 'server' ? 2 : 1, () => serve(flags)));
    onTestFinished(async () => {
      await Promise.all(services.map(({ kill }) => kill()));
      await database.remove();
    });
    const alertsAt = async (api) => (await api.get('/v1/agents')).agents.flatMap(({ alerts }) => alerts);
    const logs = () => services.map(({ process }) => process.stdout + process.stderr).join('');

    const agent = 'shop <!channel>';
    const post = (api, runs) => api.post(`/v1/runs?agent=${encodeURIComponent(agent)}`, runs);
    await post(services[0], [
      ...runsFrom(0, 200, 'shipped'),
      ...runsFrom(200, 30, 'Error: connection refused'),
    ]);
    await post(services.at(-1), runsFrom(230, 1, 'Error: connection refused'));
    await eventually(() => receiver.notices.length > 0);
    expect(await alertsAt(services[0])).toEqual(['errors_rose']);
    expect((await services[0].send('GET', '/metrics')).text).toContain(
      `calibrant_alerts{agent="${agent}",code="errors_rose"} 1`,
    );

    await services[0].kill('SIGTERM');
    const api = await serve(flags);
    services.push(api);
    expect(await alertsAt(api)).toEqual(['errors_rose']);
    await post(api, runsFrom(231, 100, 'shipped'));
    await eventually(() => receiver.notices.length > 1);
    expect(await alertsAt(api)).toEqual([]);

    expect(receiver.notices).toEqual([
      { agent, code: 'errors_rose', state: 'raised', text: expect.stringContaining('shop &lt;!channel&gt;') },
      { agent, code: 'errors_rose', state: 'cleared', text: expect.any(String) },
    ]);
    expect(logs().match(/an alert was raised/g)).toHaveLength(1);
    expect(logs() + JSON.stringify(receiver.notices)).not.toMatch(/connection refused|secret-path/);
  });
});

const OUTAGE = [...runsFrom(0, 200, 'shipped'), ...runsFrom(200, 30, 'Error: connection refused')];

describe('a webhook that refuses', () => {
  async function outageWith(onTestFinished, refusal) {
    const receiver = await startReceiver(onTestFinished, refusal);
    const service = await startService(ANY_DATABASE, ['--alert-webhook', receiver.url]);
    onTestFinished(service.stop);
    await service.post('/v1/runs?agent=shop', OUTAGE);
    return { receiver, service };
  }

  it.concurrent('is left alone for as long as it asks', async ({ onTestFinished }) => {
    const { receiver } = await outageWith(onTestFinished, [429, { 'retry-after': '20' }, 'rate_limited']);
    await eventually(() => receiver.notices.length > 0);
    expect(receiver.times[1] - receiver.times[0]).toBeGreaterThanOrEqual(20_000);
  });

  it.concurrent('for good is not sent that notice again, and its reason is logged', async ({
    onTestFinished,
  }) => {
    const { receiver, service } = await outageWith(onTestFinished, [410, {}, 'channel_is_archived']);
    await eventually(() => service.log().includes('410 channel_is_archived'));
    await service.post('/v1/runs?agent=shop', runsFrom(230, 100, 'shipped'));
    await eventually(() => receiver.notices.length > 0);
    expect(receiver.notices).toMatchObject([{ state: 'cleared' }]);
  });
});

it('raises an alert that a restart came before, with no further post', async () => {
  const service = await startService();
  onTestFinished(service.stop);
  // After one look the next is 20 seconds off, and a report leaves no run to summarise.
  await service.post('/v1/runs?agent=shop', OUTAGE.slice(0, 200));
  await sleep(3_000);
  await service.post('/v1/runs?agent=shop', OUTAGE.slice(200));
  await service.get('/v1/agents/shop/report');
  await service.close();
  const again = await service.another();
  await eventually(async () => (await again.get('/v1/agents')).agents[0].alerts.includes('errors_rose'));
});

it("a key for one agent sees no other's alerts in the metrics", async () => {
  const service = await startService();
  onTestFinished(service.stop);
  for (const agent of ['mine', 'theirs']) {
    await service.post(`/v1/runs?agent=${agent}`, OUTAGE);
    await eventually(async () => (await service.send('GET', '/metrics')).text.includes(`agent="${agent}"`));
  }

  const holder = apiOf(service.url, await createKey(service, '--scope', 'read', '--agent', 'mine'));
  const { text } = await holder.send('GET', '/metrics');
  expect(text.match(/calibrant_alerts\{.*/g)).toEqual([
    'calibrant_alerts{agent="mine",code="errors_rose"} 1',
  ]);
  expect(text).not.toContain('theirs');
});
