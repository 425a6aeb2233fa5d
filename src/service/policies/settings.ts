import { DEFAULT_SETTINGS, FITTED_SETTINGS } from '../../contract/defaults.js';
import { Problem } from '../../contract/problem.js';
import type { Settings } from '../../contract/settings.js';
import { updateOwnSettings } from '../../store/queries/agents.js';
import { readPolicy } from '../../store/queries/policies.js';
import { noteActivity } from '../backlog.js';
import type { Service } from '../service.js';
import { publish } from './policies.js';
import { refitIfOutdated } from './refit.js';
import { patchSettings } from './settings-patch.js';

const TAKE_A_FIT: readonly string[] = [...FITTED_SETTINGS, 'environment'];

/**
 * Null resets a setting. Where a guarantee rests on one that changed, this waits for a new fit of
 * the live release, so that the next pull of its thresholds already honours it. Others in use follow shortly.
 */
export async function changeSettings(service: Service, agent: string, body: unknown): Promise<Settings> {
  const { pinnedPolicy } = patchSettings({}, body);
  if (pinnedPolicy && !(await readPolicy(service.database.queries, agent, pinnedPolicy))) {
    throw new Problem(
      422,
      `pinnedPolicy: there is no policy ${pinnedPolicy}; the agent's /policies lists them`,
    );
  }

  const own = await updateOwnSettings(service.database, agent, (settings) => patchSettings(settings, body));
  await publish(service, agent);
  if (Object.keys(body as object).some((name) => TAKE_A_FIT.includes(name))) {
    await refitIfOutdated(service, agent);
    noteActivity(service.backlog, agent);
  }
  return { ...DEFAULT_SETTINGS, ...own };
}
