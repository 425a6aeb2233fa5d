// Splits a shell line into its programs, as far as is needed to tell what it does. Nothing is expanded.

/** One program with its arguments. */
export interface Invocation {
  words: string[];
  /** The file that its output is sent to. */
  writes: string | undefined;
  /** The program whose output it reads. */
  pipedFrom: string | undefined;
  /** What ends it, such as `&` or `||`. */
  separator?: string;
}

/** A comment, an operator, or a word made of quoted and bare parts. A quote may lack its end. */
const TOKEN =
  /#[^\n]*|<<<|<<-?|[\d&]?>>?&?|\|\||&&|[|;&\n()<]|(?:"(?:[^"\\]|\\.)*"?|'[^']*'?|\\.|[^\s|;&()<>"'\\])+/gs;
const SEPARATORS = new Set(['||', '&&', '|', ';', '&', '\n', '(', ')']);
const REDIRECTION = /^(?:[\d&]?>|<)/;

function unquoted(word: string): string {
  if (!word.includes('"') && !word.includes("'")) return word;
  return word.replace(/"((?:[^"\\]|\\.)*)"?|'([^']*)'?/gs, '$1$2');
}

/** Where the line goes on after a here-document. */
function endOfDocument(line: string, marker: string, from: number): number {
  const end = `${line}\n`.indexOf(`\n${marker}\n`, from - 1);
  return end < 0 ? line.length : end + marker.length + 1;
}

export function invocationsOf(line: string): Invocation[] {
  let current: Invocation = { words: [], writes: undefined, pipedFrom: undefined };
  const all = [current];
  let redirection: string | undefined;
  let marker: string | undefined;
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(line); match; match = TOKEN.exec(line)) {
    const [token] = match;
    if (token[0] === '#' || token === '\\\n') continue;
    if (SEPARATORS.has(token)) {
      if (token === '\n' && marker !== undefined) {
        TOKEN.lastIndex = endOfDocument(line, marker, TOKEN.lastIndex);
        marker = undefined;
      }
      current.separator = token;
      current = { words: [], writes: undefined, pipedFrom: token === '|' ? current.words[0] : undefined };
      all.push(current);
    } else if (REDIRECTION.test(token)) redirection = token;
    else {
      const word = unquoted(token);
      if (!redirection) current.words.push(word);
      else if (/^<<-?$/.test(redirection)) marker = word;
      else if (/^1?>>?$/.test(redirection) && !word.startsWith('/dev/')) current.writes = word;
      redirection = undefined;
    }
  }
  return all.filter(({ words }) => words.length > 0);
}
