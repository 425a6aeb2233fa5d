// A run as its page shows it.

import type { ShownRun } from '../../contract/run-views.js';
import { modelOf } from '../../decision/model.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { startRunState } from '../../scoring/run-state.js';
import { listAttempts } from '../../store/queries/attempts.js';
import { readOutOfFold } from '../../store/queries/policies.js';
import type { Service } from '../service.js';
import { getRun } from './runs.js';

export async function showRun(service: Service, agent: string, id: string): Promise<ShownRun> {
  const { queries } = service.database;
  const run = await getRun(service, agent, id);
  const policy = await service.policies.current(agent, run.version);
  const attempts = await listAttempts(queries, agent, run.task ?? id);
  const { intent } = startRunState(run, policy.settings.toolKinds);
  const outOfFold = modelOf(policy) ? await readOutOfFold(queries, agent, policy.policy) : [];
  const heldOut = outOfFold.find(([trainedOn]) => trainedOn === fingerprint(id))?.[1] ?? null;
  return { run, policy, intent, attempts, heldOut };
}
