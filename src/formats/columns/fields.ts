// The fields that a file's columns can fill, how each is read, and the names that other tools give them.
import { Problem, quoted } from '../../contract/problem.js';
import { eventSchema, labelSchema, runSchema } from '../../contract/run.js';
import { lexicon } from '../../scoring/words.js';
import { flag } from '../options.js';

const STORED = { ...runSchema.omit({ proposed: true }).shape, ...eventSchema.shape, ...labelSchema.shape };

/** `expected` is never stored. It gives `correct`, and only where the user names it. */
export type Field = keyof typeof STORED | 'run' | 'expected';

/** How a cell is read. `text` keeps its whitespace, a `name` is trimmed, and a `word` is also lower-cased. */
const CELL_TYPES = lexicon({
  name: 'run agent id task intent version environment tool target stage event by',
  text: 'goal result expected previousFailure args output failureKey draft note',
  word: 'outcome kind status source',
  share: 'confidence relevance runConfidence',
  number: 'attempt cost policy seq matches',
  flag: 'correct control gated undated labelsOnly recovery baseline approved',
  time: 'at',
  list: 'scope hits covers',
  words: 'requires',
});

export const cellTypeOf = (field: Field) => CELL_TYPES.get(field) ?? 'json';

export const isOfRun = (field: string): boolean => Object.hasOwn(runSchema.shape, field);
export const isOfEvent = (field: string): boolean => Object.hasOwn(eventSchema.shape, field);
/** A row's time is its run's or its event's. */
export const isOfLabel = (field: string): boolean =>
  field !== 'at' && Object.hasOwn(labelSchema.shape, field);

/** A row that has none of these says nothing about how a run went. */
export const SUBSTANCE = new Set(['confidence', 'correct', 'tool', 'events', 'labels', 'messages']);

/** `Run Confidence`, `run_confidence` and `runConfidence` are one heading. */
export function keyOf(heading: string): string {
  const key = heading
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
  return key || heading.trim();
}

export const FIELD_BY_KEY = new Map(
  [...Object.keys(STORED), 'run', 'expected'].map((field) => [keyOf(field), field as Field]),
);

/** The likeliest first. `answer` is often the expected answer, and `reward` or `score` a grade, so they come last. */
const USUAL_NAMES: Partial<Record<Field, string>> = {
  correct:
    'is_correct correctness passed pass success is_success succeeded resolved is_resolved solved verdict exact_match utility grade reward reward_info.reward score',
  confidence: 'conf confidence_score certainty probability prob p_true p_correct',
  messages: 'traj trajectory transcript conversation conversations chat_history history steps contents',
  goal: 'question instruction problem_statement problem prompt query input',
  result: 'model_answer predicted_answer final_answer prediction response completion output answer',
  task: 'task_id task_name instance_id question_id problem_id',
  at: 'date timestamp datetime created_at started_at start_time',
};

/** By key, in the order in which they are tried. */
export const USUAL = new Map(
  Object.entries(USUAL_NAMES).flatMap(([field, names]) =>
    [field, ...names.split(' ')].map((name) => [keyOf(name), field as Field] as const),
  ),
);

/** Those that lie below a record's own fields. */
export const USUAL_PATHS = Object.values(USUAL_NAMES).flatMap((names) => names.match(/\S+\.\S+/g) ?? []);

export function usualFieldOf(name: string): Field | undefined {
  return USUAL.get(keyOf(name));
}

// The `columns` option, by which the user says which column or path holds which field.

/** From a field, or a signal's name, to its heading. An empty heading leaves the field out. */
export type Mapping = { fields: Map<Field, string>; signals: Map<string, string> };

export const SIGNAL_PREFIX = /^\s*signals?\./i;

export function mappingOf(pairs: string | undefined): Mapping {
  const mapping: Mapping = { fields: new Map(), signals: new Map() };
  // A comma starts a new pair only where an equals sign follows, so a heading may hold commas.
  for (const pair of pairs ? pairs.split(/,(?=[^,=]*=)/) : []) {
    const [, name = '', heading = ''] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
    const field = FIELD_BY_KEY.get(keyOf(name));
    if (SIGNAL_PREFIX.test(name)) mapping.signals.set(name.replace(SIGNAL_PREFIX, '').trim(), heading.trim());
    else if (field === 'signals' && heading !== '') {
      for (const each of heading.split(',')) mapping.signals.set(each.trim(), each.trim());
    } else if (field) mapping.fields.set(field, heading.trim());
    else {
      const example = flag('columns', 'confidence=Score,correct=Passed');
      throw new Problem(400, `${quoted(pair)} does not start with a field: write it as ${example}`);
    }
  }
  if (mapping.fields.get('expected')) mapping.fields.set('correct', '');
  return mapping;
}

/** The field that a table's heading fills without a guess: as the user says, or else by its own name. */
export function fieldOfHeading(heading: string, { fields }: Mapping): Field | undefined {
  const key = keyOf(heading);
  const named = [...fields].find(([, name]) => name !== '' && keyOf(name) === key)?.[0];
  const own = FIELD_BY_KEY.get(key);
  return named ?? (own && own !== 'expected' && !fields.has(own) ? own : undefined);
}
