// The fields that a file's columns can fill, how each is read, and the names that other tools give them.
import type { PostedEvent } from '../../contract/event.js';
import type { PostedLabel } from '../../contract/label.js';
import type { PostedRun } from '../../contract/run.js';

/** How a cell is read. `text` keeps its whitespace, a `name` is trimmed, and a `word` is also lower-cased. */
export type CellType =
  'text' | 'name' | 'word' | 'share' | 'number' | 'flag' | 'time' | 'list' | 'words' | 'json';

export const RUN_FIELDS = {
  agent: 'name',
  id: 'name',
  task: 'name',
  attempt: 'number',
  goal: 'text',
  intent: 'name',
  scope: 'list',
  requires: 'words',
  confidence: 'share',
  result: 'text',
  turns: 'json',
  signals: 'json',
  cost: 'number',
  previousFailure: 'text',
  outcome: 'word',
  policy: 'number',
  control: 'flag',
  gated: 'flag',
  decisions: 'json',
  judgement: 'json',
  undated: 'flag',
  version: 'name',
  environment: 'name',
  at: 'time',
  metadata: 'json',
  events: 'json',
  messages: 'json',
  labels: 'json',
  labelsOnly: 'flag',
} as const satisfies Record<Exclude<keyof PostedRun, 'correct' | 'proposed'>, CellType>;

export const EVENT_FIELDS = {
  seq: 'number',
  id: 'name',
  tool: 'name',
  kind: 'word',
  status: 'word',
  args: 'text',
  output: 'text',
  failureKey: 'text',
  target: 'name',
  hits: 'list',
  matches: 'number',
  confidence: 'share',
  relevance: 'share',
  runConfidence: 'share',
  recovery: 'flag',
  approved: 'flag',
  baseline: 'flag',
  covers: 'list',
  stage: 'name',
  cost: 'number',
  signals: 'json',
  draft: 'text',
  judgement: 'json',
  at: 'time',
  metadata: 'json',
} as const satisfies Record<keyof PostedEvent, CellType>;

export const LABEL_FIELDS = {
  correct: 'flag',
  event: 'name',
  source: 'word',
  note: 'text',
  by: 'name',
} as const satisfies Record<Exclude<keyof PostedLabel, 'at'>, CellType>;

/** `expected` is never stored. It gives `correct`, and only where the user names it. */
export const FIELDS = {
  run: 'name',
  expected: 'text',
  ...RUN_FIELDS,
  ...EVENT_FIELDS,
  ...LABEL_FIELDS,
} as const;
export type Field = keyof typeof FIELDS;

/** A row that has none of these says nothing about how a run went. */
export const SUBSTANCE: ReadonlySet<string> = new Set([
  'confidence',
  'correct',
  'tool',
  'events',
  'labels',
  'messages',
]);

/** `Run Confidence`, `run_confidence` and `runConfidence` are one heading. */
export function keyOf(heading: string): string {
  const key = heading
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
  return key || heading.trim();
}

export const FIELD_BY_KEY = new Map(Object.keys(FIELDS).map((field) => [keyOf(field), field as Field]));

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
