// Files of OTLP JSON: one export request, or one a line as the Collector's file exporter writes them.
import { withoutTraceState } from '../../contract/span-claims.js';
import { Unrecognised } from '../columns/mapping.js';
import { type Item, isRefusal } from '../items.js';
import { mergeClaims, type Pending } from '../otlp/merge-claims.js';
import { joinNamedRuns, spanReader } from '../otlp/span-items.js';
import { spansOf } from '../otlp/spans.js';
import type { FileItem, Items, RawItem, Warn } from '../raw-item.js';

/** What the spans so far imply about a run, and the fields that they state. */
type Trace = Pending & { agent: string; id: string; stated: NonNullable<Item['fields']> };

export async function openTraces(requests: () => AsyncIterable<RawItem>, warn: Warn): Promise<Items> {
  async function* read(): AsyncGenerator<FileItem> {
    const traces = new Map<string, Trace>();
    for await (const raw of requests()) {
      if ('value' in raw) yield* itemsOf(raw.value, raw.line, traces, warn);
      else yield { kind: 'runs', raw };
    }
    // Last, since any line may hold the span that knows best.
    for (const { agent, id, fields, stated } of traces.values()) {
      const { at, ...implied } = withoutTraceState(fields ?? { at: '' });
      const signals = { ...fields?.signals, ...stated.signals };
      const value = { agent, id, at: at || undefined, ...implied, ...stated, signals };
      yield { kind: 'runs', raw: { value } };
    }
  }
  for await (const _ of read()) return { read, mayShareIds: false };
  throw new Unrecognised(
    'no span in these traces is a tool call or describes a run: see docs/opentelemetry.md',
  );
}

function* itemsOf(
  request: unknown,
  line: number | undefined,
  traces: Map<string, Trace>,
  warn: Warn,
): Generator<FileItem> {
  const items = Array.from(spansOf(request), spanReader(warn)).filter((item) => item !== undefined);
  joinNamedRuns(items.filter((item): item is Item => !isRefusal(item)));
  for (const item of items) {
    if (isRefusal(item)) {
      yield { kind: 'runs', raw: { problem: item, line } };
      continue;
    }
    addToTrace(traces, item);
    const { agent, run, fields, events, labels } = item;
    if (Object.keys(fields ?? {}).length > 0 || labels.length > 0)
      yield { kind: 'runs', raw: { value: { agent, id: run, ...fields, labels }, line } };
    // On their own, since inside a run they would take a `seq` from their place in it.
    for (const event of events) yield { kind: 'events', raw: { value: { agent, run, ...event }, line } };
  }
}

function addToTrace(traces: Map<string, Trace>, { agent, run: id, fields, span }: Item): void {
  const key = JSON.stringify([agent, id]);
  const trace = traces.get(key) ?? {
    agent,
    id,
    stated: {},
    fields: null,
    fieldsChanged: false,
    warnings: [],
  };
  traces.set(key, trace);
  Object.assign(trace.stated, fields, { signals: { ...trace.stated.signals, ...fields?.signals } });
  if (span) mergeClaims(trace, span, '');
}
