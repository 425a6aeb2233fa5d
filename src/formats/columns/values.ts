// Values that a file holds under other names than ours, which are read as generously as a table's cells.
import { nameProblem } from '../../contract/names.js';
import { quoted } from '../../contract/text.js';
import { readTime } from '../../contract/time.js';
import type { FileOptions } from '../options.js';
import { isTranscript } from '../transcripts/transcript.js';
import { Misfit, readCell } from './cells.js';
import type { Column } from './columns.js';
import { FIELDS, type Field } from './fields.js';

/** A JSON value as its field takes it: undefined when it has none, or else a Misfit. */
export function readValue(value: unknown, field: Field, options: FileOptions): unknown {
  const type = FIELDS[field];
  if (value === null || value === undefined) return undefined;
  if (field === 'result' || type === 'json') return value;
  if (typeof value === 'object')
    return type === 'list' || type === 'words' ? value : new Misfit('a single value');
  if (typeof value === 'number' && (type === 'name' || type === 'number')) return value;
  if (typeof value === 'number' && type === 'time' && readTime(value) === null) return new Misfit('a time');
  const column: Column = { index: 0, heading: field, owner: 'run', field, type, lenient: false };
  const scales = new Map([[column, Number(options.scale ?? 1)]]);
  return readCell(`${value}`, column, { decimal: options.decimal, dates: options.dates, scales });
}

/** Why a value does not bear out the guess that it is this field, if it does not. `read` is what was made of it. */
export function misfitOf(field: Field, given: unknown, read: unknown): string | undefined {
  const not = (what: string): string => `${quoted(given)} is not ${what}`;
  if (read instanceof Misfit) return not(read.expected);
  if (field === 'confidence' && !(Number(read) >= 0 && Number(read) <= 1)) return not('between 0 and 1');
  if (field === 'task' && nameProblem(`${read}`)) return not('a name');
  const isEmpty = Array.isArray(read) && read.length === 0;
  return field === 'messages' && !isEmpty && !isTranscript(read) ? not('a list of chat messages') : undefined;
}
