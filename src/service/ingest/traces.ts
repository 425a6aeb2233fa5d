import type { Receipt } from '../../contract/assessment.js';
import { quoted } from '../../contract/text.js';
import { isRefusal } from '../../formats/items.js';
import { type OtlpRequest, readRequest } from '../../formats/otlp/exchange.js';
import { SIGNALS } from '../../formats/otlp/spans.js';
import { createWarnings, type Warn } from '../../formats/raw-item.js';
import { requireAgent } from '../keys.js';
import { pacer } from '../pace.js';
import type { Service } from '../service.js';
import { ingestItems } from './ingest.js';

/** Merging one commit holds the request thread. A retry after a failure halfway stores nothing twice. */
const SPANS_IN_A_COMMIT = 256;

const NONE_UNDERSTOOD =
  'no span of this batch is a tool call, an agent or a model call in a known dialect, so nothing was stored: see docs/integrating.md';

/** Other traffic may share the exporter, so the log says it once. Not every exporter shows the answer. */
const hasLogged = new WeakSet<Service>();

/** Stores an OTLP request. `onlyAgent` is the one agent that the caller may post for, if its key names one. */
export async function ingestTraces(
  service: Service,
  request: OtlpRequest,
  onlyAgent: string | null,
): Promise<Pick<Receipt, 'rejected' | 'warnings'>> {
  const warnings = createWarnings();
  const { items, spans, understood } = await readRequest(
    request,
    warnings.warn,
    pacer(),
    await service.redactions.get(),
  );
  // Most log records are no evaluations, and that is as it should be.
  if (request.signal === SIGNALS.traces) countSpans(service, spans, understood, warnings.warn);

  const allowed = items.filter((item) => {
    if (isRefusal(item) || onlyAgent === null || item.agent === onlyAgent) return true;
    // A library's own spans fall to the service's name, and must not cost the batch.
    if (!item.onlyImplies) requireAgent(onlyAgent, item.agent);
    warnings.warn(`spans of ${quoted(item.agent)} were ignored, since the key is for another agent`);
    return false;
  });
  const rejected: Receipt['rejected'] = [];
  for (let first = 0; first < allowed.length; first += SPANS_IN_A_COMMIT) {
    const part = allowed.slice(first, first + SPANS_IN_A_COMMIT);
    rejected.push(...(await ingestItems(service, 'events', part, { warnings })).rejected);
  }
  return { rejected, warnings: warnings.list() };
}

function countSpans(service: Service, spans: number, understood: number, warn: Warn): void {
  service.metrics.spans.inc({ result: 'understood' }, understood);
  service.metrics.spans.inc({ result: 'ignored' }, spans - understood);
  if (spans === 0 || understood > 0) return;
  warn(NONE_UNDERSTOOD);
  if (!hasLogged.has(service)) service.log.warn({ spans }, NONE_UNDERSTOOD);
  hasLogged.add(service);
}
