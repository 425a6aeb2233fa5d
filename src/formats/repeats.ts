// Rows of a file that share a run's id. Merged in silence, each would overwrite the one before it.
import { createHash } from 'node:crypto';
import { Problem } from '../contract/problem.js';
import { quoted } from '../contract/text.js';
import { isObject, type JsonObject } from './json/object.js';
import { type FileOptions, flag } from './options.js';
import { describePlace, type FileItem, type Items, type Place, type Warn } from './raw-item.js';

type Row = { key: string; run: JsonObject; place: Place };

/** These name the run or add to it, so they overwrite nothing. */
const ADDITIVE = new Set(['agent', 'id', 'events', 'labels', 'labelsOnly']);

/** The files' items, in order. Differing rows that share an id throw before the first, unless `repeats` says what they are. */
export async function* withRepeatsSettled(
  files: Items[],
  { repeats }: FileOptions,
  warn: Warn,
): AsyncGenerator<FileItem> {
  const suspects = files.filter(({ mayShareIds }) => mayShareIds && repeats !== 'updates');
  // Nearly every file is spared a reading by this.
  const noneRepeat = suspects.length === 1 && suspects[0]?.idsDiffer;
  const repeated = await repeatedKeys(noneRepeat ? [] : suspects);
  if (repeated.size > 0 && !repeats) await compareRows(suspects, repeated, warn);

  const counts = new Map<string, number>();
  for (const file of files) {
    for await (const item of file.read()) {
      const row = repeats === 'attempts' && file.mayShareIds ? rowOf(item) : undefined;
      if (row) row.run.task ??= row.run.id;
      if (row && repeated.has(hashOf(row.key))) {
        const count = (counts.get(row.key) ?? 0) + 1;
        counts.set(row.key, count);
        if (count > 1) row.run.id = `${row.run.id}#${count}`;
      }
      yield item;
    }
  }
}

function rowOf({ kind, raw }: FileItem): Row | undefined {
  if (kind !== 'runs' || !('value' in raw) || !isObject(raw.value)) return undefined;
  const { agent = null, id } = raw.value;
  if (typeof id !== 'string' && typeof id !== 'number') return undefined;
  return { key: JSON.stringify([agent, `${id}`]), run: raw.value, place: { line: raw.line, file: raw.file } };
}

async function* rowsOf(files: Items[]): AsyncGenerator<Row> {
  for (const file of files) {
    for await (const item of file.read()) {
      const row = rowOf(item);
      if (row) yield row;
    }
  }
}

function hashOf(text: string): number {
  return createHash('sha1').update(text).digest().readUIntBE(0, 6);
}

/** As hashes, so that a row costs eight bytes. */
async function repeatedKeys(files: Items[]): Promise<Set<number>> {
  const hashes: number[] = [];
  for await (const { key } of rowsOf(files)) hashes.push(hashOf(key));
  return new Set(
    Float64Array.from(hashes)
      .sort()
      .filter((hash, index, all) => hash === all[index - 1]),
  );
}

async function compareRows(files: Items[], repeated: Set<number>, warn: Warn): Promise<void> {
  const latest = new Map<string, { place: Place; shape: string; values: Map<string, number> }>();
  const told = new Set<string>();
  for await (const { key, run, place } of rowsOf(files)) {
    if (!repeated.has(hashOf(key))) continue;
    const fields = Object.keys(run).filter((field) => !ADDITIVE.has(field) && run[field] !== null);
    const values = new Map(fields.map((field) => [field, hashOf(JSON.stringify(run[field]) ?? '')]));
    const shape = fields.toSorted().join();
    const earlier = latest.get(key);
    latest.set(key, { place, shape, values: new Map([...(earlier?.values ?? []), ...values]) });
    if (!earlier) continue;

    const differing = fields.find(
      (field) => (earlier.values.get(field) ?? values.get(field)) !== values.get(field),
    );
    const both = `${describePlace(place) || 'an item'} has the id ${quoted(run.id)} of ${describePlace(earlier.place) || 'an earlier one'}`;
    const remedy = `if each is an attempt at one task, pass ${flag('repeats', 'attempts')}`;
    // Rows of a table have the same fields, or each its own verdict. A later line of a log adds other fields.
    const alike = shape === earlier.shape || (values.has('correct') && earlier.values.has('correct'));
    if (differing && alike)
      throw new Problem(
        422,
        `${both}, and another "${differing}"; ${remedy}; to let the last count, "updates"`,
      );
    const effect = differing ? `its "${differing}" replaces the earlier one` : 'such rows count as one run';
    const addsOnly = 'events' in run || 'labels' in run;
    if (told.has(effect) || (!differing && (addsOnly || !alike))) continue;
    told.add(effect);
    warn(`${both}, and ${effect}; ${remedy}`);
  }
}
