// Finds runs by their words. The matching is done here and not in SQL, where what counts as the same
// letter in another case depends on the server's locale.

import { maskText } from '../../formats/masking/mask.js';
import { isAscii } from '../../scoring/words.js';
import type { Database } from '../../store/database.js';
import type { RunRecord } from '../../store/queries/runs.js';
import { runsThatMayHold, streamRuns } from '../../store/queries/runs.js';
import { readSettings } from '../policies/current-policy.js';

/** Gives the function that picks, from some ids, those of the runs that hold every word. */
export async function searchFor(
  { queries }: Database,
  agent: string,
  words: string,
): Promise<(ids: string[]) => Promise<Set<string>>> {
  const { redact } = await readSettings(queries, agent);
  // An address that was masked when it was stored is found by its mask.
  const wanted = [...new Set(words.trim().split(/\s+/))].map((word) =>
    [word, maskText(word, redact)].map(comparable),
  );
  const [longest] = wanted
    .flatMap(([word, masked]) => (word === masked ? (word?.match(/[A-Z0-9]+/g) ?? []) : []))
    .sort((a, b) => b.length - a.length);

  return async (ids) => {
    const likely = longest ? await runsThatMayHold(queries, agent, ids, longest) : ids;
    const found = new Set<string>();
    for await (const record of streamRuns(
      queries,
      likely.map((id) => ({ agent, id, withoutLabels: true })),
    )) {
      let missing = wanted;
      for await (const said of textsOf(record)) {
        const text = comparable(plainText(said));
        missing = missing.filter((spellings) => !spellings.some((word) => text.includes(word)));
        if (missing.length === 0) break;
      }
      if (missing.length === 0) found.add(record.id);
    }
    return found;
  };
}

async function* textsOf({ id, fields, events }: RunRecord): AsyncGenerator<unknown[]> {
  yield [id, fields?.task, fields?.goal, fields?.result, fields?.turns?.map(({ text }) => text)];
  for await (const { tool, args, output, target, hits, draft } of events)
    yield [tool, args, output, target, hits, draft];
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
