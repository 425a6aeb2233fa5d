// Reads a JSON request a span at a time, so that it is never in memory as text or as objects.
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { parseJson, TOO_MANY_ITEMS } from '../json/parse.js';
import { scanJson } from '../json/scan.js';
import { type Signal, type Span, spansOf } from './spans.js';

/** Lets other work in during a long read. */
export type Pause = { isDue(): boolean; take(): Promise<void> };

type Extent = { start: number; end: number };

/** A span stands in three lists, each in an object: `resourceSpans`, `scopeSpans` and `spans`. */
const LEVELS_AROUND_A_SPAN = 6;
const SLICE_BYTES = 256 * 1024;

/** Parses the request with a number in place of each span, and each span when its turn comes. */
export async function jsonSpans(body: Buffer, signal: Signal, pause: Pause): Promise<Iterable<Span>> {
  const extents = await findSpans(body, pause);
  const textOf = (start = 0, end = body.length): string =>
    new TextDecoder().decode(body.subarray(start, end));
  const outline = extents.map(
    ({ start }, number) => `${textOf(extents[number - 1]?.end, start)}{"number":${number}}`,
  );
  return spansOf(parseJson(outline.join('') + textOf(extents.at(-1)?.end)), signal, ({ number }) => {
    const { start, end } = extents[number as number] as Extent;
    return parseJson(textOf(start, end), LEVELS_AROUND_A_SPAN);
  });
}

async function findSpans(body: Buffer, pause: Pause): Promise<Extent[]> {
  const extents: Extent[] = [];
  let depth = 0;
  let inList = false;
  let start: number | undefined;
  for (let offset = 0, size = SLICE_BYTES; ; ) {
    // One character for each byte, so that a place in the text is a place in the body.
    const text = body.toString('latin1', offset, offset + size);
    const scanned = scanJson(text, 0, (mark, at) => {
      if (mark === 'open' && ++depth === LEVELS_AROUND_A_SPAN) inList = text[at] === '[';
      else if (mark === 'open' && depth === LEVELS_AROUND_A_SPAN + 1 && inList && text[at] === '{')
        start = offset + at;
      else if (mark === 'close' && --depth === LEVELS_AROUND_A_SPAN && start !== undefined) {
        if (extents.push({ start, end: offset + at + 1 }) > LIMITS.requestItems)
          throw new Problem(413, TOO_MANY_ITEMS);
        start = undefined;
      }
    });
    if (offset + size >= body.length) return extents;
    // A slice that ends inside its first string has to grow.
    size = scanned === 0 ? 2 * size : SLICE_BYTES;
    offset += scanned;
    if (pause.isDue()) await pause.take();
  }
}
