// What to tell the user of a file whose columns are not understood.
import { quoted } from '../../contract/problem.js';
import type { Records } from '../containers/records.js';
import { asList, asObject, type JsonObject, leavesOf, valueAt } from '../json/object.js';
import { flag } from '../options.js';
import { listed, placed, Unrecognised } from '../raw-item.js';
import { Misfit, readCell } from './cells.js';
import { FIELD_BY_KEY, type Field, isOfEvent, keyOf } from './fields.js';
import { type Column, unlikeField } from './survey.js';

const MOST_NAMES_LISTED = 30;

/** A column is suggested only if its name is like one of these, and its values fit too. */
const HINTS: [Field, RegExp][] = [
  ['messages', /traj|messag|histor|steps|convers|transcript|chat|dialog/i],
  ['confidence', /conf|prob(?!lem)|certain|^p(_|$)/i],
  ['correct', /correct|pass|succe|solved|verdict|reward|grade|score|match|accura|^(ok|acc|em)$/i],
  ['result', /pred|output|respons|(model|final)_?answer/i],
  ['expected', /expected|gold|truth|^(y_)?true|target|reference/i],
];

export function nothingKnown({ table }: Records, first: JsonObject[]): Unrecognised {
  const names = table?.headings ?? pathsIn(first);
  const found = new Map<Field, string>();
  for (const [field, hint] of HINTS) {
    const name = names.find(
      (path) =>
        !path.includes('.0.') &&
        hint.test(path.replace(/^.*\./, '')) &&
        ![...found.values()].includes(path) &&
        holds(first, path, field),
    );
    if (name !== undefined) found.set(field, name);
  }
  if (found.has('correct') || !found.has('result') || !found.has('expected'))
    for (const field of ['result', 'expected'] as const) found.delete(field);
  const pairs = [...found].map((pair) => pair.join('=')).join(',') || 'confidence=NAME,correct=NAME';
  const lacking = table
    ? '"confidence" or "correct" column'
    : '"confidence", "correct", "events" or "messages"';
  return new Unrecognised(
    placed(
      table ?? {},
      `no ${lacking} among ${listed(names, MOST_NAMES_LISTED)}; say where they are, as in ${flag('columns', pairs)}`,
    ),
  );
}

export function missingColumn(
  { name, field }: Column,
  { table }: Records,
  first: JsonObject[],
): Unrecognised {
  const names = listed(table?.headings ?? pathsIn(first), MOST_NAMES_LISTED);
  const cause = `no ${table ? 'column' : 'field'} ${quoted(name)} among ${names}`;
  return new Unrecognised(placed(table ?? {}, `${cause}; check ${flag('columns', `${field}=NAME`)}`));
}

export function ignoredNames(ignored: string[], { table }: Records, first: JsonObject[]): string {
  const paths = first.flatMap((record) => leavesOf(record)).map(([path]) => path);
  const names = new Set([...ignored, ...paths.filter((path) => ignored.includes(path.replace(/\..*/, '')))]);
  const hint =
    table && ignored.some((name) => isOfEvent(FIELD_BY_KEY.get(keyOf(name)) ?? ''))
      ? 'rows are events only beside a "run" column and a "seq" or "tool" column'
      : `name them with ${flag('columns', 'FIELD=NAME')}, and those that hold other numbers with signals=NAME`;
  return `ignored the ${table ? 'column' : 'field'}${names.size > 1 ? 's' : ''} ${listed([...names])}; to read more, ${hint}`;
}

/** With the fields of a list's first entry. */
function pathsIn(records: JsonObject[]): string[] {
  const leaves = records.flatMap((record) => leavesOf(record)).filter(([, value]) => value !== null);
  const inside = leaves.flatMap(([path, value]) =>
    Object.keys(asObject(asList(value)[0])).map((key) => `${path}.0.${key}`),
  );
  return [...new Set([...leaves.map(([path]) => path), ...inside])];
}

function holds(records: JsonObject[], path: string, field: Field): boolean {
  const values = records
    .map((record) => readCell(valueAt(record, path), { field }))
    .filter((value) => value !== undefined);
  return (
    values.some((value) => JSON.stringify(value) !== '[]') &&
    values.every((value) => !(value instanceof Misfit || unlikeField({ field }, value)))
  );
}
