import { runsFor } from '../data.mjs';
import { imported, newReport } from '../load.mjs';
import { alternate, printMemory, printRow, seconds } from '../measure.mjs';

const NEW_RUNS = 20;

export default async function live({ runs }) {
  const { service } = await imported(runs);
  const usual = () => seconds(() => service.call('GET', '/v1/agents/bench/report'));
  const fresh = () => seconds(() => newReport(service));
  let posted = runs;
  async function afterNewRuns() {
    await service.call('POST', '/v1/runs', [...runsFor('bench', NEW_RUNS, posted)]);
    posted += NEW_RUNS;
    return usual();
  }

  await usual();
  printRow({
    work: `A report after ${NEW_RUNS} new runs on ${runs.toLocaleString('en')}, against a fresh one`,
    unit: 's',
    pairs: await alternate(afterNewRuns, fresh),
  });
  printMemory('those reports', service.peakMegabytes());
  await service.stop();
}
