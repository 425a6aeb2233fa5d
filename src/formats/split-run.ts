// A run that is too large for one request, such as a day's session log, as several that merge.
import type { RunEvent } from '../contract/event.js';
import { LIMITS } from '../contract/limits.js';
import type { RunFields } from '../contract/run.js';
import { exportLines } from './export.js';
import { isObject } from './json/object.js';
import type { Warn } from './raw-item.js';
import { fillFromTranscript } from './transcripts/transcript.js';

export function fitsRequest(json: string): boolean {
  return Buffer.byteLength(json) + '[]'.length <= LIMITS.requestBytes;
}

/** The item as JSON: whole if that fits or if it is no run with an id. A transcript cannot be split, so it is read here. */
export async function* inParts(item: unknown, warn: Warn): AsyncGenerator<string> {
  const whole = JSON.stringify(item);
  if (fitsRequest(whole) || !isObject(item) || item.id === undefined || item.run !== undefined)
    return yield whole;
  warn('a run over 16 MiB is sent in parts, and each counts as an item');
  const { agent, id, messages = [], events: given = [], labels = [], ...rest } = JSON.parse(whole);
  const fields: RunFields = rest;
  const { events } = fillFromTranscript(fields, given, messages, warn);
  // One more than is kept, so that the service warns.
  fields.turns &&= fields.turns.slice(0, LIMITS.runTurns + 1);
  yield* exportLines({ agent, id, fields, events: events as RunEvent[], labels });
}
