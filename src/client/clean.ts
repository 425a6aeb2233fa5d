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

/** `read` gives undefined for a value that is not what is `expected`. */
type Rule = { expected: string; read: (value: unknown, field: string, copying: Copying) => unknown };

/** Signals have no rule, since each of them is kept or left out by itself. */
type Rules<Fields> = Record<Exclude<keyof Fields, 'signals'>, Rule>;

export type CleanEvent = Omit<PostedEvent, 'seq'>;
export type CleanRun = Omit<RunFields, 'policy' | 'gated' | 'undated' | 'decisions'> & { id?: string };
export type CleanLabel = Partial<Omit<PostedLabel, 'correct'>>;

export type Cleaner = ReturnType<typeof cleaner>;

function rule(expected: string, fits: (value: unknown) => boolean): Rule {
  return { expected, read: (value) => (fits(value) ? value : undefined) };
}

function between(least: number, most: number, expected: string, fits = Number.isFinite): Rule {
  return rule(expected, (value) => fits(value) && Number(value) >= least && Number(value) <= most);
}

function oneOf(words: readonly unknown[]): Rule {
  return rule(`one of ${words.join(', ')}`, (value) => words.includes(value));
}

function listOf({ expected, read }: Rule): Rule {
  return {
    expected: `a list, each ${expected}`,
    read: (value, field, copying) => {
      const items = Array.isArray(value) ? [...value].map((item) => read(item, field, copying)) : [undefined];
      return items.includes(undefined) ? undefined : items;
    },
  };
}

function shortened({ expected, read }: Rule): Rule {
  return { expected, read: (value, field, copying) => forSending(read(value, field, copying)) };
}

function isText(value: unknown): value is string | number {
  return typeof value === 'string' || Number.isFinite(value);
}

/** Names are the agent's own, and are not redacted. */
const name: Rule = { expected: 'text', read: (value) => (isText(value) ? storable(`${value}`) : undefined) };
const identifier: Rule = {
  expected: `a name of 1 to ${LIMITS.nameCharacters} printable characters`,
  read: (value) => (isText(value) && nameProblem(`${value}`) === null ? `${value}` : undefined),
};
const text: Rule = {
  expected: 'text',
  read: (value, field, { redact }) => (isText(value) ? redact(`${value}`, field) : undefined),
};
const json: Rule = { expected: 'JSON', read: snapshot };
const time: Rule = { expected: 'a time', read: (value) => (isText(value) && readTime(value)) || undefined };
const flag = rule('true or false', (value) => typeof value === 'boolean');
const share: Rule = {
  expected: 'between 0 and 1',
  read(value) {
    const number = typeof value === 'number' ? withoutRounding(value) : Number.NaN;
    return number >= 0 && number <= 1 ? number : undefined;
  },
};

const cost = between(0, 1e15, 'a number from 0 to 1e15');
const content = shortened(json);
const prose = shortened(text);
const turn: Rule = {
  expected: `a turn with a "text" and a "role" of ${ROLES.join(', ')}`,
  read(value, field, copying) {
    const { role, text, after = 0 } = Object(value);
    const said =
      ROLES.includes(role) && Number.isSafeInteger(after) && after >= 0
        ? prose.read(text, field, copying)
        : undefined;
    return said === undefined ? undefined : { role, text: said, after };
  },
};

const judgement: Rule = {
  expected: 'a judgement with a "score" between 0 and 1',
  read: (value, field, copying) =>
    share.read(Object(value).score, field, copying) === undefined
      ? undefined
      : { ...Object(value), reason: prose.read(Object(value).reason, field, copying) },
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
  matches: between(0, Infinity, 'a whole number from 0 up', Number.isSafeInteger),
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
        const { read, expected } = rules[field as keyof Rules<Fields>];
        const kept = read(value, field, copying);
        if (kept === undefined) throw new Error(`${quoted(value)} is not ${expected}`);
        fields[field] = kept;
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
