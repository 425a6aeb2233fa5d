import { once } from 'node:events';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import autocannon from 'autocannon';
import { quantile } from 'simple-statistics';
import { fileOfRuns, runsFor } from './data.mjs';
import { alternate, printRow, seconds } from './measure.mjs';
import { calibrant, freshDatabase, runSql, startService } from './processes.mjs';

/** Requests a second. Every one must succeed. */
export async function rateOf(url, connections, request, duration) {
  const result = await autocannon({ url, connections, duration, requests: [request] });
  if (result.non2xx + result.errors > 0) throw new Error(`${result.non2xx + result.errors} requests failed`);
  return result['2xx'] / result.duration;
}

/** Gives an agent a policy with a fitted model and certified gates. */
export async function train(service, agent, runs = 2_000) {
  await service.call('POST', '/v1/runs', [...runsFor(agent, runs)]);
  return service.call('POST', `/v1/agents/${agent}/fit`);
}

/** Waits until the service has summarised the agent's runs, so that its background work slows no other measurement. */
export async function settle(service, agent) {
  await service.call('GET', `/v1/agents/${agent}/report`);
  await sleep(3_000);
}

/** A service that has imported this many runs, and then finished with them. */
export async function imported(runs, main) {
  const [file, database] = [await fileOfRuns(runs), await freshDatabase('server')];
  const service = await startService(database, main);
  const started = performance.now();
  const soFar = () => ({ seconds: (performance.now() - started) / 1000, peak: service.peakMegabytes() });
  // The command ends with a fit, whose time does not grow with the data and would flatter the ratio.
  let stored;
  const commandPeak = await calibrant(
    ['import', file, '--url', service.url],
    (note) => {
      if (note.includes('fitting')) stored ??= soFar();
    },
    main,
  );
  const fitted = soFar();
  const waiting = 'select from calibrant.runs where summary_stamp is null limit 1';
  while ((await runSql(database.url, waiting)).length > 0) await sleep(500);
  const settled = soFar();
  await runSql(database.url, 'vacuum analyze');
  // A new process, so that what follows is not charged with the import's memory.
  await service.stop();
  return { database, service: await startService(database, main), stored, fitted, settled, commandPeak };
}

/** Of pulls made a millisecond apart for as long as the work lasts, in milliseconds. */
export async function p99During(url, work) {
  let working = true;
  const done = work().finally(() => {
    working = false;
  });
  const times = [];
  while (working) {
    const pull = async () =>
      once((await once(get(`${url}/v1/agents/bench/thresholds`), 'response'))[0].resume(), 'end');
    times.push(1000 * (await seconds(pull)));
    await sleep(1);
  }
  await done;
  return quantile(times, 0.99);
}

let reportsAsked = 0;

/** A report that the service has not kept: its filter is new each time, though it leaves out no run. */
export function newReport(service) {
  const to = new Date(Date.UTC(2099, 0, ++reportsAsked)).toISOString();
  return service.call('GET', `/v1/agents/bench/report?to=${to}`);
}

export async function printRepeatedReport(service, what) {
  const usual = () => service.call('GET', '/v1/agents/bench/report');
  await usual();
  const pairs = await alternate(
    () => seconds(usual),
    () => seconds(() => newReport(service)),
    3,
  );
  printRow({
    work: `A report asked for again, against the first time (${what})`,
    unit: 's',
    pairs,
  });
}
