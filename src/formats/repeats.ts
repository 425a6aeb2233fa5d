// Rows of a file that share a run's id. Merged in silence, each would overwrite the one before it.
import { Problem, quoted } from '../contract/problem.js';
import { fingerprint } from '../scoring/calls/fingerprint.js';
import type { JsonObject } from './json/object.js';
import { type FileOptions, flag } from './options.js';
import { describePlace, type FileItem, type Items, objectIn, type Place, type Warn } from './raw-item.js';

type Row = { key: string; run: JsonObject; place: Place; mayRepeat: boolean };

/** These name the run or add to it, so they overwrite nothing. */
const ADDITIVE = new Set(['agent', 'id', 'events', 'labels', 'labelsOnly']);

/** The files' items, in order. Differing rows that share an id throw before the first, unless `repeats` says what they are. */
export async function* withRepeatsSettled(
  files: Items[],
  { repeats }: FileOptions,
  warn: Warn,
): AsyncGenerator<FileItem> {
  const ids = Float64Array.from(files.flatMap(({ ids = [] }) => ids)).sort();
  const repeated = new Set(ids.filter((id, index) => id === ids[index - 1]));
  if (repeated.size > 0 && !repeats) await compareRows(files, repeated, warn);

  const counts = new Map<string, number>();
  for (const file of files) {
    for await (const item of file.read()) {
      const row = repeats === 'attempts' && file.ids ? rowOf(item, repeated) : undefined;
      if (row) row.run.task ??= row.run.id;
      if (row?.mayRepeat) {
        const count = (counts.get(row.key) ?? 0) + 1;
        counts.set(row.key, count);
        if (count > 1) row.run.id = `${row.run.id}#${count}`;
      }
      yield item;
    }
  }
}

function rowOf({ kind, raw }: FileItem, repeated: Set<number>): Row | undefined {
  const run = (kind === 'runs' && objectIn(raw)) || {};
  if (typeof run.id !== 'string' && typeof run.id !== 'number') return undefined;
  const key = JSON.stringify([run.agent ?? null, `${run.id}`]);
  const mayRepeat = repeated.has(fingerprint(`${run.id}`.trim()));
  return { key, run, place: { line: raw.line, file: raw.file }, mayRepeat };
}

async function* repeatedRows(files: Items[], repeated: Set<number>): AsyncGenerator<Row> {
  for (const file of files.filter(({ ids }) => ids))
    for await (const item of file.read()) {
      const row = rowOf(item, repeated);
      if (row?.mayRepeat) yield row;
    }
}

async function compareRows(files: Items[], repeated: Set<number>, warn: Warn): Promise<void> {
  const latest = new Map<string, { place: Place; shape: string; values: Map<string, number> }>();
  const told = new Set<string>();
  for await (const { key, run, place } of repeatedRows(files, repeated)) {
    const fields = Object.keys(run).filter((field) => !ADDITIVE.has(field) && run[field] !== null);
    const values = new Map(fields.map((field) => [field, fingerprint(run[field])]));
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
