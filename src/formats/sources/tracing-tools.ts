// The exports of tracing tools. Each record becomes the span that the tool's own SDK would have sent.
import { readTime } from '../../contract/time.js';
import type { LabelSource } from '../../contract/vocabulary.js';
import { readFlag } from '../columns/cells.js';
import { usualFieldOf } from '../columns/fields.js';
import { asList, asObject, asText, firstOf, isObject, type JsonObject, valueAt } from '../json/object.js';
import { structureIn } from '../json/parse.js';
import { structureOf } from '../otlp/attributes.js';
import { type Span, spansOf } from '../otlp/spans.js';
import type { Score } from './scores.js';
import { NO_AGENT, type Traced, traceSource } from './traces.js';

/** One export request, or one a line as the Collector's file exporter writes them. */
export const OTLP = traceSource({
  name: 'OTLP',
  recognises: (record) => 'resourceSpans' in record,
  read: (request) => ({ spans: [...spansOf(request)] }),
});

/** Who gave a score, in each tool's words. Any other is `external`. */
const GIVERS: Record<string, LabelSource> = {
  ANNOTATION: 'human',
  EVAL: 'judge',
  app: 'human',
  model: 'judge',
  auto_eval: 'judge',
  HUMAN: 'human',
  LLM: 'judge',
};

/** Traces, observations and scores: from the API, the blob storage or a table's export button. */
export const LANGFUSE = traceSource({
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
  read: paged(readLangfuse),
});

function langfuseKindOf(fields: JsonObject): 'observation' | 'score' | 'trace' | undefined {
  const has = (...names: string[]): boolean => names.every((name) => name in fields);
  if (has('trace_id', 'type', 'start_time') && (has('parent_observation_id') || has('level')))
    return 'observation';
  if (has('name', 'source', 'data_type') && (has('trace_id') || has('subject'))) return 'score';
  const isTrace = has('observations') || has('release', 'session_id') || has('html_path');
  return (isTrace && has('id', 'timestamp')) || has('trace', 'observations') ? 'trace' : undefined;
}

function readLangfuse(record: JsonObject): Traced {
  const fields = { ...fieldsOf(asObject(record.trace)), ...fieldsOf(record) };
  const kind = langfuseKindOf(fields);
  if (kind === 'score') return { scores: [langfuseScore(fields)] };
  if (kind === undefined) return {};
  const { input, output, release, version, environment } = fields;
  const isTrace = kind === 'trace';
  const [trace, id] = [nameOf(isTrace ? fields.id : fields.trace_id), nameOf(fields.id)];
  const span = spanOf({
    ...fields,
    trace,
    id: isTrace ? `${id} itself` : id,
    parent: fields.parent_observation_id,
    start_time: fields.start_time ?? fields.timestamp,
    // An observation's own version is that of one component.
    version: release ?? (fields.parent_observation_id ? undefined : version),
    environment,
    attributes: {
      'langfuse.observation.type': isTrace ? 'span' : nameOf(fields.type)?.toLowerCase(),
      'langfuse.observation.input': input,
      'langfuse.observation.output': output,
      'langfuse.observation.usage_details': structureIn(fields.usage_details ?? fields.usage),
      ...(isTrace && { 'langfuse.trace.input': input, 'langfuse.trace.output': output }),
    },
    error: nameOf(fields.level) === 'ERROR' ? (fields.status_message ?? '') : undefined,
  });
  // A table's export has a column of lists for each score.
  const columns = Object.entries(record).flatMap(([name, cell]) =>
    /^(.*tags|input|output|observations|scores|comments|tool_?call.*)$/i.test(name)
      ? []
      : asList(structureIn(cell)).map((value) => ({
          name,
          value,
          trace,
          span: isTrace ? undefined : id,
          isAverage: true,
        })),
  );
  const inside = [fields.observations, fields.scores].flatMap((list) =>
    asList(structureIn(list)).filter(isObject),
  );
  return joined([
    { spans: [span], scores: columns },
    ...inside.map((inner) => readLangfuse({ traceId: trace, level: null, ...inner })),
  ]);
}

function langfuseScore(fields: JsonObject): Score {
  const subject = fieldsOf(asObject(fields.subject));
  const type = nameOf(fields.data_type);
  return {
    name: `${nameOf(fields.name)}`,
    // The number of a category is only its place in a list.
    value:
      type === 'NUMERIC' || type === 'BOOLEAN' ? fields.value : (fields.string_value ?? asText(fields.value)),
    trace: nameOf(fields.trace_id ?? (subject.kind === 'trace' ? subject.id : subject.trace_id)),
    span: nameOf(subject.kind === 'observation' ? subject.id : fields.observation_id),
    label: labelOf(
      fields.source,
      fields.updated_at ?? fields.timestamp,
      fields.comment,
      fields.author_user_id,
    ),
  };
}

/** Runs and feedback: from the SDK or the API, or a bulk export. */
export const LANGSMITH = traceSource({
  name: 'LangSmith',
  recognises: (record) =>
    ('run_type' in record && ('trace_id' in record || 'parent_run_id' in record)) ||
    ('feedback_source' in record && 'key' in record),
  read: paged(readLangSmith),
});

function readLangSmith(record: JsonObject): Traced {
  const fields = fieldsOf(record);
  const [id, trace = fields.parent_run_id ? undefined : id] = [nameOf(fields.id), nameOf(fields.trace_id)];
  if ('feedback_source' in fields) {
    const { type, user_name } = asObject(structureIn(fields.feedback_source));
    const label = labelOf(type, fields.modified_at ?? fields.created_at, fields.comment, user_name);
    return {
      scores: [
        {
          name: `${fields.key}`,
          value: fields.score ?? fields.value,
          trace: nameOf(fields.trace_id),
          span: nameOf(fields.run_id),
          label,
        },
      ],
    };
  }
  const span = spanOf({
    ...fields,
    ...deploymentIn(asObject(structureIn(fields.extra)).metadata),
    trace,
    id,
    parent: fields.parent_run_id,
    attributes: {
      'langsmith.span.kind': fields.run_type,
      'gen_ai.prompt': structureIn(fields.inputs),
      'gen_ai.completion': fields.error ? undefined : structureIn(fields.outputs),
      'gen_ai.usage.input_tokens': fields.prompt_tokens,
      'gen_ai.usage.output_tokens': fields.completion_tokens,
      'calibrant.run.task': fields.reference_example_id,
    },
  });
  const scores = Object.entries(asObject(structureIn(fields.feedback_stats))).map(([name, stats]) => {
    const { n, avg, values } = asObject(stats);
    const [word, otherWord] = Object.keys(asObject(values));
    // Graders who disagree give no verdict, and do not make the score any less a yes or a no.
    const isSplit =
      Number(n) > 1 && (avg === null ? otherWord !== undefined : Number(avg) > 0 && Number(avg) < 1);
    return { name, value: isSplit ? undefined : (avg ?? word), trace, span: id, isAverage: true };
  });
  const children = asList(structureIn(fields.child_runs)).filter(isObject);
  return joined([
    { spans: [span], scores },
    ...children.map((child) => readLangSmith({ ...child, trace_id: trace })),
  ]);
}

/** Spans and annotations: from the client's data frames, or from the API. */
export const PHOENIX = traceSource({
  name: 'Phoenix',
  recognises: (record) =>
    valueAt(record, 'context.span_id') !== undefined ||
    'context.span_id' in record ||
    'annotator_kind' in record,
  read: paged(readPhoenix),
});

function readPhoenix(record: JsonObject): Traced {
  const at = (path: string): unknown =>
    valueAt(record, path) || valueAt(record, path.replace(/^.*\./, '')) || undefined;
  const [trace, id] = [nameOf(at('context.trace_id')), nameOf(at('context.span_id'))];
  const [word, number] = ['label', 'score'].map((part) => valueAt(record, `result.${part}`) ?? record[part]);
  const score = {
    name: asText(record.annotation_name ?? record.name) || 'label',
    value: readFlag(word) ?? ((number ?? '') === '' ? word : number),
    trace,
    span: id,
    label: labelOf(record.annotator_kind, at('updated_at'), at('result.explanation'), record.user_id),
  };
  if (!at('start_time')) return { scores: [score] };

  const attributes: JsonObject = { 'openinference.span.kind': record.span_kind };
  const flatten = (value: unknown, path: string): void => {
    const inner = /\.value$|\.content$/.test(path) ? value : structureIn(value);
    if (typeof inner !== 'object' || inner === null || path.endsWith('.metadata'))
      attributes[path.slice('attributes.'.length)] ||= inner;
    else for (const [key, item] of Object.entries(inner)) flatten(item, `${path}.${key}`);
  };
  for (const [name, value] of Object.entries(record)) if (name.startsWith('attributes')) flatten(value, name);
  const metadata = Object.entries(attributes).flatMap(([name, value]) =>
    name.startsWith('metadata.') ? [[name.slice('metadata.'.length), value]] : [],
  );
  const thrown = asList(structureIn(record.events)).findLast((event) => asObject(event).name === 'exception');
  const span = spanOf({
    ...record,
    ...deploymentIn(attributes.metadata ?? Object.fromEntries(metadata)),
    trace,
    id,
    parent: record.parent_id,
    attributes,
    error:
      record.status_code === 'ERROR'
        ? (valueAt(thrown, 'attributes.exception.message') ?? record.status_message ?? '')
        : undefined,
  });
  return { spans: [span], scores: [score] };
}

/** A record may be a page of the API's answer, with the records in a list. */
function paged(read: (record: JsonObject) => Traced): (record: JsonObject) => Traced {
  return (record) => {
    const page = record.data ?? record.runs;
    return Array.isArray(page) ? joined(page.filter(isObject).map(read)) : read(record);
  };
}

function joined(parts: Traced[]): Traced {
  return {
    spans: parts.flatMap(({ spans = [] }) => spans),
    scores: parts.flatMap(({ scores = [] }) => scores),
  };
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

/** Some exports write every cell as JSON, with its quotes. */
function nameOf(cell: unknown): string | undefined {
  return `${structureOf(cell) ?? ''}` || undefined;
}

/** LangSmith and Phoenix have no fields for these, so users keep them in the metadata. */
function deploymentIn(given: unknown): JsonObject {
  const metadata = asObject(given);
  return {
    version: firstOf(metadata, ['release', 'version', 'app_version', 'revision_id']),
    environment: firstOf(metadata, ['environment', 'env', 'deployment.environment']),
  };
}

function labelOf(giver: unknown, at: unknown, note: unknown, by: unknown): Score['label'] {
  return {
    source: GIVERS[nameOf(giver) ?? ''],
    at: nameOf(at),
    note: asText(note) || undefined,
    by: nameOf(by),
  };
}

function spanOf(
  fields: JsonObject & { trace: string | undefined; id: string | undefined; attributes: JsonObject },
): Span {
  const microseconds = (time: unknown): number | undefined =>
    Date.parse(readTime(nameOf(time) ?? '') ?? '') * 1000 || undefined;
  const resource = {
    'service.name': NO_AGENT,
    'service.version': nameOf(fields.version),
    'deployment.environment.name': nameOf(fields.environment),
  };
  return {
    traceId: fields.trace,
    spanId: fields.id,
    parentId: nameOf(fields.parent),
    name: nameOf(fields.name),
    isServer: false,
    start: microseconds(fields.start_time),
    end: microseconds(fields.end_time),
    status: fields.error === undefined ? 'ok' : 'error',
    statusMessage: fields.error,
    attributes: new Map(Object.entries(fields.attributes).filter(([, value]) => (value ?? '') !== '')),
    events: [],
    resource: new Map(Object.entries(resource)),
  };
}
