import { describe, expect, it } from 'vitest';
import { calibrant, spawnCalibrant } from '../support/command.js';
import { DATABASES } from '../support/databases.js';
import { aDatabase, aService, aServiceOn } from '../support/fixtures.js';
import { labelledRuns } from '../support/runs.js';
import { agentPath, apiOf } from '../support/service.js';

const MOVES =
  DATABASES.length > 1
    ? [
        ['embedded', 'server'],
        ['server', 'embedded'],
      ]
    : [['embedded', 'embedded']];

describe('backup and restore', () => {
  it.each(MOVES)('moves a running service from the %s database to the %s one, whole', async (from, to) => {
    const [source, target] = [await aDatabase(from), await aDatabase(to)];
    const old = await aService(source.flags);
    await old.post('/v1/runs', labelledRuns('a/b', 250, { metadata: { note: 'line\nbreak \u2028 "ü"' } }));
    await old.post('/v1/labels', { agent: 'a/b', run: 'unborn', correct: true });
    await old.patch(agentPath('a/b', 'settings'), { maxFalseStop: 0.2 });
    await old.post(agentPath('a/b', 'fit'));
    const key = (await calibrant(['keys', 'create', ...source.flags])).stdout.trim();

    const backup = await spawnCalibrant(['backup', ...source.flags]);
    expect(await spawnCalibrant(['restore', '-', ...target.flags], { input: backup.stdout })).toMatchObject({
      code: 0,
    });
    const moved = await aServiceOn(target.location);
    for (const view of ['export', 'settings', 'policies', 'policy', 'thresholds', 'report']) {
      const [before, after] = await Promise.all(
        [old, moved].map(({ url }) => apiOf(url, key).send('GET', agentPath('a/b', view))),
      );
      expect([after.status, after.text], view).toEqual([200, before.text]);
    }
    expect((await moved.send('GET', '/v1/agents')).status).toBe(401);
  });

  it('restores nothing from a backup that is cut short, foreign or newer, nor over existing data', async () => {
    const [source, target] = [await aDatabase('embedded'), await aDatabase(DATABASES.at(-1))];
    await calibrant(['keys', 'create', ...source.flags]);
    const { stdout: whole } = await calibrant(['backup', ...source.flags]);
    const restore = async (input) => (await calibrant(['restore', '-', ...target.flags], { input })).stderr;

    expect(await restore(whole.replace(/\{"rows".*/, ''))).toContain('cut short');
    expect(await restore('{"agent": "a"}\n')).toContain('use "calibrant import"');
    expect(await restore(whole.replace(/"schema":\d+/, '"schema":999'))).toContain('newer release');
    expect(await restore(whole)).toBe('');
    expect(await restore(whole)).toContain('already holds data');
  });
});
