// The exports of tracing tools. Each record becomes the span that the tool's own SDK would have sent.
import { readTime } from '../../contract/time.js';
import { usualFieldOf } from '../columns/fields.js';
import { asList, asObject, asText, firstOf, isObject, type JsonObject, valueAt } from '../json/object.js';
import { structureIn } from '../json/parse.js';
import { type Span, spansOf, structureOf } from '../otlp/spans.js';
import { annotationOf, labelOf, nameOf, type Score } from './scores.js';
import { traceSource } from './traces.js';

type Found = Generator<Span | Score>;

/** One export request, or one a line as the Collector's file exporter writes them. Tempo's API wraps it. */
const OTLP = traceSource({
  name: 'OTLP',
  recognises: (record) =>
    /resource_?spans|^batches$/i.test(Object.keys(asObject(record.trace ?? record)).join()),
  read: (record) => spansOf(record.trace ?? record),
});

/** Traces, observations and scores: from the API, the blob storage or a table's export button. */
const LANGFUSE = traceSource({
  name: 'Langfuse',
  // A user's own table may have a trace's fields too, but Langfuse keeps its scores in lists.
  recognises: (record) =>
    langfuseKindOf(fieldsOf(record)) !== undefined &&
    !Object.entries(record).some(
      ([name, cell]) =>
        /^(confidence|correct)$/.test(usualFieldOf(name) ?? name) &&
        (cell ?? '') !== '' &&
        !Array.isArray(structureIn(cell)),
    ),
  read: readLangfuse,
});

function langfuseKindOf(fields: JsonObject): 'observation' | 'score' | 'trace' | undefined {
  const has = (...names: string[]): boolean => names.every((name) => name in fields);
  if (has('trace_id', 'type', 'start_time') && (has('parent_observation_id') || has('level')))
    return 'observation';
  if (has('name', 'source', 'data_type') && (has('trace_id') || has('subject'))) return 'score';
  const isTrace = has('observations') || has('release', 'session_id') || has('html_path');
  return (isTrace && has('id', 'timestamp')) || has('trace', 'observations') ? 'trace' : undefined;
}

function* readLangfuse(record: JsonObject): Found {
  const fields = { ...fieldsOf(asObject(record.trace)), ...fieldsOf(record) };
  const kind = langfuseKindOf(fields);
  if (kind === 'score') return yield langfuseScore(fields);
  if (kind === undefined) return;
  const { release, version, environment, parent_observation_id: parent } = fields;
  const isTrace = kind === 'trace';
  const [trace, id] = [nameOf(isTrace ? fields.id : fields.trace_id), nameOf(fields.id)];
  // The download button encodes these twice.
  const [input, output] = [fields.input, fields.output].map((cell) => asText(structureOf(cell)) || cell);
  const attributes = {
    ...(!isTrace && asObject(structureIn(asObject(structureIn(fields.metadata)).attributes))),
    'langfuse.observation.type': isTrace ? 'span' : nameOf(fields.type)?.toLowerCase(),
    'langfuse.observation.input': input,
    'langfuse.observation.output': output,
    'langfuse.observation.usage_details': structureIn(fields.usage_details ?? fields.usage),
    ...(isTrace && { 'langfuse.trace.input': input, 'langfuse.trace.output': output }),
  };
  const error = nameOf(fields.level) === 'ERROR' ? (fields.status_message ?? '') : undefined;
  // An observation's own version is that of one component.
  const metadata = { release: release ?? (parent ? undefined : version), environment };
  yield spanOf([trace, isTrace ? `${id} itself` : id, parent], { ...fields, error, metadata }, attributes);
  // A table's export has a column of lists for each score.
  for (const [name, cell] of Object.entries(record))
    if (!/^(.*tags|input|output|observations|scores|comments|tool_?call.*)$/i.test(name))
      for (const value of asList(structureIn(cell)))
        yield { name, value, trace, span: isTrace ? undefined : id, isAverage: true };
  for (const inner of recordsIn(fields.observations, fields.scores))
    yield* readLangfuse({ traceId: trace, level: null, ...inner });
}

function langfuseScore(fields: JsonObject): Score {
  const { name, value, source, updated_at = fields.timestamp, comment, author_user_id } = fields;
  const subject = fieldsOf(asObject(fields.subject));
  // The number of a category is only its place in a list.
  const isNumber = /^(NUMERIC|BOOLEAN)$/.test(`${nameOf(fields.data_type)}`);
  return {
    name: `${nameOf(name)}`,
    value: isNumber ? value : (fields.string_value ?? asText(value)),
    trace: nameOf(fields.trace_id ?? (subject.kind === 'trace' ? subject.id : subject.trace_id)),
    span: nameOf(subject.kind === 'observation' ? subject.id : fields.observation_id),
    label: labelOf(source, updated_at, comment, author_user_id),
  };
}

/** Runs and feedback: from the SDK, the CLI or the API, or a bulk export. */
const LANGSMITH = traceSource({
  name: 'LangSmith',
  recognises: (record) =>
    ('run_type' in record && ('trace_id' in record || 'parent_run_id' in record)) ||
    ('feedback_source' in record && 'key' in record),
  read: readLangSmith,
});

function* readLangSmith(record: JsonObject): Found {
  const fields = fieldsOf(record);
  const id = nameOf(fields.run_id ?? fields.id);
  if ('feedback_source' in fields) {
    const { type, user_name } = asObject(structureIn(fields.feedback_source));
    const label = labelOf(type, fields.modified_at ?? fields.created_at, fields.comment, user_name);
    const value = fields.score ?? fields.value;
    return yield { name: `${fields.key}`, value, trace: nameOf(fields.trace_id), span: id, label };
  }
  if (!('run_type' in fields)) return;
  const trace = nameOf(fields.trace_id) ?? (fields.parent_run_id ? undefined : id);
  const { metadata = fields.custom_metadata } = asObject(structureIn(fields.extra));
  const { prompt_tokens, completion_tokens } = { ...asObject(fields.token_usage), ...fields };
  const attributes = {
    'langsmith.span.kind': fields.run_type,
    'gen_ai.prompt': structureIn(fields.inputs),
    'gen_ai.completion': fields.error ? undefined : structureIn(fields.outputs),
    'gen_ai.usage.input_tokens': prompt_tokens,
    'gen_ai.usage.output_tokens': completion_tokens,
    'calibrant.run.task': fields.reference_example_id,
  };
  yield spanOf([trace, id, fields.parent_run_id], { ...fields, metadata }, attributes);
  for (const [name, stats] of Object.entries(asObject(structureIn(fields.feedback_stats)))) {
    const { n, avg, values } = asObject(stats);
    const [word, otherWord] = Object.keys(asObject(values));
    // Graders who disagree give no verdict, and do not make the score any less a yes or a no.
    const isSplit = avg === null ? otherWord !== undefined : Number(avg) > 0 && Number(avg) < 1;
    if (!(Number(n) > 1 && isSplit)) yield { name, value: avg ?? word, trace, span: id, isAverage: true };
  }
  for (const child of recordsIn(fields.child_runs)) yield* readLangSmith({ ...child, trace_id: trace });
}

/** Spans, annotations and traces: from the client's data frames, the API, the CLI or the download button. */
const PHOENIX = traceSource({
  name: 'Phoenix',
  recognises: (record) =>
    valueAt(record, 'context.span_id') !== undefined ||
    ['context.span_id', 'annotator_kind'].some((name) => name in record) ||
    ('traceId' in record && Array.isArray(record.spans)),
  read: readPhoenix,
});

function* readPhoenix(record: JsonObject): Found {
  const trace = nameOf(valueAt(record, 'context.trace_id') || record.trace_id || record.traceId);
  const id = nameOf(valueAt(record, 'context.span_id') || record.span_id);
  for (const span of recordsIn(record.spans)) yield* readPhoenix(span);
  for (const annotation of recordsIn(record.annotations)) yield annotationOf(annotation, trace, id);
  if (trace ?? id) yield annotationOf(record, trace, id);
  if (!record.start_time || record.spans) return;

  const attributes: JsonObject = { 'openinference.span.kind': record.span_kind };
  const flatten = (value: unknown, path: string): void => {
    const inner = /\.value$|\.content$/.test(path) ? value : structureIn(value);
    if (typeof inner !== 'object' || inner === null) attributes[path.slice('attributes.'.length)] ||= inner;
    else for (const [key, item] of Object.entries(inner)) flatten(item, `${path}.${key}`);
  };
  for (const [name, value] of Object.entries(record)) if (name.startsWith('attributes')) flatten(value, name);
  const metadata = Object.fromEntries(
    Object.entries(attributes).map(([name, value]) => [/^metadata\.(.*)/.exec(name)?.[1], value]),
  );
  const thrown = recordsIn(record.events).findLast(({ name }) => name === 'exception');
  const message = valueAt(thrown, 'attributes.exception.message') ?? record.status_message ?? '';
  const error = record.status_code === 'ERROR' ? message : undefined;
  yield spanOf([trace, id, record.parent_id], { ...record, metadata, error }, attributes);
}

function recordsIn(...cells: unknown[]): JsonObject[] {
  return cells.flatMap((cell) => asList(structureIn(cell))).filter(isObject);
}

/** In snake case, as some exports write them and others do not. A blank cell has no value. */
function fieldsOf(record: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(record).map(([name, value]) => [
      name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      value === '' ? undefined : (value ?? undefined),
    ]),
  );
}

/** `ids` are those of its trace, itself and its parent. */
function spanOf(ids: unknown[], fields: JsonObject, values: JsonObject): Span {
  const [trace, id, parent] = ids.map(nameOf);
  const [start, end] = [fields.start_time ?? fields.timestamp, fields.end_time].map(
    (time) => Date.parse(readTime(nameOf(time) ?? '') ?? '') * 1000 || undefined,
  );
  // Where a tool has no fields for these, users keep them in the metadata.
  const metadata = asObject(fields.metadata);
  const resource = new Map([
    ['service.version', nameOf(firstOf(metadata, ['release', 'version', 'app_version', 'revision_id']))],
    ['deployment.environment', nameOf(firstOf(metadata, ['environment', 'env', 'deployment.environment']))],
  ]);
  const [name, statusMessage] = [nameOf(fields.name), fields.error];
  const status = statusMessage === undefined ? 'ok' : 'error';
  const attributes = new Map(Object.entries(values).filter(([, value]) => (value ?? '') !== ''));
  return { trace, id, parent, name, start, end, status, statusMessage, attributes, resource };
}

export const TRACING_TOOLS = [OTLP, LANGFUSE, LANGSMITH, PHOENIX];
