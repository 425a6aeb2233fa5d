// Text as a person would read it, without colour codes and escapes. Secrets are looked for in that.

/** `sourceOf` gives the place in the original text of a place in this one. */
export type PlainText = { text: string; sourceOf(place: number): number };

/** A stretch of plain text to hide. A password could be guessed, so its mask gets no hash. */
export type Secret = { start: number; end: number; kind: 'password' | 'credential' | 'email' };

// An escaped quote, line break or space does not end a value as a bare one does, so each has a stand-in.
const FIRST_QUOTE = 0xe000;
export const QUOTES = '"\'`\ue000-\ue01f';
/** Goes round a value whose ends are known, which may hold any other character. */
export const OUTER_QUOTE = '\ue01f';
const CHARACTERS: Record<string, string> = {
  '\n': '\v',
  '\r': '\v',
  ' ': '\u00a0',
  '"': '\ue000',
  "'": '\ue001',
};
const SIGNS: Record<string, string> = { n: '\v', r: '\v', t: '\t' };
const ENTITIES: Record<string, string> = { '&quot;': '\ue000', '&amp;': '&' };

export const COLOUR = String.raw`(?:\x1b|\\{1,8}(?:u001[bB]|x1[bB]|033|e))(?:\[[\d;]{0,40}[A-Za-z]|\(B)`;
const ESCAPE = new RegExp(
  String.raw`${COLOUR}|(\\{1,15})(?:u([\da-fA-F]{4})|(["'nrt/]))|\\{2,15}|%([0-7][\dA-Fa-f])|&(?:quot|amp);`,
  'g',
);

function decoded(whole: string, slashes = '', code?: string, sign?: string): string {
  if (code !== undefined) {
    const character = String.fromCharCode(Number.parseInt(code, 16));
    return CHARACTERS[character] ?? character;
  }
  if (sign === undefined) return ENTITIES[whole] ?? (whole.endsWith('\\') ? whole : '');
  if (sign !== '"' && sign !== "'") return SIGNS[sign] ?? sign;
  // A quote closes only one that was escaped as often. An even number of backslashes escape each other.
  const depth = slashes.length;
  return depth % 2 === 0 ? whole : String.fromCharCode(FIRST_QUOTE + depth + Number(sign === "'") + 1);
}

export function plainText(source: string): PlainText {
  // From each of these places in the text on, the source is ahead by so much.
  const places = [0];
  const shifts = [0];
  let shift = 0;
  const text = source.replace(ESCAPE, (whole: string, slashes, unicode, sign, percent, index: number) => {
    const character = decoded(whole, slashes, unicode ?? percent, sign);
    shift += whole.length - character.length;
    places.push(index + whole.length - shift);
    shifts.push(shift);
    return character;
  });
  // Asked in rising order.
  let at = 0;
  function sourceOf(place: number): number {
    while ((places[at + 1] ?? Number.POSITIVE_INFINITY) <= place) at++;
    return place + (shifts[at] ?? 0);
  }
  return { text, sourceOf };
}

/** `matchAll` copies its pattern first, which for a long one costs more than searching a line. None may match nothing. */
export function* matchesOf(pattern: RegExp, text: string): Generator<RegExpExecArray> {
  for (let from = 0; ; ) {
    pattern.lastIndex = from;
    const match = pattern.exec(text);
    if (!match) return;
    from = pattern.lastIndex;
    yield match;
  }
}

const RUN = /[A-Za-z\d]{12,64}/g;
const WORD = /[A-Z]?[a-z]{3,15}|[A-Z][a-z]{2}|[A-Z]{3,16}(?![a-z])|(?:Id|Of|To|By|In|On|Is|As|Or)(?![a-z])/g;
const UNSPEAKABLE = /^[^aeiouy]+$|[^aeiouy]{5}/i;

/** Letters and digits that take turns, as no word's do. */
const SCRAMBLED = /(?:\d[A-Za-z]{1,12}\d{0,12}){3}\d|[a-z]{24}|[A-Z]{24}/;
const CHANGE_OF_CASE = /[a-z\d][A-Z]/g;

/** Whether a third of some long stretch is in no word, unlike "AuthenticationProvider2024". */
export function looksRandom(value: string): boolean {
  if (value.length < 12) return false;
  const start = value.slice(0, 200);
  if (SCRAMBLED.test(start)) return true;
  // In base64, these signs part no words.
  const text = (start.match(CHANGE_OF_CASE)?.length ?? 0) > 2 ? start.replace(/[-_+/]/g, '') : start;
  return (text.match(RUN) ?? []).some((run) => {
    const rest = run.replace(WORD, (word) => (UNSPEAKABLE.test(word) ? word : ''));
    return /\D/.test(run) && 3 * rest.length > run.length;
  });
}
