// The records of a JSON file, as runs, events and labels.

import { isObject, type JsonObject } from '../json/object.js';
import { valueAt } from '../json/paths.js';
import type { FileOptions } from '../options.js';
import { type ItemKind, type Items, positionalId, type RawItem, type Warn } from '../raw-item.js';
import { openTraces } from '../sources/traces.js';
import { readMessage } from '../transcripts/messages.js';
import { SUBSTANCE } from './fields.js';
import { usualFieldOf } from './guesses.js';
import { mappingOf } from './mapping.js';
import { planOf } from './plan.js';
import { itemOf } from './renaming.js';

export type Records = () => AsyncIterable<RawItem>;

const SAMPLE = { records: 200, characters: 4_000_000 };

/** A file may mix runs, events and labels. `digest` gives a hash of the file. */
export async function openRecords(
  records: Records,
  digest: () => Promise<string>,
  options: FileOptions,
  warn: Warn,
): Promise<Items> {
  const sample = await sampleOf(records, options);
  if (sample.some((record) => 'resourceSpans' in record)) return openTraces(records, warn);
  if (sample.length > 0 && sample.every(isMessage))
    return openRecords(asOneRun(records), digest, options, warn);
  const plan = planOf(sample, options, warn);
  let fingerprint: string | undefined;
  return {
    mayShareIds: sample.some((record) => 'id' in record) || plan.mapping.fields.has('id'),
    async *read() {
      let position = 0;
      for await (const record of records()) {
        position++;
        const raw =
          'value' in record && isObject(record.value)
            ? { ...itemOf(record.value, plan, options, warn), line: record.line }
            : record;
        const value = 'value' in raw && isObject(raw.value) ? raw.value : null;
        const kind = value ? kindOf(value) : 'runs';
        // So that importing the file again, or sending a batch again after an outage, changes nothing.
        if (value && lacksIdentity(kind, value)) {
          fingerprint ??= await digest();
          warn('items without an id are known by their file and position: an edited copy would count again');
          value.id = positionalId(fingerprint, position);
        }
        yield { kind, raw };
      }
    },
  };
}

/** The first records, and after them the first to have each field that is looked for and that they lack. */
export async function sampleOf(records: Records, options: FileOptions): Promise<JsonObject[]> {
  const { fields, signals } = mappingOf(options.columns);
  let missing = [...fields.values(), ...signals.values()].filter((path) => path !== '');
  const sample: JsonObject[] = [];
  let characters = 0;
  let hasSubstance = missing.length > 0;
  for await (const record of records()) {
    if (!('value' in record) || !isObject(record.value)) continue;
    const { value } = record;
    const isFull = sample.length >= SAMPLE.records || characters >= SAMPLE.characters;
    if (isFull && hasSubstance && missing.length === 0) break;
    const left = missing.filter((path) => valueAt(value, path) === undefined);
    const substantial = Object.keys(value).some(
      (key) => SUBSTANCE.has(usualFieldOf(key) ?? key) || key === 'resourceSpans',
    );
    if (!isFull || left.length < missing.length || (substantial && !hasSubstance)) sample.push(value);
    if (!isFull) characters += JSON.stringify(value).length;
    missing = left;
    hasSubstance ||= substantial;
  }
  return sample;
}

function isMessage(record: JsonObject): boolean {
  return (
    !Object.keys(record).some((key) => SUBSTANCE.has(usualFieldOf(key) ?? key)) &&
    readMessage(record).role !== undefined
  );
}

/** A file that is a transcript itself. */
function asOneRun(records: Records): Records {
  return async function* () {
    const messages: unknown[] = [];
    for await (const record of records()) {
      if ('value' in record) messages.push(record.value);
      else yield record;
    }
    yield { value: { messages } };
  };
}

/** Events and labels name their run, and a run does not. */
function kindOf(value: Record<string, unknown>): ItemKind {
  if (
    (value.run ?? null) === null ||
    'events' in value ||
    ('messages' in value && !('tool' in value || 'seq' in value))
  )
    return 'runs';
  if ('correct' in value) return 'tool' in value || 'confidence' in value ? 'runs' : 'labels';
  return 'events';
}

/** A label needs none: it is known by what it says. */
function lacksIdentity(kind: ItemKind, { id, seq }: Record<string, unknown>): boolean {
  const identity = kind === 'events' ? (id ?? seq) : id;
  return kind !== 'labels' && (identity ?? null) === null;
}
