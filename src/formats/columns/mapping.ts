// The `columns` option, by which the user says which column or path holds which field.
import { Problem } from '../../contract/problem.js';
import { quoted } from '../../contract/text.js';
import { flag } from '../options.js';
import { FIELD_BY_KEY, type Field, keyOf } from './fields.js';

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
