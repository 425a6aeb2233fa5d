// Brings one record of a JSON file under our names.
import { quoted } from '../../contract/text.js';
import { asList, asObject, isObject, type JsonObject } from '../json/object.js';
import { valueAt } from '../json/paths.js';
import type { FileOptions } from '../options.js';
import type { RawItem, Warn } from '../raw-item.js';
import { Misfit, readFlag } from './cells.js';
import { outOf, withoutRounding } from './numbers.js';
import { mappedPlan, type Plan } from './plan.js';
import { misfitOf, readValue } from './values.js';

const SHARES = ['confidence', 'runConfidence', 'relevance'];

/** The record with its fields under our names. `own` is what is taken as it stands. */
export function itemOf(
  record: JsonObject,
  { mapping, guesses, dropped }: Plan,
  options: FileOptions,
  warn: Warn,
  own = record,
): RawItem {
  const item =
    dropped.size === 0 ? own : Object.fromEntries(Object.entries(own).filter(([key]) => !dropped.has(key)));
  tidy(item, options);
  for (const [field, path] of mapping.fields) {
    const given = path === '' ? undefined : valueAt(record, path);
    const value = readValue(given, field, options);
    if (value instanceof Misfit)
      return { problem: { field, message: `${quoted(given)} is not ${value.expected}` } };
    if (value !== undefined) item[field] = value;
  }
  for (const [field, path] of guesses) {
    const given = valueAt(record, path);
    const value = item[field] === undefined ? readValue(given, field, options) : undefined;
    if (value === undefined) continue;
    if (misfitOf(field, given, value))
      warn(`values of ${quoted(path)} that do not fit "${field}" count as blank`);
    else item[field] = value;
  }
  for (const [name, path] of mapping.signals) {
    const given = valueAt(record, path);
    if (given !== undefined)
      item.signals = { ...asObject(item.signals), ...(isObject(given) ? given : { [name]: given }) };
  }
  const hasLabel = (mapping.fields.has('source') || mapping.fields.has('note')) && item.run === undefined;
  return { value: hasLabel ? withLabel(item) : item };
}

/** A posted body is taken as it is, unless the request names columns. */
export function withColumns(items: RawItem[], options: FileOptions, warn: Warn): RawItem[] {
  if (!options.columns) return items;
  const records = items.map((raw) => ('value' in raw ? raw.value : undefined));
  const plan = mappedPlan(records.filter(isObject), options);
  return items.map((raw, index) => {
    const record = records[index];
    return isObject(record) ? { ...itemOf(record, plan, options, warn), line: raw.line } : raw;
  });
}

function withLabel({ correct, source, note, ...run }: JsonObject): JsonObject {
  return correct === undefined ? run : { ...run, labels: [...asList(run.labels), { correct, source, note }] };
}

/** What a file's own fields are forgiven, and a post's are not. */
function tidy(item: JsonObject, options: FileOptions): void {
  const { correct, confidence } = item;
  if (typeof correct === 'string' || typeof correct === 'number')
    item.correct = readFlag(`${correct}`.trim()) ?? correct;
  if (options.scale && typeof confidence === 'number')
    item.confidence = outOf(confidence, Number(options.scale));
  for (const field of SHARES) if (typeof item[field] === 'number') item[field] = withoutRounding(item[field]);
  for (const event of asList(item.events)) if (isObject(event)) tidy(event, options);
}
