// Works out from a JSON file's first records which of their fields hold ours.
import { quoted } from '../../contract/text.js';
import type { JsonObject } from '../json/object.js';
import { leavesOf, valueAt } from '../json/paths.js';
import { type FileOptions, flag } from '../options.js';
import type { Warn } from '../raw-item.js';
import { isTranscript } from '../transcripts/transcript.js';
import { readFlag } from './cells.js';
import { type Field, RUN_FIELDS, SUBSTANCE } from './fields.js';
import { countFit, type Fit, guessFields, settleGuesses, usualFieldOf } from './guesses.js';
import { listed, type Mapping, mappingOf, Unrecognised } from './mapping.js';
import { misfitOf, readValue } from './values.js';

/** `dropped` are the records' own fields that are left out. */
export type Plan = { mapping: Mapping; guesses: Map<Field, string>; dropped: Set<string> };

const NAMES = ['agent', 'id', 'task', 'version', 'environment'];
const MOST_PATHS_LISTED = 30;

/** Where the user names the paths, and nothing is guessed. */
export function mappedPlan(sample: JsonObject[], options: FileOptions): Plan {
  const mapping = mappingOf(options.columns);
  const dropped = new Set<string>(mapping.fields.keys());
  for (const [field, path] of [
    ...mapping.fields,
    ...[...mapping.signals.values()].map((path) => ['signals', path] as const),
  ]) {
    if (path !== '' && sample.length > 0 && sample.every((record) => valueAt(record, path) === undefined)) {
      const cause = `no field ${quoted(path)} among ${listed([...pathsIn(sample).keys()], MOST_PATHS_LISTED)}`;
      throw new Unrecognised(`${cause}; check ${flag('columns', `${field}=PATH`)}`);
    }
    dropped.add(path);
  }
  return { mapping, guesses: new Map(), dropped };
}

export function planOf(sample: JsonObject[], options: FileOptions, warn: Warn): Plan {
  const { mapping, dropped } = mappedPlan(sample, options);
  const keys = new Set(sample.flatMap((record) => Object.keys(record)).filter((key) => !dropped.has(key)));
  // Events and labels are ours, and are taken as they are.
  if (keys.has('run') || mapping.fields.has('run')) return { mapping, guesses: new Map(), dropped };

  const isOurs = (key: string): boolean =>
    (Object.hasOwn(RUN_FIELDS, key) || key === 'correct' || key === 'labelsOnly') &&
    !(
      NAMES.includes(key) &&
      sample.every((record) => typeof (record[key] ?? null) === 'object') &&
      sample.some((record) => record[key])
    );
  const has = (field: Field): boolean => mapping.fields.has(field) || (keys.has(field) && isOurs(field));
  const spare = [...keys].filter((key) => !isOurs(key));
  const nested = [...pathsIn(sample).keys()].filter(
    (path) => path.includes('.') && spare.includes(path.split('.')[0] ?? ''),
  );
  const guesses = checked(guessFields([...nested, ...spare], has), sample, options, warn);

  const paths = [...mapping.fields.values(), ...mapping.signals.values(), ...guesses.values()];
  const ignored = spare.filter((key) => !paths.some((path) => path === key || path.startsWith(`${key}.`)));
  const filled = [
    ...[...keys].filter(isOurs),
    ...[...mapping.fields].flatMap(([field, path]) => (path ? field : [])),
    ...guesses.keys(),
  ];
  const isPosted = keys.has('agent') && keys.has('id') && isOurs('agent');
  if (!filled.some((field) => SUBSTANCE.has(field)) && spare.length > 0 && !isPosted)
    throw unrecognised(sample);
  if (ignored.length > 0) {
    const remedy = `name them with ${flag('columns', 'FIELD=PATH')}, and those that hold other numbers with signals=PATH`;
    warn(`ignored the field${ignored.length > 1 ? 's' : ''} ${listed(ignored)}; to read more, ${remedy}`);
  }
  return { mapping, guesses, dropped: new Set([...dropped, ...spare]) };
}

function checked(
  guesses: Map<Field, string>,
  sample: JsonObject[],
  options: FileOptions,
  warn: Warn,
): Map<Field, string> {
  const fits = new Map<Field, Fit>();
  for (const [field, path] of guesses) {
    for (const given of sample.map((record) => valueAt(record, path))) {
      const value = readValue(given, field, options);
      if (value !== undefined) countFit(fits, field, misfitOf(field, given, value));
    }
  }
  return settleGuesses(guesses, fits, warn);
}

/** Each path, with a value that it holds. */
function pathsIn(sample: JsonObject[]): Map<string, unknown> {
  return new Map(sample.flatMap((record) => leavesOf(record)).filter(([, value]) => value !== null));
}

/** Names the file's fields, and the likeliest of them for each of ours. */
function unrecognised(sample: JsonObject[]): Unrecognised {
  const paths = [...pathsIn(sample)].filter(([path]) => !NAMES.includes(path));
  const holds = (path: string, fits: (value: unknown) => boolean): boolean =>
    sample.every((record) => (valueAt(record, path) ?? null) === null || fits(valueAt(record, path)));
  const isVerdict = (value: unknown): boolean =>
    typeof value !== 'object' && readFlag(`${value}`) !== undefined;
  const isShare = (value: unknown): boolean => typeof value === 'number' && value >= 0 && value <= 1;
  const likeliest = (field: Field, fits: (path: string) => boolean): string[] => {
    const fitting = paths.map(([path]) => path).filter(fits);
    const path = fitting.find((each) => usualFieldOf(each.split('.').at(-1) ?? '') === field) ?? fitting[0];
    return path === undefined ? [] : [`${field}=${path}`];
  };
  const pairs = [
    ...likeliest('messages', (path) => holds(path, isTranscript)),
    ...likeliest('confidence', (path) => holds(path, isShare) && !holds(path, isVerdict)),
    ...likeliest('correct', (path) => holds(path, isVerdict)),
  ];
  const fields = listed([...pathsIn(sample).keys()], MOST_PATHS_LISTED);
  return new Unrecognised(
    `no "confidence", "correct", "events" or "messages" among the fields ${fields}; say where they are, as in --columns ${pairs.join(',') || 'confidence=PATH,correct=PATH'}`,
  );
}
