// Masks credentials, and on request e-mail addresses, in what is about to be stored:
// "Bearer 9f8Qx…" becomes "Bearer [credential:4be1c07a92d3]". The digits are from a hash, so equal
// values stay equal, and a repeated call or a resend is still seen to be one.
import { hash } from 'node:crypto';
import { LIMITS } from '../../contract/limits.js';
import { jsonIn } from '../../contract/text.js';
import { PASSWORD_MASK, REDACTIONS, type Redaction } from '../../contract/vocabulary.js';
import type { Warn } from '../raw-item.js';
import { assignedCredentials, mayAssign } from './assignments.js';
import { namesSecret } from './names.js';
import { COLOUR, OUTER_QUOTE, plainText, type Secret } from './plain.js';
import { emailAddresses, mayHoldShape, PEM_MARKER, privateKeys, shapedCredentials } from './shapes.js';

/** Either mask that a credential may be stored as. */
export const CREDENTIAL_MASK = /\[(?:password|credential:[\da-f]{12})\]/g;

function maskOf(kind: Secret['kind'], value: string): string {
  if (kind === 'password') return PASSWORD_MASK;
  return `[${kind}:${hash('sha256', kind === 'email' ? value.toLowerCase() : value).slice(0, 12)}]`;
}

/** Where two secrets overlap, one mask covers both. */
function hide(source: string, find: (plain: string) => Iterable<Secret>): string {
  const { text, sourceOf } = plainText(source);
  let masked = '';
  let covered = 0;
  for (const { start, end, kind } of [...find(text)].sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (start >= covered)
      masked +=
        source.slice(masked ? sourceOf(covered) : 0, sourceOf(start)) + maskOf(kind, text.slice(start, end));
    covered = Math.max(covered, end);
  }
  return masked ? masked + source.slice(sourceOf(covered)) : source;
}

const SHORTEST_SECRET = 'pw=a'.length;
/** These may spell anything. */
const DISGUISE = new RegExp(String.raw`${COLOUR}|\\u00(?:[4-7]|2[dD])|%[2-7][\dA-Fa-f]`);

const ESCAPE_SIGN = /[\\%&]/;

/** Nearly all text fails this quick test, and is spared the search. */
function mayHoldSecret(text: string): boolean {
  if (text.length < SHORTEST_SECRET) return false;
  const mayName = namesSecret(text) && (ESCAPE_SIGN.test(text) || mayAssign(text));
  return mayName || mayHoldShape(text) || DISGUISE.test(text);
}

/** `name` is the key that holds the text, as in {"x-api-key": "…"}. */
export function maskText(text: string, kinds: readonly Redaction[], name = ''): string {
  const isNamed = text !== '' && namesSecret(name);
  const mayHoldAddress = kinds.includes('email') && text.includes('@');
  if (kinds.length === 0 || !(isNamed || mayHoldAddress || mayHoldSecret(text))) return text;
  return hide(text, function* (plain) {
    if (kinds.includes('email')) yield* emailAddresses(plain);
    if (!kinds.includes('credentials')) return;
    if (mayHoldShape(plain)) yield* shapedCredentials(plain);
    const opening = isNamed ? `${name.slice(-100)}=${OUTER_QUOTE}` : '';
    for (const { start, end, kind } of assignedCredentials(isNamed ? opening + plain + OUTER_QUOTE : plain)) {
      if (start >= opening.length) yield { start: start - opening.length, end: end - opening.length, kind };
    }
  });
}

const isText = (value: unknown): value is string => typeof value === 'string';

/** A private key may come as a list of its lines, or of records that each hold one. */
function maskLines(list: unknown[], kinds: readonly Redaction[]): unknown[] {
  const beginsKey = (item: unknown): boolean =>
    isText(item)
      ? item.length < 200 && PEM_MARKER.test(item)
      : Object.values(item ?? {})
          .filter(isText)
          .some(beginsKey);
  if (list.length < 2 || !kinds.includes('credentials') || !list.some(beginsKey)) return list;
  const text = JSON.stringify(list);
  const masked = hide(text, privateKeys);
  return masked === text ? list : ((jsonIn(masked) ?? [masked]) as unknown[]);
}

/** A name under which only what looks random is masked, for a value that may be a secret. */
const DOUBTFUL = 'token';

/** The name that a member's value goes by. In {"name": "DB_PASSWORD", "value": "…"} it is not its key. */
function nameOfMember(holder: Record<string, unknown>, key: string, outer: string): string {
  const isValue = key === 'value' || key === 'Value';
  const given = isValue && [holder.name, holder.key, holder.Name].filter(isText).find(namesSecret);
  if (given) return given;
  if (!namesSecret(outer) || namesSecret(key)) return key;
  return isValue ? outer : /(?:cookie|secret)s$/i.test(outer) ? DOUBTFUL : key;
}

/** In a command's words a flag names the next one, and in a pair the first may name the second. */
function nameOfEntry(list: unknown[], index: number, outer: string): string {
  const before = list[index - 1];
  if (!isText(before) || before.length > LIMITS.nameCharacters) return outer;
  if (!(before.startsWith('--') || list.length === 2) || !namesSecret(before)) return outer;
  return before.startsWith('--') ? before : namesSecret(outer) ? outer : DOUBTFUL;
}

const MOST_PLAIN_KEYS = 1_000;
const plainKeys = new Set<string>();

/** Whether a key neither holds a secret nor may name one. Most keys are the same few, so those are remembered. */
function isPlainKey(key: string): boolean {
  if (plainKeys.has(key)) return true;
  if (
    key.length > LIMITS.nameCharacters ||
    /^[Vv]alue$|@/.test(key) ||
    namesSecret(key) ||
    mayHoldSecret(key)
  )
    return false;
  if (plainKeys.size === MOST_PLAIN_KEYS) plainKeys.clear();
  plainKeys.add(key);
  return true;
}

/** The same for every text and key in a JSON value. Only what changes is copied. */
export function maskJson<Value>(value: Value, kinds: readonly Redaction[], name = ''): Value {
  if (isText(value)) return maskText(value, kinds, name) as Value;
  if (typeof value === 'number' && name !== '' && /pass(?:word|wd|code)$/i.test(name))
    return (maskText(`${value}`, kinds, name) === PASSWORD_MASK ? PASSWORD_MASK : value) as Value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = maskLines(value, kinds).map((item, index) =>
      maskJson(item, kinds, nameOfEntry(value, index, name)),
    );
    return items.every((item, index) => item === value[index]) ? value : (items as Value);
  }
  let changed: Map<string, [string, unknown]> | undefined;
  for (const key in value) {
    const given = value[key];
    const isPlain = name === '' && isPlainKey(key);
    const maskedKey = isPlain ? key : maskText(key, kinds);
    const item = maskJson(
      given,
      kinds,
      isPlain ? '' : nameOfMember(value as Record<string, unknown>, key, name),
    );
    if (maskedKey === key && item === given) continue;
    changed ??= new Map();
    changed.set(key, [maskedKey, item]);
  }
  if (changed === undefined) return value;
  return Object.fromEntries(Object.entries(value).map((entry) => changed.get(entry[0]) ?? entry)) as Value;
}

const MASKED = 'credentials or addresses were masked before they were stored, as the setting "redact" says';

/** The agent's name stays, since its settings and keys are found by it. */
export function maskItem<Item extends object>(item: Item, kinds: readonly Redaction[], warn: Warn): Item {
  const masked = maskJson(item, kinds);
  if (masked === item) return item;
  warn(MASKED);
  return 'agent' in item ? { ...masked, agent: item.agent } : masked;
}

/** What an id may be stored as, under any setting of `redact`. */
export function storedFormsOf(id: string): string[] {
  const settings = [[], REDACTIONS, ...REDACTIONS.map((kind) => [kind])];
  return [...new Set(settings.map((kinds) => maskText(id, kinds)))];
}
