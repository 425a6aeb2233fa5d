// A request's spans as the service reads and merges them, with no database.
import { isRefusal } from '../../../src/formats/items.js';
import { type OtlpType, readRequest } from '../../../src/formats/otlp/exchange.js';
import { SIGNALS } from '../../../src/formats/otlp/spans.js';
import { mergedRun, startPendingRun } from '../../../src/service/ingest/merge.js';
import { mergeTraced } from '../../../src/service/ingest/spans.js';
import { pacer } from '../../../src/service/pace.js';
import { exportOf, TRACE } from './requests.js';

export async function itemsOf(
  body: string | Uint8Array,
  type: OtlpType = 'application/json',
  warn = () => {},
) {
  return (
    await readRequest({ body: Buffer.from(body), type, signal: SIGNALS.traces }, warn, pacer(), () => [])
  ).items;
}

/** Each span comes in a batch of its own. */
export async function runOf(spans: object[], resource?: Record<string, unknown>) {
  const pending = startPendingRun();
  for (const span of spans) {
    for (const item of await itemsOf(exportOf([span], resource))) {
      const outcome = isRefusal(item) ? item : mergeTraced(pending, [item], '2030-01-01T00:00:00.000Z')[0];
      if (isRefusal(outcome)) throw new Error(outcome.message);
    }
  }
  return mergedRun('bot', TRACE, pending);
}
