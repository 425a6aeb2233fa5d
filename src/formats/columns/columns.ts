// Decides what each column of a table holds.
import { Problem } from '../../contract/problem.js';
import { quoted } from '../../contract/text.js';
import { flag } from '../options.js';
import type { Warn } from '../raw-item.js';
import {
  type CellType,
  EVENT_FIELDS,
  FIELD_BY_KEY,
  FIELDS,
  type Field,
  keyOf,
  LABEL_FIELDS,
  RUN_FIELDS,
  SUBSTANCE,
} from './fields.js';
import { guessFields } from './guesses.js';
import { listed, type Mapping, SIGNAL_PREFIX, Unrecognised } from './mapping.js';

/** A column that is read: where it stands, and which field of a row's run, event or label it fills. */
export type Column = {
  index: number;
  heading: string;
  owner: 'run' | 'event' | 'label';
  field: Field;
  type: CellType;
  /** Files were once read without this column, so it never rejects a row or changes a row's id. */
  lenient: boolean;
  guessed?: boolean;
  /** The name of the one signal that it holds. */
  signal?: string;
};

export type Table = { headings: string[]; line: number; columns: Column[]; rowsAreEvents: boolean };

/** Says which field a heading stands for, if any. */
export type Naming = Mapping & { fieldOf: (heading: string) => Field | undefined };

const LENIENT: ReadonlySet<Field> = new Set(['result', 'signals', 'draft', 'messages', 'gated']);
const ROW_COUNTER = /^([^\p{L}\p{N}]*|index|idx|row|no|nr|unnamed\d+)$/u;

/** The fields' own names, overlaid with the user's. */
export function namingOf(mapping: Mapping): Naming {
  const fields = new Map([...FIELD_BY_KEY].filter(([, field]) => !mapping.fields.has(field)));
  for (const heading of mapping.signals.values()) fields.delete(keyOf(heading));
  for (const [field, heading] of mapping.fields)
    if (heading !== '' || field === 'id') fields.set(keyOf(heading), field);
  return { ...mapping, fieldOf: (heading) => fields.get(keyOf(heading)) };
}

/** The table whose header is on `line`. Its guessed columns have yet to be checked against their values. */
export function tableOf(headings: string[], line: number, naming: Naming): Table {
  const positions = positionsOf(headings, line, naming);
  const rowsAreEvents = positions.has('run') && (positions.has('seq') || positions.has('tool'));
  const table: Table = { headings, line, columns: [], rowsAreEvents };
  function add(field: Field, index: number, more?: Partial<Column>): void {
    const owner = field in LABEL_FIELDS ? 'label' : rowsAreEvents && field in EVENT_FIELDS ? 'event' : 'run';
    const lenient = LENIENT.has(field) || (field === 'cost' && !rowsAreEvents);
    if (owner === 'run' && !(field in RUN_FIELDS)) return;
    table.columns.push({
      index,
      heading: headings[index] ?? '',
      owner,
      field,
      type: FIELDS[field],
      lenient,
      ...more,
    });
  }

  for (const [field, index] of positions) {
    if (field !== 'run') add(field, index);
    else if (rowsAreEvents || !positions.has('id')) add('id', index, { owner: 'run' });
  }
  for (const [signal, index] of signalsOf(headings, line, naming)) add('signals', index, { signal });
  if (rowsAreEvents) return table;

  const spare = ignoredIn(table).map((index) => headings[index] ?? '');
  for (const [field, heading] of guessFields(
    spare,
    (field) => positions.has(field) || naming.fields.has(field),
  ))
    add(field, headings.indexOf(heading), { lenient: true, guessed: true });
  return table;
}

/** Positions of the columns that are passed over, apart from row counters. */
export function ignoredIn({ headings, columns }: Table): number[] {
  const read = new Set(columns.map(({ index }) => index));
  return headings.flatMap((heading, index) =>
    read.has(index) || ROW_COUNTER.test(keyOf(heading)) ? [] : index,
  );
}

const REMEDY = `name the columns with ${flag('columns', 'confidence=Score,correct=Passed')}`;

export function requireSubstance(table: Table): void {
  const { headings, columns, line } = table;
  if (columns.some(({ field }) => SUBSTANCE.has(field))) return;
  if (columns.length > 0 && ignoredIn(table).length === 0 && !columns.some(({ guessed }) => guessed)) return;
  throw new Unrecognised(
    `line ${line}: no "confidence" or "correct" column among ${listed(headings)}; ${REMEDY}`,
  );
}

export function warnOfIgnored(table: Table, warn: Warn): void {
  const ignored = ignoredIn(table).map((index) => table.headings[index] ?? '');
  if (ignored.length === 0) return;
  const hint = ignored.some((heading) => (FIELD_BY_KEY.get(keyOf(heading)) ?? '') in EVENT_FIELDS)
    ? 'rows are events only beside a "run" column and a "seq" or "tool" column'
    : `${REMEDY}, and those that hold other numbers with signals=NAME`;
  warn(`ignored the column${ignored.length > 1 ? 's' : ''} ${listed(ignored)}; to read more, ${hint}`);
}

function positionsOf(headings: string[], line: number, naming: Naming): Map<Field, number> {
  const positions = new Map<Field, number>();
  for (const [index, heading] of headings.entries()) {
    const field = naming.fieldOf(heading);
    if (!field) continue;
    const earlier = positions.get(field);
    if (earlier !== undefined) {
      const both = `columns ${earlier + 1} and ${index + 1} both hold "${field}"`;
      throw new Problem(422, `line ${line}: ${both}; rename or remove one`);
    }
    positions.set(field, index);
  }
  for (const [field, heading] of naming.fields)
    if (!positions.has(field) && heading !== '') throw missing(field, heading, headings, line);
  return positions;
}

/** Those that the user names, and those headed as pandas flattens them: `signals.logprob`. */
function signalsOf(headings: string[], line: number, { signals }: Mapping): Map<string, number> {
  const positions = new Map<string, number>();
  for (const [index, heading] of headings.entries())
    if (SIGNAL_PREFIX.test(heading)) positions.set(heading.replace(SIGNAL_PREFIX, ''), index);
  for (const [signal, wanted] of signals) {
    const index = headings.findIndex((heading) => keyOf(heading) === keyOf(wanted));
    if (index < 0) throw missing('signals', wanted, headings, line);
    positions.set(signal, index);
  }
  return positions;
}

function missing(field: Field, heading: string, headings: string[], line: number): Problem {
  const cause = `no column ${quoted(heading)} among ${listed(headings)}`;
  return new Unrecognised(`line ${line}: ${cause}; check ${flag('columns', `${field}=HEADING`)}`);
}
