import { parse } from 'csv-parse/sync';
import { Problem } from '../../contract/problem.js';
import type { Naming } from '../columns/columns.js';
import { usualFieldOf } from '../columns/guesses.js';

const DELIMITERS = [',', ';', '\t', '|'];
const HEAD_CHARACTERS = 64 * 1024;
const HEAD_LINES = 50;

/** A file edited on two systems has more than one. */
export const LINE_ENDS = ['\r\n', '\n', '\r'];

export type Header = {
  headings: string[];
  delimiter: string;
  /** The headings have spaces round them, so spaces round other unquoted cells are layout too. */
  padded: boolean;
  line: number;
  /** In characters from the start of the file. */
  offset: number;
};

/** `known` counts the fields that its headings name, and `exact` those that need no guess. */
type Candidate = Header & { known: number; exact: number };

/**
 * Finds the header and the delimiter together: of the first lines, cut at each delimiter, the
 * one that names the most fields. So a title or export details may stand above the table.
 */
export async function findHeader(
  text: AsyncIterable<string>,
  naming: Naming,
  given?: string,
): Promise<Header> {
  const head = await headOf(text);
  const stated = given === 'tab' ? '\t' : (given ?? /^"?sep=([^"\r\n])"?[\r\n]/i.exec(head)?.[1]);
  let best: Candidate | undefined;
  let line = 0;
  for (const { 0: content, index: offset } of head.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    if (++line > HEAD_LINES) break;
    if (content.trim() === '') continue;
    for (const delimiter of stated ? [stated] : DELIMITERS) {
      const cells = firstRecord(head.slice(offset), delimiter);
      const headings = cells.map((cell) => cell.trim());
      const known = new Set(
        headings.flatMap((heading) => naming.fieldOf(heading) ?? usualFieldOf(heading) ?? []),
      ).size;
      const exact = new Set(headings.flatMap((heading) => naming.fieldOf(heading) ?? [])).size;
      const padded = cells.some((cell, index) => cell !== headings[index]);
      const candidate = { headings, delimiter, padded, line, offset, known, exact };
      if (!best || isBetter(candidate, best)) best = candidate;
    }
    // One known word may be a detail such as "Version,2". Two make a header.
    if (best && best.exact >= 2) break;
  }
  if (!best) throw new Problem(422, 'the file is empty: it needs a header, such as confidence,correct');
  return best;
}

function isBetter(candidate: Candidate, best: Candidate): boolean {
  return (
    (candidate.exact >= 2 && best.exact < 2) ||
    (candidate.known - best.known || candidate.exact - best.exact || filled(candidate) - filled(best)) > 0
  );
}

function filled({ headings }: Candidate): number {
  return headings.filter((heading) => heading !== '').length;
}

async function headOf(text: AsyncIterable<string>): Promise<string> {
  let head = '';
  for await (const piece of text) {
    head += piece;
    if (head.length >= HEAD_CHARACTERS) break;
  }
  return head.slice(0, HEAD_CHARACTERS);
}

function firstRecord(text: string, delimiter: string): string[] {
  const options = {
    delimiter,
    record_delimiter: LINE_ENDS,
    relax_quotes: true,
    skip_records_with_error: true,
  };
  return parse(text, { ...options, to: 1 })[0] ?? [];
}
