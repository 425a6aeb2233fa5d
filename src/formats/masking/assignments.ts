// Secrets that are known by their name. Settings files, shells, headers, markup and code all say "a name, a separator
// and a value", so that is read once. The hard part is to leave prose and code alone.
import { type Bar, barOf, SECRET_WORD, SUFFIX } from './names.js';
import { looksRandom, matchesOf, OUTER_QUOTE, QUOTES, type Secret } from './plain.js';
import { PLACEHOLDER } from './shapes.js';

const QUOTE = `[${QUOTES}]`;
const SPACE = String.raw`[ \t\u00a0]{0,40}`;
/** Up to the first word of the next line, past its number or its mark in a diff. */
const NEXT_LINE = String.raw`[\r\n\v]{1,2}[ \t\d]{0,12}[→:|]?[+ \t-]{1,40}`;

/** These assign. */
const FIRM = [
  // The name and the value are two fields, as in Kubernetes, Terraform, XML attributes and property lists.
  `${QUOTE}?(?:,| \\{)?(?:${NEXT_LINE}|${SPACE})${QUOTE}?(?:value|default)${QUOTE}?${SPACE}[:=]`,
  `${QUOTE}: ?\\{[^{}]{0,100}?${QUOTE}value${QUOTE}:`,
  String.raw`</key>\s{0,40}<string>`,
  // A block in YAML, a declaration with its type, and a pair of user and password.
  `: ?[|>][+-]?${NEXT_LINE}`,
  ': ?(?:str|string|&str) ?=',
  String.raw`(?<=auth)=\(${QUOTE}[\w@.-]{1,60}${QUOTE},`,
  String.raw`${QUOTE}{0,2}\]?\*{0,2}${SPACE}(?:=>|[:?]=|={1,3}|[:：](?!:|[\r\n\v]))(?:\*\*(?= )| !!str|${SPACE}[[(]\s{0,40}(?=${QUOTE}))?`,
  String.raw`${QUOTE}?>(?:<!\[CDATA\[|(?=[^<>]{1,200}</))`,
].join('|');
/** Unless a flag names it, a value after a space is in quotes, long, or more than letters. */
const NO_PROSE = String.raw`(?=${QUOTE}|\S{0,11}[\d!@#$%^*]|\S{12})|(?<=(?<![\w-])-[\w-]{2,40} )`;
/** These only may: a call's argument, a table's cell, the next line, or the next word. */
const LOOSE = [
  String.raw`${QUOTE}?,(?= ?${QUOTE})|\((?=${QUOTE})|${SPACE}\|`,
  String.raw`:${NEXT_LINE}(?=[^\s:]{1,200}(?![^\r\n\v]))`,
  String.raw`(?: (?:is|was|to|by):?| for \S{1,60}:)?[ \t\u00a0]{1,40}(?:${NO_PROSE})`,
].join('|');
/** Python triples a quote, and CSV doubles it. */
const OPENING = String.raw`(?:[bfru]?(?:["']{1,2}(?=["']\w))?(${QUOTE})${SPACE})?`;
const SCHEME = String.raw`(?:(?:Bearer|Basic|Token|Bot|ApiKey|Key)[ \u00a0]{1,4}(?=[\w+/]{6})|base64:)?`;

const ASSIGNMENT = new RegExp(
  String.raw`(${SECRET_WORD.source})${SUFFIX.source}((?:(${FIRM})|${LOOSE})${SPACE})${OPENING}(${SCHEME})(?=\S)`,
  'gi',
);
const QUALIFIER = /(?<=((?:\b(?:api|access|secret|private) )?[\w.-]{0,40}))/iy;

/** A value without quotes ends at a space or a closing tag or quote, and in a list of settings at the next. */
const bare = (next = ''): RegExp =>
  new RegExp(String.raw`(?:(?!${next}</|${QUOTE}(?![\w!@#$%^*]))[^ \t\r\n\v]){1,1000}`, 'y');
const [BARE, BARE_IN_LIST] = [bare(), bare(String.raw`[&;,][\w .-]{1,30}=|`)];
/** It stops at any separator, so no stretch of text is read for two names. */
const TOKEN = new RegExp(String.raw`(?:\d{6,12}:)?[^\s${QUOTES}=:,;&|(){}[\]<>\\]+=?=?`, 'y');
const REST_OF_LINE = new RegExp(String.raw`(?:(?! #|${QUOTE}(?![\w;]))[^\r\n\v]){1,4000}`, 'y');

/** What stands under a password's name in a form, a schema or a test report. */
const NO_VALUE =
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|n\/a|ok|pass(?:ed)?|fail(?:ed|ure)?|error|skip(?:ped)?|success|xfail|pending|required|optional|missing|empty|invalid|incorrect|wrong|expired|mismatch|weak|strong|is|to|not|and|or|flag|option|(?:un)?set|(?:un)?changed|hidden|str(?:ing)?|text|bool(?:ean)?|int|number|bytes|any|async|await|new|function|lambda|\d{1,3}|sha-?\d+|base64|argon2\w*|pbkdf2\w*|your[_-][\w-]+|password|\W{1,2}|[\w-]{1,12}\.\.\.)\.*$/i;
const PATH = /^(?:[~.]{0,2}\/[a-z._-]+(?:\/|$)|[A-Z]:\\|[a-z]+:\/\/)/;
const SENTENCE =
  /^(?=\S+ \S).*(?<!\S)(?:is|are|was|be|not|can|cannot|can't|must|should|has|does|too|the|your|of|to|for|at|enter|please|required|invalid|incorrect|wrong|failed|error|denied|expired|try|password)(?![^\s.,:!])/i;
/** A member, a call, an index, a type with parameters, a structure, or a tag or alias in YAML. */
const EXPRESSION =
  /^(?:[A-Za-z_$]+\d{0,3}(?:(?:\??\.|::|->)[A-Za-z_]|\.?[([<](?:[\w\s"'$)\]]|$))|[[{(]|!!?[A-Za-z]+\s|[*&@][a-z_]+\s)/;
/** What follows a variable in code, and never a password in a settings file. */
const GOES_ON_AS_CODE = /^(?:[,)]| ?}| (?:[=!]=|[?+|&]|(?:if|or|as) ))/;
const VARIABLE =
  /^(?:(?:[a-z]+_)*(?:pass(?:word|wd)?s?|pwd?)|[a-z]+_secret|secret(?:s|_[a-z]+)|Secret(?:Str|String)|[a-z]\w*(?:Pass(?:word)?|Pwd|Secret)|[A-Z_]*_(?:PASSWORD|SECRET))$/;

const SHORTEST_TOKEN = 6;
/** Below this length even a random value is taken for a password. */
const UNGUESSABLE = 20;
/** How much of a value, or of what stands round it, is read to judge it. */
const GLANCE = 80;

/** `separator` is as it was written, with its spaces. `quote` is the one that opens the value at `start`, if any does. */
type Assignment = {
  name: string;
  separator: string;
  isFirm: boolean;
  quote?: string;
  nameStart: number;
  start: number;
};

function read(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? '';
}

function quotedValue(text: string, { quote = '', start }: Assignment): string {
  if (quote === OUTER_QUOTE) return text.slice(start, -1);
  const rest = text.slice(start, start + 1_000);
  const end = rest.indexOf(quote);
  return end < 0 ? read(/[^\r\n\v]*/y, rest, 0) : read(/[^\r\n]*/y, rest.slice(0, end), 0);
}

function bareValue(text: string, { name, nameStart, start }: Assignment): string {
  const isListed = /[a-z]/.test(name) || /[?&;,] ?$/.test(text.slice(Math.max(0, nameStart - 2), nameStart));
  return read(isListed ? BARE_IN_LIST : BARE, text, start).replace(/(?<=.)[,;)}\]]{1,4}$/, '');
}

/** More than a word or a number, as "hunter2" is. */
function isOpaque(token: string): boolean {
  const start = token.slice(0, GLANCE);
  if (token.length < SHORTEST_TOKEN || NO_VALUE.test(start)) return false;
  return (
    looksRandom(token) || (/[A-Za-z]/.test(start) && !/[./]/.test(start) && /\d|\w[!@#$%^*]\w/.test(start))
  );
}

/** Such as a form's complaint about a password. */
function isSentence(text: string): boolean {
  const line = read(/[^#\r\n\v]*/y, text, 0);
  return SENTENCE.test(line) && !looksRandom(line);
}

function quotedPassword(text: string, assignment: Assignment): string {
  const value = quotedValue(text, assignment);
  const start = value.slice(0, GLANCE);
  // In `print("Password: ", name)` the quote closes a text.
  const closes = assignment.quote !== OUTER_QUOTE && /^[,)\]};]+(?:\s|$)|^\+.*\+ ?$/.test(value);
  return closes || NO_VALUE.test(start) || isSentence(start) ? '' : value;
}

/** Empty where prose or code goes on instead. */
function barePassword(text: string, assignment: Assignment): string {
  const { name, nameStart, separator, start } = assignment;
  const word = read(TOKEN, text, start).slice(0, GLANCE);
  const after = text.slice(start + word.length, start + word.length + GLANCE / 2);
  if (word === '' ? !/^[^\s:]\S*\w/.test(after) : NO_VALUE.test(word) && !/^[=&|:]\w/.test(after)) return '';
  // A comparison is with a variable, and in a shell `PASSWORD= run` sets nothing.
  if (separator.includes('==') || (separator === '= ' && !isOpaque(word))) return '';
  if (/(?<!=)>(?:<!\[CDATA\[)?$/.test(separator)) return read(/(?:(?!\]\]>)[^<]){1,1000}/y, text, start);

  const before = text.slice(Math.max(0, nameStart - GLANCE / 2), nameStart);
  const isTight = separator === '=';
  if (isTight && /; ?$/.test(before) && /^ [^;=\n]+;/.test(after)) return read(/[^;]+/y, text, start);
  const isSetting = !/[a-z]/.test(name) && (isTight || separator.startsWith(':'));
  // Code would be indented, or have spaces round its sign.
  if (isTight && (isSetting || (/(?:^|[\n\v→]|\d\t)$/.test(before) && !/^[([,)]/.test(after))))
    return bareValue(text, assignment);
  if (EXPRESSION.test(word + after) && (word.includes('.') || !/\d/.test(word) || !looksRandom(word)))
    return '';
  if (isSetting ? !isSentence(word + after) : !/^[A-Za-z_/]+$/.test(word)) return bareValue(text, assignment);

  const isDeclared = /^(?:self|this)\./.test(name) || /(?:const|let|var|val) $/.test(before);
  if (isDeclared || VARIABLE.test(word) || GOES_ON_AS_CODE.test(after) || (!isTight && after[0] === ';'))
    return '';
  if (isTight || name.startsWith('-') || !/^ +[a-z]+\b(?![:=])/i.test(after))
    return bareValue(text, assignment);
  // Several words are a passphrase only on a line of their own.
  const startsLine = /(?:^|[\n\v])[^A-Za-z]*$/.test(before);
  return startsLine && !isSentence(word + after) ? read(REST_OF_LINE, text, start).trimEnd() : '';
}

function keyIn(text: string, assignment: Assignment, looksSecret: (token: string) => boolean): string {
  const { name, nameStart, quote, start } = assignment;
  const token = read(TOKEN, text, start);
  if (token.length < SHORTEST_TOKEN || !looksSecret(token.replace(/\.$/, ''))) return '';
  // A function's or a file's name may look as odd, and a record's key or a session is often a hash or a UUID.
  if (/[([]/.test(text[start + token.length] ?? '') || /\.[a-z]{2,4}$/.test(token.slice(-5))) return '';
  if (/^(?:[Kk]ey|session)$/.test(name) && !/[A-Z]/.test(token) && !/[?&]/.test(text[nameStart - 1] ?? ''))
    return '';
  return quote ? quotedValue(text, assignment) : bareValue(text, assignment);
}

/** The value, if it clears the bar. */
function secretIn(text: string, assignment: Assignment, bar: Bar): string {
  const start = text.slice(assignment.start, assignment.start + GLANCE);
  if (PLACEHOLDER.test(start) || PATH.test(start)) return '';
  if (bar === 'any') return (assignment.quote ? quotedPassword : barePassword)(text, assignment);
  return keyIn(text, assignment, bar === 'opaque' ? isOpaque : looksRandom);
}

/** The name's own bar, unless the way that it is joined to its value says more or less. */
function barFor(text: string, { name, nameStart, separator, isFirm, quote }: Assignment): Bar | undefined {
  const bar = barOf(name);
  // This is a test runner's verdict.
  if (bar === undefined || (name === 'PASS' && separator.startsWith(':'))) return undefined;
  const isFlag = /^--?[a-z]/i.test(name);
  if (bar === 'opaque') {
    const isShortForPassword = /^-*(?:pass|pwd?|secret)$/i.test(name);
    if (isShortForPassword && (isFlag || (isFirm && (quote || separator.includes('='))))) return 'any';
    // A variable of the environment holds no prose or code.
    if (separator === '=' && /^[A-Z\d_]+$/.test(name)) return 'any';
  }
  // With no space, a colon more often parts the pieces of an id.
  if (bar === 'any' && separator === ':' && !quote) return 'opaque';
  if (isFirm || isFlag) return bar;
  if (bar === 'cookies') return undefined;
  if (separator === '(')
    return /(?:^|\.)(?:set|with)/.test(name) ? bar : bar === 'any' ? 'opaque' : undefined;
  // As in SQL's `PASSWORD 'x'`, or `getenv("DB_PASSWORD", "x")`.
  const isStatement = separator.includes(',')
    ? text[nameStart - 2] === '('
    : /["'\ue000-\ue01e]/.test(quote ?? '');
  return bar === 'any' && !(isStatement && /^[A-Z_ ]+$|by$/.test(name)) ? 'opaque' : bar;
}

function secretAt(start: number, value: string, mayBeKey: boolean): Secret {
  const isKey = mayBeKey && value.length >= UNGUESSABLE && looksRandom(value);
  return { start, end: start + value.length, kind: isKey ? 'credential' : 'password' };
}

function* cookiesIn(line: string, start: number): Generator<Secret> {
  for (const { 0: value, index } of line.matchAll(/[^\s;]+/g)) {
    const cookie = value.replace(/^[^=]+=(?=[^=])/, '');
    const end = start + index + value.length;
    if (
      (cookie !== value || value === line) &&
      cookie.length >= 8 &&
      isOpaque(cookie) &&
      !PLACEHOLDER.test(cookie)
    )
      yield secretAt(end - cookie.length, cookie, true);
  }
}

export function mayAssign(text: string): boolean {
  return text.search(ASSIGNMENT) >= 0;
}

/** A text with more is a dump of secrets, and the rest of it gets one mask. */
const MOST_SECRETS = 10_000;

export function* assignedCredentials(text: string): Generator<Secret> {
  let readUpTo = 0;
  let found = 0;
  for (const match of matchesOf(ASSIGNMENT, text)) {
    const { 0: whole, 1: word = '', 2: separator = '', 3: firm, 4: quote, 5: scheme = '', index } = match;
    // The second is one of our own masks.
    if (index < readUpTo || (word === 'credential' && text[index - 1] === '[')) continue;
    QUALIFIER.lastIndex = index;
    const qualifier = QUALIFIER.exec(text)?.[1] ?? '';
    const start = index + whole.length;
    const isFirm = firm !== undefined;
    const assignment = {
      name: qualifier + word,
      separator,
      isFirm,
      quote,
      nameStart: index - qualifier.length,
      start,
    };
    const bar = barFor(text, assignment);
    if (bar === undefined || (!isFirm && text[start] === '-')) continue;
    const value = bar === 'cookies' ? read(REST_OF_LINE, text, start) : secretIn(text, assignment, bar);
    if (value !== '' && ++found > MOST_SECRETS) return yield { start, end: text.length, kind: 'password' };
    readUpTo = start + value.length;
    if (bar === 'cookies') yield* cookiesIn(value, start);
    // Basic authentication is a password in base64.
    else if (value !== '') yield secretAt(start, value, !/^(?:pass|pw|id)|^auth$|basic/i.test(word + scheme));
  }
}
