// A tracing tool keeps any number of scores on a trace. One of them may be its verdict.
import { Problem, quoted } from '../../contract/problem.js';
import type { LabelSource } from '../../contract/vocabulary.js';
import { lexicon } from '../../scoring/words.js';
import { readFlag } from '../columns/cells.js';
import { mappingOf } from '../columns/fields.js';
import { asText, type JsonObject, valueAt } from '../json/object.js';
import { flag } from '../options.js';
import { namesVerdict } from '../otlp/evaluations.js';
import { type Span, spreadList, structureOf } from '../otlp/spans.js';
import { listed, type Warn } from '../raw-item.js';

/** A grade of a trace, or of one of its spans. `isAverage`: it sums up others, whose givers it does not name. */
export type Score = {
  name: string;
  value: unknown;
  trace: string | undefined;
  span?: string | undefined;
  isAverage?: boolean;
  label?: { source?: LabelSource | undefined; at?: unknown; note?: unknown; by?: unknown };
};

/** Who gave a score, in each tool's words. Any other is `external`. */
const GIVERS = lexicon<LabelSource>({ human: 'ANNOTATION app HUMAN', judge: 'EVAL model auto_eval LLM' });

export function labelOf(giver: unknown, at: unknown, note: unknown, by: unknown): Score['label'] {
  return {
    source: GIVERS.get(nameOf(giver) ?? ''),
    at: nameOf(at),
    note: asText(note) || undefined,
    by: nameOf(by),
  };
}

/** Some exports write every cell as JSON, with its quotes. */
export function nameOf(cell: unknown): string | undefined {
  return `${structureOf(cell) ?? ''}` || undefined;
}

/** An annotation of Phoenix, whose `result` may be an object, columns of a table, or its own fields. */
export function annotationOf(fields: JsonObject, trace: string | undefined, span?: string): Score {
  const [word, number, note] = ['label', 'score', 'explanation'].map(
    (part) => valueAt(fields, `result.${part}`) ?? fields[part],
  );
  const name = asText(fields.annotation_name ?? fields.name) || 'label';
  const label = labelOf(fields.annotator_kind, fields.updated_at, note, fields.user_id);
  return { name, value: readFlag(word) ?? ((number ?? '') === '' ? word : number), trace, span, label };
}

/** Phoenix's download button writes them among a span's attributes, and those of the trace on its root. */
export function annotationsOn(span: Span): Score[] {
  const on = (pattern: RegExp, id?: string): Score[] =>
    (spreadList(span, pattern) ?? []).map((fields) => annotationOf(fields, span.trace, id));
  return [
    ...on(/^((?:annotation|evaluation)s\.\d+)\.(?:annotation\.|evaluation\.)?(.+)/, span.id),
    ...on(/^trace[._]((?:annotation|evaluation)s\.\d+)\.(?:annotation\.|evaluation\.)?(.+)/),
  ];
}

/** The scores of the name that the user gives, or else of the only one that says yes or no under a verdict's name. */
export function verdictsAmong(scores: Score[], columns: string | undefined, warn: Warn): Score[] {
  const { fields, signals } = mappingOf(columns);
  if (signals.size + fields.size > Number(fields.has('correct')))
    warn('of traces, --columns can name only the score that is "correct"');
  const names = [...new Set(scores.map(({ name }) => name))];
  const grades = new Set(scores.filter(({ value }) => readFlag(value) === undefined).map(({ name }) => name));
  const fitting = names.filter((name) => !grades.has(name) && namesVerdict(name));
  const chosen = fields.get('correct') ?? (fitting.length === 1 ? fitting[0] : undefined);
  const remedy = `pass ${flag('columns', `correct=${fitting.find((name) => name !== chosen) ?? 'NAME'}`)}`;
  if (chosen && !names.includes(chosen))
    throw new Problem(422, `no score ${quoted(chosen)} among ${listed(names) || 'these traces'}; ${remedy}`);
  if (chosen && !fields.has('correct'))
    warn(
      `guessed that the score ${quoted(chosen)} is the verdict; for another, ${remedy}, with no NAME for none`,
    );
  if (chosen === undefined && names.length > 0)
    warn(`no one of the scores ${listed(names)} is plainly the verdict; to choose it, ${remedy}`);
  if (grades.has(chosen ?? ''))
    warn(`values of ${quoted(chosen)} that are neither right nor wrong give no label`);

  const read = scores
    .filter(({ name }) => name === chosen)
    .map((each) => ({ ...each, value: readFlag(each.value) }));
  const verdicts = read.filter(({ value }) => value !== undefined);
  const itemised = new Set(
    verdicts.filter(({ isAverage }) => !isAverage).map(({ trace, span }) => trace ?? span),
  );
  return verdicts.filter(({ isAverage, trace }) => !(isAverage && itemised.has(trace)));
}
