import { existsSync, rmSync } from 'node:fs';
import { afterAll, expect, it } from 'vitest';
import { spawnCalibrant } from '../support/command.js';
import { scratchFolder } from '../support/databases.js';
import { eventually, useSpawnedService } from '../support/service.js';

const state = scratchFolder();
afterAll(() => rmSync(state, { recursive: true }));
const env = { XDG_STATE_HOME: state };
const api = useSpawnedService([], { ...env, CALIBRANT_ALLOW_KEYLESS: 'false' });
const keys = (...args) => spawnCalibrant(['keys', ...args], { env, cwd: state });

it('makes no key in a folder that the running service does not use', async () => {
  const { code, stdout, stderr } = await keys('create');
  expect([code, stdout, existsSync(`${state}/.calibrant`)]).toEqual([1, '', false]);
  expect(stderr).toContain(api.database.flags.join(' '));
});

it('says that the first key ends the local key, and then prints that no more', async () => {
  expect((await keys('local', '--url', api.url)).stdout).toMatch(/^cal_local_/);
  expect((await keys('create', ...api.database.flags)).stderr).toContain('local key no longer works');
  expect((await keys('create', ...api.database.flags)).stderr).not.toContain('local key');
  await eventually(async () => (await api.send('POST', '/v1/assess', { agent: 'a' })).status === 401);
  expect(await keys('local', '--url', api.url)).toMatchObject({ code: 1, stdout: '' });
});
