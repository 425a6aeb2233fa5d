// The fields that a file's columns can fill, and how each is read.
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
  signals: 'json',
  cost: 'number',
  previousFailure: 'text',
  outcome: 'word',
  policy: 'number',
  control: 'flag',
  gated: 'flag',
  version: 'name',
  environment: 'name',
  at: 'time',
  metadata: 'json',
  events: 'json',
  messages: 'json',
  labels: 'json',
} as const satisfies Record<Exclude<keyof PostedRun, 'correct' | 'labelsOnly'>, CellType>;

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
  baseline: 'flag',
  covers: 'list',
  stage: 'name',
  cost: 'number',
  signals: 'json',
  draft: 'text',
  at: 'time',
  metadata: 'json',
} as const satisfies Record<keyof PostedEvent, CellType>;

export const LABEL_FIELDS = {
  correct: 'flag',
  event: 'name',
  source: 'word',
  note: 'text',
} as const satisfies Record<Exclude<keyof PostedLabel, 'at' | 'by'>, CellType>;

export const FIELDS = { run: 'name', ...RUN_FIELDS, ...EVENT_FIELDS, ...LABEL_FIELDS } as const;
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
