// Turns a file's items into requests.

import { LIMITS } from '../contract/limits.js';
import type { RunEvent, RunFields } from '../contract/run.js';
import { exportLines } from './export.js';
import { type ItemKind, type Refusal, withPlace } from './items.js';
import { isObject } from './json/object.js';
import { type FileItem, objectIn, type Place, type Warn } from './raw-item.js';
import { fillFromTranscript } from './transcripts/transcript.js';

/** One request's worth of a file, as JSON. `agents` are those that its items name, and undefined if one names none. */
export type Batch = { kind: ItemKind; texts: string[]; bytes: number; places: Place[]; agents: Set<unknown> };

const BATCH = { items: 2_000, bytes: 1_000_000 };
const MOST_BYTES = LIMITS.requestBytes - '[]'.length;
const TOO_LARGE = 'one event or field may be at most 16 MiB, as may a run without an id: send less of it';

/** Items of one kind keep their order. */
export async function* batchesOf(
  items: AsyncIterable<FileItem>,
  reject: (refusal: Refusal) => void,
  warn: Warn,
): AsyncGenerator<Batch> {
  const pending = new Map<ItemKind, Batch>();
  for await (const { kind, raw } of items) {
    if ('problem' in raw) reject(withPlace(raw.problem, raw));
    for await (const text of 'value' in raw ? inParts(raw.value, warn) : []) {
      const bytes = Buffer.byteLength(text);
      if (bytes > MOST_BYTES) {
        reject(withPlace({ field: null, message: TOO_LARGE }, raw));
        continue;
      }
      let batch = pending.get(kind);
      if (batch === undefined || batch.texts.length === BATCH.items || batch.bytes + bytes > BATCH.bytes) {
        if (batch) yield batch;
        batch = { kind, texts: [], bytes: 0, places: [], agents: new Set() };
        pending.set(kind, batch);
      }
      batch.texts.push(text);
      batch.bytes += bytes;
      batch.places.push({ line: raw.line, file: raw.file });
      batch.agents.add(objectIn(raw)?.agent ?? undefined);
    }
  }
  yield* pending.values();
}

/** The item as JSON, or as several that merge if it is a run that is too large for one request. A transcript cannot be split, so it is read here. */
export async function* inParts(item: unknown, warn: Warn): AsyncGenerator<string> {
  const whole = JSON.stringify(item);
  const isRun = isObject(item) && item.id !== undefined && item.run === undefined;
  if (Buffer.byteLength(whole) <= MOST_BYTES || !isRun) return yield whole;
  warn('a run over 16 MiB is sent in parts, and each counts as an item');
  const { agent, id, messages = [], events: given = [], labels = [], ...rest } = JSON.parse(whole);
  const fields: RunFields = rest;
  const { events } = fillFromTranscript(fields, given, messages, warn);
  // One more than is kept, so that the service warns.
  fields.turns &&= fields.turns.slice(0, LIMITS.runTurns + 1);
  yield* exportLines({ agent, id, fields, events: events as RunEvent[], labels });
}
