import { expect, it } from 'vitest';
import { aConnection } from '../support/fixtures.js';
import { labelledRuns } from '../support/runs.js';
import { agentPath, eventually, useService } from '../support/service.js';

const service = useService('embedded');

const statuses = ({ gates, model }) => [
  ...Object.values(gates.recovery).map(({ status }) => status),
  model !== null,
];

it('serves a policy whole, and none of its gates that rest on another scorer than its own', async () => {
  await service.post('/v1/runs', labelledRuns('a', 200));
  const fitted = await service.post(agentPath('a', 'fit'));
  const served = async (query) => statuses(await service.get(agentPath('a', `policy${query}`)));
  const [all, reportedOnly] = [statuses(fitted), ['certified', 'default', 'default', 'default', false]];
  expect(all).toEqual(['certified', 'certified', 'certified', 'default', true]);

  for (const query of ['', '?scorer=1']) expect(await served(query)).toEqual(all);

  // As if the service had been upgraded since. Pinned, so that no refit replaces it.
  const { run } = await aConnection(service.database);
  await run(`insert into calibrant.policies select agent, 99, version, fitted_at,
    (body::jsonb || '{"scorer": 77, "policy": 99}')::json, out_of_fold from calibrant.policies where number = 1`);
  await service.patch(agentPath('a', 'settings'), { pinnedPolicy: 99 });
  const thresholds = (score) => service.get(agentPath('a', `thresholds?score=${score}`));
  await eventually(async () => (await thresholds('reported')).policy === 99);
  expect((await thresholds('reported')).recovery).toBe(fitted.gates.recovery.reported.threshold);
  expect(await thresholds('evidence')).toMatchObject({
    recovery: 0.5,
    gates: { recovery: { status: 'default' } },
  });
  expect(await served('')).toEqual(reportedOnly);
});
