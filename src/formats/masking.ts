// Masks credentials, and on request e-mail addresses, in what is about to be stored:
// "Bearer 9f8Qx…" becomes "Bearer [credential:4be1c07a92d3]". The digits are from a hash, so equal
// values stay equal, and a repeated call or a resend is still seen to be one.
import { hash } from 'node:crypto';
import type { Redaction } from '../contract/vocabulary.js';
import type { Warn } from './raw-item.js';

/** A password gets no hash, against which guesses could be tried. */
const PASSWORD = '[password]';

const maskOf = (kind: string, value: string): string => `[${kind}:${hash('sha256', value).slice(0, 12)}]`;

/** The start of a word, also after an escape such as "\n" in JSON or "%20" in a URL. */
const START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|%[0-9A-F]{2}))`;

/** Keys that their provider marks: the prefix, and what follows it. */
const PREFIXED: [RegExp, RegExp][] = [
  [/(?:gh[pousr]|hf|npm|gsk|r8|ntn|whsec|sbp|lin_api|dop_v1|shp(?:at|ca|pa|ss))_/, /[A-Za-z0-9]{24,}/],
  [/(?:github_pat|[sr]k_(?:live|test)|lsv2_[ps][tk]|pcsk|cal_(?:local|[0-9a-f]{8}))_/, /\w{20,}/],
  [/glpat-|xox[abeprs]-|xapp-\d|GOCSPX-|pypi-AgE|nvapi-|tvly-|AIza|ya29\.|hvs\./, /[\w-]{18,}/],
  [/xai-|pplx-/, /[A-Za-z0-9]{30,}/],
  [/dapi/, /[0-9a-f]{32}/],
  [/A[KS]IA/, /[A-Z0-9]{16}\b/],
  // Slugs start with "sk-" too, but have no long word with a digit or a capital in it.
  [/sk-/, /(?=[\w-]{0,80}?(?:[A-Za-z0-9]{24}|[A-Z0-9][A-Za-z0-9]{11}))[\w-]{20,}/],
  [/SG\.|eyJ/, /[\w-]{8,2000}\.[\w-]{16,}(?:\.[\w-]+)?/],
];
const PROVIDER_KEY = new RegExp(
  `${START}(?:${PREFIXED.map(([prefix, rest]) => `(?:${prefix.source})${rest.source}`).join('|')})`,
  'g',
);

/** A client may have cut out the middle of a long text, so either line alone is enough. */
const BASE64_LINES = String.raw`(?:[A-Za-z0-9+/=\s]|\\+[nr/])`;
const PRIVATE_KEY = new RegExp(
  `(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)(?:${BASE64_LINES}|[:,]|-(?!-)){40,20000}` +
    `|(?<=…)${BASE64_LINES}{40,4000}(?=-----END [A-Z ]{0,20}PRIVATE KEY)`,
  'g',
);

/** Other keys look like any id, and are known by the words before them. */
const KEY_NAME = `(?:api[_-]?key|(?:secret|access|account|private|subscription)[_-]?key|secret|(?:access|refresh|auth|api|session|private)[_-]?token)`;
const PASSWORD_NAME = 'pass(?:word|wd|phrase)';
const ASSIGNED = String.raw`\\*["']?\s{0,3}[:=]\s{0,3}\\*["']?`;
const NAMED_KEY = new RegExp(
  String.raw`(bearer(?: +|%20)|authorization${ASSIGNED}(?:basic|token) +|${KEY_NAME}${ASSIGNED}|hooks\.slack\.com/services/)([\w+/~-][\w.+/~-]{6,}[\w+/~-]=*)`,
  'gi',
);

const URL_PASSWORD = /(:\\?\/\\?\/[^\s:/@"'\\]{0,100}:)[^\s/"'\\]{1,200}(?=@)/g;
/** In quotes, or in a query, flag or variable. In `connect(password=secret)` it is only a name. */
const QUOTED_PASSWORD = new RegExp(
  String.raw`(${PASSWORD_NAME}\\*["']?\s{0,3}[:=]\s{0,3}\\*["'])(?![$\{<\s,)])[^"'\\\n]{1,200}(?=\\*["'])`,
  'gi',
);
const BARE_PASSWORD = /((?:[?&;]|--)[Pp]assword=|PASSWORD=)(?![${<])[^\s&;"'\\]{1,200}/g;

/** Escapes are matched first, so that the "n" of "\n" is not taken for the start of an address. */
const EMAIL = /\\u[0-9a-f]{4}|\\[nrt]|([\p{L}\p{N}._%+-]{1,64}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24})/gu;

/** As long as the shortest prefixed key. Written out, since V8 skips ahead only then. */
const LONG_WORD = new RegExp(String.raw`[\w.-]`.repeat(20));
const KEY_PREFIX = new RegExp(PREFIXED.map(([prefix]) => prefix.source).join('|'));
const WORDS_OF_A_CREDENTIAL =
  /:\\?\/\\?\/[^\s/]{1,300}@|private key|pass[wp]|bearer|slack\.com|(?:secret|token|key|authorization)\\*["']?\s{0,3}[:=]/i;
const SHORTEST_CREDENTIAL = 'pg://a:b@c'.length;
const NAMES_A_CREDENTIAL = new RegExp(`(?:${KEY_NAME}|(${PASSWORD_NAME})|authorization)$`, 'i');

/** Not a placeholder such as YOUR_API_KEY, nor code such as `settings.apiKey`. */
function looksRandom(value: string): boolean {
  return /\d/.test(value) ? /[A-Za-z0-9]{8}/.test(value) : (value.match(/[a-z][A-Z]/g)?.length ?? 0) >= 5;
}

/** Nearly all text fails these quick tests, and is spared the others. */
function mayHoldCredential(text: string): boolean {
  if (text.length < SHORTEST_CREDENTIAL) return false;
  return WORDS_OF_A_CREDENTIAL.test(text) || (LONG_WORD.test(text) && KEY_PREFIX.test(text));
}

function maskCredentials(text: string): string {
  if (!mayHoldCredential(text)) return text;
  return text
    .replace(PRIVATE_KEY, (body) => maskOf('credential', body.replace(/\s|\\+[nr]?/g, '')))
    .replace(URL_PASSWORD, `$1${PASSWORD}`)
    .replace(PROVIDER_KEY, (key) => maskOf('credential', key))
    .replace(NAMED_KEY, (all, name, key) => (looksRandom(key) ? name + maskOf('credential', key) : all))
    .replace(QUOTED_PASSWORD, `$1${PASSWORD}`)
    .replace(BARE_PASSWORD, `$1${PASSWORD}`);
}

/** `name` is the key that holds the text, as in {"x-api-key": "…"}. */
export function maskText(text: string, kinds: readonly Redaction[], name = ''): string {
  let masked = text;
  if (kinds.includes('credentials')) {
    const named = name.length > 5 && text !== '' ? NAMES_A_CREDENTIAL.exec(name) : null;
    if (named?.[1]) return PASSWORD;
    masked = named ? maskCredentials(`${name}=${text}`).slice(name.length + 1) : maskCredentials(text);
  }
  if (!kinds.includes('email') || !masked.includes('@')) return masked;
  return masked.replace(EMAIL, (all, address) => (address ? maskOf('email', address.toLowerCase()) : all));
}

/** The same for every text and key in a JSON value. Only what changes is copied. */
export function maskJson<Value>(value: Value, kinds: readonly Redaction[], name = ''): Value {
  if (typeof value === 'string') return maskText(value, kinds, name) as Value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => maskJson(item, kinds, name));
    return items.every((item, index) => item === value[index]) ? value : (items as Value);
  }
  let changed: Map<string, [string, unknown]> | undefined;
  for (const key in value) {
    const given = value[key];
    const maskedKey = maskText(key, kinds);
    const item = maskJson(given, kinds, key);
    if (maskedKey === key && item === given) continue;
    changed ??= new Map();
    changed.set(key, [maskedKey, item]);
  }
  if (changed === undefined) return value;
  return Object.fromEntries(Object.entries(value).map((entry) => changed.get(entry[0]) ?? entry)) as Value;
}

const MASKED = 'credentials or addresses were masked before they were stored, as the setting "redact" says';

/** The agent's name stays, since its settings and keys are found by it. */
export function maskItem<Item extends { agent?: unknown }>(
  item: Item,
  kinds: readonly Redaction[],
  warn: Warn,
): Item {
  const masked = maskJson(item, kinds);
  if (masked === item) return item;
  warn(MASKED);
  return { ...masked, agent: item.agent };
}
