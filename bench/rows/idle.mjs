import { setTimeout as sleep } from 'node:timers/promises';
import { runsFor } from '../data.mjs';
import { printRow } from '../measure.mjs';
import { freshDatabase, startService } from '../processes.mjs';

const AGENTS = 1_000;
const TIMED_SECONDS = 60;
/** Longer than the service waits between two looks at one agent. */
const SETTLING_SECONDS = 25;

async function cpuSecondsIn(seconds, service) {
  const before = service.cpuSeconds();
  await sleep(1000 * seconds);
  return service.cpuSeconds() - before;
}

export default async function idle() {
  const watching = await startService(await freshDatabase('server'));
  const empty = await startService(await freshDatabase('server'));
  const runs = Array.from({ length: AGENTS }, (_, index) => [...runsFor(`agent-${index}`, 3)]);
  await watching.call('POST', '/v1/runs', runs.flat());
  // Each agent is first summarised, fitted and looked at once.
  while ((await cpuSecondsIn(SETTLING_SECONDS, watching)) > 1);

  const pair = await Promise.all([watching, empty].map((service) => cpuSecondsIn(TIMED_SECONDS, service)));
  printRow({ work: 'CPU in a minute with 1,000 idle agents, against none', unit: 's', pairs: [pair] });
  await Promise.all([watching.stop(), empty.stop()]);
}
