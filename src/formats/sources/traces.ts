// Reads a source of spans, through the code that reads OTLP. A trace is a run, and its scores give its verdict.
import type { PostedEvent } from '../../contract/event.js';
import { withoutTraceState } from '../../contract/span-claims.js';
import { type Item, isRefusal } from '../items.js';
import { asList, asObject, type JsonObject } from '../json/object.js';
import { structureOf } from '../otlp/attributes.js';
import { factOf } from '../otlp/dialects.js';
import { mergeClaims, type Pending } from '../otlp/merge-claims.js';
import { reconcile, spanReader } from '../otlp/span-items.js';
import type { Span } from '../otlp/spans.js';
import { withoutCopies } from '../otlp/timeline.js';
import { type FileItem, type Items, objectIn, type Place, type RawItem, Unrecognised } from '../raw-item.js';
import { readMessage } from '../transcripts/messages.js';
import { addScore, type Score, type Scores, verdictsAmong } from './scores.js';
import { type Context, inFile, type Source, type SourceFile } from './source.js';
import { createSpill } from './spill.js';

/** What one record holds. */
export type Traced = { spans?: Span[]; scores?: Score[] };

type TraceSource = Omit<Source, 'open'> & { read: (record: JsonObject) => Traced };

/** The `service.name` of spans that name no agent, which `--agent` then does. */
export const NO_AGENT = '(unnamed)';

/** What the spans so far imply about a run, the fields that they state, and its events, which a later span may replace. */
type OpenRun = Pending & {
  item: Item;
  stated: NonNullable<Item['fields']>;
  events: Map<unknown, { event: PostedEvent; place: Place }>;
};

export function traceSource(source: TraceSource): Source {
  return { ...source, open: (files, context) => openTraces(source, files, context) };
}

/** An export may scatter a trace over all its files, so the spans are first sorted by trace, on disk. */
async function openTraces(
  source: TraceSource,
  files: SourceFile[],
  { options, warn }: Context,
): Promise<Items> {
  const traces = createSpill<{ span: Span; place: Place }>();
  const scores: Scores = new Map();
  const unreadable: RawItem[] = [];
  for (const { name: file, read } of files) {
    for await (const raw of inFile(file, read())) {
      const record = objectIn(raw);
      const traced = record ? source.read(record) : {};
      if (record && !traced.spans && !traced.scores)
        warn(`records that are neither a span nor a score of ${source.name} were passed over`);
      for (const span of traced.spans ?? [])
        traces.add(`${span.traceId ?? span.spanId}`, { span, place: { file, line: raw.line } });
      for (const score of traced.scores ?? []) addScore(scores, score);
      if ('problem' in raw) unreadable.push(raw);
    }
  }
  const verdicts = verdictsAmong(scores, options.columns, warn);

  async function* read(): AsyncGenerator<FileItem> {
    for (const raw of unreadable) yield { kind: 'runs', raw };
    const scored = new Map<unknown, { run: string; event?: string }>(
      verdicts.map(({ span, trace = '' }) => [span, { run: trace }]),
    );
    const runs = new Map<string, OpenRun>();
    for (const [trace, spans] of traces.groups()) {
      const items = spans.map(({ span }) => spanReader({ warn, inTransit: true })(span));
      reconcile(items);
      for (const [index, { span, place }] of spans.entries()) {
        const item = items[index];
        if (item && isRefusal(item)) yield { kind: 'runs', raw: { problem: item, ...place } };
        else if (item) yield* addToRun(item, runs, place);
        // A score on a call labels that call, and one on any other span its run.
        const isCall = item !== undefined && !isRefusal(item) && item.events[0]?.id === span.spanId;
        if (scored.has(span.spanId))
          scored.set(span.spanId, { run: trace, event: isCall ? span.spanId : undefined });
      }
      for (const agent of new Set(items.map((item) => asObject(item).agent))) {
        const key = JSON.stringify([agent, trace]);
        yield* itemsOfRun(
          runs.get(key),
          spans.map(({ span }) => span),
        );
        runs.delete(key);
      }
    }
    // A run that its spans name may go on in any trace.
    for (const run of runs.values()) yield* itemsOfRun(run, []);
    for (const { value: correct, label, span, trace } of verdicts) {
      const { run = trace, event } = (span && scored.get(span)) || {};
      if (run) yield { kind: 'labels', raw: { value: { run, event, correct, ...label } } };
      else warn('scores whose span is not among these files were passed over');
    }
  }
  for await (const _ of read()) return { read, mayShareIds: false };
  throw new Unrecognised(
    `no span in this export of ${source.name} is a tool call or describes a run: see docs/integrating.md`,
  );
}

function* addToRun(item: Item, runs: Map<string, OpenRun>, place: Place): Generator<FileItem> {
  const { run: id, fields, labels } = item;
  const key = JSON.stringify([item.agent, id]);
  const run: OpenRun = runs.get(key) ?? {
    item,
    stated: {},
    events: new Map(),
    fields: null,
    fieldsChanged: false,
    warnings: [],
  };
  runs.set(key, run);
  Object.assign(run.stated, fields, { signals: { ...run.stated.signals, ...fields?.signals } });
  const { events, replaces } = withoutCopies(run.fields?.trace?.timeline, item);
  for (const event of events)
    run.events.set(replaces || !run.events.has(event.id) ? event.id : event, { event, place });
  mergeClaims(run, item, '');
  if (Object.keys(fields ?? {}).length > 0 || labels.length > 0)
    yield { kind: 'runs', raw: { value: { agent: agentOf(item), id, ...fields, labels }, ...place } };
}

function* itemsOfRun(run: OpenRun | undefined, spans: Span[]): Generator<FileItem> {
  if (!run) return;
  const [agent, id] = [agentOf(run.item), run.item.run];
  const { at, turns, ...implied } = withoutTraceState(run.fields ?? { at: '' });
  const messages =
    agent === undefined && run.events.size === 0 ? transcriptWithCalls(spans, implied.result) : undefined;
  const signals = { ...run.fields?.signals, ...run.stated.signals };
  const fields = {
    at: at || undefined,
    ...implied,
    ...(messages ? { messages } : { turns }),
    ...run.stated,
    signals,
  };
  yield { kind: 'runs', raw: { value: { agent, id, ...fields } } };
  // On their own, since inside a run they would take a `seq` from their place in it.
  for (const { event, place } of run.events.values())
    yield { kind: 'events', raw: { value: { agent, run: id, ...event }, ...place } };
}

function agentOf({ agent }: Item): string | undefined {
  return agent === NO_AGENT ? undefined : agent;
}

/** Where only the model was traced, or only the roots were exported, the calls stand in the longest list of messages. */
function transcriptWithCalls(spans: Span[], result: unknown): unknown[] | undefined {
  const [messages = []] = spans
    .flatMap((span) => [factOf(span, 'prompt'), factOf(span, 'answer')].map(structureOf))
    .map((content) => asList(asObject(content).messages ?? content))
    .map((list) => (list.length === 1 && Array.isArray(list[0]) ? list[0] : list))
    .sort((a, b) => b.length - a.length);
  const entries = messages.map((message) => readMessage(message).entries);
  const request = entries.findLastIndex((each) =>
    each.some((entry) => entry.is === 'speech' && entry.by === 'user'),
  );
  const isTalk = (place: number): boolean => entries[place]?.every(({ is }) => is === 'speech') ?? true;
  if (entries.every((_, place) => place < request || isTalk(place))) return undefined;
  // Calls from before the request belong to an earlier trace.
  const own = messages.filter((_, place) => place >= request || isTalk(place));
  return isTalk(messages.length - 1) ? own : [...own, { role: 'assistant', content: result }];
}
