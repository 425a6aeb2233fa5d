// Finds runs by their words. The matching is done here and not in SQL, where what counts as the same
// letter in another case depends on the server's locale.

import type { RunEvent } from '../../contract/run.js';
import { maskText } from '../../formats/masking/mask.js';
import { isAscii } from '../../scoring/words.js';
import type { Database } from '../../store/database.js';
import { type RunFilter, type Walk, walkRuns } from '../../store/queries/run-pages.js';
import type { RunRecord } from '../../store/queries/runs.js';
import { findCandidates } from '../../store/queries/search.js';
import { readSettings } from '../policies/current-policy.js';
import { readForScoring } from './scoring.js';

/** The ids of the runs that hold every word, a few at a time, in the walk's order. */
export async function* searchRuns(
  database: Database,
  agent: string,
  words: string,
  filter: RunFilter,
  walk: Walk,
): AsyncGenerator<string[]> {
  const { redact } = await readSettings(database.queries, agent);
  // An address that was masked when it was stored is found by its mask.
  const wanted = [...new Set(words.split(/\s+/))].map((word) =>
    [...new Set([word, maskText(word, redact)])].map(comparable),
  );
  const grams = wanted.map((spellings) => spellings.map((word) => addGrams(noGrams(), word).list));
  const ids = await database.transaction((queries) => findCandidates(queries, agent, grams));
  for await (const page of walkRuns(database, agent, { ...filter, ...(ids ? { ids } : { grams }) }, walk)) {
    const candidates = page.map(({ id }) => id);
    for await (const read of readForScoring(database.queries, agent, candidates)) {
      const found: string[] = [];
      for (const run of Array.isArray(read) ? read : []) if (await holdsAll(run, wanted)) found.push(run.id);
      if (found.length > 0) yield found;
    }
  }
}

async function holdsAll(run: RunRecord, wanted: string[][]): Promise<boolean> {
  const missingFrom = (text: string, words: string[][]): string[][] =>
    words.filter((spellings) => !spellings.some((word) => text.includes(word)));
  let missing = missingFrom(textOfFields(run), wanted);
  for await (const event of run.events) {
    if (missing.length === 0) break;
    missing = missingFrom(textOfEvent(event), missing);
  }
  return missing.length === 0;
}

export function textOfFields({ id, fields }: RunRecord): string {
  const turns = fields?.turns?.map(({ text }) => text);
  return comparable(plainText([id, fields?.task, fields?.goal, fields?.result, turns]));
}

export function textOfEvent({ tool, args, output, target, hits, draft }: RunEvent): string {
  return comparable(plainText([tool, args, output, target, hits, draft]));
}

/** `seen` has a bit for each gram in the list, which is several times as quick as a `Set`. */
type Grams = { list: number[]; seen: Int32Array };

export const noGrams = (): Grams => ({ list: [], seen: new Int32Array(2 ** 16 / 32) });

const SPACE = 0x20;
const FIRST_IDEOGRAPH = 0x2e80;

/**
 * Adds a 16-bit hash of every three characters in a row within a word, or two in Chinese, Japanese and Korean.
 * So a text has all the grams of any part of it. They are stored, so a change here takes a migration.
 */
export function addGrams(grams: Grams, text: string): Grams {
  const { list, seen } = grams;
  for (let at = 1; at < text.length; at++) {
    const last = text.charCodeAt(at);
    const second = text.charCodeAt(at - 1);
    const first = last >= FIRST_IDEOGRAPH ? last : at > 1 ? text.charCodeAt(at - 2) : SPACE;
    if (first <= SPACE || second <= SPACE || last <= SPACE) continue;
    const gram = Math.imul((first << 20) ^ (second << 10) ^ last, 0x9e3779b1) >> 16;
    const [word, bit] = [(gram & 0xffff) >> 5, 1 << (gram & 31)];
    if (((seen[word] ?? 0) & bit) === 0) list.push(gram);
    seen[word] = (seen[word] ?? 0) | bit;
  }
  return grams;
}

/** A line for each key and value. JSON inside a string is read too, or its line breaks and accents would be escapes. */
function plainText(value: unknown): string {
  if (typeof value === 'string') return value.includes('\\') ? `${value}\n${unescaped(value)}` : value;
  if (typeof value !== 'object' || value === null) return `${value ?? ''}`;
  return (Array.isArray(value) ? value : Object.entries(value)).map(plainText).join('\n');
}

/** Not by parsing it whole, since a long one has been cut. */
function unescaped(text: string): string {
  return text.replace(/\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])/g, (escaped) => JSON.parse(`"${escaped}"`));
}

/** Going down and then up joins "ß" with "ss" and "ς" with "σ". A Turkish "İ" leaves its dot behind. */
function comparable(text: string): string {
  if (isAscii(text)) return text.toUpperCase();
  const upper = text.normalize('NFKC').toLowerCase().toUpperCase().replaceAll('I\u0307', 'I');
  return upper.replace(/[‘’ʼ]/g, "'").replace(/[“”]/g, '"');
}
