/** The lower-case words of an identifier in any style: `getHTTPBody`, `read_file`, `list-dir`. */
export function wordsOf(identifier: string): string[] {
  return identifier
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' ')
    .toLowerCase()
    .split(/[^\p{L}\p{M}]+/u)
    .filter(Boolean);
}

/** A look-up table from each word to its group, given each group's words with spaces between. */
export function lexicon<Group extends string>(groups: Partial<Record<Group, string>>): Map<string, Group> {
  const entries = Object.entries(groups) as [Group, string][];
  return new Map(
    entries.flatMap(([group, words]) => words.split(/\s+/).map((word) => [word, group] as const)),
  );
}

const NOT_ASCII = /[^\0-\x7f]/;

export function isAscii(text: string): boolean {
  return !NOT_ASCII.test(text);
}

/** One spelling for every case and Unicode form of a text. */
export function caseless(text: string): string {
  return (isAscii(text) ? text : text.normalize('NFKC')).toLowerCase();
}

/** Drops what parts the words of a name, so that `memory_manager` meets `memorymanager`. */
export function runTogether(text: string): string {
  return text.replace(/[\s_.-]/g, '');
}
