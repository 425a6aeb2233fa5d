// Many agents post only a tool and its arguments. What the call acts on is then read from those.

import { LIMITS } from '../../contract/limits.js';
import type { RunEvent } from '../../contract/run.js';
import { cut, excerpt } from '../../contract/text.js';
import { LONGEST_NAME, LONGEST_PATH } from '../parameters.js';
import { looseJson } from '../results/loose-json.js';

const PLACE_KEY = /(?:path|file|file_?name|url|uri|table|table_?name|page|title|symbol|entity)$/i;
const RECORD_KEY = /(?:^|_)(?:id|number|key|email)$|[a-z](?:Id|ID|Number)$/;
const QUERY_KEY = /^(?:q|query|pattern|name|term|keyword)$/i;

function asName(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' && value.length <= LONGEST_NAME ? value : undefined;
}

/** The names that the run has met so far. */
type Known = ReadonlyMap<string, unknown>;

/** Among several, a name that the run has met wins, then the least key: a database may reorder the keys. */
function valueUnder(args: object, pattern: RegExp, known: Known): string | undefined {
  let best: { rank: string; name: string } | undefined;
  for (const [key, value] of Object.entries(args)) {
    // A number is a name only as a record's key: `{"page": 2}` names nothing.
    const name = asName(typeof value === 'number' && pattern === RECORD_KEY ? String(value) : value);
    if (!name || !pattern.test(key)) continue;
    const rank = `${known.has(name) ? 0 : 1}${key}`;
    if (!best || rank < best.rank) best = { rank, name };
  }
  return best?.name;
}

/** The one file, page, symbol or record that a call's arguments name, if they do. */
export function nameInArguments(value: unknown, isQuery: boolean, known: Known): string | undefined {
  if (typeof value !== 'object' || value === null) {
    const name = asName(value);
    return name && !/\s/.test(name) ? name : undefined;
  }
  if (Array.isArray(value)) return value.length === 1 ? asName(value[0]) : undefined;
  const query = isQuery ? valueUnder(value, QUERY_KEY, known) : undefined;
  return query ?? valueUnder(value, PLACE_KEY, known) ?? valueUnder(value, RECORD_KEY, known);
}

/** Fields that differ between two tries of one call: its id, and what the model says of its purpose. */
const INCIDENTAL_KEY = /^(?:(?:tool_?)?(?:call|use)_?id|explanation|reasoning|thought)$/i;
/** Indentation is left alone, since mending it may be the point of the next try. */
const SPARE_SPACES = /(?<=\S)[ \t]{2,}/g;

function evenlySpaced(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return (value.includes('  ') ? value.replace(SPARE_SPACES, ' ') : value).trim();
}

/** Arguments as a value, where they came as JSON in a string. A text past the limit stays text, so that all of it counts. */
export function parsedArguments(args: unknown): unknown {
  return typeof args === 'string' && args.length > LIMITS.textCharacters ? args : looseJson(args);
}

/** What tells one call of a tool from another. The spacing of an edit is its content. */
export function comparableArguments(args: unknown, keepsSpacing: boolean): unknown {
  const even = (value: unknown): unknown => (keepsSpacing ? value : evenlySpaced(value));
  if (typeof args !== 'object' || args === null || Array.isArray(args)) return even(args);
  const isIncidental = (key: string): boolean =>
    INCIDENTAL_KEY.test(key) || (key === 'description' && 'command' in args);
  const entries = Object.entries(args);
  if (entries.every(([key, value]) => !isIncidental(key) && even(value) === value)) return args;
  return Object.fromEntries(
    entries.flatMap(([key, value]) => (isIncidental(key) ? [] : [[key, even(value)]])),
  );
}

/** Arguments or output as text. JSON keys are sorted, so that equal values read the same. */
export function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (typeof value === 'string') return value;
  return JSON.stringify(value, (_, item: unknown) =>
    typeof item === 'object' && item !== null && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );
}

/** Whether the call was asked anything at all: `""`, `{}` and `[]` ask nothing. */
export function hasArguments(args: unknown): boolean {
  if (typeof args === 'object' && args !== null) return Object.keys(args).length > 0;
  return args !== undefined && args !== null && args !== '';
}

/** The characters in a request's values, whether it came as text or as JSON. */
export function sizeOf(args: unknown): number {
  if (args === undefined || args === null) return 0;
  if (typeof args !== 'object') return String(args).length;
  let size = 0;
  for (const value of Object.values(args)) size += sizeOf(value);
  return size;
}

// An event's texts and lists may be megabytes long. Scoring reads only a bounded part of each, so that
// the state of the largest run stays small.

/** A copy, since in V8 a slice keeps the whole of its text in memory. */
export function startOf(text: string, characters: number): string {
  return cut(text, characters) === text ? text : structuredClone(excerpt(text, characters));
}

/** Of a long name, the end says which thing it is. */
export function endOf(name: string): string {
  return name.length > LONGEST_PATH ? structuredClone(name.slice(-LONGEST_PATH).toWellFormed()) : name;
}

/** The event with its `tool`, `stage` and `target` cut short. Nearly always that is the event itself. */
export function withShortNames(event: RunEvent): RunEvent {
  const { tool = '', stage = '', target = '' } = event;
  const most = LIMITS.nameCharacters;
  if (tool.length <= most && stage.length <= most && target.length <= LONGEST_PATH) return event;
  return {
    ...event,
    tool: event.tool && startOf(tool, most),
    stage: event.stage && startOf(stage, most),
    target: event.target && endOf(target),
  };
}
