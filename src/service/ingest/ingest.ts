import type { Assessment, Receipt } from '../../contract/assessment.js';
import { quoted } from '../../contract/problem.js';
import {
  type Item,
  type ItemKind,
  isRefusal,
  parseItem,
  type Refusal,
  underPostedIds,
} from '../../formats/items.js';
import { maskText } from '../../formats/masking/mask.js';
import { type OtlpRequest, readRequest } from '../../formats/otlp/exchange.js';
import { SIGNALS } from '../../formats/otlp/spans.js';
import { createWarnings, type RawItem, type Warn, type Warnings } from '../../formats/raw-item.js';
import { agentExists } from '../../store/queries/agents.js';
import { NO_JUDGE, type SecondOpinion, startWaiting } from '../judge/waiting.js';
import { requireAgent } from '../keys.js';
import { mapYielding, pacer } from '../pace.js';
import { assessChange } from '../runs/assess.js';
import type { Service } from '../service.js';
import { type Committed, keyOf } from './commit.js';

export type IngestOptions = {
  /** Fills in a missing `agent`. */
  agent?: string | undefined;
  /** The one agent that the caller may post for, if its key names one. */
  onlyAgent?: string | null;
  /** Who gave the labels that do not say. */
  by?: string | undefined;
  assess?: boolean | undefined;
  judge?: boolean | undefined;
  undated?: boolean | undefined;
  /** Holds what the reader has already warned of. */
  warnings?: Warnings;
};

/** Validates and stores what a reader found. It resolves only after the commit. */
export async function ingest(
  service: Service,
  kind: ItemKind,
  raw: RawItem[],
  options: IngestOptions = {},
): Promise<Receipt> {
  const { warnings = createWarnings() } = options;
  const agent = options.agent ?? options.onlyAgent ?? undefined;
  const context = { agent, warn: warnings.warn, redactionOf: await service.redactions.get() };
  const parsed = await mapYielding(raw, (entry) => parseItem(kind, entry, context));
  const receipt = await ingestItems(service, kind, parsed, { ...options, warnings });
  receipt.assessments &&= underPostedIds(receipt.assessments, raw);
  return receipt;
}

/** The same for items that are already validated. */
export async function ingestItems(
  service: Service,
  kind: ItemKind,
  parsed: (Item | Refusal)[],
  { onlyAgent = null, by, assess, judge, undated, warnings = createWarnings() }: IngestOptions = {},
): Promise<Receipt> {
  const items = parsed.filter((entry): entry is Item => !isRefusal(entry));
  for (const item of items) requireAgent(onlyAgent, item.agent);
  for (const item of items) {
    if (undated) item.imported = true;
    if (item.fields?.gated) item.served = await service.policies.current(item.agent, item.fields.version);
  }
  if (by !== undefined) {
    const redactionOf = await service.redactions.get();
    for (const { agent, labels } of items)
      for (const label of labels) label.by ??= maskText(by, redactionOf(agent));
  }
  const committed = await service.write(items);

  const receipt: Receipt = { accepted: 0, duplicates: 0, rejected: [], warnings: [] };
  const taken = parsed.map((entry, index) => {
    const outcome = isRefusal(entry) ? entry : (committed.outcomes.get(entry) ?? 'duplicate');
    if (isRefusal(outcome)) receipt.rejected.push({ index, ...outcome });
    else if (outcome === 'accepted') receipt.accepted++;
    else receipt.duplicates++;
    return isRefusal(entry) || isRefusal(outcome) ? null : entry;
  });
  for (const { pending } of committed.changes.values())
    for (const warning of pending.warnings) warnings.warn(warning);
  warnOfRetention(service.retentionDays, items, warnings.warn);
  if (judge && !service.judge) warnings.warn(NO_JUDGE);
  receipt.warnings = warnings.list();
  service.metrics.countItems(receipt);

  if (kind === 'runs') receipt.ids = taken.map((item) => item?.run ?? null);
  if (kind === 'runs' && taken.length === 1 && taken[0]) receipt.id = taken[0].run;
  const secondOpinion = assess && judge ? startWaiting(service) : undefined;
  if (assess) receipt.assessments = await assessTouched(service, taken, committed, secondOpinion);
  return receipt;
}

function warnOfRetention(days: number | undefined, items: Item[], warn: Warn): void {
  if (days === undefined) return;
  const oldestKept = new Date(Date.now() - days * 24 * 60 * 60_000).toISOString();
  if (items.some(({ fields }) => (fields?.at ?? oldestKept) < oldestKept))
    warn(
      `runs that began over ${days} days ago will be erased within the hour: to keep them, start the service with a higher --retention-days`,
    );
}

async function assessTouched(
  service: Service,
  taken: (Item | null)[],
  { changes }: Committed,
  secondOpinion: SecondOpinion | undefined,
): Promise<Assessment[]> {
  const postedIds = new Map<string, Set<string>>();
  for (const item of taken) {
    if (item === null) continue;
    const key = keyOf(item.agent, item.run);
    const ids = postedIds.get(key) ?? new Set();
    for (const event of item.events) ids.add(event.id ?? changes.get(key)?.pending.appended.get(event) ?? '');
    postedIds.set(key, ids);
  }
  const assessments: Assessment[] = [];
  for (const [key, ids] of postedIds) {
    const change = changes.get(key);
    // Labels that wait for their run have nothing to assess yet.
    if (change?.pending.fields) assessments.push(await assessChange(service, change, ids, secondOpinion));
  }
  return assessments;
}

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

  const allowed = (await withoutStrayProcesses(service, items)).filter((item) => {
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

/** An exit code waits for its call, unless it comes from a program that is no agent. */
async function withoutStrayProcesses(
  service: Service,
  items: (Item | Refusal)[],
): Promise<(Item | Refusal)[]> {
  const valid = items.filter((item): item is Item => !isRefusal(item));
  const strays = new Set(valid.map(({ agent }) => agent));
  for (const { agent, fields, labels } of valid) if (fields || labels.length > 0) strays.delete(agent);
  for (const agent of strays) if (await agentExists(service.database.queries, agent)) strays.delete(agent);
  return items.filter((item) => isRefusal(item) || !strays.has(item.agent));
}

function countSpans(service: Service, spans: number, understood: number, warn: Warn): void {
  service.metrics.spans.inc({ result: 'understood' }, understood);
  service.metrics.spans.inc({ result: 'ignored' }, spans - understood);
  if (spans === 0 || understood > 0) return;
  warn(NONE_UNDERSTOOD);
  if (!hasLogged.has(service)) service.log.warn({ spans }, NONE_UNDERSTOOD);
  hasLogged.add(service);
}
