import { type ItemKind, type Refusal, withPlace } from './items.js';
import type { FileItem, Place, Warn } from './raw-item.js';
import { fitsRequest, inParts } from './split-run.js';

/** One request's worth of a file. */
export type Batch = {
  kind: ItemKind;
  body: string;
  places: Place[];
  /** The `agent` of each item, once each. Undefined where an item names none. */
  agents: Set<unknown>;
};

const BATCH = { items: 2_000, bytes: 1_000_000 };
const TOO_LARGE = 'one event or field may be at most 16 MiB, as may a run without an id: send less of it';

type Pending = { texts: string[]; bytes: number; places: Place[]; agents: Batch['agents'] };

async function* textsOf(
  items: AsyncIterable<FileItem>,
  reject: (refusal: Refusal) => void,
  warn: Warn,
): AsyncGenerator<{ kind: ItemKind; text: string; raw: Place & { value: unknown } }> {
  for await (const { kind, raw } of items) {
    if ('problem' in raw) reject(withPlace(raw.problem, raw));
    else {
      for await (const text of inParts(raw.value, warn)) {
        if (fitsRequest(text)) yield { kind, text, raw };
        else reject(withPlace({ field: null, message: TOO_LARGE }, raw));
      }
    }
  }
}

/** Groups a file's items into requests. Items of one kind keep their order. */
export async function* batchesOf(
  items: AsyncIterable<FileItem>,
  reject: (refusal: Refusal) => void,
  warn: Warn,
): AsyncGenerator<Batch> {
  const pending = new Map<ItemKind, Pending>();
  for await (const { kind, text, raw } of textsOf(items, reject, warn)) {
    const bytes = Buffer.byteLength(text);
    let batch = pending.get(kind);
    if (batch === undefined || batch.texts.length === BATCH.items || batch.bytes + bytes > BATCH.bytes) {
      if (batch) yield finish(kind, batch);
      batch = { texts: [], bytes: 0, places: [], agents: new Set() };
      pending.set(kind, batch);
    }
    batch.texts.push(text);
    batch.bytes += bytes;
    batch.places.push({ line: raw.line, file: raw.file });
    batch.agents.add((raw.value as { agent?: unknown } | null)?.agent ?? undefined);
  }
  for (const [kind, batch] of pending) yield finish(kind, batch);
}

function finish(kind: ItemKind, { texts, places, agents }: Pending): Batch {
  return { kind, body: `[${texts.join(',')}]`, places, agents };
}
