// Brings the caller's values into the form that is sent, and from that into the form that the service stores,
// so that the client scores what the service will score. It does by hand what the schemas do, without zod.

import { LIMITS, withoutRounding } from '../contract/limits.js';
import { nameProblem, quoted } from '../contract/problem.js';
import type { PostedEvent, PostedLabel, RunFields } from '../contract/run.js';
import { readSignals } from '../contract/signals.js';
import { forSending, startAndEnd, storable, withinTextLimit } from '../contract/text.js';
import { readTime } from '../contract/time.js';
import { ROLES } from '../contract/turns.js';
import { EVENT_KINDS, EVENT_STATUSES, LABEL_SOURCES, OUTCOMES } from '../contract/vocabulary.js';
import { type Alert, describeError } from './errors.js';
import { type Copying, type Redact, snapshot } from './snapshot.js';

/** Gives the value to keep, or throws what is wrong with it. */
type Rule = (value: unknown, field: string, copying: Copying) => unknown;

/** Signals have no rule, since each of them is kept or left out by itself. */
type Rules<Fields> = Record<Exclude<keyof Fields, 'signals'>, Rule>;

export type CleanEvent = Omit<PostedEvent, 'seq'>;
export type CleanRun = Omit<RunFields, 'policy' | 'gated' | 'undated' | 'decisions'> & { id?: string };
export type CleanLabel = Partial<Omit<PostedLabel, 'correct'>>;

export type Cleaner = ReturnType<typeof cleaner>;

function refuse(value: unknown, expected: string): never {
  throw new Error(`${quoted(value)} is not ${expected}`);
}

function between(least: number, most: number, expected: string, fits = Number.isFinite): Rule {
  return (value) =>
    fits(value) && Number(value) >= least && Number(value) <= most ? value : refuse(value, expected);
}

function oneOf(words: readonly unknown[]): Rule {
  return (value) => (words.includes(value) ? value : refuse(value, `one of ${words.join(', ')}`));
}

function listOf(rule: Rule): Rule {
  return (value, field, copying) =>
    Array.isArray(value) ? [...value].map((item) => rule(item, field, copying)) : refuse(value, 'a list');
}

function textOf(value: unknown, expected = 'text'): string {
  return typeof value === 'string' || Number.isFinite(value) ? `${value}` : refuse(value, expected);
}

const A_NAME = `a name of 1 to ${LIMITS.nameCharacters} printable characters`;

/** Names are the agent's own, and are not redacted. */
const name: Rule = (value) => storable(textOf(value));
const identifier: Rule = (value) => (nameProblem(textOf(value, A_NAME)) ? refuse(value, A_NAME) : `${value}`);
const text: Rule = (value, field, { redact }) => redact(textOf(value), field);
const prose: Rule = (value, field, copying) => forSending(text(value, field, copying));

const content: Rule = (value, field, copying) => forSending(json(value, field, copying));
const time: Rule = (value) =>
  readTime(typeof value === 'number' ? value : textOf(value, 'a time')) ?? refuse(value, 'a time');
const flag: Rule = (value) => (typeof value === 'boolean' ? value : refuse(value, 'true or false'));
const cost = between(0, 1e15, 'a number from 0 to 1e15');
const count = between(0, Infinity, 'a whole number from 0 up', Number.isSafeInteger);

function share(value: unknown): number {
  const number = typeof value === 'number' ? withoutRounding(value) : Number.NaN;
  return number >= 0 && number <= 1 ? number : refuse(value, 'between 0 and 1');
}

function json(value: unknown, field: string, copying: Copying): unknown {
  const copy = snapshot(value, field, copying);
  return copy === undefined ? refuse(value, 'JSON') : copy;
}

const turn: Rule = (value, field, copying) => {
  const { role, text, after = 0 } = Object(value);
  if (!ROLES.includes(role)) refuse(value, `a turn with a "text" and a "role" of ${ROLES.join(', ')}`);
  return { role, text: prose(text, field, copying), after: count(after, field, copying) };
};

const judgement: Rule = (value, field, copying) => {
  const { score = refuse(value, 'a judgement with a "score" between 0 and 1'), reason } = Object(value);
  const isText = typeof reason === 'string' || Number.isFinite(reason);
  return {
    ...Object(value),
    score: share(score),
    reason: isText ? prose(reason, field, copying) : undefined,
  };
};

const EVENT_RULES: Rules<CleanEvent> = {
  id: identifier,
  tool: name,
  kind: oneOf(EVENT_KINDS),
  status: oneOf(EVENT_STATUSES),
  args: content,
  output: content,
  failureKey: text,
  target: text,
  hits: listOf(text),
  matches: count,
  confidence: share,
  relevance: share,
  runConfidence: share,
  recovery: flag,
  approved: flag,
  baseline: flag,
  covers: listOf(text),
  stage: name,
  cost,
  draft: content,
  judgement,
  at: time,
  metadata: json,
};

const RUN_RULES: Rules<CleanRun> = {
  id: identifier,
  task: identifier,
  attempt: between(1, Infinity, 'a whole number from 1 up', Number.isSafeInteger),
  goal: prose,
  intent: name,
  scope: listOf(text),
  requires: listOf(oneOf(EVENT_KINDS)),
  confidence: share,
  result: content,
  turns: listOf(turn),
  judgement,
  cost,
  previousFailure: text,
  outcome: oneOf(OUTCOMES),
  control: flag,
  version: identifier,
  environment: identifier,
  at: time,
  metadata: json,
};

const LABEL_RULES: Rules<CleanLabel> = {
  event: identifier,
  source: oneOf(LABEL_SOURCES),
  note: text,
  by: identifier,
  at: time,
};

/** A faulty field is reported and left out, and the rest of its item is kept. */
export function cleaner(redact: Redact | undefined, alert: Alert) {
  const copying: Copying = {
    redact: redact ? (value, key) => storable(redact(value, key)) : storable,
    onCut: (field) =>
      alert('invalid', `"${field}" was too large or too deep, so only its start and end were kept`),
  };

  function clean<Fields>(rules: Rules<Fields>, given: unknown): Fields {
    const fields: Record<string, unknown> = {};
    for (const field of Object.keys(given ?? {})) {
      try {
        const value = (given as Record<string, unknown>)[field];
        if (value === undefined || value === null) continue;
        if (field === 'signals' && rules !== (LABEL_RULES as object)) {
          const signals = readSignals(value, (message) => alert('invalid', message));
          if (signals) fields.signals = signals;
          continue;
        }
        if (!Object.hasOwn(rules, field)) throw new Error('there is no such field');
        fields[field] = rules[field as keyof Rules<Fields>](value, field, copying);
      } catch (error) {
        // Also when `redact` threw: what it could not clear is never sent.
        alert('invalid', `"${field}" was left out: ${describeError(error)}`);
      }
    }
    return fields as Fields;
  }

  return {
    event: (given: unknown) => clean<CleanEvent>(EVENT_RULES, given),
    run: (given: unknown) => clean<CleanRun>(RUN_RULES, given),
    label: (given: unknown) => clean<CleanLabel>(LABEL_RULES, given),
  };
}

/** Cleaning has turned every value that is too long into text. */
function mayBeCut(value: unknown): value is string {
  return typeof value === 'string' && value.length > LIMITS.textCharacters;
}

/** A clean event, as the service will store it. */
export function storedEvent(event: PostedEvent): PostedEvent {
  const { args, output, draft } = event;
  if (!mayBeCut(args) && !mayBeCut(output) && !mayBeCut(draft)) return event;
  return { ...event, args: withinTextLimit(args), output: startAndEnd(output), draft: startAndEnd(draft) };
}

/** A copy of a run's clean fields, as the service will store them. */
export function storedFields(fields: RunFields): RunFields {
  const { goal, result, turns } = fields;
  return {
    ...fields,
    ...(mayBeCut(goal) && { goal: startAndEnd(goal) }),
    ...(mayBeCut(result) && { result: startAndEnd(result) }),
    ...(turns && { turns: turns.map((turn) => ({ ...turn, text: startAndEnd(turn.text) })) }),
  };
}
