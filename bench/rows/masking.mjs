import { alternate, printRow } from '../measure.mjs';
import { startService } from '../processes.mjs';
import { inBatches } from './ingest.mjs';

async function startWithoutMasking(database) {
  const service = await startService(database);
  await service.call('PATCH', '/v1/agents/bench/settings', { redact: [] });
  return service;
}

export default async function masking() {
  const pairs = await alternate(inBatches(startService), inBatches(startWithoutMasking));
  printRow({ work: 'Ingest in batches, against the same without masking', unit: 'events/s', pairs });
}
