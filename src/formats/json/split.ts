// Cuts the items out of a request's lists without building any of it, so that they can be parsed one at a time and let go.
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { parseJson, scanJson, TOO_MANY_ITEMS } from './parse.js';

/** Lets other work in during a long read. */
export type Pause = { isDue(): boolean; take(): Promise<void> };

const SLICE_BYTES = 65_536;

/**
 * Parses UTF-8 JSON with a stand-in for each object in a list that is `levels` deep. `whole` parses the object that one
 * stands for, and gives any other value back.
 */
export async function splitJson(
  json: Buffer,
  levels: number,
  pause: Pause,
): Promise<{ outline: unknown; whole: (standIn: unknown) => unknown }> {
  const textOf = (start: number, end?: number): string => new TextDecoder().decode(json.subarray(start, end));
  const items: [start: number, end: number][] = [];
  let [outline, depth, start, isInList] = ['', 0, -1, false];
  for (let from = 0, size = SLICE_BYTES; ; ) {
    // One character for each byte, so that a place in the text is a place in the body.
    const text = json.toString('latin1', from, from + size);
    const scanned = scanJson(text, 0, (mark, at) => {
      if (mark === 'open' && ++depth === levels) isInList = text[at] === '[';
      else if (mark === 'open' && depth === levels + 1 && isInList && text[at] === '{') start = from + at;
      else if (mark === 'close' && --depth === levels && start >= 0) {
        outline += `${textOf(items.at(-1)?.[1] ?? 0, start)}{"number":${items.length}}`;
        if (items.push([start, from + at + 1]) > LIMITS.requestItems) throw new Problem(413, TOO_MANY_ITEMS);
        start = -1;
      }
    });
    if (from + size >= json.length) break;
    // A slice that ends inside its first string has to grow.
    size = scanned === 0 ? 2 * size : SLICE_BYTES;
    from += scanned;
    if (pause.isDue()) await pause.take();
  }
  function whole(standIn: unknown): unknown {
    const item = items[Object(standIn).number];
    return item ? parseJson(textOf(...item), levels) : standIn;
  }
  return { outline: parseJson(outline + textOf(items.at(-1)?.[1] ?? 0)), whole };
}
