import { runsFor } from '../data.mjs';
import { settle } from '../load.mjs';
import { alternate, printRow, seconds } from '../measure.mjs';
import { freshDatabase, startService } from '../processes.mjs';

const BATCH = 2_000;
const ROUNDS = 15;

/** The oldest run alone holds the first two. The third is made of pieces that most runs hold. */
const SEARCHES = {
  'a rare word': 'ZÜRICH',
  'an order number': 'ORD-48213',
  'a rare name': 'ledgerHandler4821',
};

async function holding(kind, runs) {
  const service = await startService(await freshDatabase(kind));
  const batch = [];
  let order = 48_213;
  for (const run of runsFor('bench', runs)) {
    const result = `Order ORD-${order++} is at the café${run.id === 'run-0' ? ' in Zürich' : ''}.`;
    if (batch.push({ ...run, result, correct: undefined }) === BATCH)
      await service.call('POST', '/v1/runs', batch.splice(0));
  }
  if (batch.length > 0) await service.call('POST', '/v1/runs', batch);
  await settle(service, 'bench');
  return service;
}

export default async function search({ runs }) {
  for (const kind of ['server', 'embedded']) {
    const [small, large] = [await holding(kind, Math.round(runs / 10)), await holding(kind, runs)];
    for (const [what, q] of Object.entries(SEARCHES)) {
      const path = `/v1/agents/bench/runs?${new URLSearchParams({ q })}`;
      const on = (service) => async () => 1000 * (await seconds(() => service.call('GET', path)));
      const work = `A search for ${what}, ${runs.toLocaleString('en')} runs against a tenth (${kind})`;
      printRow({ work, unit: 'ms', pairs: await alternate(on(large), on(small), ROUNDS) });
    }
    await Promise.all([small.stop(), large.stop()]);
  }
}
