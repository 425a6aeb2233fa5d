import { once } from 'node:events';
import { request } from 'node:http';
import { sql } from 'drizzle-orm';
import { describe, expect, it } from 'vitest';
import { DATABASES } from '../support/databases.js';
import { aConnection, aDatabase, aService } from '../support/fixtures.js';
import { agentPath, eventually } from '../support/service.js';
import { trials } from '../support/trials.js';
import { aLedger, ITEMS } from './ledger.js';

async function residentMegabytes(service) {
  return (
    Number(/^process_resident_memory_bytes (\d+)/m.exec((await service.send('GET', '/metrics')).text)[1]) /
    1e6
  );
}

describe.each(DATABASES)('under pressure, on the %s database', (kind) => {
  it('answers overload with 429, holds its memory, and loses nothing', async () => {
    const [database, ledger] = [await aDatabase(kind), aLedger()];
    const service = await aService(database.flags);
    ledger.start(() => [service.url]);
    await ledger.progress(ITEMS);
    await ledger.stop();

    const output = 'x'.repeat(4_000);
    const posts = [];
    /** A megabyte a post. Returns once all but those that the queue can hold are refused. */
    async function flood(megabytes) {
      for (let sent = 0; sent < megabytes; sent++) {
        const run = `flood${posts.length}`;
        posts.push(
          ledger.post(
            service.url,
            Array.from({ length: 250 }, (_, seq) => ({ run, id: `${run}-${seq}`, tool: 'a', output })),
          ),
        );
        if (sent % 10 === 9) await eventually(() => (ledger.statuses.get(429) ?? 0) >= posts.length - 25);
      }
      return residentMegabytes(service);
    }

    // While the table is locked nothing can be committed, so every post either waits or is refused.
    const [before, after] = await (await aConnection(database)).transaction(async (queries) => {
      await queries.execute(sql`lock table calibrant.runs`);
      return [await flood(trials(30, 100)), await flood(trials(10, 300))];
    });
    expect(after - before).toBeLessThan(100);

    const answers = await Promise.all(posts);
    expect(new Set(answers.map(({ status, headers }) => `${status} ${headers.get('retry-after')}`))).toEqual(
      new Set(['200 null', '429 1']),
    );
    await ledger.audit(service.url, `overload, ${kind}, ${Math.round(before)} then ${Math.round(after)} MB`);
  });

  it('finishes requests in flight on SIGTERM, then exits with 0', async () => {
    const [{ flags }, ledger] = [await aDatabase(kind), aLedger()];
    const service = await aService(flags);
    ledger.start(() => [service.url]);
    await ledger.progress(ITEMS);

    const upload = request(`${service.url}/v1/runs`, { method: 'POST', headers: { expect: '100-continue' } });
    await once(upload, 'continue');
    upload.write('{"agent": "late", ');
    const exited = service.kill('SIGTERM');
    await eventually(() => service.process.stderr.includes('stopping'));
    const [response] = await once(upload.end('"id": "r"}'), 'response');
    expect([response.resume().statusCode, await exited]).toEqual([200, 0]);
    await ledger.stop();

    const restarted = await aService(flags);
    expect((await restarted.get(agentPath('late', 'runs/r'))).id).toBe('r');
    expect(ledger.statuses.has(503)).toBe(false);
    await ledger.audit(restarted.url, `SIGTERM, ${kind}`);
  });
});
