// Reads a source of spans, through the code that reads OTLP. A trace is a run, and its scores give its verdict.

import type { PostedEvent } from '../../contract/event.js';
import { Problem } from '../../contract/problem.js';
import { withoutTraceState } from '../../contract/span-claims.js';
import { quoted } from '../../contract/text.js';
import type { LabelSource } from '../../contract/vocabulary.js';
import { readFlag } from '../columns/cells.js';
import { mappingOf } from '../columns/mapping.js';
import { type Item, isRefusal } from '../items.js';
import type { JsonObject } from '../json/object.js';
import { flag } from '../options.js';
import { mergeClaims, type Pending } from '../otlp/merge-claims.js';
import { joinNamedRuns, spanReader } from '../otlp/span-items.js';
import type { Span } from '../otlp/spans.js';
import { withoutCopies } from '../otlp/timeline.js';
import {
  type FileItem,
  type Items,
  objectIn,
  type Place,
  type RawItem,
  Unrecognised,
  type Warn,
} from '../raw-item.js';
import { listed } from '../warnings.js';
import { type Context, inFile, type Source, type SourceFile } from './source.js';

/** A grade of a trace, or of one of its spans. `isAverage`: it sums up others, whose givers it does not name. */
export type Score = {
  name: string;
  value: unknown;
  trace: string | undefined;
  span?: string | undefined;
  isAverage?: boolean;
  label?: { source?: LabelSource | undefined; at?: unknown; note?: unknown; by?: unknown };
};

/** What one record holds. */
export type Traced = { spans?: Span[]; scores?: Score[] };

type TraceSource = Omit<Source, 'open'> & { read: (record: JsonObject) => Traced };

/** The `service.name` of spans that name no agent, which `--agent` then does. */
export const NO_AGENT = '(unnamed)';

/** What the spans so far imply about a run, the fields that they state, and its events, which a later span may replace. */
type OpenRun = Pending & {
  agent: string;
  stated: NonNullable<Item['fields']>;
  events: Map<unknown, { event: PostedEvent; place: Place }>;
};

export function traceSource(source: TraceSource): Source {
  return { ...source, open: (files, context) => openTraces(source, files, context) };
}

/** A first pass counts each trace's spans, so that the second can let go of a run as soon as it is whole. */
async function openTraces(
  source: TraceSource,
  files: SourceFile[],
  { options, warn }: Context,
): Promise<Items> {
  async function* records(): AsyncGenerator<RawItem & Traced> {
    for (const file of files) {
      for await (const raw of inFile(file.name, file.read())) {
        const record = objectIn(raw);
        yield record ? { ...raw, ...source.read(record) } : raw;
      }
    }
  }
  const sizes = new Map<string | undefined, number>();
  const scores = startScores();
  for await (const record of records()) {
    for (const { traceId } of record.spans ?? []) sizes.set(traceId, (sizes.get(traceId) ?? 0) + 1);
    for (const score of record.scores ?? []) noteScore(scores, score);
  }
  const verdicts = verdictsAmong(scores, options.columns, warn);

  async function* read(): AsyncGenerator<FileItem> {
    const unread = new Map(sizes);
    const runs = new Map<string, OpenRun[]>();
    const unused = new Map(verdicts);
    for await (const record of records()) {
      const { spans = [], line, file } = record;
      if ('problem' in record) yield { kind: 'runs', raw: record };
      const items = spans.map(spanReader(warn));
      joinNamedRuns(items.filter((item): item is Item => item !== undefined && !isRefusal(item)));
      for (const [index, { traceId = '', spanId }] of spans.entries()) {
        const item = items[index];
        if (item && isRefusal(item)) yield { kind: 'runs', raw: { problem: item, line, file } };
        else if (item) yield* itemsOfSpan(item, runs, { line, file });
        const isCall = item !== undefined && !isRefusal(item) && item.events.length > 0;
        yield* labelsOf(unused, `span ${spanId}`, traceId, isCall ? spanId : undefined);
        const left = (unread.get(traceId) ?? 0) - 1;
        unread.set(traceId, left);
        if (left === 0) yield* closeRun(runs, traceId);
      }
    }
    // A run that its spans name may go on in any trace.
    for (const id of runs.keys()) yield* closeRun(runs, id);
    for (const key of unused.keys()) yield* labelsOf(unused, key, undefined, undefined, warn);
  }
  if (sizes.size > 0 || verdicts.size > 0) for await (const _ of read()) return { read, mayShareIds: false };
  throw new Unrecognised(
    `no span in this export of ${source.name} is a tool call or describes a run: see docs/opentelemetry.md`,
  );
}

function* itemsOfSpan(item: Item, runs: Map<string, OpenRun[]>, place: Place): Generator<FileItem> {
  const { run: id, fields, labels } = item;
  const open = runs.get(id) ?? [];
  runs.set(id, open);
  if (!open.some(({ agent }) => agent === item.agent))
    open.push({
      agent: item.agent,
      stated: {},
      events: new Map(),
      fields: null,
      fieldsChanged: false,
      warnings: [],
    });
  const run = open.find(({ agent }) => agent === item.agent) as OpenRun;
  Object.assign(run.stated, fields, { signals: { ...run.stated.signals, ...fields?.signals } });
  const { events, replaces } = withoutCopies(run.fields?.trace?.timeline, item);
  for (const event of events)
    run.events.set(replaces || !run.events.has(event.id) ? event.id : event, { event, place });
  mergeClaims(run, item, '');

  const agent = agentOf(item);
  if (Object.keys(fields ?? {}).length > 0 || labels.length > 0)
    yield { kind: 'runs', raw: { value: { agent, id, ...fields, labels }, ...place } };
}

function* closeRun(runs: Map<string, OpenRun[]>, id: string): Generator<FileItem> {
  for (const run of runs.get(id) ?? []) {
    // On their own, since inside a run they would take a `seq` from their place in it.
    for (const { event, place } of run.events.values())
      yield { kind: 'events', raw: { value: { agent: agentOf(run), run: id, ...event }, ...place } };
    const { at, ...implied } = withoutTraceState(run.fields ?? { at: '' });
    const signals = { ...implied.signals, ...run.stated.signals };
    yield {
      kind: 'runs',
      raw: { value: { agent: agentOf(run), id, at: at || undefined, ...implied, ...run.stated, signals } },
    };
  }
  runs.delete(id);
}

function agentOf({ agent }: { agent: string }): string | undefined {
  return agent === NO_AGENT ? undefined : agent;
}

/** By name, the scores that say yes or no. Null for a name that has other values too. */
type Scores = Map<string, { yesOrNo: Score[]; others: number }>;

function startScores(): Scores {
  return new Map();
}

function noteScore(scores: Scores, score: Score): void {
  if ((score.value ?? '') === '') return;
  const named = scores.get(score.name) ?? { yesOrNo: [], others: 0 };
  scores.set(score.name, named);
  const value = readFlag(score.value);
  if (value === undefined) named.others++;
  else named.yesOrNo.push({ ...score, value });
}

/** Under such a name, yes means that the run went wrong. */
const NAMES_A_FAULT =
  /halluc|toxic|error|fail|refus|violat|unsafe|harm|incorrect|wrong|inject|jailbreak|escalat/i;

/** The scores that are verdicts, by the span or trace that each is on. */
function verdictsAmong(scores: Scores, columns: string | undefined, warn: Warn): Map<string, Score[]> {
  const { fields, signals } = mappingOf(columns);
  if (signals.size > 0 || [...fields.keys()].some((field) => field !== 'correct'))
    warn('of traces, --columns can name only the score that is "correct"');
  const fitting = [...scores].flatMap(([name, { others }]) =>
    others === 0 && !NAMES_A_FAULT.test(name) ? name : [],
  );
  const chosen = fields.get('correct') ?? (fitting.length === 1 ? fitting[0] : undefined);
  const remedy = `pass ${flag('columns', `correct=${fitting.find((name) => name !== chosen) ?? 'NAME'}`)}`;
  if (chosen && !scores.has(chosen))
    throw new Problem(
      422,
      `no score ${quoted(chosen)} among ${listed([...scores.keys()]) || 'these traces'}; ${remedy}`,
    );
  if (chosen && !fields.has('correct'))
    warn(
      `guessed that the score ${quoted(chosen)} is the verdict; to change that, ${remedy}, with no NAME for none`,
    );
  if (chosen === undefined && scores.size > 0)
    warn(
      `the runs have no verdict, since ${fitting.length > 1 ? 'several' : 'none'} of the scores ${listed([...scores.keys()])} say right or wrong; to choose one, ${remedy}`,
    );

  const { yesOrNo = [], others = 0 } = scores.get(chosen ?? '') ?? {};
  if (others > 0) warn(`values of ${quoted(chosen)} that are neither right nor wrong give no label`);
  const itemised = new Set(
    yesOrNo.flatMap(({ isAverage, trace, span }) => (isAverage ? [] : (trace ?? span))),
  );
  const verdicts = new Map<string, Score[]>();
  for (const score of yesOrNo.filter(({ isAverage, trace }) => !(isAverage && itemised.has(trace)))) {
    const key = score.span ? `span ${score.span}` : `trace ${score.trace}`;
    if (!verdicts.get(key)?.push(score)) verdicts.set(key, [score]);
  }
  return verdicts;
}

/** A score on a call labels that call, and one on any other span its run. */
function* labelsOf(
  unused: Map<string, Score[]>,
  key: string,
  trace?: string,
  event?: string,
  warn?: Warn,
): Generator<FileItem> {
  for (const { value: correct, label, trace: run = trace } of unused.get(key) ?? []) {
    if (run) yield { kind: 'labels', raw: { value: { run, event, correct, ...label } } };
    else warn?.('scores whose span is not among these files were passed over');
  }
  unused.delete(key);
}
