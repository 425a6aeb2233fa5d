// Reads a source of spans, through the code that reads OTLP. A trace is a run, and its scores give its verdict.
import { isRefusal } from '../items.js';
import { asList, asObject, isObject, type JsonObject } from '../json/object.js';
import { transcriptWithCalls } from '../otlp/content.js';
import { readSpan, reconcile, type SpanRecord } from '../otlp/records.js';
import type { Span } from '../otlp/spans.js';
import { readTrace } from '../otlp/trace.js';
import { type FileItem, type Items, objectIn, type Place, type RawItem, Unrecognised } from '../raw-item.js';
import { withExitCode } from '../transcripts/entries.js';
import { annotationsOn, type Score, verdictsAmong } from './scores.js';
import { type Context, inFile, type Source, type SourceFile } from './source.js';
import { createSpill } from './spill.js';

type TraceSource = Omit<Source, 'open'> & { read: (record: JsonObject) => Iterable<Span | Score> };

type Placed = SpanRecord & { place: Place };

export function traceSource(source: TraceSource): Source {
  return { ...source, open: (files, context) => openTraces(source, files, context) };
}

/** An export may scatter a trace over all its files, so the spans are first sorted by trace, on disk. */
async function openTraces(source: TraceSource, files: SourceFile[], context: Context): Promise<Items> {
  const { options, warn } = context;
  const traces = createSpill<{ span: Span; place: Place }>();
  const scores: Score[] = [];
  const unreadable: RawItem[] = [];
  let unknown = 0;
  for (const { name: file, read } of files) {
    for await (const raw of inFile(file, read())) {
      const record = objectIn(raw) ?? {};
      // A record may be a page of an API's answer.
      const page = [record.data, record.runs].find(Array.isArray) ?? [record];
      const found = page.filter(isObject).flatMap((each) => [...source.read(each)]);
      if ('problem' in raw) unreadable.push(raw);
      else if (found.length === 0) unknown += page.length;
      for (const each of found) {
        if ('attributes' in each)
          traces.add(`${each.trace ?? each.id}`, { span: each, place: { file, line: raw.line } });
        const given = 'attributes' in each ? annotationsOn(each) : [each];
        scores.push(...given.filter(({ value }) => (value ?? '') !== ''));
      }
    }
  }
  if (unknown > 0)
    warn(`passed over ${unknown} of the records, as neither a span nor a score of ${source.name}`);
  const verdicts = verdictsAmong(scores, options.columns, warn);

  async function* read(): AsyncGenerator<FileItem> {
    for (const raw of unreadable) yield { kind: 'runs', raw };
    const scored = new Set(verdicts.map(({ span }) => span));
    const subjects = new Map<unknown, JsonObject>();
    const runs = new Map<string, Placed[]>();
    for (const [trace, group] of traces.groups()) {
      const records: Placed[] = [];
      for (const { span, place } of group) {
        if (scored.has(span.id)) subjects.set(span.id, { run: trace });
        for (const record of readSpan(span, warn))
          if (isRefusal(record)) yield { kind: 'runs', raw: { problem: record, ...place } };
          else records.push({ ...record, place });
      }
      reconcile(records);
      const own = new Map<string, Placed[]>();
      for (const record of records) {
        const { span, run, event } = record;
        // A score on a call labels that call, and one on any other span its run.
        if (scored.has(span.id)) subjects.set(span.id, { run: run.id, event: event?.id });
        // A run that its spans name may go on in any trace.
        const [open, key] = [run.id === trace ? own : runs, JSON.stringify([run.agent, run.id])];
        if (!open.get(key)?.push(record)) open.set(key, [record]);
      }
      const spans = group.map(({ span }) => span);
      for (const run of own.values()) yield* itemsOfRun(run, spans);
    }
    for (const run of runs.values()) yield* itemsOfRun(run, []);
    for (const { value: correct, label, span, trace } of verdicts) {
      const { run = trace, event } = (span && subjects.get(span)) || {};
      if (run) yield { kind: 'labels', raw: { value: { run, event, correct, ...label } } };
      else warn('scores whose span is not among these files were passed over');
    }
  }
  for await (const _ of read()) return { read };
  throw new Unrecognised(
    `no span in this export of ${source.name} is a tool call or describes a run: see docs/integrating.md`,
  );
}

function* itemsOfRun(records: Placed[], spans: Span[]): Generator<FileItem> {
  const byId = new Map(records.map((record) => [record.span.id, record]));
  const { fields, signals, calls } = readTrace([...byId.values()].map(({ span }) => span));
  const stated = records.map(({ run }) => run);
  const { agent, id, labelsOnly: _, ...given } = Object.assign({}, ...stated);
  const messages =
    agent === undefined && calls.length === 0 ? transcriptWithCalls(spans, fields.result) : undefined;
  const run = {
    ...fields,
    ...(messages && { messages, turns: undefined }),
    ...given,
    signals: Object.assign(signals, ...stated.map((each) => asObject(each.signals))),
  };
  const labels = stated.flatMap((each) => asList(each.labels));
  const known = stated.every(({ labelsOnly }) => labelsOnly) ? { labelsOnly: true } : run;
  if (known === run || labels.length > 0)
    yield { kind: 'runs', raw: { value: { agent, id, ...known, labels }, ...records[0]?.place } };
  // On their own, since inside a run they would take a `seq` from their place in it.
  for (const call of calls) {
    const { event, place } = byId.get(call.spans[0].id) as Placed;
    const output = withExitCode(event?.output, call.exit?.exitCode);
    yield { kind: 'events', raw: { value: { agent, run: id, ...event, output }, ...place } };
  }
}
