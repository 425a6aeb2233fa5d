// The limit on a run's size. A run is measured as an export would write it, so that whatever was
// stored can be imported again.

import { LIMITS } from '../../contract/limits.js';
import type { PostedLabel, RunEvent, RunFields } from '../../contract/run.js';
import type { Refusal } from '../../formats/items.js';
import { countValues } from '../../formats/json/parse.js';

export type RunSize = {
  fields: RunFields | null;
  events: ReadonlyMap<string, RunEvent>;
  fieldBytes: number;
  /** Of the events already stored, and of those added or amended since. */
  eventBytes: number;
  addedBytes: number;
  /** The JSON of the events added or amended, by id. It is stored as it was measured, which spares writing it twice. */
  eventJson: Map<string, string>;
};

const RUN_FULL = `a run holds at most ${LIMITS.runBytes / 2 ** 20} MiB: start another run, or send less metadata`;
const UNEXPORTABLE =
  'as it would be stored, this is too near the limits of a request to be imported again after an export: send less of it';

/** The `seq` that an export gives to an event without one. */
const SEQ_BYTES = `"seq":${Number.MAX_SAFE_INTEGER},`.length;

/** What a line of an export adds to its one entry: names, brackets, an id, a `seq` and a time. */
const LINE_EXTRAS = { bytes: 2_000, values: 20 };

/** Counts these events and the item's fields into the run's size, unless they do not fit. Labels need no room. */
export function takeRoom(
  run: RunSize,
  events: RunEvent[],
  fields: RunFields | null,
  labels: PostedLabel[],
): Refusal | null {
  let { addedBytes, fieldBytes } = run;
  const written = events.map((event) => ({ event, json: JSON.stringify(event) }));
  for (const { event, json } of written) {
    const bytes = bytesOfEvent(event, json);
    const first = run.events.get(event.id);
    if (bytes === Number.POSITIVE_INFINITY) return { field: 'events', message: UNEXPORTABLE };
    addedBytes += bytes - (first ? bytesOfEvent(first) : 0);
  }
  for (const field in fields) {
    const bytes = bytesOfField(fields, field);
    if (bytes === Number.POSITIVE_INFINITY) return { field, message: UNEXPORTABLE };
    fieldBytes += bytes - bytesOfField(run.fields, field);
  }
  if (labels.some((label) => bytesOf(JSON.stringify(label)) === Number.POSITIVE_INFINITY))
    return { field: 'labels', message: UNEXPORTABLE };

  const eventBytes = run.eventBytes + addedBytes;
  const isOver = eventBytes + fieldBytes > LIMITS.runBytes;
  if (addedBytes > run.addedBytes && (isOver || eventBytes > LIMITS.eventBytes))
    return { field: 'events', message: RUN_FULL };
  if (fieldBytes > run.fieldBytes && isOver) return { field: null, message: RUN_FULL };
  run.addedBytes = addedBytes;
  run.fieldBytes = fieldBytes;
  for (const { event, json } of written) run.eventJson.set(event.id, json);
  return null;
}

function bytesOfEvent(event: RunEvent, json = JSON.stringify(event)): number {
  return bytesOf(json) + ','.length + (event.seq === undefined ? SEQ_BYTES : 0);
}

function bytesOfField(fields: RunFields | null, field: string): number {
  const value = fields?.[field as keyof RunFields];
  return value === undefined ? 0 : `"${field}":,`.length + bytesOf(JSON.stringify(value));
}

/** Infinite for what no request could hold. JSON can grow on its way in, as 1e20 does to 21 digits. */
function bytesOf(json: string): number {
  const bytes = Buffer.byteLength(json);
  const mostValues = LIMITS.requestValues - LINE_EXTRAS.values;
  const fits =
    bytes <= LIMITS.requestBytes - LINE_EXTRAS.bytes &&
    (bytes <= mostValues || countValues(json) <= mostValues);
  return fits ? bytes : Number.POSITIVE_INFINITY;
}
